// RUN: opt --canonicalize=test-convergence
func.func private @mark(i32)
func.func private @flag(i1)

func.func @constant_conditions(%a: i32, %b: i32) -> i32 {
  %true = arith.constant true
  %minus_one = arith.constant -1 : i8
  cf.assert %true, "always"
  cf.cond_br %true, ^switch, ^exit(%a : i32)
^switch:
  cf.switch %minus_one : i8, [default: ^exit(%a : i32), 255: ^exit(%b : i32)]
^exit(%r: i32):
  return %r : i32
}

func.func @one_target(%c: i1, %a: i32, %b: i32) -> (i32, i32) {
  cf.cond_br %c, ^relay(%a : i32), ^exit(%b, %a : i32, i32)
^relay(%x: i32):
  cf.br ^exit(%x, %a : i32, i32)
^exit(%p: i32, %q: i32):
  return %p, %q : i32, i32
}

func.func @weights_survive(%c: i1, %a: i32) {
  cf.cond_br %c weights([7, 1]), ^relay, ^work
^relay:
  cf.br ^exit
^work:
  call @mark(%a) : (i32) -> ()
  cf.br ^exit
^exit:
  return
}

func.func @decided(%c: i1, %a: i32) {
  cf.cond_br %c, ^yes, ^no
^yes:
  call @flag(%c) : (i1) -> ()
  cf.cond_br %c, ^exit, ^never
^no:
  call @flag(%c) : (i1) -> ()
  return
^never:
  call @mark(%a) : (i32) -> ()
  return
^exit:
  return
}

func.func @dead_end(%c: i1, %a: i32) {
  cf.cond_br %c, ^never, ^work
^never:
  ub.unreachable
^work:
  call @mark(%a) : (i32) -> ()
  return
}

func.func @circle(%c: i1) {
  cf.cond_br %c, ^ping, ^pong
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
}

func.func @switches(%x: i32, %a: i32, %b: i32) -> i32 {
  cf.switch %x : i32, [default: ^other, 1: ^one, 2: ^relay]
^relay:
  cf.br ^exit(%x : i32)
^one:
  call @mark(%a) : (i32) -> ()
  cf.switch %x : i32, [default: ^exit(%a : i32), 1: ^exit(%b : i32)]
^other:
  cf.switch %x : i32, [default: ^exit(%a : i32), 2: ^exit(%b : i32), 3: ^exit(%a : i32), 4: ^exit(%b : i32)]
^exit(%r: i32):
  return %r : i32
}

// The second case 1 never applies, and must not once the first is gone.
func.func @shadowed_case(%x: i32, %a: i32, %b: i32) -> i32 {
  cf.switch %x : i32, [default: ^exit(%a : i32), 1: ^exit(%a : i32), 1: ^exit(%b : i32)]
^exit(%r: i32):
  return %r : i32
}

func.func @known_callee(%a: i32) {
  %f = constant @mark : (i32) -> ()
  call_indirect %f(%a) : (i32) -> ()
  return
}
