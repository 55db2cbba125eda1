// RUN: opt --allow-unregistered-dialect --validate --canonicalize
// RUN: opt --allow-unregistered-dialect --validate --canonicalize --meaning-patterns=twice-as-sum.mlir
func.func @f(%x: i8) -> i8 {
  %0 = "own.twice"(%x) : (i8) -> i8
  %1 = arith.andi %0, %0 : i8
  return %1 : i8
}
