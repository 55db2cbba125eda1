// RUN: opt --eliminate-empty-tensors --canonicalize
// RUN: opt --empty-tensor-to-alloc-tensor
func.func @fill_part(%t: tensor<16xf32>, %x: f32) -> tensor<16xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %filled = linalg.fill ins(%x : f32) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  %whole = tensor.insert_slice %filled into %t[4] [8] [1] : tensor<8xf32> into tensor<16xf32>
  return %whole : tensor<16xf32>
}
