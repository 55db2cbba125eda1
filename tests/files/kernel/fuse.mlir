// RUN: opt --convert-elementwise-to-linalg --convert-to-kernel --kernel-fuse --mlir-print-local-scope

// The transposition, the bias and the activation all become part of the product.
func.func @dense_layer(%x: tensor<6x10xf32>, %weights: tensor<20x10xf32>, %bias: tensor<20xf32>) -> tensor<120xf32> {
  %zeros = arith.constant dense<0.0> : tensor<6x20xf32>
  %empty = tensor.empty() : tensor<10x20xf32>
  %transposed = linalg.transpose ins(%weights : tensor<20x10xf32>) outs(%empty : tensor<10x20xf32>) permutation = [1, 0]
  %product = linalg.matmul ins(%x, %transposed : tensor<6x10xf32>, tensor<10x20xf32>) outs(%zeros : tensor<6x20xf32>) -> tensor<6x20xf32>
  %biases = linalg.broadcast ins(%bias : tensor<20xf32>) outs(%zeros : tensor<6x20xf32>) dimensions = [0]
  %sum = arith.addf %product, %biases : tensor<6x20xf32>
  %active = arith.maximumf %sum, %zeros : tensor<6x20xf32>
  %flat = tensor.collapse_shape %active [[0, 1]] : tensor<6x20xf32> into tensor<120xf32>
  return %flat : tensor<120xf32>
}

// Inside the product, each exponential would be computed twenty times.
func.func @no_more_work(%x: tensor<6x10xf32>, %weights: tensor<10x20xf32>, %start: tensor<6x20xf32>) -> tensor<6x20xf32> {
  %powers = math.exp %x : tensor<6x10xf32>
  %product = linalg.matmul ins(%powers, %weights : tensor<6x10xf32>, tensor<10x20xf32>) outs(%start : tensor<6x20xf32>) -> tensor<6x20xf32>
  return %product : tensor<6x20xf32>
}

// The producer writes straight into the padded tensor.
func.func @padding(%x: tensor<4x8xf32>, %value: f32) -> tensor<5x8xf32> {
  %negated = arith.negf %x : tensor<4x8xf32>
  %padded = tensor.pad %negated low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %value : f32
  } : tensor<4x8xf32> to tensor<5x8xf32>
  return %padded : tensor<5x8xf32>
}

func.func @no_vector_code(%x: tensor<8xi64>, %y: tensor<?xf32>) -> (tensor<8xi64>, tensor<?xf32>) {
  %wide = arith.addi %x, %x : tensor<8xi64>
  %dynamic = arith.negf %y : tensor<?xf32>
  return %wide, %dynamic : tensor<8xi64>, tensor<?xf32>
}
