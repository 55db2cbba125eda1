// RUN: opt --print-analysis=ranges
// RUN: opt --int-range-optimizations

func.func @flags(%x: i8) -> (i8, i8) {
  %five = arith.constant 5 : i8
  %0 = arith.addi %x, %five overflow<nsw> : i8
  %1 = arith.addi %x, %five : i8
  %2 = test.reflect_bounds %0 : i8
  return %2, %1 : i8, i8
}

func.func @loops(%m: memref<3x?xi8>) -> i8 {
  %zero = arith.constant 0 : i8
  %four = arith.constant 4 : i8
  %hundred = arith.constant 100 : i8
  %two_hundred = arith.constant 200 : i8
  %0 = scf.for unsigned %i = %hundred to %two_hundred step %four iter_args(%count = %zero) -> i8 : i8 {
    %is_small = arith.cmpi ult, %i, %four : i8
    %is_negative = arith.cmpi slt, %i, %zero : i8
    %amount = scf.if %is_small -> i8 {
      scf.yield %hundred : i8
    } else {
      %bit = arith.extui %is_negative : i1 to i8
      %same = arith.remui %bit, %four : i8
      scf.yield %same : i8
    }
    %next = arith.addi %count, %amount overflow<nsw> : i8
    scf.yield %next : i8
  }
  return %0 : i8
}

func.func @shapes(%t: tensor<3x5xf32>, %m: memref<?xf32>, %i: index) -> (index, index) {
  %0 = tensor.dim %t, %i : tensor<3x5xf32>
  %1 = memref.dim %m, %i : memref<?xf32>
  %2 = affine.apply affine_map<()[s0, s1] -> (s0 * 4 + s1 mod 4)>()[%0, %1]
  return %1, %2 : index, index
}

// The shift wraps, so the comparison stays.
func.func @wrapping_shift(%x: i8) -> i1 {
  %two = arith.constant 2 : i8
  %limit = arith.constant 64 : i8
  %0 = arith.minui %x, %limit : i8
  %1 = arith.shli %0, %two : i8
  %2 = arith.cmpi ugt, %1, %limit : i8
  return %2 : i1
}
