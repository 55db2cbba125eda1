// RUN: run
// RUN: run --interpret
// RUN: run -e past_the_end
// RUN: run -e broken_promise
// RUN: run -e too_long

memref.global @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -1 : i32
  %other = arith.constant dense<[70, 80, 90]> : vector<3xi32>
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %first = vector.constant_mask [1] : vector<3xi1>
  %table = memref.get_global @table : memref<2x3xi32>

  %turned = vector.transfer_read %table[%c0, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<2x3xi32>, vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  %passed = vector.mask %ends, %other { vector.transfer_read %table[%c1, %c1], %pad : memref<2x3xi32>, vector<3xi32> }
    : vector<3xi1> -> vector<3xi32>
  vector.print %passed : vector<3xi32>
  // Lanes that are masked off may lie outside the buffer.
  %tail = vector.maskedload %table[%c1, %c1], %first, %other
    : memref<2x3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %tail : vector<3xi32>
  %at = arith.constant dense<[1, 100, -2]> : vector<3xi8>
  %gathered = vector.gather %table[%c1, %c0] [%at], %ends, %other
    : memref<2x3xi32>, vector<3xi8>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %gathered : vector<3xi32>

  vector.compressstore %table[%c0, %c0], %ends, %other : memref<2x3xi32>, vector<3xi1>, vector<3xi32>
  vector.transfer_write %other, %table[%c1, %c1] : vector<3xi32>, memref<2x3xi32>
  %row = vector.load %table[%c1, %c0] : memref<2x3xi32>, vector<3xi32>
  vector.print %row : vector<3xi32>
  %as_one = vector.type_cast %table : memref<2x3xi32> to memref<vector<2x3xi32>>
  %all = memref.load %as_one[] : memref<vector<2x3xi32>>
  vector.print %all : vector<2x3xi32>
  return
}

func.func @past_the_end() {
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<2x3xi32>
  %0 = vector.load %table[%c1, %c1] : memref<2x3xi32>, vector<4xi32>
  %1 = vector.extract %0[1] : i32 from vector<4xi32>
  vector.print %1 : i32
  %2 = arith.addi %c1, %c1 : index
  %3 = vector.load %table[%2, %c1] : memref<2x3xi32>, vector<4xi32>
  return
}

func.func @broken_promise() {
  %c1 = arith.constant 1 : index
  %ones = arith.constant dense<1> : vector<4xi32>
  %table = memref.get_global @table : memref<2x3xi32>
  vector.transfer_write %ones, %table[%c1, %c1] {in_bounds = [true]} : vector<4xi32>, memref<2x3xi32>
  return
}

func.func @too_long() {
  %0 = vector.step : vector<4097xindex>
  vector.print %0 : vector<4097xindex>
  return
}
