// RUN: opt --transform-interpreter --cse
// RUN: opt --transform-interpreter=entry-point=consumed
!h = !transform.any_op
!matrix = tensor<128x128xf32>
module attributes {transform.with_named_sequence} {
  func.func @product(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
    %r = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
    return %r : !matrix
  }
  transform.named_sequence @__transform_main(%root: !h {transform.readonly}) {
    %whole = transform.structured.match ops{["linalg.matmul"]} in %root : (!h) -> !h
    %tile, %outer:3 = transform.structured.tile_using_for %whole tile_sizes [4, 4, 4] : (!h) -> (!h, !h, !h, !h)
    %small, %inner:3 = transform.structured.tile_using_for %tile tile_sizes [2, 2, 2] : (!h) -> (!h, !h, !h, !h)
    transform.yield
  }
  // The first tiling consumes its handle, so the second must take the one that it gives.
  transform.named_sequence @consumed(%root: !h {transform.readonly}) {
    %whole = transform.structured.match ops{["linalg.matmul"]} in %root : (!h) -> !h
    %tile, %outer:3 = transform.structured.tile_using_for %whole tile_sizes [4, 4, 4] : (!h) -> (!h, !h, !h, !h)
    %small, %inner:3 = transform.structured.tile_using_for %whole tile_sizes [2, 2, 2] : (!h) -> (!h, !h, !h, !h)
    transform.yield
  }
}
