// RUN: opt --linalg-inline-scalar-operands
func.func @third(%table: tensor<4xf32>, %out: tensor<8xf32>) -> tensor<8xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%table : tensor<4xf32>) outs(%out : tensor<8xf32>) {
  ^bb0(%x: f32, %old: f32):
    %sum = arith.addf %x, %old : f32
    linalg.yield %sum : f32
  } -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
