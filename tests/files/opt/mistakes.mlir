// RUN: opt --canonicalise
// RUN: opt -split-input-fil
// RUN: opt --frobnicate
// RUN: opt --canonicalize=top-dwon=false
// RUN: opt --canonicalize="max-iterations=many"
// RUN: opt --canonicalize="max-iterations=-2"
// RUN: opt --canonicalize="disable-patterns=NoSuchPattern"
// RUN: opt --pass-pipeline=cse
// RUN: opt --pass-pipeline="builtin.module(cse)" --cse
// RUN: opt --pass-pipeline="func.func(cse)"
// RUN: opt --pass-pipeline="builtin.module(func.fnuc(cse))"
// RUN: opt --pass-pipeline="builtin.module(func.func(symbol-dce))"
// RUN: opt --pass-pipeline="builtin.module(func.func(func.return(cse)))"
// RUN: opt --mlir-print-ir-after=csee
// RUN: opt --mlir-print-op-generic=perhaps
// RUN: opt --threads=0
// RUN: opt %s -o
// RUN: opt other.mlir
// RUN: otp
func.func @f() {
  return
}
