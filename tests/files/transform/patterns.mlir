// RUN: opt --transform-interpreter
!h = !transform.any_op
module attributes {transform.with_named_sequence} {
  func.func @place(%x: f32, %whole: tensor<8x8xf32>) -> (tensor<8x8xf32>, vector<2xf32>) {
    %two = arith.constant 2 : index
    %empty = tensor.empty() : tensor<4x4xf32>
    %filled = linalg.fill ins(%x : f32) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
    %placed = tensor.insert_slice %filled into %whole[%two, 0] [4, 4] [1, 1] : tensor<4x4xf32> into tensor<8x8xf32>
    %part = tensor.extract_slice %placed[1, 1] [4, 4] [1, 1] : tensor<8x8xf32> to tensor<4x4xf32>
    %read = vector.transfer_read %part[%two, %two], %x {in_bounds = [true]} : tensor<4x4xf32>, vector<2xf32>
    return %placed, %read : tensor<8x8xf32>, vector<2xf32>
  }
  transform.named_sequence @__transform_main(%root: !h {transform.readonly}) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!h) -> !h
    transform.apply_patterns to %function {
      transform.apply_patterns.linalg.tiling_canonicalization
      transform.apply_patterns.tensor.fold_tensor_subset_ops
    } : !h
    transform.bufferization.eliminate_empty_tensors %function : !h
    transform.yield
  }
}
