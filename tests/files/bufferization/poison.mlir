// RUN: opt --one-shot-bufferize=bufferize-function-boundaries

func.func @poison() -> (tensor<3xi32>, tensor<?x2xf32>) {
  %fixed = ub.poison : tensor<3xi32>
  %open = ub.poison : tensor<?x2xf32>
  return %fixed, %open : tensor<3xi32>, tensor<?x2xf32>
}
