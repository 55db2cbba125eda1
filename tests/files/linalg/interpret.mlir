// RUN: run --interpret
func.func private @printMemrefF32(tensor<*xf32>)

func.func @show(%t: tensor<2x2xf32>) {
  %any = tensor.cast %t : tensor<2x2xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}

func.func @main() {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 3.0]]> : tensor<2x2xf32>
  %product = linalg.matmul ins(%a, %a : tensor<2x2xf32>, tensor<2x2xf32>) outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
  call @show(%product) : (tensor<2x2xf32>) -> ()
  %shares = linalg.softmax dimension(1) ins(%a : tensor<2x2xf32>) outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
  call @show(%shares) : (tensor<2x2xf32>) -> ()
  %row = arith.constant dense<[5.0, 6.0, 7.0]> : tensor<3xf32>
  %zero = arith.constant 0.0 : f32
  %packed = linalg.pack %row padding_value(%zero : f32) inner_dims_pos = [0] inner_tiles = [2] into %a
    : tensor<3xf32> -> tensor<2x2xf32>
  call @show(%packed) : (tensor<2x2xf32>) -> ()

  %c2 = arith.constant 2 : index
  %short = memref.alloca(%c2) : memref<?xf32>
  %long = memref.alloca() : memref<3xf32>
  linalg.copy ins(%short : memref<?xf32>) outs(%long : memref<3xf32>)
  return
}
