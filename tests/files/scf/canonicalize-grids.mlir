// RUN: opt --canonicalize=test-convergence
func.func private @visit(index, index)
func.func private @row(index) -> tensor<2xf32>

func.func @parallel(%n: index, %x: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  scf.parallel (%i, %j) = (%c3, %c0) to (%c5, %n) step (%c3, %c3) { func.call @visit(%i, %j) : (index, index) -> () }
  %none = scf.parallel (%i) = (%c5) to (%c3) step (%c3) init (%x) -> index {
    scf.reduce(%i : index) { ^bb0(%a: index, %b: index): scf.reduce.return %b : index }
  }
  %one = scf.parallel (%i) = (%c3) to (%c5) step (%c3) init (%x) -> index {
    scf.reduce(%i : index) { ^bb0(%a: index, %b: index): %s = arith.subi %a, %b : index  scf.reduce.return %s : index }
  }
  return %none, %one : index, index
}

func.func @nests(%n: index, %s: index) {
  scf.parallel (%i) = (%s) to (%n) step (%s) {
    scf.parallel (%j) = (%s) to (%n) step (%s) { func.call @visit(%i, %j) : (index, index) -> () }
  }
  scf.parallel (%i) = (%s) to (%n) step (%s) {
    scf.parallel (%j) = (%s) to (%i) step (%s) { func.call @visit(%i, %j) : (index, index) -> () }
  }
  return
}

func.func @forall(%t: tensor<8xf32>, %u: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, index) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %d = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %r:3 = scf.forall (%i, %j) = (0, 3) to (%c8, 4) step (2, 1) shared_outs(%a = %d, %unwritten = %u, %unused = %u)
      -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
    %row = func.call @row(%j) : (index) -> tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %a[%i] [2] [1] : tensor<2xf32> into tensor<?xf32>
      tensor.parallel_insert_slice %row into %unused[%i] [2] [1] : tensor<2xf32> into tensor<?xf32>
    }
  }
  %size = tensor.dim %r#0, %c0 : tensor<?xf32>
  return %r#0, %r#1, %size : tensor<?xf32>, tensor<?xf32>, index
}

// The writes are out of order, and two go to one output.
func.func @one_point(%t: tensor<8xf32>, %u: tensor<6xf32>) -> (tensor<8xf32>, tensor<6xf32>) {
  %r:2 = scf.forall (%i) in (1) shared_outs(%a = %t, %b = %u) -> (tensor<8xf32>, tensor<6xf32>) {
    %row = func.call @row(%i) : (index) -> tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %b[0] [2] [1] : tensor<2xf32> into tensor<6xf32>
      tensor.parallel_insert_slice %row into %a[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
      tensor.parallel_insert_slice %row into %a[4] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  return %r#0, %r#1 : tensor<8xf32>, tensor<6xf32>
}
