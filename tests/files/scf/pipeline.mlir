// RUN: opt --scf-pipeline="stage-attr=stage" --canonicalize
// RUN: opt --scf-pipeline="stage-attr=stage peel-epilogue=false" --canonicalize
// RUN: opt --scf-pipeline="stage-attr=stage dynamic-loops=false"
func.func @sum(%in: memref<?xf32>, %n: index, %zero: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
    %x = memref.load %in[%i] {stage = 0} : memref<?xf32>
    %next = arith.addf %sum, %x {stage = 1} : f32
    scf.yield %next : f32
  }
  return %total : f32
}
