pdl.pattern @malformed : benefit(1) {
  %xs = operands
  %ts = types
  %root = operation "arith.addi"(%xs : !pdl.range<value>) -> (%ts : !pdl.range<type>)
  rewrite %root {
    %new = operation "arith.addf"(%xs : !pdl.range<value>)
  }
}
