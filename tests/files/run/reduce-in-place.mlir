// RUN: run %s --input 4xf32=1 --input 4x128xf32=0.01
// RUN: run %s --interpret --input 4xf32=1 --input 4x128xf32=0.01
// Each step of the reduction reads what the one before it wrote.

func.func @main(%arg0: memref<4xf32>, %arg1: memref<4x128xf32>) -> f32 {
  linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0, %arg1 : memref<4xf32>, memref<4x128xf32>) outs(%arg0 : memref<4xf32>) {
  ^bb0(%in: f32, %in_0: f32, %out: f32):
    %1 = arith.mulf %in, %in_0 : f32
    %2 = arith.addf %out, %1 : f32
    linalg.yield %2 : f32
  }
  %c0 = arith.constant 0 : index
  %0 = memref.load %arg0[%c0] : memref<4xf32>
  return %0 : f32
}
