// RUN: opt --canonicalize
func.func @folds() -> (vector<2xf32>, f64, f16, i1, i8, i8) {
  %a = arith.constant dense<[1.0, 8.0]> : vector<2xf32>
  %log = math.log2 %a : vector<2xf32>
  %b = arith.constant -2.5 : f64
  %round = math.round %b : f64
  %c = arith.constant -0.5 : f16
  %ceil = math.ceil %c : f16
  %finite = math.isfinite %c : f16
  %three = arith.constant 3 : i8
  %power = math.ipowi %three, %three : i8
  %zeros = math.ctlz %three : i8
  return %log, %round, %ceil, %finite, %power, %zeros : vector<2xf32>, f64, f16, i1, i8, i8
}

func.func @stays() -> (f32, f16, i8) {
  %negative = arith.constant -1.0 : f32
  %root = math.sqrt %negative : f32
  %half = arith.constant 1.0 : f16
  %sine = math.sin %half : f16
  %zero = arith.constant 0 : i8
  %minus_one = arith.constant -1 : i8
  %power = math.ipowi %zero, %minus_one : i8
  return %root, %sine, %power : f32, f16, i8
}
