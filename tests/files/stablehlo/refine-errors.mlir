// RUN: opt --split-input-file --stablehlo-refine-shapes=types=tensor<3xf32>
func.func @main(%x: tensor<?xf32>) {
  %size = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %least = stablehlo.constant dense<4> : tensor<i32>
  %fits = stablehlo.compare GE, %size, %least : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%fits, %size, %least) {error_message = "{0} < {1:d}, {x}"} : (tensor<i1>, tensor<i32>, tensor<i32>) -> ()
  return
}

// -----

func.func @main(%x: tensor<?x?xf32>) {
  return
}

// -----

func.func @main(%x: tensor<?xf32>) {
  %0 = stablehlo.negate %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = stablehlo.slice %0 [0:5] : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @main(%x: tensor<?xf32>) {
  call @main(%x) : (tensor<?xf32>) -> ()
  return
}

// -----

func.func @main(%x: tensor<?xf32>) {
  %0 = stablehlo.while(%y = %x) : tensor<?xf32>
  cond {
    %more = stablehlo.custom_call @more() : () -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %longer = stablehlo.concatenate %y, %y, dim = 0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    stablehlo.return %longer : tensor<?xf32>
  }
  return
}
