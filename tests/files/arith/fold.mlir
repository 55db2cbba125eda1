// RUN: opt --canonicalize
func.func @elements() -> (vector<3xi8>, tensor<2xi1>, vector<[4]xf32>, vector<3xi8>, i128) {
  %a = arith.constant dense<[100, -7, 0]> : vector<3xi8>
  %two = arith.constant dense<2> : vector<3xi8>
  %product = arith.muli %a, %two : vector<3xi8>
  %b = arith.constant dense<[-1, 1]> : tensor<2xi32>
  %zero = arith.constant dense<0> : tensor<2xi32>
  %below = arith.cmpi slt, %b, %zero : tensor<2xi32>
  %c = arith.constant dense<3> : vector<[4]xi16>
  %float = arith.sitofp %c : vector<[4]xi16> to vector<[4]xf32>
  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  %chosen = arith.select %mask, %a, %two : vector<3xi1>, vector<3xi8>
  %large = arith.constant 18446744073709551616 : i128
  %seven = arith.constant -7 : i128
  %floor = arith.floordivsi %large, %seven : i128
  return %product, %below, %float, %chosen, %floor : vector<3xi8>, tensor<2xi1>, vector<[4]xf32>, vector<3xi8>, i128
}

// Undefined behaviour, poison and rounding are left for run time.
func.func @stays(%t: tensor<?xi8>) -> (vector<2xi8>, i8, i8, i8, f16, tensor<?xi8>) {
  %divisors = arith.constant dense<[1, 0]> : vector<2xi8>
  %by_zero = arith.divui %divisors, %divisors : vector<2xi8>
  %min = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %overflow = arith.divsi %min, %minus_one : i8
  %too_far = arith.shli %minus_one, %min : i8
  %large = arith.constant 300.1 : f32
  %too_large = arith.fptoui %large : f32 to i8
  %inexact = arith.truncf %large : f32 to f16
  %dynamic = arith.subi %t, %t : tensor<?xi8>
  return %by_zero, %overflow, %too_far, %too_large, %inexact, %dynamic : vector<2xi8>, i8, i8, i8, f16, tensor<?xi8>
}

func.func @poison(%a: i32) -> i64 {
  %p = ub.poison : i32
  %sum = arith.addi %a, %p : i32
  %wide = arith.extsi %sum : i32 to i64
  return %wide : i64
}
