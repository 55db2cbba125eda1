// RUN: run
// RUN: run --interpret

#tiled = affine_map<(i, j) -> (i floordiv 2, j, i mod 2)>
#spaced = affine_map<(i, j)[s] -> (i * s + j * 2 + 3)>
memref.global @counter : memref<i24> = dense<-2>
memref.global @sparse : memref<2x2xf16> = sparse<[[1, 0]], [2.5]>
memref.global @apart : memref<2xi16, strided<[3], offset: 1>> = dense<[5, 6]>
memref.global @ramp : memref<8xi32> = dense<[0, 1, 2, 3, 4, 5, 6, 7]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index

  %counter = memref.get_global @counter : memref<i24>
  %three = arith.constant 3 : i24
  %old = memref.atomic_rmw maxs %three, %counter[] : (i24, memref<i24>) -> i24
  %middle = memref.generic_atomic_rmw %counter[] : memref<i24> {
  ^bb0(%value: i24):
    %square = arith.muli %value, %value : i24
    memref.atomic_yield %square : i24
  }
  %new = memref.load %counter[] : memref<i24>
  vector.print %old : i24 punctuation <comma>
  vector.print %middle : i24 punctuation <comma>
  vector.print %new : i24

  %sparse = memref.get_global @sparse : memref<2x2xf16>
  %half = memref.load %sparse[%c1, %c0] : memref<2x2xf16>
  %zero = memref.atomic_rmw addf %half, %sparse[%c0, %c0] : (f16, memref<2x2xf16>) -> f16
  %added = memref.load %sparse[%c0, %c0] : memref<2x2xf16>
  vector.print %zero : f16 punctuation <comma>
  vector.print %added : f16
  %apart = memref.get_global @apart : memref<2xi16, strided<[3], offset: 1>>
  %second = memref.load %apart[%c1] : memref<2xi16, strided<[3], offset: 1>>
  vector.print %second : i16

  %tiled = memref.alloc() : memref<4x2xindex, #tiled>
  %spaced = memref.alloc()[%c5] {alignment = 64} : memref<4x2xindex, #spaced>
  memref.store %c5, %tiled[%c2, %c1] : memref<4x2xindex, #tiled>
  memref.copy %tiled, %spaced : memref<4x2xindex, #tiled> to memref<4x2xindex, #spaced>
  %copied = memref.load %spaced[%c2, %c1] : memref<4x2xindex, #spaced>
  %address = memref.extract_aligned_pointer_as_index %spaced : memref<4x2xindex, #spaced> -> index
  %misalignment = affine.apply affine_map<()[a] -> (a mod 64)>()[%address]
  vector.print %copied : index punctuation <comma>
  vector.print %misalignment : index

  %rows = memref.alloc() : memref<2xmemref<?xindex>>
  %short = memref.alloc(%c1) : memref<?xindex>
  memref.store %c2, %short[%c0] : memref<?xindex>
  %long = memref.realloc %short(%c5) : memref<?xindex> to memref<?xindex>
  memref.store %long, %rows[%c1] : memref<2xmemref<?xindex>>
  %row = memref.load %rows[%c1] : memref<2xmemref<?xindex>>
  %kept = memref.load %row[%c0] : memref<?xindex>
  %length = memref.dim %row, %c0 : memref<?xindex>
  vector.print %kept : index punctuation <comma>
  vector.print %length : index

  // Each run of an alloca gives new memory.
  %sum = memref.alloca_scope -> index {
    %first = memref.alloca() : memref<index>
    memref.store %c1, %first[] : memref<index>
    %pair:2 = scf.for %i = %c0 to %c5 step %c1 iter_args(%previous = %first, %total = %c0) -> (memref<index>, index) {
      %cell = memref.alloca() : memref<index>
      memref.store %i, %cell[] : memref<index>
      %before = memref.load %previous[] : memref<index>
      %more = arith.addi %total, %before : index
      scf.yield %cell, %more : memref<index>, index
    }
    memref.alloca_scope.return %pair#1 : index
  }
  vector.print %sum : index

  %ramp = memref.get_global @ramp : memref<8xi32>
  %fast = memref.alloc() : memref<5xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  %c3 = arith.constant 3 : index
  affine.dma_start %ramp[1], %fast[0], %tag[0], %c5, %c3, %c2 : memref<8xi32>, memref<5xi32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %c5 : memref<1xi32>
  affine.for %i = 0 to 5 {
    %element = affine.load %fast[%i] : memref<5xi32, 1>
    vector.print %element : i32 punctuation <comma>
  }
  vector.print punctuation <newline>
  return
}
