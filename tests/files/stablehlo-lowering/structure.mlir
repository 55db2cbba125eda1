// RUN: opt --stablehlo-legalize-to-linalg --split-input-file

// A product reads its operands in their own layouts.
func.func @product(%a: tensor<3x2x4xf32>, %b: tensor<2x5x3xf32>) -> tensor<2x4x5xf32> {
  %0 = stablehlo.dot_general %a, %b, batching_dims = [1] x [0], contracting_dims = [0] x [2] : (tensor<3x2x4xf32>, tensor<2x5x3xf32>) -> tensor<2x4x5xf32>
  return %0 : tensor<2x4x5xf32>
}

// -----

func.func @grouped_convolution(%x: tensor<1x8x4xf32>, %k: tensor<3x2x6xf32>) -> tensor<1x4x6xf32> {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2], pad = [[0, 1]]} {feature_group_count = 2 : i64, batch_group_count = 1 : i64} : (tensor<1x8x4xf32>, tensor<3x2x6xf32>) -> tensor<1x4x6xf32>
  return %0 : tensor<1x4x6xf32>
}

// -----

// Signs leave the types and go into the ops; tuples and tokens leave the signature.
func.func @types(%pair: tuple<tensor<2xui8>, !stablehlo.token>) -> tuple<tensor<2xui8>, !stablehlo.token> {
  %x = stablehlo.get_tuple_element %pair[0] : (tuple<tensor<2xui8>, !stablehlo.token>) -> tensor<2xui8>
  %token = stablehlo.get_tuple_element %pair[1] : (tuple<tensor<2xui8>, !stablehlo.token>) -> !stablehlo.token
  %limit = stablehlo.constant dense<[200, 3]> : tensor<2xui8>
  %0 = stablehlo.maximum %x, %limit : tensor<2xui8>
  %1 = stablehlo.tuple %0, %token : tuple<tensor<2xui8>, !stablehlo.token>
  return %1 : tuple<tensor<2xui8>, !stablehlo.token>
}

// -----

// The counter becomes a scalar, and what never changes is not carried.
func.func @loop(%n: tensor<i32>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0:3 = stablehlo.while(%i = %zero, %limit = %n, %y = %x) : tensor<i32>, tensor<i32>, tensor<4xf32>
  cond {
    %more = stablehlo.compare LT, %i, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %z = stablehlo.tanh %y : tensor<4xf32>
    stablehlo.return %next, %limit, %z : tensor<i32>, tensor<i32>, tensor<4xf32>
  }
  return %0#2 : tensor<4xf32>
}

// -----

// A composite is its decomposition, unless it stands for an op of chlo.
func.func private @decomposition(tensor<4xf32>) -> tensor<4xf32>
func.func @composites(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.composite "chlo.erf" %x {decomposition = @decomposition} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.composite "my.erf" %0 {decomposition = @decomposition} : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// A window as wide as its row is a scan.
func.func @running_sum(%x: tensor<2x100xf32>) -> tensor<2x100xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 1, 100>, padding = dense<[[0, 0], [99, 0]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (tensor<2x100xf32>, tensor<f32>) -> tensor<2x100xf32>
  return %0 : tensor<2x100xf32>
}
