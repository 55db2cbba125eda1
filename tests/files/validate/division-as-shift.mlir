// x / 2 => x >> 1, which is wrong for negative numbers.
pdl.pattern @division_as_shift : benefit(1) {
  %type = pdl.type : i8
  %two = pdl.attribute = 2 : i8
  %constant = pdl.operation "arith.constant" {"value" = %two} -> (%type : !pdl.type)
  %divisor = pdl.result 0 of %constant
  %x = pdl.operand
  %root = pdl.operation "arith.divsi"(%x, %divisor : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %root {
    %one = pdl.attribute = 1 : i8
    %new = pdl.operation "arith.constant" {"value" = %one} -> (%type : !pdl.type)
    %amount = pdl.result 0 of %new
    %shift = pdl.operation "arith.shrsi"(%x, %amount : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    pdl.replace %root with %shift
  }
}
