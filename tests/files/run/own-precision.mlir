// RUN: run %s --input 3xf8E4M3FN=448,256,1 --input 2xf32=1e-40,3e38
// RUN: run %s --interpret --input 3xf8E4M3FN=448,256,1 --input 2xf32=1e-40,3e38
// Reducing to the format that a number has changes nothing.

func.func @main(%arg0: tensor<3xf8E4M3FN>, %arg1: tensor<2xf32>) -> (tensor<3xf8E4M3FN>, tensor<2xf32>) {
  %0 = stablehlo.reduce_precision %arg0, format = e4m3 : tensor<3xf8E4M3FN>
  %1 = stablehlo.reduce_precision %arg1, format = e8m23 : tensor<2xf32>
  return %0, %1 : tensor<3xf8E4M3FN>, tensor<2xf32>
}
