// RUN: opt --pass-pipeline=builtin.module(func.func(test-affine-reify-value-bounds{reify-to-func-args},canonicalize))

// The last tile of 128 by 9 is shorter, but none is longer.
func.func @tile(%b: tensor<128x128xf32>) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %c128 = arith.constant 128 : index
  scf.for %j = %c0 to %c128 step %c9 {
    %width = affine.min affine_map<(j) -> (9, 128 - j)>(%j)
    %tile = tensor.extract_slice %b[0, %j] [4, %width] [1, 1] : tensor<128x128xf32> to tensor<4x?xf32>
    %lower = "test.reify_bound"(%tile) {dim = 1, type = "LB"} : (tensor<4x?xf32>) -> index
    %upper = "test.reify_bound"(%tile) {dim = 1, type = "UB"} : (tensor<4x?xf32>) -> index
    vector.print %lower : index
    vector.print %upper : index
  }
  return
}

func.func @product() {
  affine.for %i = 2 to 5 {
    affine.for %j = -3 to 11 {
      %product = arith.muli %i, %j : index
      %lower = "test.reify_bound"(%product) {type = "LB"} : (index) -> index
      %upper = "test.reify_bound"(%product) {type = "UB"} : (index) -> index
      vector.print %lower : index
      vector.print %upper : index
    }
  }
  return
}

func.func @counted(%start: index, %t: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %t, %c0 : tensor<?xf32>
  %end = scf.for %i = %c0 to %n step %c4 iter_args(%sum = %start) -> index {
    %next = arith.addi %sum, %c3 : index
    scf.yield %next : index
  }
  %exact = "test.reify_bound"(%end) : (index) -> index
  return %exact : index
}

func.func @grown(%t: tensor<?xf32>, %u: tensor<3xf32>, %which: index) -> (index, index) {
  %chosen = scf.index_switch %which -> tensor<?xf32>
  case 0 {
    %longer = tensor.concat dim(0) %t, %u : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
    scf.yield %longer : tensor<?xf32>
  }
  default {
    scf.yield %t : tensor<?xf32>
  }
  %lower = "test.reify_bound"(%chosen) {dim = 0, type = "LB"} : (tensor<?xf32>) -> index
  %upper = "test.reify_bound"(%chosen) {dim = 0, type = "UB"} : (tensor<?xf32>) -> index
  return %lower, %upper : index, index
}

func.func @scalable(%n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %scale = vector.vscale
  %width = arith.muli %scale, %c4 : index
  scf.for %i = %c0 to %n step %width {
    %size = affine.min affine_map<(i)[width, n] -> (width, n - i)>(%i)[%width, %n]
    %upper = "test.reify_bound"(%size) {type = "UB", scalable, vscale_min = 1, vscale_max = 8} : (index) -> index
    vector.print %upper : index
  }
  return
}
