pdl.pattern @erases_used : benefit(1) {
  %xs = operands
  %ts = types
  %root = operation "arith.addi"(%xs : !pdl.range<value>) -> (%ts : !pdl.range<type>)
  rewrite %root {
    erase %root
  }
}
