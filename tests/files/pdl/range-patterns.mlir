pdl.pattern @unflip : benefit(1) {
  %left = operands
  %right = operands
  %unit = attribute = unit
  %root = operation "seq.pair"(%left, %right : !pdl.range<value>, !pdl.range<value>) {"flipped" = %unit}
  rewrite %root {
    %new = operation "seq.pair"(%right, %left : !pdl.range<value>, !pdl.range<value>)
    erase %root
  }
}

pdl.pattern @rotate : benefit(1) {
  %types = types
  %first = operand
  %middle = operands
  %last = operand
  %root = operation "t.rotate"(%first, %middle, %last : !pdl.value, !pdl.range<value>, !pdl.value) -> (%types : !pdl.range<type>)
  apply_native_constraint "same_value"(%first, %last : !pdl.value, !pdl.value) {isNegated = true}
  rewrite %root {
    %rotated = range %last, %first, %middle : !pdl.value, !pdl.value, !pdl.range<value>
    replace %root with (%rotated : !pdl.range<value>)
  }
}

pdl.pattern @drain : benefit(1) {
  %types = types : [i32, i32]
  %source = operation "seq.source" -> (%types : !pdl.range<type>)
  %all = results of %source
  %root = operation "t.drain"(%all : !pdl.range<value>)
  rewrite {
    erase %root
  }
}

// Two roots that share an operand and a key.
pdl.pattern @cancel : benefit(2) {
  %x = operand
  %key = attribute
  %lock = operation "t.lock"(%x : !pdl.value) {"key" = %key}
  %unlock = operation "t.unlock"(%x : !pdl.value) {"key" = %key}
  rewrite %lock {
    erase %lock
    erase %unlock
  }
}
