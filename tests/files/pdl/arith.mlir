// RUN: opt --patterns=arith-patterns.mlir
// RUN: opt --patterns=arith-patterns.mlir --canonicalize --attr-policy=k.tag=propagate
// RUN: opt --patterns=arith-patterns.mlir --canonicalize=disable-patterns=multiply_by_shifting
// RUN: opt --patterns=arith-patterns.mlir --pass-pipeline=builtin.module(cse)
func.func @f(%a: i32) -> i32 {
  %six = arith.constant 6 : i32
  %eight = arith.constant 8 : i32
  %0 = arith.muli %eight, %a {k.tag} : i32
  %1 = arith.addi %0, %six : i32
  %2 = arith.addi %1, %six : i32
  %3 = arith.muli %2, %six : i32
  return %3 : i32
}
