// RUN: opt --canonicalize=test-convergence --allow-unregistered-dialect
func.func @alloc_of_constant(%n: index) -> memref<?x?xf32> {
  %c4 = arith.constant 4 : index
  %r = memref.alloc(%c4, %n) {alignment = 16} : memref<?x?xf32>
  return %r : memref<?x?xf32>
}

func.func @never_read(%v: f32) {
  %a = memref.alloc() : memref<f32>
  memref.store %v, %a[] : memref<f32>
  memref.dealloc %a : memref<f32>
  return
}

func.func @escapes_by_store(%cell: memref<memref<f32>>) {
  %a = memref.alloc() : memref<f32>
  memref.store %a, %cell[] : memref<memref<f32>>
  return
}

func.func @load_of_cast(%a: memref<4xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %x = memref.cast %a : memref<4xf32> to memref<?xf32>
  %r = memref.load %x[%c1] : memref<?xf32>
  return %r : f32
}

// One cast from the first type to the last would be invalid.
func.func @contradicting_casts(%a: memref<4xf32>) -> memref<8xf32> {
  %x = memref.cast %a : memref<4xf32> to memref<?xf32>
  %r = memref.cast %x : memref<?xf32> to memref<8xf32>
  return %r : memref<8xf32>
}

func.func @useless_copies(%a: memref<4xf32>, %e: memref<0xf32>, %d: memref<?xf32>) {
  %x = memref.cast %a : memref<4xf32> to memref<?xf32>
  memref.copy %x, %a : memref<?xf32> to memref<4xf32>
  memref.copy %e, %d : memref<0xf32> to memref<?xf32>
  return
}

func.func @dim_of_reduced_subview(%a: memref<8x8xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %x = memref.subview %a[0, 0] [1, %n] [1, 1] : memref<8x8xf32> to memref<?xf32, strided<[1]>>
  %r = memref.dim %x, %c0 : memref<?xf32, strided<[1]>>
  return %r : index
}

func.func @dim_of_reshape(%a: memref<?xf32>, %s: memref<2xi32>, %v: i32) -> index {
  %c1 = arith.constant 1 : index
  %x = memref.reshape %a(%s) : (memref<?xf32>, memref<2xi32>) -> memref<?x?xf32>
  memref.store %v, %s[%c1] : memref<2xi32>
  %r = memref.dim %x, %c1 : memref<?x?xf32>
  return %r : index
}

func.func @subview_of_constants(%a: memref<8x8xf32>) -> memref<?x?xf32, strided<[?, ?], offset: ?>> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = memref.subview %a[%c1, %c2] [%c2, %c1] [%c2, %c1] : memref<8x8xf32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
  return %r : memref<?x?xf32, strided<[?, ?], offset: ?>>
}

func.func @subview_out_of_bounds(%a: memref<8xf32>) -> memref<?xf32, strided<[1]>> {
  %c9 = arith.constant 9 : index
  %r = memref.subview %a[0] [%c9] [1] : memref<8xf32> to memref<?xf32, strided<[1]>>
  return %r : memref<?xf32, strided<[1]>>
}

func.func @subview_of_cast(%a: memref<8x8xf32>) -> memref<2x2xf32, strided<[?, 1], offset: ?>> {
  %x = memref.cast %a : memref<8x8xf32> to memref<?x?xf32>
  %r = memref.subview %x[1, 0] [2, 2] [1, 1] : memref<?x?xf32> to memref<2x2xf32, strided<[?, 1], offset: ?>>
  return %r : memref<2x2xf32, strided<[?, 1], offset: ?>>
}

// The types are equal, but the strides need not be.
func.func @reinterpret_with_other_stride(%a: memref<4xf32, strided<[?]>>, %s: index) -> memref<4xf32, strided<[?]>> {
  %r = memref.reinterpret_cast %a to offset: [0], sizes: [4], strides: [%s] : memref<4xf32, strided<[?]>> to memref<4xf32, strided<[?]>>
  return %r : memref<4xf32, strided<[?]>>
}

func.func @reinterpret_of_metadata(%a: memref<?xf32>) -> memref<?xf32, strided<[?], offset: ?>> {
  %b, %o, %n, %s = memref.extract_strided_metadata %a : memref<?xf32> -> memref<f32>, index, index, index
  %r = memref.reinterpret_cast %b to offset: [%o], sizes: [%n], strides: [%s] : memref<f32> to memref<?xf32, strided<[?], offset: ?>>
  return %r : memref<?xf32, strided<[?], offset: ?>>
}

func.func @transpose_twice(%a: memref<2x3x5xf32>) -> memref<3x5x2xf32, strided<[5, 1, 15]>> {
  %x = memref.transpose %a (i, j, k) -> (j, i, k) : memref<2x3x5xf32> to memref<3x2x5xf32, strided<[5, 15, 1]>>
  %r = memref.transpose %x (i, j, k) -> (i, k, j) : memref<3x2x5xf32, strided<[5, 15, 1]>> to memref<3x5x2xf32, strided<[5, 1, 15]>>
  return %r : memref<3x5x2xf32, strided<[5, 1, 15]>>
}

func.func @view_of_constant_and_cast(%a: memref<64xi8>, %at: index) -> memref<?xf32> {
  %c3 = arith.constant 3 : index
  %x = memref.cast %a : memref<64xi8> to memref<?xi8>
  %r = memref.view %x[%at][%c3] : memref<?xi8> to memref<?xf32>
  return %r : memref<?xf32>
}

func.func @view_of_claiming_cast(%a: memref<?xi8>, %at: index) -> memref<2xf32> {
  %x = memref.cast %a : memref<?xi8> to memref<64xi8>
  %r = memref.view %x[%at][] : memref<64xi8> to memref<2xf32>
  return %r : memref<2xf32>
}

func.func @expand_of_cast(%a: memref<6xf32>) -> memref<?x3xf32> {
  %c2 = arith.constant 2 : index
  %x = memref.cast %a : memref<6xf32> to memref<?xf32>
  %r = memref.expand_shape %x [[0, 1]] output_shape [%c2, 3] : memref<?xf32> into memref<?x3xf32>
  return %r : memref<?x3xf32>
}

func.func @collapse_of_expand(%a: memref<?xf32, strided<[1]>>, %n: index) -> memref<?xf32> {
  %x = memref.expand_shape %a [[0, 1]] output_shape [%n, 2] : memref<?xf32, strided<[1]>> into memref<?x2xf32>
  %r = memref.collapse_shape %x [[0, 1]] : memref<?x2xf32> into memref<?xf32>
  return %r : memref<?xf32>
}

func.func @scope_in_branch(%p: i1) {
  scf.if %p {
    memref.alloca_scope {
      %a = memref.alloca() : memref<f32>
      "user.use"(%a) : (memref<f32>) -> ()
    }
  }
  return
}

// Each thread keeps a buffer of its own.
func.func @scope_around_threads(%p: i1, %v: f32, %out: memref<4xf32>) {
  scf.if %p {
    memref.alloca_scope {
      "user.start"() : () -> ()
      scf.forall (%i) in (4) {
        %a = memref.alloca() : memref<f32>
        "user.use"(%a) : (memref<f32>) -> ()
      }
    }
  }
  return
}
