// RUN: opt --irdl-file=seq.irdl --allow-unregistered-dialect --patterns=range-patterns.mlir
func.func @f(%a: i32, %b: i32, %c: i32) {
  "seq.pair"(%a, %b, %c) <{flipped, operandSegmentSizes = array<i32: 1, 2>}> : (i32, i32, i32) -> ()
  %0:3 = "t.rotate"(%a, %b, %c) : (i32, i32, i32) -> (i32, i32, i32)
  %1:2 = "t.rotate"(%a, %a) : (i32, i32) -> (i32, i32)
  "t.use"(%0#0, %0#1, %0#2) : (i32, i32, i32) -> ()
  %2:2 = "seq.source"() : () -> (i32, i32)
  "t.drain"(%2#0, %2#1) : (i32, i32) -> ()
  "t.drain"(%2#1, %2#0) : (i32, i32) -> ()
  "t.lock"(%a) {key = 1} : (i32) -> ()
  "t.unlock"(%a) {key = 2} : (i32) -> ()
  "t.unlock"(%a) {key = 1} : (i32) -> ()
  "t.unlock"(%a) {key = 3} : (i32) -> ()
  return
}
