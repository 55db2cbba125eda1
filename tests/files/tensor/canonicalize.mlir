// RUN: opt --canonicalize=test-convergence --allow-unregistered-dialect
func.func @extract_of_dense() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = tensor.extract %t[%c1, %c0] : tensor<2x3xi32>
  return %r : i32
}

func.func @extract_of_sparse() -> tensor<2xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = arith.constant sparse<[[0, 1], [1, 2]], [7, 9]> : tensor<2x3xi32>
  %x = tensor.extract %t[%c1, %c2] : tensor<2x3xi32>
  %y = tensor.extract %t[%c1, %c1] : tensor<2x3xi32>
  %r = tensor.from_elements %x, %y : tensor<2xi32>
  return %r : tensor<2xi32>
}

// The position exists in row-major order, but the index is out of bounds.
func.func @extract_past_a_row(%a: f32, %b: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %t = tensor.from_elements %a, %a, %b, %b : tensor<2x2xf32>
  %r = tensor.extract %t[%c0, %c2] : tensor<2x2xf32>
  return %r : f32
}

func.func @extract_of_insert(%a: tensor<4xf32>, %v: f32) -> f32 {
  %c2 = arith.constant 2 : index
  %t = tensor.insert %v into %a[%c2] : tensor<4xf32>
  %r = tensor.extract %t[%c2] : tensor<4xf32>
  return %r : f32
}

func.func @extract_of_generate(%i: index) -> index {
  %c4 = arith.constant 4 : index
  %t = tensor.generate %c4 {
  ^bb0(%p: index):
    %x = arith.muli %p, %p : index
    tensor.yield %x : index
  } : tensor<?xindex>
  %r = tensor.extract %t[%i] : tensor<?xindex>
  return %r : index
}

// The load must stay before the store.
func.func @generate_reads_memory(%m: memref<4xf32>, %i: index, %v: f32) -> f32 {
  %t = tensor.generate {
  ^bb0(%p: index):
    %x = memref.load %m[%p] : memref<4xf32>
    tensor.yield %x : f32
  } : tensor<4xf32>
  memref.store %v, %m[%i] : memref<4xf32>
  %r = tensor.extract %t[%i] : tensor<4xf32>
  return %r : f32
}

func.func @no_elements() -> tensor<0xf32> {
  %r = tensor.from_elements : tensor<0xf32>
  return %r : tensor<0xf32>
}

func.func @dim_through_insert(%n: index, %v: f32) -> index {
  %c0 = arith.constant 0 : index
  %e = tensor.empty(%n) : tensor<?xf32>
  %t = tensor.insert %v into %e[%c0] : tensor<?xf32>
  %r = tensor.dim %t, %c0 : tensor<?xf32>
  return %r : index
}

func.func @insert_of_cast(%a: tensor<4xf32>, %v: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %t = tensor.cast %a : tensor<4xf32> to tensor<?xf32>
  %r = tensor.insert %v into %t[%c0] : tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @cast_of_empty(%n: index) -> tensor<3x?x?xf32> {
  %c2 = arith.constant 2 : index
  %e = tensor.empty(%n, %c2, %n) : tensor<?x?x?xf32>
  %r = tensor.cast %e : tensor<?x?x?xf32> to tensor<3x?x?xf32>
  return %r : tensor<3x?x?xf32>
}

func.func @cast_that_claims(%a: tensor<?x?xf32>) -> tensor<?x8xf32> {
  %t = tensor.cast %a : tensor<?x?xf32> to tensor<4x?xf32>
  %r = tensor.cast %t : tensor<4x?xf32> to tensor<?x8xf32>
  return %r : tensor<?x8xf32>
}

func.func @concat(%a: tensor<2x?xf32>, %b: tensor<3x5xf32>) -> tensor<?x?xf32> {
  %r = tensor.concat dim(0) %a, %b : (tensor<2x?xf32>, tensor<3x5xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @reshape_to_own_shape(%a: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %a, %c0 : tensor<?x3xf32>
  %s = tensor.from_elements %n, %c3 : tensor<2xindex>
  %r = tensor.reshape %a(%s) : (tensor<?x3xf32>, tensor<2xindex>) -> tensor<?x3xf32>
  return %r : tensor<?x3xf32>
}

func.func @expand_of_collapse(%a: tensor<2x3x1x?x5xf32>, %n: index) -> tensor<6x?x5xf32> {
  %t = tensor.collapse_shape %a [[0, 1, 2, 3, 4]] : tensor<2x3x1x?x5xf32> into tensor<?xf32>
  %r = tensor.expand_shape %t [[0, 1, 2]] output_shape [6, %n, 5] : tensor<?xf32> into tensor<6x?x5xf32>
  return %r : tensor<6x?x5xf32>
}

// The two dynamic sizes may be split in another way.
func.func @expand_of_collapse_in_doubt(%a: tensor<?x?xf32>, %n: index) -> tensor<?x?xf32> {
  %t = tensor.collapse_shape %a [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %r = tensor.expand_shape %t [[0, 1]] output_shape [%n, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @collapse_of_expand(%a: tensor<?xf32>, %n: index) -> tensor<?x4xf32> {
  %t = tensor.expand_shape %a [[0, 1, 2]] output_shape [%n, 3, 4] : tensor<?xf32> into tensor<?x3x4xf32>
  %r = tensor.collapse_shape %t [[0, 1], [2]] : tensor<?x3x4xf32> into tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

// It is still the last dimension that is dropped, although the first has become 1.
func.func @slice_keeps_its_dimensions(%a: tensor<8x8x8xf32>, %n: index) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %r = tensor.extract_slice %a[0, 0, 0] [%c1, %n, 1] [1, 1, 1] : tensor<8x8x8xf32> to tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @slice_put_back(%a: tensor<8xf32>, %i: index) -> tensor<8xf32> {
  %t = tensor.extract_slice %a[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %r = tensor.insert_slice %t into %a[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

func.func @slice_overwritten(%a: tensor<8xf32>, %x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<8xf32> {
  %c2 = arith.constant 2 : index
  %t = tensor.insert_slice %x into %a[1] [%c2] [1] : tensor<?xf32> into tensor<8xf32>
  %r = tensor.insert_slice %y into %t[1] [%c2] [1] : tensor<?xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

func.func @pad_of_cast(%a: tensor<4xf32>, %v: f32) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %t = tensor.cast %a : tensor<4xf32> to tensor<?xf32>
  %r = tensor.pad %t low[%c1] high[2] {
  ^bb0(%p: index):
    tensor.yield %v : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @pad_of_pad(%a: tensor<?xf32>, %n: index, %v: f32) -> tensor<?xf32> {
  %t = tensor.pad %a low[%n] high[1] {
  ^bb0(%p: index):
    tensor.yield %v : f32
  } : tensor<?xf32> to tensor<?xf32>
  %r = tensor.pad %t low[2] high[3] {
  ^bb0(%p: index):
    tensor.yield %v : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}

// The shape stays, but the elements move.
func.func @pad_that_shifts(%a: tensor<4xf32>, %v: f32) -> tensor<4xf32> {
  %r = tensor.pad %a low[1] high[-1] {
  ^bb0(%p: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func @orthogonal_pads(%a: tensor<20x20xf32>, %n: index, %h: index) -> tensor<6x7xf32> {
  %v = arith.constant 1.0 : f32
  %s = tensor.extract_slice %a[3, 0] [%n, 20] [1, 1] : tensor<20x20xf32> to tensor<?x20xf32>
  %t = tensor.pad %s low[0, 0] high[%h, 0] {
  ^bb0(%p: index, %q: index):
    tensor.yield %v : f32
  } : tensor<?x20xf32> to tensor<6x20xf32>
  %u = tensor.extract_slice %t[0, 5] [6, %n] [1, 1] : tensor<6x20xf32> to tensor<6x?xf32>
  %r = tensor.pad %u low[0, 0] high[0, %h] {
  ^bb0(%p: index, %q: index):
    tensor.yield %v : f32
  } : tensor<6x?xf32> to tensor<6x7xf32>
  return %r : tensor<6x7xf32>
}
