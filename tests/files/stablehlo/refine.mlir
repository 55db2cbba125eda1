// RUN: opt --split-input-file --stablehlo-refine-shapes=types=tensor<4x6xf32> --symbol-dce

// Sizes pass into a function, and a computed one comes back out.
func.func @main(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  %rows = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x?xf32>) -> tensor<i32>
  %columns = stablehlo.get_dimension_size %x, dim = 1 : (tensor<?x?xf32>) -> tensor<i32>
  %is_wide = stablehlo.compare LT, %rows, %columns : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%is_wide) {error_message = "too tall", has_side_effect = true} : (tensor<i1>) -> ()
  %count = call @product(%rows, %columns) : (tensor<i32>, tensor<i32>) -> tensor<1xi32>
  %flat = call @flatten(%count, %x) : (tensor<1xi32>, tensor<?x?xf32>) -> tensor<?xf32>
  return %flat : tensor<?xf32>
}
func.func private @product(%a: tensor<i32>, %b: tensor<i32>) -> tensor<1xi32> {
  %0 = stablehlo.multiply %a, %b : tensor<i32>
  %1 = stablehlo.reshape %0 : (tensor<i32>) -> tensor<1xi32>
  return %1 : tensor<1xi32>
}
func.func private @flatten(%count: tensor<1xi32>, %x: tensor<?x?xf32>) -> tensor<?xf32> {
  %0 = stablehlo.dynamic_reshape %x, %count : (tensor<?x?xf32>, tensor<1xi32>) -> tensor<?xf32>
  %1 = stablehlo.dynamic_iota %count, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
  %2 = stablehlo.add %0, %1 : tensor<?xf32>
  return %2 : tensor<?xf32>
}

// -----

// One function is called with two shapes.
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = call @flip(%x) : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = call @flip(%0) : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %2 = stablehlo.dot %0, %1 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}
func.func private @flip(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// A slice whose start depends on the data, in a loop that carries its size.
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %zeros = stablehlo.constant dense<0> : tensor<2xi32>
  %ones = stablehlo.constant dense<1> : tensor<2xi32>
  %sizes = stablehlo.constant dense<[4, 6]> : tensor<2xi32>
  %0:3 = stablehlo.while(%y = %x, %at = %zeros, %size = %sizes) : tensor<?x?xf32>, tensor<2xi32>, tensor<2xi32>
  cond {
    %more = stablehlo.custom_call @more(%y) : (tensor<?x?xf32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %end = stablehlo.add %at, %size : tensor<2xi32>
    %part = stablehlo.real_dynamic_slice %y, %at, %end, %ones : (tensor<?x?xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
    stablehlo.return %part, %end, %size : tensor<?x?xf32>, tensor<2xi32>, tensor<2xi32>
  }
  return %0#0 : tensor<?x?xf32>
}

// -----

// A known branch, an index out of range, and an op of another dialect.
func.func @main(%x: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %index = stablehlo.constant dense<-3> : tensor<i32>
  %0 = "stablehlo.case"(%index) ({
    stablehlo.return %x : tensor<?x?xf32>
  }, {
    %twice = stablehlo.concatenate %x, %x, dim = 0 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
    stablehlo.return %twice : tensor<?x?xf32>
  }) : (tensor<i32>) -> tensor<?x?xf32>
  %1 = arith.negf %0 : tensor<?x?xf32>
  return %0, %1 : tensor<?x?xf32>, tensor<?x?xf32>
}

// -----

// The custom calls that stand for dynamic ops.
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %window = stablehlo.constant dense<[1, 3]> : tensor<2xi32>
  %ones = stablehlo.constant dense<1> : tensor<2xi32>
  %low = stablehlo.constant dense<[[0], [2]]> : tensor<2x1xi32>
  %high = stablehlo.constant dense<[[1], [0]]> : tensor<2x1xi32>
  %padding = stablehlo.concatenate %low, %high, dim = 1 : (tensor<2x1xi32>, tensor<2x1xi32>) -> tensor<2x2xi32>
  %0 = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %zero, %window, %ones, %ones, %ones, %padding) {called_computations = [@sum]}
    : (tensor<?x?xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<?x?xf32>
  %k = stablehlo.get_dimension_size %0, dim = 0 : (tensor<?x?xf32>) -> tensor<i32>
  %1:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%0, %k) : (tensor<?x?xf32>, tensor<i32>) -> (tensor<?x?xf32>, tensor<?x?xi32>)
  return %1#0 : tensor<?x?xf32>
}
func.func private @sum(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.add %a, %b : tensor<f32>
  return %0 : tensor<f32>
}
