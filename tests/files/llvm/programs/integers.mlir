// RUN: run --interpret
func.func @show(%a: vector<2x3xi32>, %b: vector<2x3xi32>) {
  %low, %high = arith.mulsi_extended %a, %b : vector<2x3xi32>
  vector.print %high : vector<2x3xi32>
  %sum, %carry = arith.addui_extended %a, %b : vector<2x3xi32>, vector<2x3xi1>
  vector.print %carry : vector<2x3xi1>
  %0 = arith.ceildivsi %a, %b : vector<2x3xi32>
  vector.print %0 : vector<2x3xi32>
  %1 = arith.floordivsi %a, %b : vector<2x3xi32>
  vector.print %1 : vector<2x3xi32>
  %2 = arith.ceildivui %a, %b : vector<2x3xi32>
  vector.print %2 : vector<2x3xi32>
  %3 = math.ipowi %a, %b : vector<2x3xi32>
  vector.print %3 : vector<2x3xi32>
  %4 = math.ctlz %a : vector<2x3xi32>
  vector.print %4 : vector<2x3xi32>
  %5 = math.absi %a : vector<2x3xi32>
  vector.print %5 : vector<2x3xi32>
  return
}

func.func @main() {
  %a = arith.constant dense<[[7, -7, -1], [-2147483648, 0, 3]]> : vector<2x3xi32>
  %b = arith.constant dense<[[2, 2, -3], [3, 5, -2]]> : vector<2x3xi32>
  call @show(%a, %b) : (vector<2x3xi32>, vector<2x3xi32>) -> ()
  return
}
