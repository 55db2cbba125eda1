// RUN: opt --arith-expand --canonicalize --track-provenance --mlir-print-debuginfo --mlir-print-local-scope
func.func @f(%a: i32) -> i32 {
  %four = arith.constant 4 : i32
  %0 = arith.ceildivui %a, %four : i32
  %1 = arith.addi %0, %four : i32
  %2 = arith.addi %1, %four : i32
  return %2 : i32
}
