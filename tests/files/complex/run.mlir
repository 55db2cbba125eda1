// RUN: run --interpret
func.func @show(%z: complex<f32>) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  vector.print %re : f32 punctuation <comma>
  vector.print %im : f32
  return
}
func.func @main() {
  %z = complex.constant [3.0 : f32, 4.0 : f32] : complex<f32>
  %square = complex.mul %z, %z : complex<f32>
  call @show(%square) : (complex<f32>) -> ()
  %root = complex.sqrt %square : complex<f32>
  call @show(%root) : (complex<f32>) -> ()
  %quotient = complex.div %z, %square : complex<f32>
  call @show(%quotient) : (complex<f32>) -> ()
  %bits = complex.bitcast %z : complex<f32> to i64
  %back = complex.bitcast %bits : i64 to complex<f32>
  %direction = complex.sign %back : complex<f32>
  call @show(%direction) : (complex<f32>) -> ()
  return
}
