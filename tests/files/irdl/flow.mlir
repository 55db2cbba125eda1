// RUN: opt --irdl-file=flow.irdl --split-input-file --inline --loop-invariant-code-motion --cse
flow.fn @fourth "private" as (f32) -> f32 {
^bb0(%x: f32):
  %0 = flow.square %x
  flow.jump ^bb1(%0 : f32)
^bb1(%y: f32):
  %1 = flow.square %y
  flow.give %1 : f32
}
flow.fn @main as (index, f32) -> f32 {
^bb0(%n: index, %x: f32):
  %start = flow.call @fourth(%x) : (f32) -> f32
  %sum = flow.loop %n to %n by %n (%start : f32) {
  ^bb0(%i: index, %partial: f32):
    %invariant = flow.square %x
    %unused = flow.square %partial
    %next = arith.addf %partial, %invariant : f32
    flow.give %next : f32
  }
  flow.give %sum : f32
}
// -----
flow.fn @main as () -> () {
  %0 = flow.call @main() : () -> f32
  flow.give
}
