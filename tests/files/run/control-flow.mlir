// RUN: run
// RUN: run --interpret

func.func @fibonacci(%n: i32) -> i32 {
  %two = arith.constant 2 : i32
  %one = arith.constant 1 : i32
  %small = arith.cmpi slt, %n, %two : i32
  cf.cond_br %small, ^done(%n : i32), ^recur
^done(%result: i32):
  return %result : i32
^recur:
  %m = arith.subi %n, %one : i32
  %k = arith.subi %n, %two : i32
  %a = call @fibonacci(%m) : (i32) -> i32
  %b = call @fibonacci(%k) : (i32) -> i32
  %sum = arith.addi %a, %b : i32
  cf.br ^done(%sum : i32)
}

func.func @classify(%narrow: i3, %wide: i200) {
  cf.switch %narrow : i3, [default: ^other, -1: ^next(%wide : i200), 2: ^other]
^next(%value: i200):
  cf.switch %value : i200, [default: ^other, -5: ^found]
^found:
  vector.print str "found\n"
  return
^other:
  vector.print str "other\n"
  return
}

func.func @apply(%f: (f32) -> f32, %x: f32) -> f32 {
  %y = func.call_indirect %f(%x) : (f32) -> f32
  return %y : f32
}
func.func private @sqrtf(f32) -> f32

func.func @never_reached() {
  affine.for %i = 0 to 2 { %t = tensor.empty() : tensor<2xf32> }
  return
}

func.func @main() -> (f32, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %n = arith.constant 15 : i32
  %fibonacci = call @fibonacci(%n) : (i32) -> i32
  vector.print %fibonacci : i32

  %narrow = arith.constant -1 : i3
  %wide = arith.constant -5 : i200
  %square = arith.muli %wide, %wide : i200
  call @classify(%narrow, %wide) : (i3, i200) -> ()
  call @classify(%narrow, %square) : (i3, i200) -> ()

  // The count would wrap around before it reached the bound.
  %from = arith.constant 100 : i8
  %to = arith.constant 250 : i8
  %step = arith.constant 40 : i8
  %last = scf.for unsigned %i = %from to %to step %step iter_args(%old = %from) -> i8 : i8 {
    scf.yield %i : i8
  }

  %power = scf.while (%x = %c1) : (index) -> index {
    %more = arith.cmpi ult, %x, %c4 : index
    scf.condition(%more) %x : index
  } do {
  ^bb0(%x: index):
    %twice = arith.addi %x, %x : index
    scf.yield %twice : index
  }
  scf.index_switch %power
  case 4 {
    vector.print str "four\n"
    scf.yield
  }
  default {
    scf.yield
  }

  %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%c4, %c4) step (%c1, %c1) init (%c0) -> index {
    %product = arith.muli %i, %j : index
    scf.reduce(%product : index) {
    ^bb0(%a: index, %b: index):
      %c = arith.addi %a, %b : index
      scf.reduce.return %c : index
    }
  }
  vector.print %sum : index

  scf.forall (%i, %j) = (1, 0) to (4, 1) step (2, 1) {
    %is_one = arith.cmpi eq, %i, %c1 : index
    scf.if %is_one {
      vector.print str "first: "
    }
    vector.print %i : index
  }

  %total = affine.parallel (%i) = (-3) to (6) step (4) reduce ("addi") -> i64 {
    %digits:2 = affine.delinearize_index %i into (4) : index, index
    vector.print %digits#1 : index punctuation <comma>
    %high = arith.index_cast %digits#0 : index to i64
    affine.yield %high : i64
  }
  vector.print %total : i64

  %root = func.constant @sqrtf : (f32) -> f32
  %nine = arith.constant 9.0 : f32
  %three = call @apply(%root, %nine) : ((f32) -> f32, f32) -> f32
  return %three, %last : f32, i8
}
