// RUN: opt --affine-scalrep
// RUN: opt --affine-loop-invariant-code-motion
func.func @forward(%values: memref<16xf32>, %x: f32, %y: f32) {
  affine.store %y, %values[0] : memref<16xf32>
  affine.store %x, %values[0] : memref<16xf32>
  affine.for %i = 1 to 8 {
    %first = affine.load %values[0] : memref<16xf32>
    affine.store %first, %values[%i] : memref<16xf32>
  }
  // This loop does change the first element.
  affine.for %i = 0 to 8 {
    %first = affine.load %values[0] : memref<16xf32>
    %sum = arith.addf %first, %y : f32
    affine.store %sum, %values[%i] : memref<16xf32>
  }
  return
}

func.func @arguments_may_be_the_same(%a: memref<f32>, %b: memref<f32>, %x: f32, %y: f32) -> f32 {
  affine.store %x, %a[] : memref<f32>
  affine.store %y, %b[] : memref<f32>
  %value = affine.load %a[] : memref<f32>
  return %value : f32
}

func.func @may_not_run(%cell: memref<i32>, %a: i32, %b: i32, %n: index) {
  affine.for %i = 0 to %n {
    %sum = arith.addi %a, %b : i32
    %quotient = arith.divsi %sum, %b : i32
    affine.store %quotient, %cell[] : memref<i32>
  }
  affine.for %i = 0 to 4 {
    %quotient = arith.divsi %a, %b : i32
    affine.store %quotient, %cell[] : memref<i32>
  }
  return
}
