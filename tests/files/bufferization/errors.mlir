// RUN: opt --split-input-file --allow-unregistered-dialect --one-shot-bufferize=bufferize-function-boundaries
%t = bufferization.alloc_tensor() : tensor<?xf32>

// -----
func.func @unknown() -> tensor<4xf32> {
  %t = "user.make"() : () -> tensor<4xf32>
  return %t : tensor<4xf32>
}

// -----
func.func @shared(%m: memref<4xf32>) -> tensor<4xf32> {
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return %t : tensor<4xf32>
}

// -----
func.func @other_buffer(%a: tensor<4xf32>, %b: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %r = scf.for %i = %n to %n step %n iter_args(%t = %a) -> tensor<4xf32> {
    scf.yield %b : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----
func.func @still_needed(%a: tensor<4xf32>, %b: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %r = bufferization.materialize_in_destination %a in %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %r, %b : tensor<4xf32>, tensor<4xf32>
}
