func.func @doubled(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  %0 = arith.shli %x, %one : i8
  return %0 : i8
}

func.func @more_defined(%x: i32, %y: i32) -> i32 {
  %0 = arith.addi %x, %y : i32
  return %0 : i32
}

func.func @bufferized(%t: memref<?xi32>, %i: index, %x: i32) -> memref<?xi32> {
  memref.store %x, %t[%i] : memref<?xi32>
  return %t : memref<?xi32>
}

func.func @negative_zero(%x: f32) -> f32 {
  return %x : f32
}

func.func @no_signed_zeros(%x: f32) -> f32 {
  return %x : f32
}

func.func @aliased(%a: memref<i32>, %b: memref<i32>, %x: i32, %y: i32) {
  memref.store %y, %b[] : memref<i32>
  memref.store %x, %a[] : memref<i32>
  return
}

func.func @opaque() {
  return
}

func.func @promised_size(%t: tensor<?xi32>) -> (tensor<2xi32>, index) {
  %c2 = arith.constant 2 : index
  %0 = tensor.cast %t : tensor<?xi32> to tensor<2xi32>
  return %0, %c2 : tensor<2xi32>, index
}
