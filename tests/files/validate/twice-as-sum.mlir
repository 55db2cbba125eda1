pdl.pattern : benefit(1) {
  %type = pdl.type
  %x = pdl.operand
  %root = pdl.operation "own.twice"(%x : !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %root {
    %sum = pdl.operation "arith.addi"(%x, %x : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    pdl.replace %root with %sum
  }
}
