// RUN: run -e padding
// RUN: run -e batches
// RUN: run -e pooling
// RUN: run -e sorting
// RUN: run -e regions

// Negative padding cuts into the spread elements.
func.func @padding() -> (tensor<5xi32>, tensor<2xi32>) {
  %x = stablehlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %v = stablehlo.constant dense<9> : tensor<i32>
  %0 = stablehlo.pad %x, %v, low = [-1], high = [1], interior = [1] : (tensor<3xi32>, tensor<i32>) -> tensor<5xi32>
  %1 = stablehlo.dynamic_slice %x, %v, sizes = [2] : (tensor<3xi32>, tensor<i32>) -> tensor<2xi32>
  %2 = stablehlo.reverse %1, dims = [0] : tensor<2xi32>
  return %0, %2 : tensor<5xi32>, tensor<2xi32>
}

// A gather clamps its indices, and a scatter drops what is outside.
func.func @batches() -> (tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x2xi32>) {
  %x = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %i = stablehlo.constant dense<[[2, 2], [7, 0]]> : tensor<2x2xi32>
  %0 = "stablehlo.gather"(%x, %i) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1>}> : (tensor<2x3xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  %1 = "stablehlo.scatter"(%x, %i, %0) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [1], index_vector_dim = 2>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<2x3xi32>, tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x3xi32>
  %2 = "stablehlo.torch_index_select"(%x, %i) <{dim = 1 : i64, batch_dims = 1 : i64}> : (tensor<2x3xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  return %0, %1, %2 : tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x2xi32>
}

// The maximum of each window, and the way back.
func.func @pooling() -> (tensor<4xi32>, tensor<4xi32>) {
  %x = stablehlo.constant dense<[-5, -1, -4, -2]> : tensor<4xi32>
  %low = stablehlo.constant dense<-99> : tensor<i32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = "stablehlo.reduce_window"(%x, %low) <{window_dimensions = array<i64: 2>, padding = dense<[[1, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.maximum %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  %1 = "stablehlo.select_and_scatter"(%x, %0, %zero) <{window_dimensions = array<i64: 2>, padding = dense<[[1, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.compare GE, %p, %q : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %r : tensor<i1>
  }, {
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<4xi32>, tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  return %0, %1 : tensor<4xi32>, tensor<4xi32>
}

// By a key, by a comparator that has none, and by one that is no order: nothing is lost.
func.func @sorting() -> (tensor<3xf32>, tensor<3xi32>, tensor<5xf32>, tensor<4xf32>) {
  %x = stablehlo.constant dense<[3.0, -1.0, 3.0, 0.5, 7.0]> : tensor<5xf32>
  %y = stablehlo.constant dense<[2.0, 0x7FC00000, 0x7FC00000, 1.0]> : tensor<4xf32>
  %0:2 = chlo.top_k(%x, k = 3) : tensor<5xf32> -> (tensor<3xf32>, tensor<3xi32>)
  %1 = "stablehlo.sort"(%x) ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %r = stablehlo.compare GE, %p, %q : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %r : tensor<i1>
  }) : (tensor<5xf32>) -> tensor<5xf32>
  %2 = "stablehlo.sort"(%y) ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %r = stablehlo.compare LE, %p, %q : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %r : tensor<i1>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  return %0#0, %0#1, %1, %2 : tensor<3xf32>, tensor<3xi32>, tensor<5xf32>, tensor<4xf32>
}

// A region may use whole tensors, and a case out of range takes the last branch.
func.func @regions() -> (tensor<2xui32>, tensor<3xui32>) {
  %x = stablehlo.constant dense<[2, 0]> : tensor<2xui32>
  %table = stablehlo.constant dense<[10, 20, 30]> : tensor<3xui32>
  %minus = stablehlo.constant dense<-1> : tensor<i32>
  %start = stablehlo.constant dense<1> : tensor<ui32>
  %0 = "stablehlo.map"(%x) <{dimensions = array<i64: 0>}> ({
  ^bb0(%i: tensor<ui32>):
    %entry = stablehlo.dynamic_slice %table, %i, sizes = [1] : (tensor<3xui32>, tensor<ui32>) -> tensor<1xui32>
    %r = stablehlo.reshape %entry : (tensor<1xui32>) -> tensor<ui32>
    stablehlo.return %r : tensor<ui32>
  }) : (tensor<2xui32>) -> tensor<2xui32>
  %1 = "stablehlo.case"(%minus) ({
    stablehlo.return %x : tensor<2xui32>
  }, {
    stablehlo.return %0 : tensor<2xui32>
  }) : (tensor<i32>) -> tensor<2xui32>
  %2:2 = chlo.scan(%table) inits (%start) dimension=0 attributes {is_reverse = true} {
  ^bb0(%p: tensor<ui32>, %q: tensor<ui32>):
    %r = stablehlo.add %p, %q : tensor<ui32>
    stablehlo.return %r, %r : tensor<ui32>, tensor<ui32>
  } : (tensor<3xui32>, tensor<ui32>) -> (tensor<3xui32>, tensor<ui32>)
  return %1, %2#0 : tensor<2xui32>, tensor<3xui32>
}
