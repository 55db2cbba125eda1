// RUN: opt --canonicalize
func.func @no_bits(%x: i0) -> f16 {
  %0 = arith.sitofp %x : i0 to f32
  %1 = arith.truncf %0 : f32 to f16
  return %1 : f16
}

func.func @too_wide_to_fold() -> (i16384, i16385) {
  %a = arith.constant 3 : i16384
  %b = arith.constant 3 : i16385
  %0 = arith.muli %a, %a : i16384
  %1 = arith.muli %b, %b : i16385
  return %0, %1 : i16384, i16385
}
