// RUN: run %s --input 512xf32=1 --input index=520
// RUN: run %s --interpret --input 512xf32=1 --input index=520
// A slice beyond a temporary buffer is reported, and does not reach its neighbour.

func.func @main(%arg0: tensor<512xf32>, %arg1: index) -> (f32, f32) {
  %0 = arith.addf %arg0, %arg0 : tensor<512xf32>
  %1 = arith.negf %arg0 : tensor<512xf32>
  %cst = arith.constant dense<7.000000e+00> : tensor<16xf32>
  %inserted_slice = tensor.insert_slice %cst into %0[%arg1] [16] [1] : tensor<16xf32> into tensor<512xf32>
  %c2 = arith.constant 2 : index
  %2 = arith.remui %arg1, %c2 : index
  %extracted = tensor.extract %inserted_slice[%2] : tensor<512xf32>
  %extracted_0 = tensor.extract %1[%2] : tensor<512xf32>
  return %extracted, %extracted_0 : f32, f32
}
