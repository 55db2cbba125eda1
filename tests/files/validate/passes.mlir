// RUN: opt --validate --pass-pipeline=builtin.module(func.func(canonicalize))
// RUN: opt --validate --canonicalize --patterns=division-as-shift.mlir
// RUN: opt --samples=3
func.func private @halve(%x: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %two = arith.constant 2 : i8
  %0 = arith.addi %x, %zero : i8
  %1 = arith.divsi %0, %two : i8
  return %1 : i8
}

func.func @caller(%x: i8) -> i8 {
  %0 = call @halve(%x) : (i8) -> i8
  return %0 : i8
}
