// RUN: opt --one-shot-bufferize=bufferize-function-boundaries --cse
func.func @to_unsigned(%row: tensor<?xf32>) -> tensor<?xui32> {
  %bits = tensor.bitcast %row : tensor<?xf32> to tensor<?xui32>
  return %bits : tensor<?xui32>
}

func.func @to_float(%one: tensor<i16>) -> tensor<bf16> {
  %number = tensor.bitcast %one : tensor<i16> to tensor<bf16>
  return %number : tensor<bf16>
}
