// RUN: opt --inline --attr-policy=keep=block
// RUN: opt --symbol-dce --attr-policy=keep=block
// A function that must stay keeps its body, and what that calls.

func.func private @helper(%x: i32) -> i32 {
  return %x : i32
}
func.func private @unused(%x: i32) -> i32 attributes {keep} {
  %0 = call @helper(%x) : (i32) -> i32
  return %0 : i32
}
func.func private @called_once(%x: i32) -> i32 attributes {keep} {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
func.func @main(%x: i32) -> i32 {
  %0 = call @called_once(%x) : (i32) -> i32
  return %0 : i32
}
