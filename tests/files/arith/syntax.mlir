// RUN: opt
// RUN: opt --mlir-print-op-generic
func.func @flags(%a: i32, %x: f32, %m: vector<4xi1>, %v: vector<4xf32>) {
  %0 = arith.addi %a, %a overflow<nuw, nsw> : i32
  %1 = arith.shrui %a, %a exact {note} : i32
  %2 = arith.mulf %x, %x fastmath<reassoc,nnan,ninf,nsz,arcp,contract,afn> : f32
  %3 = arith.truncf %x toward_zero fastmath<contract> : f32 to bf16
  %4 = arith.cmpf une, %x, %x fastmath<none> : f32
  %5 = arith.select %m, %v, %v : vector<4xi1>, vector<4xf32>
  %6 = arith.select %4, %v, %v : vector<4xf32>
  %7:2 = arith.addui_extended %a, %a : i32, i1
  return
}

func.func @names_of_constants() {
  %0 = arith.constant 1 : i1
  %1 = arith.constant 255 : i8
  %2 = arith.constant 7 : index
  %3 = arith.constant dense<7> : vector<[4]xi8>
  %4 = index.constant -3
  %5 = ub.poison : i8
  return
}
