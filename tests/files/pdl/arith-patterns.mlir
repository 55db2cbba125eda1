pdl.pattern @multiply_by_shifting : benefit(1) {
  %type = type
  %x = operand
  %factor = operand
  %root = operation "arith.muli"(%x, %factor : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  %number = apply_native_constraint "constant_value"(%factor : !pdl.value) : !pdl.attribute
  %bits = apply_native_constraint "log2"(%number : !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %constant = operation "arith.constant" {"value" = %bits} -> (%type : !pdl.type)
    %amount = result 0 of %constant
    %shift = operation "arith.shli"(%x, %amount : !pdl.value, !pdl.value)
    replace %root with %shift
  }
}
