#loc2 = loc("program.mlir":2:19)
#loc10 = loc("program.mlir":8:28)
#map = affine_map<(d0)[s0] -> (d0 * 2 + s0)>
module @stored attributes {note.of = [1.500000e+00 : f16, "text", #map, array<i8: 1, 2>]} {
  func.func @main(%arg0: tensor<2xf32> loc("program.mlir":2:19)) -> tensor<2xf32> {
    %cst = stablehlo.constant dense<[[1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00]]> : tensor<2x2xf32> loc(#loc3)
    %0 = stablehlo.dot_general %arg0, %cst, contracting_dims = [0] x [0] : (tensor<2xf32>, tensor<2x2xf32>) -> tensor<2xf32> loc(#loc4)
    %1 = call @twice(%0) : (tensor<2xf32>) -> tensor<2xf32> loc(#loc15)
    return %1 : tensor<2xf32> loc(#loc8)
  } loc(#loc1)
  func.func private @twice(%arg0: tensor<2xf32> loc("program.mlir":8:28)) -> tensor<2xf32> {
    %cst = arith.constant dense_resource<twos> : tensor<2xf32> loc(#loc11)
    %0 = arith.mulf %arg0, %cst fastmath<nnan> : tensor<2xf32> loc(#loc12)
    return %0 : tensor<2xf32> loc(#loc13)
  } loc(#loc9)
} loc(#loc)
#loc = loc("program.mlir":1:1)
#loc1 = loc("program.mlir":2:3)
#loc3 = loc("weights")
#loc4 = loc("program.mlir":4:16)
#loc5 = loc("a")
#loc6 = loc("b")
#loc7 = loc("c")
#loc8 = loc("program.mlir":6:5)
#loc9 = loc("program.mlir":8:3)
#loc11 = loc("program.mlir":9:16)
#loc12 = loc("program.mlir":10:10)
#loc13 = loc("program.mlir":11:5)
#loc14 = loc(callsite(#loc6 at #loc7))
#loc15 = loc(fused[#loc5, #loc14])

{-#
  dialect_resources: {
    builtin: {
      twos: "0x040000000000004000000040"
    }
  }
#-}

