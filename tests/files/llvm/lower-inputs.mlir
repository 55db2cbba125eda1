// RUN: opt --lower-to-llvm
// Only the first function needs a buffer for its result.
func.func @keeps(%cell: tensor<f32>, %x: f32) -> f32 {
  %changed = tensor.insert %x into %cell[] : tensor<f32>
  %read = call @read(%changed) : (tensor<f32>) -> f32
  return %read : f32
}

func.func @overwrites(%cell: tensor<f32> {bufferization.writable = true}, %x: f32) -> f32 {
  %changed = tensor.insert %x into %cell[] : tensor<f32>
  %read = call @read(%changed) : (tensor<f32>) -> f32
  return %read : f32
}

func.func private @read(tensor<f32> {bufferization.access = "read"}) -> f32
