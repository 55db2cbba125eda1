// RUN: opt --buffer-deallocation-pipeline
// The mark survives when the size becomes static, so the buffer is freed once.

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c3_i32 = arith.constant 3 : i32
  %alloc = memref.alloc(%c4) {bufferization.manual_deallocation} : memref<?xi32>
  memref.store %c3_i32, %alloc[%c0] : memref<?xi32>
  %0 = memref.load %alloc[%c0] : memref<?xi32>
  memref.dealloc %alloc {bufferization.manual_deallocation} : memref<?xi32>
  return %0 : i32
}
