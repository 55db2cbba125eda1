// RUN: opt --pass-pipeline='builtin.module(func(cse))'
// RUN: opt --pass-pipeline='builtin.module(fucn.func(cse))'
// RUN: opt --mlir-print-ir-after=buffer-deallocation-pipeline
// Each of these would otherwise do nothing, and not say so.

module {}
