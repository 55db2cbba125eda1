// RUN: opt -split-input-file
func.func @f() {
  %0 = tensor.empty() : tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32) {
  %0 = tensor.from_elements %v : tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32) {
  %0 = tensor.generate {
  ^bb0(%x: index):
  tensor.yield %x : index
  } : tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32) {
  %0 = tensor.pad %a low[1, 0] high[0, 0] {
  ^bb0(%x: index, %y: index):
  tensor.yield %v : f32
  } : tensor<4x8xf32> to tensor<4x8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32) {
  %0 = tensor.concat dim(-1) %a, %a : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<8x8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32, %b: tensor<4x7xf32>) {
  %0 = tensor.concat dim(0) %a, %b : (tensor<4x8xf32>, tensor<4x7xf32>) -> tensor<8x?xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32) {
  %0 = tensor.cast %a : tensor<4x8xf32> to tensor<?x7xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32) {
  %0 = tensor.bitcast %a : tensor<4x8xf32> to tensor<4x8xi16>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32) {
  %0 = tensor.collapse_shape %a [[0, 1]] : tensor<4x8xf32> into tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32, %s: tensor<2xindex>) {
  %0 = tensor.reshape %a(%s) : (tensor<4x8xf32>, tensor<2xindex>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32, %c: tensor<3x2xindex>) {
  %0 = tensor.gather %a[%c] gather_dims([1, 0]) : (tensor<4x8xf32>, tensor<3x2xindex>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32, %c: tensor<4x1xindex>) {
  %0 = tensor.scatter %a into %a[%c] scatter_dims([0]) : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x1xindex>) -> tensor<4x8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32) {
  %0 = tensor.extract_slice %a[0, 0] [2, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32) {
  %0 = tensor.insert_slice %a into %a[0, -1] [4, 8] [1, 1] : tensor<4x8xf32> into tensor<4x8xf32>
  return
}

// -----

func.func @f(%a: tensor<4x8xf32>, %i: index, %v: f32) {
  tensor.parallel_insert_slice %a into %a[0, 0] [4, 8] [1, 1] : tensor<4x8xf32> into tensor<4x8xf32>
  return
}
