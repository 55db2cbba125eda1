// RUN: opt --lower-affine --split-input-file
func.func @divisions(%i: index) -> (index, index, index) {
  %floor = affine.apply affine_map<(d0) -> (d0 floordiv 3)>(%i)
  %ceil = affine.apply affine_map<(d0) -> (d0 ceildiv 3)>(%i)
  %rest = affine.min affine_map<(d0) -> (d0 mod 3, d0 * 2)>(%i)
  return %floor, %ceil, %rest : index, index, index
}

func.func @control(%values: memref<?xf32>, %n: index) -> f32 {
  affine.for %i = 0 to %n step 4 {
    affine.if affine_set<(d0)[s0] : (d0 >= 4, s0 == 8)>(%i)[%n] {
      %lanes = affine.vector_load %values[%i] : memref<?xf32>, vector<4xf32>
      affine.vector_store %lanes, %values[%i - 4] : memref<?xf32>, vector<4xf32>
    }
  }
  %most = affine.parallel (%i) = (0) to (symbol(%n)) reduce ("maximumf") -> f32 {
    %value = affine.load %values[%i] : memref<?xf32>
    affine.yield %value : f32
  }
  return %most : f32
}

func.func @transfers(%slow: memref<64xf32>, %fast: memref<8xf32, 1>, %tag: memref<1xi32>, %n: index) {
  affine.prefetch %slow[8], read, locality<3>, data : memref<64xf32>
  affine.dma_start %slow[%n], %fast[0], %tag[0], %n : memref<64xf32>, memref<8xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return
}
// -----
func.func @no_such_remainder(%i: index) -> index {
  %rest = affine.apply affine_map<(d0) -> (d0 mod -2)>(%i)
  return %rest : index
}
