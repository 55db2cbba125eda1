// RUN: opt --transform-interpreter
// RUN: opt --transform-interpreter=entry-point=stale
// RUN: opt --transform-interpreter=entry-point=undone
// RUN: opt --transform-interpreter=entry-point=endless
!h = !transform.any_op
module attributes {transform.with_named_sequence} {
  func.func @f(%x: i32, %n: index) -> i32 {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %a = arith.muli %x, %x : i32
    %b = arith.muli %x, %x : i32
    %sum = scf.for %i = %zero to %n step %one iter_args(%so_far = %a) -> i32 {
      %next = arith.addi %so_far, %b : i32
      scf.yield %next : i32
    }
    return %sum : i32
  }
  // A handle follows its op through CSE.
  transform.named_sequence @__transform_main(%root: !h {transform.readonly}) {
    %products = transform.structured.match ops{["arith.muli"]} in %root : (!h) -> !h
    %first, %second = transform.split_handle %products : (!h) -> (!h, !h)
    %function = transform.get_parent_op %first {op_name = "func.func"} : (!h) -> !h
    transform.apply_cse to %function : !h
    transform.annotate %second "survivor" : !h
    %loop = transform.structured.match interface{LoopLikeInterface} in %root : (!h) -> !h
    transform.loop.unroll %loop {factor = 2} : !h
    transform.yield
  }
  transform.named_sequence @stale(%root: !h {transform.readonly}) {
    %sum = transform.structured.match ops{["arith.addi"]} in %root : (!h) -> !h
    %loop = transform.get_parent_op %sum : (!h) -> !h
    transform.loop.unroll %loop {factor = 2} : !h
    transform.annotate %sum "late" : !h
    transform.yield
  }
  transform.named_sequence @undone(%root: !h {transform.readonly}) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!h) -> !h
    transform.alternatives %function : !h {
    ^bb0(%scope: !h):
      transform.annotate %scope "first" : !h
      transform.match.operation_name %scope ["scf.for"] : !h
    }, {
    ^bb0(%scope: !h):
      transform.annotate %scope "second" : !h
    }
    transform.yield
  }
  transform.named_sequence @endless(%root: !h {transform.readonly}) {
    transform.include @endless failures(suppress) (%root) : (!h) -> ()
    transform.yield
  }
}
