// RUN: run --interpret
func.func @main() {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %x = arith.constant dense<[1, 10, 100]> : vector<3xi32>
  %y = arith.constant dense<[1000, 2000]> : vector<2xi32>
  %pad = arith.constant -1 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %on = vector.constant_mask [2, 2] : vector<2x3xi1>
  %dot = vector.mask %on {
    vector.contract {
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]
    } %a, %x, %y : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  } : vector<2x3xi1> -> vector<2xi32>
  vector.print %dot : vector<2xi32>
  %outer = vector.outerproduct %y, %x, %a : vector<2xi32>, vector<3xi32>
  vector.print %outer : vector<2x3xi32>
  %columns = vector.multi_reduction <mul>, %a, %x [0] : vector<2x3xi32> to vector<3xi32>
  vector.print %columns : vector<3xi32>
  %sums, %last = vector.scan <add>, %a, %y {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %sums : vector<2x3xi32>
  vector.print %last : vector<2xi32>
  %halves = vector.bitcast %y : vector<2xi32> to vector<8xi8>
  vector.print %halves : vector<8xi8>
  %picked = vector.shuffle %y, %x [4, 0] : vector<2xi32>, vector<3xi32>
  %mixed = vector.interleave %picked, %y : vector<2xi32> -> vector<4xi32>
  vector.print %mixed : vector<4xi32>

  %buffer = memref.alloca() : memref<2x3xi32>
  vector.transfer_write %a, %buffer[%c0, %c0] : vector<2x3xi32>, memref<2x3xi32>
  %corner = vector.constant_mask [1, 3] : vector<2x3xi1>
  %turned = vector.transfer_read %buffer[%c0, %c1], %pad, %corner {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<2x3xi32>, vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  %some = arith.constant dense<[true, false, true]> : vector<3xi1>
  %spread = vector.expandload %buffer[%c1, %c0], %some, %x : memref<2x3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %spread : vector<3xi32>
  %at = arith.constant dense<[1, 99, -1]> : vector<3xi32>
  %gathered = vector.gather %buffer[%c1, %c1] [%at], %some, %x
    : memref<2x3xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %gathered : vector<3xi32>

  %sevens = arith.constant dense<7> : vector<[4]xi32>
  %scaled = vector.scalable.insert %y, %sevens[2] : vector<2xi32> into vector<[4]xi32>
  vector.print %scaled : vector<[4]xi32>
  return
}
