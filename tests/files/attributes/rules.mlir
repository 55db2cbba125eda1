// RUN: opt --canonicalize --cse --report-dropped-attrs
// RUN: opt --canonicalize --cse --attr-policy='k.*=propagate,k.div=propagate:gcd' --report-dropped-attrs
// RUN: opt --canonicalize=test-convergence --cse --attr-policy='k.*=block'
// RUN: opt --canonicalize --attr-policy=k.div=error
// RUN: opt --attr-policy=k.div=propagate:sum
func.func @merge(%a: i32) -> (i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %0 = arith.muli %a, %a {k.div = 12, k.device = "cpu"} : i32
  %1 = arith.muli %a, %a {k.div = 18, k.device = "gpu"} : i32
  %2 = arith.addi %1, %zero {k.div = 8, k.note} : i32
  %dead = arith.subi %0, %a {k.note} : i32
  return %0, %1, %2 : i32, i32, i32
}
