// RUN: opt --affine-loop-fusion --affine-scalrep
func.func @producer_and_consumer(%in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %squares = memref.alloc() : memref<8x8xf32>
  affine.for %r = 0 to 8 {
    affine.for %c = 0 to 8 {
      %value = affine.load %in[%r, %c] : memref<8x8xf32>
      %square = arith.mulf %value, %value : f32
      affine.store %square, %squares[%r, %c] : memref<8x8xf32>
    }
  }
  affine.for %r = 0 to 8 {
    affine.for %c = 0 to 8 {
      %square = affine.load %squares[%r, %c] : memref<8x8xf32>
      affine.store %square, %out[%r, %c] : memref<8x8xf32>
    }
  }
  memref.dealloc %squares : memref<8x8xf32>
  return
}

func.func @reads_ahead(%values: memref<9xf32>, %out: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %values[%i] : memref<9xf32>
  }
  affine.for %i = 0 to 8 {
    %next = affine.load %values[%i + 1] : memref<9xf32>
    affine.store %next, %out[%i] : memref<8xf32>
  }
  return
}
