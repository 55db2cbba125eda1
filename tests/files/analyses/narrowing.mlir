// RUN: opt --arith-int-range-narrowing=int-bitwidths-supported=8,16
// RUN: opt --arith-unsigned-when-equivalent

// The sum fits 8 bits only as an unsigned number, so `nsw` goes.
func.func @flags() -> (i32, i32) {
  %0 = test.with_bounds {smin = 0 : i32, smax = 100 : i32, umin = 0 : i32, umax = 100 : i32} : i32
  %1 = arith.addi %0, %0 overflow<nsw> : i32
  %2 = arith.addi %0, %0 overflow<nuw> : i32
  return %1, %2 : i32, i32
}

// A shift by 12 has no meaning in 8 bits.
func.func @shift() -> i32 {
  %0 = test.with_bounds {smin = 0 : i32, smax = 12 : i32, umin = 0 : i32, umax = 12 : i32} : i32
  %1 = arith.shrui %0, %0 : i32
  return %1 : i32
}

// Nor has -128 % -1.
func.func @remainder(%x: i8) -> i32 {
  %0 = arith.extsi %x : i8 to i32
  %1 = test.with_bounds {smin = -3 : i32, smax = -1 : i32, umin = -3 : i32, umax = -1 : i32} : i32
  %2 = arith.remsi %0, %1 : i32
  return %2 : i32
}

// 200 is negative in 8 bits.
func.func @signed_ops() -> (index, i1) {
  %seven = arith.constant 7 : index
  %0 = test.with_bounds {smin = 0 : index, smax = 200 : index, umin = 0 : index, umax = 200 : index} : index
  %1 = arith.divsi %0, %seven exact : index
  %2 = arith.cmpi slt, %1, %0 : index
  return %1, %2 : index, i1
}
