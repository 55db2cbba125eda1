// RUN: opt --transform-interpreter --validate --samples=32 --cse
func.func @strided(%image: tensor<1x2x5xi8>, %filter: tensor<3x2x2xi8>, %out: tensor<1x3x2xi32>) -> tensor<1x3x2xi32> {
  %0 = linalg.conv_1d_ncw_fcw {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
    ins(%image, %filter : tensor<1x2x5xi8>, tensor<3x2x2xi8>) outs(%out : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  return %0 : tensor<1x3x2xi32>
}

func.func @depthwise(%image: tensor<1x4x2xi32>, %filter: tensor<2x2xi32>, %out: tensor<1x3x2xi32>) -> tensor<1x3x2xi32> {
  %0 = linalg.depthwise_conv_1d_nwc_wc ins(%image, %filter : tensor<1x4x2xi32>, tensor<2x2xi32>)
    outs(%out : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  return %0 : tensor<1x3x2xi32>
}

func.func @pooling(%image: tensor<1x4x2xf32>, %window: tensor<2xf32>, %out: tensor<1x3x2xf32>) -> tensor<1x3x2xf32> {
  %0 = linalg.pooling_nwc_max ins(%image, %window : tensor<1x4x2xf32>, tensor<2xf32>)
    outs(%out : tensor<1x3x2xf32>) -> tensor<1x3x2xf32>
  return %0 : tensor<1x3x2xf32>
}

func.func @pack(%a: tensor<3x6xf32>, %p: f32, %dest: tensor<2x2x3x2xf32>) -> tensor<2x2x3x2xf32> {
  %0 = linalg.pack %a padding_value(%p : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]
    into %dest : tensor<3x6xf32> -> tensor<2x2x3x2xf32>
  return %0 : tensor<2x2x3x2xf32>
}

func.func @unpack(%a: tensor<2x2x3x2xf32>, %dest: tensor<3x6xf32>) -> tensor<3x6xf32> {
  %0 = linalg.unpack %a outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]
    into %dest : tensor<2x2x3x2xf32> -> tensor<3x6xf32>
  return %0 : tensor<3x6xf32>
}

func.func @product(%a: tensor<2x3xi8>, %b: tensor<3x2xi8>, %c: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xi8>, tensor<3x2xi8>) outs(%c : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %ops = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %done = transform.structured.vectorize_children_and_apply_patterns %ops
      {flatten_1d_depthwise_conv, fold_type_extensions_into_contract} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
