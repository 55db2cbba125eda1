// RUN: validate %s after.mlir
// RUN: validate %s after.mlir --distinct-buffers --tolerance=1e-3
func.func @doubled(%x: i8) -> i8 {
  %0 = arith.addi %x, %x : i8
  return %0 : i8
}

func.func @more_defined(%x: i32, %y: i32) -> i32 {
  %0 = arith.divsi %x, %y : i32
  %1 = arith.addi %x, %y overflow<nsw> : i32
  return %1 : i32
}

func.func @bufferized(%t: tensor<?xi32>, %i: index, %x: i32) -> tensor<?xi32> {
  %0 = tensor.insert %x into %t[%i] : tensor<?xi32>
  return %0 : tensor<?xi32>
}

func.func @negative_zero(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = arith.addf %x, %zero : f32
  return %0 : f32
}

func.func @no_signed_zeros(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = arith.addf %x, %zero fastmath<nsz> : f32
  return %0 : f32
}

func.func @aliased(%a: memref<i32>, %b: memref<i32>, %x: i32, %y: i32) {
  memref.store %x, %a[] : memref<i32>
  memref.store %y, %b[] : memref<i32>
  return
}

func.func private @unknown()

func.func @opaque() {
  call @unknown() : () -> ()
  return
}

func.func @promised_size(%t: tensor<?xi32>) -> (tensor<2xi32>, index) {
  %c0 = arith.constant 0 : index
  %0 = tensor.cast %t : tensor<?xi32> to tensor<2xi32>
  %1 = tensor.dim %t, %c0 : tensor<?xi32>
  return %0, %1 : tensor<2xi32>, index
}
