// RUN: opt --transform-interpreter --validate --samples=32 --cse
func.func @reduction(%a: tensor<?x3xi32>, %sums: tensor<3xi32>, %b: tensor<?xi32>) -> tensor<3xi32> {
  %0 = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%a, %b : tensor<?x3xi32>, tensor<?xi32>) outs(%sums : tensor<3xi32>) {
  ^bb0(%x: i32, %y: i32, %sum: i32):
    %q = arith.divui %x, %y : i32
    %s = arith.addi %sum, %q : i32
    linalg.yield %s : i32
  } -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

func.func @gather(%table: tensor<5x6xf32>, %out: memref<3x5xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%out : memref<3x5xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = affine.apply affine_map<(i) -> (i + 2)>(%i)
    %x = tensor.extract %table[%j, %k] : tensor<5x6xf32>
    linalg.yield %x : f32
  }
  return
}

func.func @padded_insertion(%a: tensor<2x3xf32>, %p: f32, %dest: tensor<6x9xf32>) -> tensor<6x9xf32> {
  %0 = tensor.pad %a low[0, 0] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %p : f32
  } : tensor<2x3xf32> to tensor<3x5xf32>
  %1 = tensor.insert_slice %0 into %dest[1, 0] [3, 5] [1, 1] : tensor<3x5xf32> into tensor<6x9xf32>
  return %1 : tensor<6x9xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %ops = transform.structured.match ops{["linalg.generic", "tensor.pad", "tensor.insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %ops vector_sizes [4, 8] {vectorize_nd_extract} : !transform.any_op
    transform.yield
  }
}
