// RUN: opt --split-input-file
pdl.pattern : benefit(1) {
  %t = type
  %root = operation "a.b"
  rewrite %root {
    erase %root
  }
}

// -----

pdl.pattern : benefit(1) {
  %x = operand
  %root = operation "a.b"
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// -----

pdl.pattern : benefit(1) {
  %root = operation "a.b"
  rewrite %root {
    %new = operation
  }
}

// -----

pdl.pattern : benefit(1) {
  %root = operation "a.b"
  rewrite %root {
    %a = attribute
  }
}

// -----

pdl.pattern : benefit(1) {
  %root = operation "a.b"
  rewrite %root {
    %t = type
    %new = operation "memref.alloc" -> (%t : !pdl.type)
  }
}

// -----

pdl.pattern : benefit(1) {
  %x = operand
  %t = type
  %root = operation "a.b"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %r = range %x, %t : !pdl.value, !pdl.type
  }
}

// -----

pdl.pattern : benefit(1) {
  %root = operation "a.b"
  %c = arith.constant 0 : i32
  rewrite %root {
    erase %root
  }
}

// -----

pdl.pattern : benefit(1) {
  %root = operation "a.b"
  rewrite %root {
  }
}
