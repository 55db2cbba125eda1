// RUN: opt --scf-for-loop-peeling --validate
// RUN: opt --scf-for-loop-peeling=peel-front --validate
func.func @tiles(%from: index, %to: index) -> index {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %0 = scf.for %i = %from to %to step %c4 iter_args(%sum = %c0) -> index {
    %size = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%to]
    %next = arith.addi %sum, %size : index
    scf.yield %next : index
  }
  return %0 : index
}

func.func @narrow(%from: i4, %to: i4, %step: i4) -> i4 {
  %0 = scf.for %i = %from to %to step %step iter_args(%sum = %from) -> i4 : i4 {
    %next = arith.addi %sum, %i : i4
    scf.yield %next : i4
  }
  return %0 : i4
}
