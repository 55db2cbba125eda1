// RUN: opt --lower-affine --convert-to-kernel=distinct-arguments --mlir-print-local-scope

func.func @keeps_its_order(%matrix: memref<32x32xf64>, %x: memref<32xf64>, %y: memref<32xf64>) {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to 32 {
    affine.store %zero, %y[%i] : memref<32xf64>
    affine.for %j = 0 to 32 {
      %a = affine.load %matrix[%j, %i] : memref<32x32xf64>
      %b = affine.load %x[%j] : memref<32xf64>
      %sum = affine.load %y[%i] : memref<32xf64>
      %product = arith.mulf %a, %b : f64
      %next = arith.addf %sum, %product : f64
      affine.store %next, %y[%i] : memref<32xf64>
    }
  }
  return
}

func.func @carries_a_dependence(%x: memref<512xf32>) {
  affine.for %i = 1 to 512 {
    %before = affine.load %x[%i - 1] : memref<512xf32>
    affine.store %before, %x[%i] : memref<512xf32>
  }
  return
}

// Its caller may pass one buffer twice.
func.func @may_overlap(%from: memref<512xf32>, %to: memref<512xf32>) {
  affine.for %i = 0 to 512 {
    %element = affine.load %from[511 - %i] : memref<512xf32>
    affine.store %element, %to[%i] : memref<512xf32>
  }
  return
}

func.func @caller(%x: memref<512xf32>) {
  call @may_overlap(%x, %x) : (memref<512xf32>, memref<512xf32>) -> ()
  return
}
