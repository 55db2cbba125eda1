// RUN: opt --scf-for-loop-canonicalization --validate
func.func @whole_and_partial_tiles(%out: memref<2xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c3 {
    %whole = affine.min affine_map<(i) -> (3, 9 - i)>(%i)
    %partial = affine.min affine_map<(i) -> (3, 8 - i)>(%i)
    memref.store %whole, %out[%c0] : memref<2xindex>
    memref.store %partial, %out[%c1] : memref<2xindex>
  }
  return
}

func.func @sizes(%t: tensor<?xi32>, %other: tensor<?xi32>, %x: i32, %n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%kept = %t, %replaced = %t) -> (tensor<?xi32>, tensor<?xi32>) {
    %next = tensor.insert %x into %kept[%c0] : tensor<?xi32>
    scf.yield %next, %other : tensor<?xi32>, tensor<?xi32>
  }
  %1 = tensor.dim %0#0, %c0 : tensor<?xi32>
  %2 = tensor.dim %0#1, %c0 : tensor<?xi32>
  return %1, %2 : index, index
}
