// RUN: run --interpret
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#nm = affine_map<(m, n, k) -> (n, m)>
#bmk = affine_map<(b, m, k, l) -> (m, b, k, l)>
#bkl = affine_map<(b, m, k, l) -> (l, b, k)>
#bm = affine_map<(b, m, k, l) -> (m, b)>
func.func @arithmetic(%a: vector<2x3xf32>, %b: vector<3x2xf32>, %c: vector<2x2xf32>, %n: index) {
  %one = arith.constant 1 : index
  %m = vector.create_mask %one, %n, %n : vector<2x2x3xi1>
  %0 = vector.mask %m { vector.contract {indexing_maps = [#mk, #kn, #nm], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32> } : vector<2x2x3xi1> -> vector<2x2xf32>
  vector.print %0 : vector<2x2xf32>
  %x = vector.broadcast %a : vector<2x3xf32> to vector<2x2x2x3xf32>
  %y = vector.broadcast %c : vector<2x2xf32> to vector<3x2x2xf32>
  %1 = vector.contract {indexing_maps = [#bmk, #bkl, #bm], iterator_types = ["parallel", "parallel", "reduction", "reduction"], kind = #vector.kind<maxnumf>} %x, %y, %c : vector<2x2x2x3xf32>, vector<3x2x2xf32> into vector<2x2xf32>
  vector.print %1 : vector<2x2xf32>
  %z = vector.broadcast %a : vector<2x3xf32> to vector<2x2x3xf32>
  %row = vector.extract %c[%one] : vector<2xf32> from vector<2x2xf32>
  %2 = vector.mask %m { vector.multi_reduction <add>, %z, %row [0, 2] : vector<2x2x3xf32> to vector<2xf32> } : vector<2x2x3xi1> -> vector<2xf32>
  vector.print %2 : vector<2xf32>
  %3 = vector.mask %m { vector.multi_reduction <mul>, %z, %a [1] : vector<2x2x3xf32> to vector<2x3xf32> } : vector<2x2x3xi1> -> vector<2x3xf32>
  vector.print %3 : vector<2x3xf32>
  %4:2 = vector.scan <add>, %a, %row {inclusive = false, reduction_dim = 1} : vector<2x3xf32>, vector<2xf32>
  vector.print %4#0 : vector<2x3xf32>
  vector.print %4#1 : vector<2xf32>
  return
}

func.func @rearrangements(%a: vector<2x3xf32>, %b: vector<3x2xf32>, %n: index) {
  %0 = vector.interleave %a, %a : vector<2x3xf32> -> vector<2x6xf32>
  %1 = vector.shape_cast %0 : vector<2x6xf32> to vector<3x4xf32>
  %2 = vector.insert_strided_slice %b, %1 {offsets = [0, 1], strides = [1, 1]} : vector<3x2xf32> into vector<3x4xf32>
  %3 = vector.transpose %2, [1, 0] : vector<3x4xf32> to vector<4x3xf32>
  %4 = vector.shuffle %3, %a [5, 0, 3] : vector<4x3xf32>, vector<2x3xf32>
  %5 = vector.extract_strided_slice %4 {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<3x3xf32> to vector<2x2xf32>
  %6 = vector.extract %5[1] : vector<2xf32> from vector<2x2xf32>
  %7 = vector.insert %6, %b [%n] : vector<2xf32> into vector<3x2xf32>
  vector.print %4 : vector<3x3xf32>
  vector.print %7 : vector<3x2xf32>
  return
}

func.func @transfers(%buffer: memref<?x?x?xf32>, %a: vector<2x3xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -1.0 : f32
  %m = vector.create_mask %n, %n : vector<3x2xi1>
  vector.transfer_write %a, %buffer[%c0, %c1, %c1], %m {permutation_map = affine_map<(i, j, k) -> (k, i)>} : vector<2x3xf32>, memref<?x?x?xf32>
  %0 = vector.transfer_read %buffer[%c1, %c1, %c1], %pad : memref<?x?x?xf32>, vector<2x3x3xf32>
  vector.print %0 : vector<2x3x3xf32>
  %1 = vector.transfer_read %buffer[%c0, %c1, %c1], %pad, %m {permutation_map = affine_map<(i, j, k) -> (k, 0, i)>} : memref<?x?x?xf32>, vector<2x2x3xf32>
  vector.print %1 : vector<2x2x3xf32>
  %2 = vector.mask %m, %a { vector.transfer_read %buffer[%c0, %c0, %c1], %pad {permutation_map = affine_map<(i, j, k) -> (k, j)>} : memref<?x?x?xf32>, vector<2x3xf32> } : vector<3x2xi1> -> vector<2x3xf32>
  vector.print %2 : vector<2x3xf32>
  %3 = vector.transfer_read %buffer[%c1, %c1, %c1], %pad {permutation_map = affine_map<(i, j, k) -> (0)>} : memref<?x?x?xf32>, vector<2xf32>
  vector.print %3 : vector<2xf32>
  return
}

func.func @main() {
  %a = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %b = arith.constant dense<[[7.0, 8.0], [9.0, 10.0], [11.0, 12.0]]> : vector<3x2xf32>
  %c = arith.constant dense<[[0.5, 1.5], [2.5, 3.5]]> : vector<2x2xf32>
  %n = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %sevens = arith.constant dense<7.0> : vector<3x3x3xf32>
  %buffer = memref.alloca(%n) : memref<?x3x3xf32>
  %any = memref.cast %buffer : memref<?x3x3xf32> to memref<?x?x?xf32>
  vector.transfer_write %sevens, %any[%c0, %c0, %c0] : vector<3x3x3xf32>, memref<?x?x?xf32>
  call @arithmetic(%a, %b, %c, %n) : (vector<2x3xf32>, vector<3x2xf32>, vector<2x2xf32>, index) -> ()
  call @rearrangements(%a, %b, %n) : (vector<2x3xf32>, vector<3x2xf32>, index) -> ()
  call @transfers(%any, %a, %n) : (memref<?x?x?xf32>, vector<2x3xf32>, index) -> ()
  return
}
