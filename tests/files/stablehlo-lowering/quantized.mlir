// RUN: opt --stablehlo-legalize-to-linalg --allow-unregistered-dialect

func.func @quantize(%x: tensor<2xf32>) {
  %0 = stablehlo.uniform_quantize %x : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  return
}
