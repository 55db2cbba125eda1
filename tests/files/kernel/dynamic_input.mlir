// RUN: opt --fix-argument-types=types=tensor<4x8xf32>,index --canonicalize

func.func @main(%x: tensor<?x8xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x8xf32>
  %sum = arith.addi %rows, %n : index
  return %sum : index
}
