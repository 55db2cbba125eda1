// RUN: opt --irdl-file=own.irdl --split-input-file --canonicalize --materialize-derived-attributes
func.func @folds() -> (!own.mini, !own.mini, !own.nibble, i8) {
  %x = arith.constant 1.125 : !own.mini
  %big = arith.constant 15.0 : !own.mini
  %rounded = arith.mulf %x, %x : !own.mini
  %infinite = arith.addf %big, %big : !own.mini
  %seven = arith.constant 7 : !own.nibble
  %wrapped = arith.addi %seven, %seven : !own.nibble
  %poison = ub.poison <#own.unknown> : i8
  %tainted = arith.addi %poison, %poison : i8
  return %rounded, %infinite, %wrapped, %tainted : !own.mini, !own.mini, !own.nibble, i8
}
func.func @shaped(%in: !own.grid<[2, 3], f32>, %out: !own.grid<[2, 3], i1>, %handles: memref<4x!own.handle>) {
  %0 = own.positive %in into %out : !own.grid<[2, 3], f32>
  return
}
func.func @combines(%init: tensor<4xf32>) -> tensor<4xf32> {
  %0 = scf.forall (%i) in (1) shared_outs(%sum = %init) -> tensor<4xf32> {
    scf.forall.in_parallel {
      own.accumulate %sum : tensor<4xf32>
    }
  }
  return %0 : tensor<4xf32>
}
// -----
func.func private @not_an_element(memref<4x!own.token>)
