// RUN: opt --allow-unregistered-dialect --print-analysis=effects
// RUN: opt --allow-unregistered-dialect --print-analysis=liveness
// RUN: opt --allow-unregistered-dialect --print-analysis=colours
// RUN: opt --allow-unregistered-dialect --view-op-graph=print-control-flow-edges --mlir-print-skip-regions

func.func @f(%m: memref<i32>, %c: i1, %unused: i32) {
  %stack = memref.alloca() : memref<i32>
  %0 = memref.load %m[] : memref<i32>
  %1 = arith.divui %0, %unused : i32
  scf.if %c {
    memref.store %0, %stack[] : memref<i32>
  }
  cf.br ^next(%1 : i32)
^next(%x: i32):
  "user.\22quoted\22"() {text = "\\N &lt; }"} : () -> ()
  return
}
