// RUN: opt --canonicalize --arith-expand --lower-affine --attr-policy='k.*=propagate' --report-dropped-attrs
// RUN: opt --canonicalize --attr-policy='k.loop=drop'
func.func @one_becomes_many(%a: i32, %b: i32, %m: memref<9xi32>) {
  %0 = arith.ceildivui %a, %b {k.quotient} : i32
  affine.for %i = 0 to 4 {
    affine.store %0, %m[%i * 2 + 1] {k.store} : memref<9xi32>
  } {k.affine_loop}
  return
}

func.func @cast_of_the_successor(%t: tensor<8xf32>) -> tensor<?xf32> {
  %four = arith.constant 4 : index
  %0 = tensor.extract_slice %t[0] [%four] [1] {k.slice} : tensor<8xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @loop_loses_its_result(%n: index, %x: index, %m: memref<index>) -> index {
  %0 = arith.muli %x, %x : index
  %1 = scf.for %i = %x to %n step %x iter_args(%same = %0) -> index {
    memref.store %i, %m[] : memref<index>
    scf.yield %same : index
  } {k.loop}
  return %1 : index
}
