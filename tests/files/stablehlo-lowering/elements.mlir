// RUN: run -e integers
// RUN: run -e conversions
// RUN: run -e special
// RUN: run -e cuts
// RUN: run -e random_bits
// RUN: run -e random_numbers

// What arith leaves undefined has a value.
func.func @integers() -> (tensor<4xi8>, tensor<4xi8>, tensor<4xi8>, tensor<4xi8>, tensor<4xi8>) {
  %x = stablehlo.constant dense<[7, -128, -7, 2]> : tensor<4xi8>
  %y = stablehlo.constant dense<[0, -1, 2, 8]> : tensor<4xi8>
  %0 = stablehlo.divide %x, %y : tensor<4xi8>
  %1 = stablehlo.remainder %x, %y : tensor<4xi8>
  %2 = stablehlo.shift_left %x, %y : tensor<4xi8>
  %3 = stablehlo.shift_right_arithmetic %x, %y : tensor<4xi8>
  %4 = stablehlo.power %x, %y : tensor<4xi8>
  return %0, %1, %2, %3, %4 : tensor<4xi8>, tensor<4xi8>, tensor<4xi8>, tensor<4xi8>, tensor<4xi8>
}

// Floats saturate, and the lowest byte comes first.
func.func @conversions() -> (tensor<4xui8>, tensor<4xi8>, tensor<4xf32>, tensor<2xi8>) {
  %x = stablehlo.constant dense<[300.0, -1.5, 0x7FC00000, 1.75]> : tensor<4xf32>
  %w = stablehlo.constant dense<258> : tensor<i16>
  %0 = stablehlo.convert %x : (tensor<4xf32>) -> tensor<4xui8>
  %1 = stablehlo.convert %x : (tensor<4xf32>) -> tensor<4xi8>
  %2 = stablehlo.reduce_precision %x, format = e4m1 : tensor<4xf32>
  %3 = stablehlo.bitcast_convert %w : (tensor<i16>) -> tensor<2xi8>
  return %0, %1, %2, %3 : tensor<4xui8>, tensor<4xi8>, tensor<4xf32>, tensor<2xi8>
}

// ln 24 and ln 2√π; -γ + 25/12 and 2 - γ - 2 ln 2; π²/6 and ζ(3).
func.func @special() -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %x = stablehlo.constant dense<[5.0, -0.5]> : tensor<2xf32>
  %s = stablehlo.constant dense<[2.0, 3.0]> : tensor<2xf32>
  %one = stablehlo.constant dense<1.0> : tensor<f32>
  %p = stablehlo.constant dense<[0.8427008, -0.5204999]> : tensor<2xf32>
  %0 = chlo.lgamma %x : tensor<2xf32> -> tensor<2xf32>
  %1 = chlo.digamma %x : tensor<2xf32> -> tensor<2xf32>
  %2 = chlo.broadcast_zeta %s, %one : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %3 = chlo.erf_inv %p : tensor<2xf32> -> tensor<2xf32>
  %4 = chlo.bessel_i1e %x : tensor<2xf32> -> tensor<2xf32>
  return %0, %1, %2, %3, %4 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// The sign of zero picks the side of a branch cut.
func.func @cuts() -> (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) {
  %z = stablehlo.constant dense<[(2.0, 0.0), (2.0, -0.0)]> : tensor<2xcomplex<f32>>
  %0 = chlo.asin %z : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  %1 = chlo.acosh %z : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  %2 = chlo.atanh %z : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  return %0, %1, %2 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
}

// The answers of Threefry and Philox for a key and a counter of zero are published.
func.func @random_bits() -> (tensor<2xui64>, tensor<2xui32>, tensor<4xui32>) {
  %s = stablehlo.constant dense<0> : tensor<2xui64>
  %0:2 = stablehlo.rng_bit_generator %s, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2xui32>)
  %1:2 = stablehlo.rng_bit_generator %s, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
  return %0#0, %0#1, %1#1 : tensor<2xui64>, tensor<2xui32>, tensor<4xui32>
}

// Each draw is new.
func.func @random_numbers() -> (tensor<8xi32>, tensor<8xi32>) {
  %a = stablehlo.constant dense<10> : tensor<i32>
  %b = stablehlo.constant dense<20> : tensor<i32>
  %n = stablehlo.constant dense<8> : tensor<1xi64>
  %0 = stablehlo.rng %a, %b, %n, distribution = UNIFORM : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<8xi32>
  %1 = stablehlo.rng %a, %b, %n, distribution = UNIFORM : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<8xi32>
  return %0, %1 : tensor<8xi32>, tensor<8xi32>
}
