// RUN: run --interpret
func.func @print(%z: complex<f64>) {
  %re = complex.re %z : complex<f64>
  %im = complex.im %z : complex<f64>
  %parts = vector.from_elements %re, %im : vector<2xf64>
  vector.print %parts : vector<2xf64>
  return
}

func.func @show(%z: complex<f64>, %w: complex<f64>) {
  %0 = complex.sqrt %z : complex<f64>
  call @print(%0) : (complex<f64>) -> ()
  %1 = complex.rsqrt %z : complex<f64>
  call @print(%1) : (complex<f64>) -> ()
  %2 = complex.exp %z : complex<f64>
  call @print(%2) : (complex<f64>) -> ()
  %3 = complex.expm1 %z : complex<f64>
  call @print(%3) : (complex<f64>) -> ()
  %4 = complex.log %z : complex<f64>
  call @print(%4) : (complex<f64>) -> ()
  %5 = complex.log1p %z : complex<f64>
  call @print(%5) : (complex<f64>) -> ()
  %6 = complex.sin %z : complex<f64>
  call @print(%6) : (complex<f64>) -> ()
  %7 = complex.cos %z : complex<f64>
  call @print(%7) : (complex<f64>) -> ()
  %8 = complex.tan %z : complex<f64>
  call @print(%8) : (complex<f64>) -> ()
  %9 = complex.tanh %z : complex<f64>
  call @print(%9) : (complex<f64>) -> ()
  %10 = complex.sign %z : complex<f64>
  call @print(%10) : (complex<f64>) -> ()
  %11 = complex.conj %z : complex<f64>
  call @print(%11) : (complex<f64>) -> ()
  %12 = complex.sub %z, %w : complex<f64>
  call @print(%12) : (complex<f64>) -> ()
  %13 = complex.mul %z, %w : complex<f64>
  call @print(%13) : (complex<f64>) -> ()
  %14 = complex.div %z, %w : complex<f64>
  call @print(%14) : (complex<f64>) -> ()
  %15 = complex.pow %z, %w : complex<f64>
  call @print(%15) : (complex<f64>) -> ()
  %16 = complex.atan2 %z, %w : complex<f64>
  call @print(%16) : (complex<f64>) -> ()
  return
}

func.func @main() {
  %a = complex.constant [-3.0, 4.0] : complex<f64>
  %b = complex.constant [1.0e-9, -2.0e-9] : complex<f64>
  %c = complex.constant [0.5, -0.25] : complex<f64>
  call @show(%a, %c) : (complex<f64>, complex<f64>) -> ()
  call @show(%b, %a) : (complex<f64>, complex<f64>) -> ()
  return
}
