// RUN: opt -split-input-file
func.func @f(%i: index) {
  %0 = memref.alloc(%i) : memref<4xf32>
  return
}

// -----

func.func @f() {
  %0 = memref.alloc() : memref<4xf32, strided<[?]>>
  return
}

// -----

%0 = memref.alloca() : memref<4xf32>

// -----

func.func @f(%a: memref<4xf32>) {
  %0 = memref.realloc %a : memref<4xf32> to memref<?xf32>
  return
}

// -----

"memref.global"() <{sym_name = "g", type = memref<2xf32>, initial_value = dense<0.0> : tensor<3xf32>}> : () -> ()

// -----

memref.global @g : memref<2xf32>
%0 = memref.get_global @g : memref<3xf32>

// -----

func.func @f(%a: memref<4x8xf32>, %i: index) {
  %0 = memref.load %a[%i] : memref<4x8xf32>
  return
}

// -----

func.func @f(%a: memref<f32>, %v: f32) {
  %0 = memref.atomic_rmw ori %v, %a[] : (f32, memref<f32>) -> f32
  return
}

// -----

func.func @f(%a: memref<f32>) {
  %0 = memref.generic_atomic_rmw %a[] : memref<f32> {
  ^bb0(%x: f32):
  %y = memref.load %a[] : memref<f32>
  memref.atomic_yield %y : f32
  }
  return
}

// -----

func.func @f(%a: memref<4x8xf32>, %i: index) {
  "memref.dma_start"(%a, %i, %a) : (memref<4x8xf32>, index, memref<4x8xf32>) -> ()
  return
}

// -----

func.func @f(%a: memref<4x8xf32>, %i: index) {
  %0 = memref.cast %a : memref<4x8xf32> to memref<4x8xf32, strided<[9, 1]>>
  return
}

// -----

func.func @f(%a: memref<4x8xf32>, %i: index) {
  %0 = memref.subview %a[1, 0] [4, 8] [1, 1] : memref<4x8xf32> to memref<4x8xf32, strided<[8, 1], offset: 8>>
  return
}

// -----

func.func @f(%a: memref<4x8xf32>, %i: index) {
  %0 = memref.subview %a[0, 0] [4, 1] [1, 1] : memref<4x8xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<4x8xf32>, %i: index) {
  %0 = memref.subview %a[0, 0] [9223372036854775807, 1] [9223372036854775807, 1] : memref<4x8xf32> to memref<9223372036854775807xf32, strided<[?]>>
  return
}

// -----

func.func @f(%a: memref<4x8xf32>, %i: index) {
  %0 = memref.reinterpret_cast %a to offset: [2], sizes: [4], strides: [1] : memref<4x8xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<4x8xf32, strided<[9, 1]>>) {
  %0 = memref.collapse_shape %a [[0, 1]] : memref<4x8xf32, strided<[9, 1]>> into memref<32xf32, strided<[1]>>
  return
}

// -----

func.func @f(%a: memref<4x8xf32>, %i: index) {
  %0 = memref.expand_shape %a [[0], [2, 1]] output_shape [4, 2, 4] : memref<4x8xf32> into memref<4x2x4xf32>
  return
}

// -----

func.func @f(%a: memref<4x8xf32>, %i: index) {
  %0 = memref.transpose %a (x, y) -> (y, x) : memref<4x8xf32> to memref<8x4xf32>
  return
}

// -----

func.func @f(%a: memref<64xi8, 1>, %i: index) {
  %0 = memref.view %a[%i][] : memref<64xi8, 1> to memref<4xf32>
  return
}
