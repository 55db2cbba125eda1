// RUN: opt
// RUN: opt --mlir-print-op-generic
#matvec = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}
func.func @products(%a: vector<2x3xi8>, %x: vector<3xi8>, %y: vector<2xi32>, %on: vector<2x3xi1>, %s: i8) {
  %0 = vector.mask %on {
    vector.contract #matvec %a, %x, %y {note} : vector<2x3xi8>, vector<3xi8> into vector<2xi32>
  } : vector<2x3xi1> -> vector<2xi32>
  %1 = vector.outerproduct %x, %s {note} : vector<3xi8>, i8
  %2 = vector.outerproduct %x, %s, %1 {kind = #vector.kind<maxsi>} : vector<3xi8>, i8
  return
}
func.func @transfers(%t: tensor<?x?xf32>, %rows: memref<?xvector<4xf32>>, %i: index, %pad: f32, %on: vector<3x[2]xi1>) {
  %0 = vector.transfer_read %t[%i, %i], %pad, %on {permutation_map = affine_map<(a, b) -> (b, 0, a)>}
    : tensor<?x?xf32>, vector<[2]x5x3xf32>
  %1 = vector.transfer_read %t[%i, %i], %pad {in_bounds = [false, true]} : tensor<?x?xf32>, vector<2x4xf32>
  %2 = vector.transfer_write %1, %t[%i, %i] {in_bounds = [false, false]} : vector<2x4xf32>, tensor<?x?xf32>
  vector.transfer_write %1, %rows[%i] : vector<2x4xf32>, memref<?xvector<4xf32>>
  return
}
