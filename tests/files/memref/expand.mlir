// RUN: opt --expand-strided-metadata
// RUN: opt --fold-memref-alias-ops
func.func @subview(%a: memref<8x16xf32>, %i: index) -> f32 {
  %x = memref.subview %a[%i, 3] [1, 4] [1, 2] : memref<8x16xf32> to memref<4xf32, strided<[2], offset: ?>>
  %r = memref.load %x[%i] : memref<4xf32, strided<[2], offset: ?>>
  return %r : f32
}

func.func @nested_subviews(%a: memref<8x16xf32>) -> memref<3xf32, strided<[1], offset: 51>> {
  %x = memref.subview %a[1, 2] [4, 6] [1, 1] : memref<8x16xf32> to memref<4x6xf32, strided<[16, 1], offset: 18>>
  %r = memref.subview %x[2, 1] [1, 3] [1, 1] : memref<4x6xf32, strided<[16, 1], offset: 18>> to memref<3xf32, strided<[1], offset: 51>>
  return %r : memref<3xf32, strided<[1], offset: 51>>
}

func.func @expansion(%a: memref<?xf32>, %i: index, %j: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = memref.expand_shape %a [[0, 1, 2]] output_shape [%i, %j, 3] : memref<?xf32> into memref<?x?x3xf32>
  memref.store %v, %x[%c1, %c0, %c2] : memref<?x?x3xf32>
  return
}

// The inner stride means nothing if the inner size turns out to be 1.
func.func @collapse(%a: memref<4x?xf32, strided<[?, ?]>>, %i: index) -> f32 {
  %x = memref.collapse_shape %a [[0, 1]] : memref<4x?xf32, strided<[?, ?]>> into memref<?xf32, strided<[?]>>
  %r = memref.load %x[%i] : memref<?xf32, strided<[?]>>
  return %r : f32
}

func.func @metadata_of_alloc(%n: index) -> index {
  %a = memref.alloc(%n) : memref<2x?xf32>
  %m:6 = memref.extract_strided_metadata %a : memref<2x?xf32> -> memref<f32>, index, index, index, index, index
  %r = arith.addi %m#2, %m#4 : index
  return %r : index
}
