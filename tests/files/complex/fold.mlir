// RUN: opt --canonicalize
func.func @parts(%z: complex<f32>, %a: f32, %b: f32) -> (complex<f32>, f32, f32, i64) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %same = complex.create %re, %im : complex<f32>
  %made = complex.create %a, %b : complex<f32>
  %negated = complex.neg %made : complex<f32>
  %minus_b = complex.im %negated : complex<f32>
  %known = complex.constant [1.0 : f32, 2.0 : f32] {note = #complex.number<:f32 1.0, 2.0>} : complex<f32>
  %one = complex.re %known : complex<f32>
  %double = complex.bitcast %z : complex<f32> to f64
  %bits = arith.bitcast %double : f64 to i64
  return %same, %minus_b, %one, %bits : complex<f32>, f32, f32, i64
}
func.func @only_if_fast(%a: complex<f32>, %b: complex<f32>) -> (complex<f32>, complex<f32>) {
  %sum = complex.add %a, %b : complex<f32>
  %stays = complex.sub %sum, %b : complex<f32>
  %goes = complex.sub %sum, %b fastmath<fast> : complex<f32>
  return %stays, %goes : complex<f32>, complex<f32>
}
