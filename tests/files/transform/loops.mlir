// RUN: opt --transform-interpreter
!h = !transform.any_op
!for = !transform.op<"scf.for">
func.func @sums(%n: index) -> (index, index) {
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %a = scf.for %i = %zero to %n step %four iter_args(%sum = %zero) -> index {
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  }
  %b = scf.for %i = %zero to %n step %four iter_args(%bits = %four) -> index {
    %next = arith.xori %bits, %i : index
    scf.yield %next : index
  }
  return %a, %b : index, index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !h {transform.readonly}) {
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!h) -> !h
    %a, %b = transform.split_handle %loops : (!h) -> (!h, !h)
    %fused = transform.loop.fuse_sibling %a into %b : (!h, !h) -> !for
    %main, %rest = transform.loop.peel %fused : (!for) -> (!h, !h)
    %function, %call = transform.loop.outline %rest {func_name = "rest"} : (!h) -> (!h, !h)
    transform.yield
  }
}
