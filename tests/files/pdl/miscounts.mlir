pdl.pattern @miscounts : benefit(1) {
  %xs = operands
  %ts = types
  %root = operation "arith.addi"(%xs : !pdl.range<value>) -> (%ts : !pdl.range<type>)
  rewrite %root {
    replace %root with (%xs : !pdl.range<value>)
  }
}
