pdl.pattern @misspelt : benefit(1) {
  %xs = operands
  %ts = types
  %root = operation "arith.adi"(%xs : !pdl.range<value>) -> (%ts : !pdl.range<type>)
  rewrite %root {
    erase %root
  }
}
