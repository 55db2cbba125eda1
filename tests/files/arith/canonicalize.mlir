// RUN: opt --canonicalize
// 100 + 100 wraps as a signed byte but not as an unsigned one, so only nuw survives.
func.func @merged_constants(%x: i8) -> i8 {
  %c = arith.constant 100 : i8
  %0 = arith.addi %x, %c overflow<nsw, nuw> : i8
  %1 = arith.addi %0, %c overflow<nsw, nuw> : i8
  return %1 : i8
}

func.func @round_trips(%n: index, %x: i16) -> (index, i16) {
  %narrow = arith.index_cast %n : index to i16
  %lossy = arith.index_cast %narrow : i16 to index
  %wide = arith.index_cast %x : i16 to index
  %lossless = arith.index_cast %wide : index to i16
  return %lossy, %lossless : index, i16
}

func.func @rounds_twice(%small: i32, %large: i64) -> (f32, f32) {
  %0 = arith.sitofp %small : i32 to f64
  %once = arith.truncf %0 : f64 to f32
  %1 = arith.sitofp %large : i64 to f64
  %twice = arith.truncf %1 : f64 to f32
  return %once, %twice : f32, f32
}

func.func @compares_as_integers(%x: i16) -> (i1, i1) {
  %float = arith.sitofp %x : i16 to f32
  %near = arith.constant -2.5 : f32
  %far = arith.constant 4.0e4 : f32
  %0 = arith.cmpf ole, %float, %near : f32
  %1 = arith.cmpf olt, %float, %far : f32
  return %0, %1 : i1, i1
}

func.func @lax_floats(%x: f32) -> (f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %strict = arith.mulf %x, %zero : f32
  %lax = arith.mulf %x, %zero fastmath<nnan,nsz> : f32
  %half = arith.truncf %x fastmath<contract> : f32 to f16
  %back = arith.extf %half fastmath<contract> : f16 to f32
  return %strict, %lax, %back : f32, f32, f32
}
