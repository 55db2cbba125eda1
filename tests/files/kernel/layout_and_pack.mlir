// RUN: opt --convert-to-kernel --kernel-fuse --kernel-layout --kernel-pack --mlir-print-local-scope

// The tensor between the convolutions gets its channels last, and the filters are transposed.
func.func @channels_first(%image: tensor<1x32x7x7xf32>, %first: tensor<32x32x3x3xf32>, %second: tensor<32x32x3x3xf32>) -> tensor<1x32x3x3xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x32x5x5xf32>
  %fewer = arith.constant dense<0.0> : tensor<1x32x3x3xf32>
  %hidden = linalg.conv_2d_nchw_fchw ins(%image, %first : tensor<1x32x7x7xf32>, tensor<32x32x3x3xf32>) outs(%zeros : tensor<1x32x5x5xf32>) -> tensor<1x32x5x5xf32>
  %result = linalg.conv_2d_nchw_fchw ins(%hidden, %second : tensor<1x32x5x5xf32>, tensor<32x32x3x3xf32>) outs(%fewer : tensor<1x32x3x3xf32>) -> tensor<1x32x3x3xf32>
  return %result : tensor<1x32x3x3xf32>
}

func.func @long_sum(%x: tensor<1048576xf32>, %start: tensor<f32>) -> tensor<f32> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<1048576xf32>) outs(%start : tensor<f32>) dimensions = [0]
  return %sum : tensor<f32>
}
