// RUN: opt --loop-invariant-subset-hoisting

// The slice at 4 + 5 is the slice at 9, and the one at 0 keeps clear of it. Both leave both loops.
func.func @nested(%t: tensor<16xf32>, %n: index) -> tensor<16xf32> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %nine = arith.addi %c4, %c5 : index
  %outer = scf.for %i = %c1 to %n step %c1 iter_args(%a = %t) -> tensor<16xf32> {
    %inner = scf.for %j = %c1 to %n step %c1 iter_args(%b = %a) -> tensor<16xf32> {
      %high = tensor.extract_slice %b[%nine] [4] [1] : tensor<16xf32> to tensor<4xf32>
      %low = tensor.extract_slice %b[0] [4] [1] : tensor<16xf32> to tensor<4xf32>
      %sum = arith.addf %high, %low : tensor<4xf32>
      %c = tensor.insert_slice %sum into %b[9] [4] [1] : tensor<4xf32> into tensor<16xf32>
      %again = tensor.extract_slice %c[9] [4] [1] : tensor<16xf32> to tensor<4xf32>
      %d = tensor.insert_slice %again into %c[0] [4] [1] : tensor<4xf32> into tensor<16xf32>
      scf.yield %d : tensor<16xf32>
    }
    scf.yield %inner : tensor<16xf32>
  }
  return %outer : tensor<16xf32>
}

func.func @overlapping(%t: tensor<16xf32>) -> tensor<16xf32> {
  %r = affine.for %i = 0 to 8 iter_args(%a = %t) -> tensor<16xf32> {
    %fixed = tensor.extract_slice %a[10] [4] [1] : tensor<16xf32> to tensor<4xf32>
    %moving = tensor.extract_slice %a[%i] [4] [1] : tensor<16xf32> to tensor<4xf32>
    %sum = arith.addf %fixed, %moving : tensor<4xf32>
    %b = tensor.insert_slice %sum into %a[10] [4] [1] : tensor<4xf32> into tensor<16xf32>
    affine.yield %b : tensor<16xf32>
  }
  return %r : tensor<16xf32>
}

func.func @just_clear(%t: tensor<?xf32>) -> tensor<?xf32> {
  %r = affine.for %i = 0 to 7 iter_args(%a = %t) -> tensor<?xf32> {
    %fixed = tensor.extract_slice %a[10] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %moving = tensor.extract_slice %a[%i] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %sum = arith.addf %fixed, %moving : tensor<4xf32>
    %b = tensor.insert_slice %sum into %a[10] [4] [1] : tensor<4xf32> into tensor<?xf32>
    affine.yield %b : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

func.func @may_neither_run_nor_fit(%t: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %r = affine.for %i = 0 to %n iter_args(%a = %t) -> tensor<?xf32> {
    %part = tensor.extract_slice %a[0] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %negated = arith.negf %part : tensor<4xf32>
    %b = tensor.insert_slice %negated into %a[0] [4] [1] : tensor<4xf32> into tensor<?xf32>
    affine.yield %b : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
