// RUN: opt --affine-loop-tile=tile-sizes=4,4 --mlir-print-local-scope
// RUN: opt --affine-parallelize=parallel-reductions
// RUN: opt --pass-pipeline=builtin.module(func.func(affine-loop-unroll-jam{unroll-jam-factor=2})) --mlir-print-local-scope
func.func @down_and_right(%grid: memref<16x16xf32>, %n: index) {
  affine.for %r = 0 to 8 {
    affine.for %c = 0 to %n {
      %value = affine.load %grid[%r, %c] : memref<16x16xf32>
      affine.store %value, %grid[%r + 1, %c + 1] : memref<16x16xf32>
    }
  }
  return
}

func.func @down_and_left(%grid: memref<16x16xf32>) {
  affine.for %r = 0 to 8 {
    affine.for %c = 0 to 8 {
      %value = affine.load %grid[%r, %c + 1] : memref<16x16xf32>
      affine.store %value, %grid[%r + 1, %c] : memref<16x16xf32>
    }
  }
  return
}

// The same dependence, hidden by a view.
func.func @through_a_view(%grid: memref<16x16xf32>) {
  affine.for %r = 0 to 8 {
    affine.for %c = 0 to 8 {
      %view = memref.subview %grid[0, 1] [8, 8] [1, 1] : memref<16x16xf32> to memref<8x8xf32, strided<[16, 1], offset: 1>>
      %value = affine.load %view[%r, %c] : memref<8x8xf32, strided<[16, 1], offset: 1>>
      affine.store %value, %grid[%r + 1, %c] : memref<16x16xf32>
    }
  }
  return
}

// The indices differ in each iteration, but the vectors overlap.
func.func @overlapping_vectors(%values: memref<64xf32>, %lanes: vector<4xf32>) {
  affine.for %i = 0 to 8 {
    affine.vector_store %lanes, %values[%i * 2] : memref<64xf32>, vector<4xf32>
  }
  return
}

func.func @row_sums(%grid: memref<8x8xf32>, %sums: memref<8xf32>, %zero: f32) {
  affine.for %r = 0 to 8 {
    %total = affine.for %c = 0 to 8 iter_args(%sum = %zero) -> f32 {
      %value = affine.load %grid[%r, %c] : memref<8x8xf32>
      %next = arith.addf %sum, %value : f32
      affine.yield %next : f32
    }
    affine.store %total, %sums[%r] : memref<8xf32>
  }
  return
}
