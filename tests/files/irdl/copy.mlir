// RUN: opt --irdl-file=copy.irdl --verify-diagnostics

func.func @no_target(%buffer: memref<2xf32>) {
  "io.copy"(%buffer, %buffer) : (memref<2xf32>, memref<2xf32>) -> ()
  // expected-error @+1 {{needs a source and a target to copy between}}
  "io.copy"(%buffer) : (memref<2xf32>) -> ()
  return
}
