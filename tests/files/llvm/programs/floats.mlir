// RUN: run --interpret
func.func @show(%x: vector<5xf32>, %n: vector<5xi64>) {
  %upward = arith.truncf %x upward : vector<5xf32> to vector<5xf16>
  %upward_bits = arith.bitcast %upward : vector<5xf16> to vector<5xi16>
  vector.print %upward_bits : vector<5xi16>
  %downward = arith.truncf %x downward : vector<5xf32> to vector<5xf16>
  %downward_bits = arith.bitcast %downward : vector<5xf16> to vector<5xi16>
  vector.print %downward_bits : vector<5xi16>
  %toward_zero = arith.truncf %x toward_zero : vector<5xf32> to vector<5xf16>
  %toward_zero_bits = arith.bitcast %toward_zero : vector<5xf16> to vector<5xi16>
  vector.print %toward_zero_bits : vector<5xi16>
  %to_nearest_away = arith.truncf %x to_nearest_away : vector<5xf32> to vector<5xf16>
  %to_nearest_away_bits = arith.bitcast %to_nearest_away : vector<5xf16> to vector<5xi16>
  vector.print %to_nearest_away_bits : vector<5xi16>
  %0 = math.expm1 %x : vector<5xf32>
  vector.print %0 : vector<5xf32>
  %1 = math.log1p %x : vector<5xf32>
  vector.print %1 : vector<5xf32>
  %2 = math.erf %x : vector<5xf32>
  vector.print %2 : vector<5xf32>
  %3 = math.cbrt %x : vector<5xf32>
  vector.print %3 : vector<5xf32>
  %4 = math.asinh %x : vector<5xf32>
  vector.print %4 : vector<5xf32>
  %5 = math.fpowi %x, %n : vector<5xf32>, vector<5xi64>
  vector.print %5 : vector<5xf32>
  %6 = math.isnormal %x : vector<5xf32>
  vector.print %6 : vector<5xi1>
  return
}

func.func @main() {
  %x = arith.constant dense<[1.0e-10, -0.3, 2049.0, 1.0e6, 0.0]> : vector<5xf32>
  %n = arith.constant dense<[2, 3, -1, 0, 5]> : vector<5xi64>
  call @show(%x, %n) : (vector<5xf32>, vector<5xi64>) -> ()
  return
}
