// RUN: opt --inline
// RUN: opt --inline=max-iterations=1
// RUN: opt --inline=inlining-threshold=70
// RUN: opt --inline=op-pipelines=func.func(cse)
// RUN: opt --inline=default-pipeline=canonicalise
func.func private @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
func.func private @apply(%f: (i32) -> i32, %x: i32) -> i32 {
  %y = call_indirect %f(%x) : (i32) -> i32
  %z = call_indirect %f(%y) : (i32) -> i32
  return %z : i32
}
func.func @main() -> i32 {
  %f = constant @square : (i32) -> i32
  %three = arith.constant 3 : i32
  %r = call @apply(%f, %three) : ((i32) -> i32, i32) -> i32
  return %r : i32
}
