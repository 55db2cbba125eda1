// RUN: opt -pass-pipeline="builtin.module(func.func(cse,canonicalize))" -mlir-print-ir-after-all -mlir-print-ir-after-change
// RUN: opt -pass-pipeline="builtin.module(func.func(cse),symbol-dce)" -mlir-print-ir-before=cse -mlir-print-ir-module-scope
// RUN: opt -cse -canonicalize="max-iterations=1 test-convergence" -mlir-print-ir-after-failure
// RUN: opt -pass-pipeline="builtin.module(cse,func.func(canonicalize))" -dump-pass-pipeline -mlir-pass-statistics -trace-rewrites
func.func @f(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %a, %zero : i32
  return %sum : i32
}
