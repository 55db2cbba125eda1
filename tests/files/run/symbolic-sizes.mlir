// RUN: run --input 3xi32=10,20,30
// RUN: run --input 1xi32=10
func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
  %size = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xi32>) -> tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %fits = stablehlo.compare GE, %size, %two : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%fits, %size) {error_message = "{0} is too short"} : (tensor<i1>, tensor<i32>) -> ()
  %shape = stablehlo.reshape %size : (tensor<i32>) -> tensor<1xi32>
  %positions = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
  %sum = stablehlo.add %x, %positions : tensor<?xi32>
  return %sum : tensor<?xi32>
}
