// RUN: run %s --input 3xf8E8M0FNU=4,0.5,2
// RUN: run %s --interpret --input 3xf8E8M0FNU=4,0.5,2
// The top bit of this format is no sign.

func.func @main(%arg0: tensor<3xf8E8M0FNU>) -> (tensor<3xf8E8M0FNU>, tensor<3xi1>, tensor<3xi1>, tensor<3xf8E8M0FNU>) {
  %0 = "stablehlo.sort"(%arg0) <{dimension = 0 : i64}> ({
  ^bb0(%arg1: tensor<f8E8M0FNU>, %arg2: tensor<f8E8M0FNU>):
    %4 = stablehlo.compare LT, %arg1, %arg2 : (tensor<f8E8M0FNU>, tensor<f8E8M0FNU>) -> tensor<i1>
    stablehlo.return %4 : tensor<i1>
  }) : (tensor<3xf8E8M0FNU>) -> tensor<3xf8E8M0FNU>
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<3xf8E8M0FNU>
  %1 = stablehlo.compare GT, %arg0, %cst, TOTALORDER : (tensor<3xf8E8M0FNU>, tensor<3xf8E8M0FNU>) -> tensor<3xi1>
  %2 = stablehlo.convert %arg0 : (tensor<3xf8E8M0FNU>) -> tensor<3xi1>
  %3 = stablehlo.sign %arg0 : tensor<3xf8E8M0FNU>
  return %0, %1, %2, %3 : tensor<3xf8E8M0FNU>, tensor<3xi1>, tensor<3xi1>, tensor<3xf8E8M0FNU>
}
