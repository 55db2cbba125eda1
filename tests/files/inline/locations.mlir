// RUN: opt --inline --mlir-print-debuginfo --mlir-print-local-scope
func.func private @inner(%x: i32 loc("x")) -> i32 {
  %y = arith.muli %x, %x : i32 loc("multiply")
  return %y : i32 loc("return")
} loc("inner")
func.func private @middle(%x: i32 loc("x")) -> i32 {
  %y = call @inner(%x) : (i32) -> i32 loc("call inner")
  return %y : i32 loc("return")
} loc("middle")
func.func @outer(%x: i32 loc("x")) -> i32 {
  %y = call @middle(%x) : (i32) -> i32 loc("call middle")
  return %y : i32 loc("return")
} loc("outer")
