// RUN: opt --assume-argument-attrs --print-analysis=ranges
// RUN: opt --assume-argument-attrs --int-range-optimizations --strip-assumptions

func.func @f(%size: i32 {tt.divisibility = 16 : i32, user.other}, %lane: i32 {assume.range = [0, 31]},
             %pointer: memref<?xf32> {tt.divisibility = 16 : i32}) -> (i32, i1, i32, i32) {
  %three = arith.constant 3 : i32
  %eight = arith.constant 8 : i32
  %width = arith.constant 32 : i32
  %0 = arith.addi %size, %eight : i32
  %1 = arith.remsi %0, %eight : i32
  %2 = arith.cmpi ult, %lane, %width : i32
  // A product that may wrap keeps only the factors of two.
  %3 = arith.muli %size, %three : i32
  %4 = arith.remsi %3, %three : i32
  %5 = arith.muli %size, %three overflow<nsw> : i32
  %6 = arith.remsi %5, %three : i32
  return %1, %2, %4, %6 : i32, i1, i32, i32
}
