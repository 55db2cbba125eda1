// RUN: opt --canonicalize
// What the realloc would have freed is still freed.

func.func @main() -> i32 {
  %alloc = memref.alloc() : memref<2xi32>
  %c0 = arith.constant 0 : index
  %c1_i32 = arith.constant 1 : i32
  memref.store %c1_i32, %alloc[%c0] : memref<2xi32>
  %0 = memref.load %alloc[%c0] : memref<2xi32>
  %1 = memref.realloc %alloc : memref<2xi32> to memref<4xi32>
  memref.dealloc %1 : memref<4xi32>
  return %0 : i32
}
