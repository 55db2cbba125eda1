// RUN: run %s
// RUN: run %s --interpret
// Quotients that are exact, or of tiny, huge or infinite numbers, and a logistic function far to the left.

func.func @main() -> (tensor<5xcomplex<f64>>, tensor<5xcomplex<f64>>, tensor<2xcomplex<f32>>) {
  %cst = stablehlo.constant dense<[(4.900000e+01,0.000000e+00), (1.000000e-310,0.000000e+00), (1.000000e+00,1.000000e+00), (1.000000e+00,1.000000e+00), (1.500000e+308,1.500000e+308)]> : tensor<5xcomplex<f64>>
  %cst_0 = stablehlo.constant dense<[(4.900000e+01,0.000000e+00), (1.000000e-310,0.000000e+00), (0.000000e+00,0.000000e+00), (0x7FF0000000000000,0.000000e+00), (1.500000e+308,1.500000e+308)]> : tensor<5xcomplex<f64>>
  %0 = stablehlo.divide %cst, %cst_0 : tensor<5xcomplex<f64>>
  %1 = stablehlo.remainder %cst, %cst_0 : tensor<5xcomplex<f64>>
  %cst_1 = stablehlo.constant dense<[(-8.000000e+02,0.000000e+00), (-1.000000e+02,1.000000e+00)]> : tensor<2xcomplex<f32>>
  %2 = stablehlo.logistic %cst_1 : tensor<2xcomplex<f32>>
  return %0, %1, %2 : tensor<5xcomplex<f64>>, tensor<5xcomplex<f64>>, tensor<2xcomplex<f32>>
}
