// RUN: opt --irdl-file=corners.irdl --split-input-file --verify-roundtrip --loop-invariant-code-motion --sccp
// Definitions that are unusual, but valid.

// A default is written where a value follows it.
func.func private @defaults(!corner.pair<1, 5>, !corner.pair<5, 2>, !corner.pair<1, 2>)

// No flag is set.
"corner.open"() <{access = 0 : i32}> : () -> ()

// The terminator holds an op, so it is not left out.
"corner.box"() ({
  "corner.end"() ({
    corner.open read
  }) : () -> ()
}) : () -> ()

// A variable may be negated before it is bound, and sizes that are unknown may differ.
func.func @negations(%x: i32, %open: tensor<?xf32>, %fixed: tensor<4xf32>) {
  %0 = "corner.convert"(%x) : (i32) -> f32
  "corner.unlike"(%open, %fixed) : (tensor<?xf32>, tensor<4xf32>) -> ()
  return
}

// The attribute has another width than the result, so nothing is folded.
func.func @misfit() -> i64 {
  %0 = "corner.constant"() <{value = -1}> : () -> i32
  %1 = arith.extui %0 : i32 to i64
  return %1 : i64
}

// Nothing is hoisted out of an isolated loop.
"corner.loop"() ({
  %0 = arith.constant 1.0 : f32
  %1 = "corner.convert"(%0) : (f32) -> i32
}) : () -> ()

// -----

func.func @same(%x: i32) {
  %0 = "corner.convert"(%x) : (i32) -> i32
  return
}
