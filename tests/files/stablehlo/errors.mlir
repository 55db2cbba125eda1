// RUN: opt --split-input-file
func.func @repeated(%a: tensor<2x3xf32>) {
  %0 = stablehlo.transpose %a, dims = [1, 1] : (tensor<2x3xf32>) -> tensor<3x3xf32>
  return
}
// -----
func.func @too_large(%a: tensor<3xf32>, %b: tensor<f32>) {
  %0 = stablehlo.pad %a, %b, low = [0], high = [0], interior = [9223372036854775807] : (tensor<3xf32>, tensor<f32>) -> tensor<?xf32>
  return
}
// -----
func.func @unequal(%a: tensor<2x3xf32>) {
  %0 = stablehlo.dot %a, %a : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
func.func @rows(%a: tensor<7x3xf32>, %i: tensor<2xi32>) {
  %0 = "stablehlo.gather"(%a, %i) {slice_sizes = array<i64: 1, 3>, dimension_numbers = #stablehlo.gather<
    offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}
    : (tensor<7x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  return
}
// -----
func.func private @layout() attributes {a = #stablehlo.conv<[b, 1, f]x[0, i, o]->[b, 0, f]>}
// -----
func.func @groups(%a: tensor<2xf32>) {
  %0 = "stablehlo.all_gather"(%a) {all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xf32>) -> tensor<4xf32>
  %1 = "stablehlo.all_gather"(%a) {all_gather_dim = 0, replica_groups = dense<[[0, 0]]> : tensor<1x2xi64>} : (tensor<2xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @sizes(%a: tensor<2x1xf32>, %b: tensor<3xf32>) {
  %0 = chlo.broadcast_add %a, %b : (tensor<2x1xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  %1 = chlo.broadcast_add %a, %b {broadcast_dimensions = array<i64: 0>} : (tensor<2x1xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}
