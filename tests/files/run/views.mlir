// RUN: run
// RUN: run --interpret

!any = memref<?x?xi32, strided<[?, ?], offset: ?>>
memref.global constant @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

func.func @show(%m: !any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %unranked = memref.cast %m : !any to memref<*xi32>
  %rows = memref.dim %unranked, %c0 : memref<*xi32>
  %columns = memref.dim %m, %c1 : !any
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %element = memref.load %m[%i, %j] : !any
      vector.print %element : i32 punctuation <comma>
    }
    vector.print str "| "
  }
  vector.print punctuation <newline>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %grid = memref.get_global @grid : memref<3x4xi32>

  %part = memref.subview %grid[1, %c1] [2, %c2] [1, 2] : memref<3x4xi32> to memref<2x?xi32, strided<[4, 2], offset: ?>>
  %a = memref.cast %part : memref<2x?xi32, strided<[4, 2], offset: ?>> to !any
  call @show(%a) : (!any) -> ()
  %b = memref.transpose %a (i, j) -> (j, i) : !any to !any
  call @show(%b) : (!any) -> ()

  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %b : !any -> memref<i32>, index, index, index, index, index
  %c = memref.reinterpret_cast %base to offset: [%offset], sizes: [%c1, %sizes#1], strides: [%strides#1, %c1] : memref<i32> to !any
  call @show(%c) : (!any) -> ()

  %flat = memref.collapse_shape %grid [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  %wide = memref.expand_shape %flat [[0, 1]] output_shape [2, 6] : memref<12xi32> into memref<2x6xi32>
  %d = memref.cast %wide : memref<2x6xi32> to !any
  call @show(%d) : (!any) -> ()

  %column = memref.subview %grid[0, 2] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: 2>>
  %last = memref.load %column[%c2] : memref<3xi32, strided<[4], offset: 2>>
  vector.print %last : i32

  %shape = memref.alloca() : memref<2xi8>
  %six = arith.constant 6 : i8
  %two = arith.constant 2 : i8
  memref.store %six, %shape[%c0] : memref<2xi8>
  memref.store %two, %shape[%c1] : memref<2xi8>
  %list = memref.cast %shape : memref<2xi8> to memref<?xi8>
  %tall = memref.reshape %grid(%list) : (memref<3x4xi32>, memref<?xi8>) -> memref<*xi32>
  %rank = memref.rank %tall : memref<*xi32>
  vector.print %rank : index
  %e = memref.cast %tall : memref<*xi32> to !any
  call @show(%e) : (!any) -> ()

  %bytes = memref.alloc() : memref<24xi8>
  %c8 = arith.constant 8 : index
  %words = memref.view %bytes[%c8][%c2] : memref<24xi8> to memref<2x?xi32>
  memref.copy %b, %words : !any to memref<2x?xi32>
  %byte = affine.load %bytes[12] : memref<24xi8>
  vector.print %byte : i8
  return
}
