// RUN: opt --patterns=erases_used.mlir
// RUN: opt --patterns=misspelt.mlir
// RUN: opt --patterns=miscounts.mlir
// RUN: opt --patterns=malformed.mlir
// RUN: opt --patterns=miscalls.mlir
func.func @f(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  return %0 : i32
}
