memref.global @g : memref<i8> = dense<0>
func.func @f(%arg0: i8) {
  return
}
