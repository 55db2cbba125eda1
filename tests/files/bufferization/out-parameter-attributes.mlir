// RUN: opt --buffer-results-to-out-params
// A call keeps the attributes of its arguments.

func.func private @g(%arg0: i32) -> memref<2xi32> {
  %alloc = memref.alloc() : memref<2xi32>
  return %alloc : memref<2xi32>
}
func.func @main(%arg0: i32) {
  %0 = call @g(%arg0) {arg_attrs = [{a.b}]} : (i32) -> memref<2xi32>
  return
}
