pdl.pattern @miscalls : benefit(1) {
  %xs = operands
  %ts = types
  %root = operation "arith.addi"(%xs : !pdl.range<value>) -> (%ts : !pdl.range<type>)
  rewrite %root {
    apply_native_rewrite "log2"(%root : !pdl.operation)
  }
}
