// RUN: opt --lower-to-llvm --split-input-file
func.func @checked_sum(%values: memref<?xf32, strided<[?], offset: ?>>, %is_sound: i1) -> f32 {
  cf.assert %is_sound, "unsound"
  %zero = arith.constant 0.0 : f32
  %sum = affine.for %i = 0 to 8 iter_args(%partial = %zero) -> f32 {
    %value = affine.load %values[%i] : memref<?xf32, strided<[?], offset: ?>>
    %next = arith.addf %partial, %value : f32
    affine.yield %next : f32
  }
  return %sum : f32
}

// -----

func.func @narrow(%x: f8E5M2) -> f8E5M2 {
  %square = arith.mulf %x, %x : f8E5M2
  return %square : f8E5M2
}

// -----

func.func private @tiled(memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>)

// -----

memref.global "private" @scale : memref<f32> = dense<1.5>
