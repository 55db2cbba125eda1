// Has a variable, a C function, a failure, and static and dynamic tensors.

func.func private @offset(i32) -> i32
memref.global "private" @calls : memref<i32> = dense<0>

func.func @main(%x: tensor<?xf32>, %factor: f32, %pair: tensor<2xi32>) -> (tensor<?xf32>, tensor<2xi32>, i32) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %has_elements = arith.cmpi ne, %n, %c0 : index
  cf.assert %has_elements, "it is empty"
  %factors = tensor.splat %factor[%n] : tensor<?xf32>
  %scaled = arith.mulf %x, %factors : tensor<?xf32>
  %squares = arith.muli %pair, %pair : tensor<2xi32>
  %calls = memref.get_global @calls : memref<i32>
  %old = memref.load %calls[] : memref<i32>
  %new = func.call @offset(%old) : (i32) -> i32
  memref.store %new, %calls[] : memref<i32>
  return %scaled, %squares, %new : tensor<?xf32>, tensor<2xi32>, i32
}
