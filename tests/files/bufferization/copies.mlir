// RUN: opt "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map explain-copies" --cse --canonicalize --drop-equivalent-buffer-results --buffer-loop-hoisting
// RUN: opt "--one-shot-bufferize=bufferize-function-boundaries test-analysis-only print-conflicts"
func.func private @slice_in_place(%t: tensor<16xf32>, %x: f32) -> tensor<16xf32> {
  %part = tensor.extract_slice %t[4] [8] [1] : tensor<16xf32> to tensor<8xf32>
  %filled = linalg.fill ins(%x : f32) outs(%part : tensor<8xf32>) -> tensor<8xf32>
  %whole = tensor.insert_slice %filled into %t[4] [8] [1] : tensor<8xf32> into tensor<16xf32>
  return %whole : tensor<16xf32>
}

func.func @read_in_next_iteration(%t: tensor<16xf32>, %x: f32, %n: index, %step: index) -> f32 {
  %last = scf.for %i = %step to %n step %step iter_args(%y = %x) -> f32 {
    %updated = tensor.insert %y into %t[%i] : tensor<16xf32>
    %z = tensor.extract %updated[%n] : tensor<16xf32>
    scf.yield %z : f32
  }
  return %last : f32
}

func.func @constant(%x: f32) -> tensor<16xf32> {
  %ones = arith.constant dense<1.0> : tensor<16xf32>
  %r = func.call @slice_in_place(%ones, %x) : (tensor<16xf32>, f32) -> tensor<16xf32>
  return %r : tensor<16xf32>
}
