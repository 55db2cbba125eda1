// RUN: validate %s untouched-global.mlir
// RUN: validate untouched-global.mlir %s
// A global that only one side uses is compared with its initial value.

memref.global @g : memref<i8> = dense<0>
func.func @f(%arg0: i8) {
  %0 = memref.get_global @g : memref<i8>
  memref.store %arg0, %0[] : memref<i8>
  return
}
