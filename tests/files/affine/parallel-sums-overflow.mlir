// RUN: opt --affine-parallelize=parallel-reductions --validate -o /dev/null
// Partial sums may overflow where the whole sum does not.

memref.global constant @g : memref<2xi8> = dense<100>
func.func @main() -> i8 {
  %0 = memref.get_global @g : memref<2xi8>
  %c-100_i8 = arith.constant -100 : i8
  %1 = affine.for %arg0 = 0 to 2 iter_args(%arg1 = %c-100_i8) -> (i8) {
    %2 = affine.load %0[%arg0] : memref<2xi8>
    %3 = arith.addi %arg1, %2 overflow<nsw> : i8
    affine.yield %3 : i8
  }
  return %1 : i8
}
