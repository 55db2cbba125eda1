// RUN: opt --inline --attr-policy='k.*=propagate' --report-dropped-attrs
// RUN: opt --inline --attr-policy='k.aligned=block'
// RUN: opt --remove-dead-values --report-dropped-attrs
func.func private @scale(%unused: i32 {k.unused}, %x: i32 {k.aligned = 16}) -> (i32 {k.even}) {
  %0 = arith.addi %x, %x {k.inner} : i32
  return %0 : i32
}

func.func @main(%a: i32) -> i32 {
  %0 = arith.muli %a, %a : i32
  %1 = call @scale(%a, %0) {k.call} : (i32, i32) -> i32
  return %1 : i32
}
