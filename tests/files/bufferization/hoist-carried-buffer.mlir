// RUN: opt --buffer-loop-hoisting
// A buffer that is freed under the name of a block argument stays in its loop.

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c0_i32 = arith.constant 0 : i32
  %alloca = memref.alloca() : memref<i32>
  scf.for %arg0 = %c0 to %c2 step %c1 {
    %alloc = memref.alloc() : memref<i32>
    %0 = scf.for %arg1 = %c0 to %c1 step %c1 iter_args(%arg2 = %alloc) -> (memref<i32>) {
      memref.dealloc %arg2 : memref<i32>
      scf.yield %alloca : memref<i32>
    }
  }
  return %c0_i32 : i32
}
