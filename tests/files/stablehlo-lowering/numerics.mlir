// RUN: run -e convolutions
// RUN: run -e fourier
// RUN: run -e triangles
// RUN: run -e lapack
// RUN: run -e normalization
// RUN: run -e tridiagonal
// RUN: run -e ragged

// A reversed kernel over a spread input, and a product by letters.
func.func @convolutions() -> (tensor<1x1x4xi32>, tensor<3xi32>) {
  %x = stablehlo.constant dense<[[[1, 2, 3]]]> : tensor<1x1x3xi32>
  %k = stablehlo.constant dense<[[[1, 10]]]> : tensor<1x1x2xi32>
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {lhs_dilate = [2], reverse = [true]} {feature_group_count = 1 : i64, batch_group_count = 1 : i64} : (tensor<1x1x3xi32>, tensor<1x1x2xi32>) -> tensor<1x1x4xi32>
  %1 = stablehlo.einsum %x, %k, config = "...i,...j->i" : (tensor<1x1x3xi32>, tensor<1x1x2xi32>) -> tensor<3xi32>
  return %0, %1 : tensor<1x1x4xi32>, tensor<3xi32>
}

// A short transform, and a prime length there and back.
func.func @fourier() -> (tensor<3xcomplex<f32>>, tensor<3xf32>, tensor<2xf32>) {
  %x = stablehlo.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %0 = stablehlo.fft %x, type = RFFT, length = [4] : (tensor<4xf32>) -> tensor<3xcomplex<f32>>
  %ramp = stablehlo.iota dim = 0 : tensor<67xf64>
  %spectrum = stablehlo.fft %ramp, type = RFFT, length = [67] : (tensor<67xf64>) -> tensor<34xcomplex<f64>>
  %back = stablehlo.fft %spectrum, type = IRFFT, length = [67] : (tensor<34xcomplex<f64>>) -> tensor<67xf64>
  %some = stablehlo.slice %back [1:67:22] : (tensor<67xf64>) -> tensor<3xf64>
  %1 = stablehlo.convert %some : (tensor<3xf64>) -> tensor<3xf32>
  %first = stablehlo.slice %spectrum [0:2] : (tensor<34xcomplex<f64>>) -> tensor<2xcomplex<f64>>
  %2 = stablehlo.convert %first : (tensor<2xcomplex<f64>>) -> tensor<2xf32>
  return %0, %1, %2 : tensor<3xcomplex<f32>>, tensor<3xf32>, tensor<2xf32>
}

// A = L Lᵀ, so solving L X = A gives Lᵀ.
func.func @triangles() -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %a = stablehlo.constant dense<[[4.0, 2.0], [2.0, 10.0]]> : tensor<2x2xf32>
  %0 = stablehlo.cholesky %a, lower = true : tensor<2x2xf32>
  %1 = "stablehlo.triangular_solve"(%0, %a) <{left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>}> : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0, %1 : tensor<2x2xf32>, tensor<2x2xf32>
}

// LU with a swap, QR, and the eigenvalues 1 and 9 of the lower triangle.
func.func @lapack() -> (tensor<2x2xf32>, tensor<2xi32>, tensor<2x2xf32>, tensor<2xf32>) {
  %a = stablehlo.constant dense<[[3.0, 5.0], [4.0, 0.0]]> : tensor<2x2xf32>
  %h = stablehlo.constant dense<[[5.0, 77.0], [4.0, 5.0]]> : tensor<2x2xf32>
  %0:3 = stablehlo.custom_call @lapack_sgetrf_ffi(%a) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xi32>, tensor<i32>)
  %1:2 = stablehlo.custom_call @lapack_sgeqrf_ffi(%a) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>)
  %2:3 = stablehlo.custom_call @lapack_ssyevd_ffi(%h) {mhlo.backend_config = {mode = 86 : ui8, uplo = 76 : ui8}} : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>, tensor<i32>)
  return %0#0, %0#1, %1#0, %2#1 : tensor<2x2xf32>, tensor<2xi32>, tensor<2x2xf32>, tensor<2xf32>
}

// The mean is 2 and the variance 1.
func.func @normalization() -> (tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>) {
  %x = stablehlo.constant dense<[[1.0], [3.0]]> : tensor<2x1xf32>
  %scale = stablehlo.constant dense<10.0> : tensor<1xf32>
  %0:3 = "stablehlo.batch_norm_training"(%x, %scale, %scale) <{epsilon = 3.0 : f32, feature_index = 1 : i64}> : (tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>) -> (tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>)
  return %0#0, %0#1, %0#2 : tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>
}

// The first pivot is zero, so rows must be swapped. The solution is 1, 2, 3.
func.func @tridiagonal() -> tensor<3x1xf32> {
  %lower = stablehlo.constant dense<[0.0, 2.0, 1.0]> : tensor<3xf32>
  %main = stablehlo.constant dense<[0.0, 1.0, 4.0]> : tensor<3xf32>
  %upper = stablehlo.constant dense<[1.0, 1.0, 0.0]> : tensor<3xf32>
  %b = stablehlo.constant dense<[[2.0], [7.0], [14.0]]> : tensor<3x1xf32>
  %0:5 = stablehlo.custom_call @lapack_sgtsv_ffi(%lower, %main, %upper, %b) : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3x1xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3x1xf32>, tensor<i32>)
  return %0#3 : tensor<3x1xf32>
}

// The last row is in no group.
func.func @ragged() -> tensor<4x1xi32> {
  %rows = stablehlo.constant dense<[[1], [2], [3], [4]]> : tensor<4x1xi32>
  %groups = stablehlo.constant dense<[[[10]], [[100]]]> : tensor<2x1x1xi32>
  %sizes = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %0 = "chlo.ragged_dot"(%rows, %groups, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}> : (tensor<4x1xi32>, tensor<2x1x1xi32>, tensor<2xi32>) -> tensor<4x1xi32>
  return %0 : tensor<4x1xi32>
}
