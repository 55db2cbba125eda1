// RUN: translate --mlir-to-llvmir
// RUN: translate
llvm.func @half_done(%n: i32) -> i32 {
  %twice = arith.addi %n, %n : i32
  llvm.return %twice : i32
}
