// RUN: opt
// RUN: opt --mlir-print-op-generic
func.func private @declared(i32 {abi.zero_extend}, f32) -> (i1 {abi.flag}, () -> ())
func.func nested @"not an identifier"(%unused: i32) -> (() -> ()) attributes {no_inline, cost = 2}
func.func @labelled(i32) -> i32 {
^entry(%x: i32):
  return %x : i32
}
func.func public @calls(%x: i32 {abi.in_register}) -> i32 {
  %f = constant @labelled : (i32) -> i32
  %y = call_indirect %f(%x) : (i32) -> i32
  %z = call @labelled(%y) {no_inline} : (i32) -> i32
  return %z : i32
}
