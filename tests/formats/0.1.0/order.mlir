#loc2 = loc("order.mlir":1:18)
#loc3 = loc("order.mlir":1:27)
#loc4 = loc("order.mlir":1:36)
module {
  func.func @order(%arg0: i32 loc("order.mlir":1:18), %arg1: i32 loc("order.mlir":1:27), %arg2: f32 loc("order.mlir":1:36)) -> !shop.crate<2 of i32> {
    %0 = shop.pack large(%arg0, %arg1) with %arg2 {label = #shop.label<"fragile">, shop.rush} : i32, i32 -> !shop.crate<2 of i32> loc(#loc5)
    %1 = shop.pack small(%0) {weight = 3 : i64} : !shop.crate<2 of i32> -> !shop.crate<1 of none> loc(#loc6)
    return %0 : !shop.crate<2 of i32> loc(#loc7)
  } loc(#loc1)
} loc(#loc)
#loc = loc("order.mlir":0:0)
#loc1 = loc("order.mlir":1:1)
#loc5 = loc("order.mlir":2:8)
#loc6 = loc("order.mlir":3:8)
#loc7 = loc("order.mlir":4:3)

