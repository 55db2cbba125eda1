// RUN: opt
// RUN: opt --mlir-print-op-generic
memref.global @external : memref<2xf32>
memref.global "private" @scratch : memref<2xf32> = uninitialized {alignment = 32}
memref.global "nested" constant @table : memref<2xi8> = dense<[3, 5]>

func.func @hand_written(%a: memref<4x8xf32>, %near: memref<8xf32, 1>, %tag: memref<i32>, %i: index) -> f32 {
  memref.prefetch %a[%i, %i], write, locality<0>, instr {note} : memref<4x8xf32>
  memref.dma_start %a[%i, %i], %near[%i], %i, %tag[], %i, %i : memref<4x8xf32>, memref<8xf32, 1>, memref<i32>
  memref.dma_wait %tag[], %i : memref<i32>
  %t = memref.transpose %a (x, y) -> (y, x) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>
  memref.alloca_scope {
  }
  %r = memref.alloca_scope -> f32 {
    %old = memref.generic_atomic_rmw %near[%i] : memref<8xf32, 1> {
    ^bb0(%x: f32):
      memref.atomic_yield %x : f32
    } {note}
    memref.alloca_scope.return %old : f32
  }
  return %r : f32
}
