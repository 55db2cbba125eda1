// RUN: run
// RUN: run --interpret

func.func private @twice(%v: vector<2x3xi32>) -> vector<2x3xi32> {
  %0 = arith.addi %v, %v : vector<2x3xi32>
  return %0 : vector<2x3xi32>
}

func.func private @row(%v: vector<2x3xi32>, %i: index) -> (vector<3xi32>, vector<2x3xi32>) {
  %zero = arith.constant 0 : i32
  %0 = vector.extract %v[%i] : vector<3xi32> from vector<2x3xi32>
  %1 = vector.insert %zero, %v[%i, 2] : i32 into vector<2x3xi32>
  return %0, %1 : vector<3xi32>, vector<2x3xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = arith.constant dense<[[1, -2, 3], [4, 5, -6]]> : vector<2x3xi32>
  %b = scf.for %i = %c0 to %c2 step %c1 iter_args(%v = %a) -> vector<2x3xi32> {
    %next = func.call @twice(%v) : (vector<2x3xi32>) -> vector<2x3xi32>
    scf.yield %next : vector<2x3xi32>
  }
  %less = arith.cmpi slt, %a, %b : vector<2x3xi32>
  %least = arith.select %less, %a, %b : vector<2x3xi1>, vector<2x3xi32>
  vector.print %least : vector<2x3xi32>

  %row, %holed = call @row(%a, %c1) : (vector<2x3xi32>, index) -> (vector<3xi32>, vector<2x3xi32>)
  %turned = vector.transpose %holed, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  %rows = vector.broadcast %row : vector<3xi32> to vector<2x3xi32>
  %corner = vector.extract_strided_slice %a {offsets = [0, 1], sizes = [1, 2], strides = [1, 1]}
    : vector<2x3xi32> to vector<1x2xi32>
  %patched = vector.insert_strided_slice %corner, %rows {offsets = [1, 0], strides = [1, 1]}
    : vector<1x2xi32> into vector<2x3xi32>
  vector.print %patched : vector<2x3xi32>
  %picked = vector.shuffle %row, %row [5, 0] : vector<3xi32>, vector<3xi32>
  %mixed = vector.interleave %picked, %picked : vector<2xi32> -> vector<4xi32>
  %even, %odd = vector.deinterleave %mixed : vector<4xi32> -> vector<2xi32>
  vector.print %odd : vector<2xi32>

  // Lanes that do not line up with bytes.
  %narrow = arith.trunci %mixed : vector<4xi32> to vector<4xi6>
  %bytes = vector.bitcast %narrow : vector<4xi6> to vector<3xi8>
  vector.print %bytes : vector<3xi8>

  %halves = arith.sitofp %a : vector<2x3xi32> to vector<2x3xf16>
  %zeros = arith.constant dense<0.0> : vector<2x2xf32>
  %gram = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %halves, %halves, %zeros : vector<2x3xf16>, vector<2x3xf16> into vector<2x2xf32>
  %fused = vector.fma %gram, %gram, %gram : vector<2x2xf32>
  vector.print %fused : vector<2x2xf32>
  %outer = vector.outerproduct %picked, %row, %a : vector<2xi32>, vector<3xi32>
  %sums, %last = vector.scan <add>, %outer, %picked {inclusive = true, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %sums : vector<2x3xi32>
  %greatest = vector.multi_reduction <maxsi>, %a, %row [0] : vector<2x3xi32> to vector<3xi32>
  vector.print %greatest : vector<3xi32>
  %two = vector.create_mask %c2 : vector<3xi1>
  %product = vector.mask %two { vector.reduction <mul>, %row : vector<3xi32> into i32 } : vector<3xi1> -> i32
  vector.print %product : i32
  %none = vector.create_mask %c0 : vector<3xi1>
  %neutral = vector.mask %none { vector.reduction <minsi>, %row : vector<3xi32> into i32 } : vector<3xi1> -> i32
  vector.print %neutral : i32

  // The product is halfway between two numbers, and a tiny addend decides.
  %x = arith.constant dense<1.5> : vector<bf16>
  %y = arith.constant dense<1.0078125> : vector<bf16>
  %tiny = arith.constant dense<-1.0e-30> : vector<bf16>
  %rounded_once = vector.fma %x, %y, %tiny : vector<bf16>
  vector.print %rounded_once : vector<bf16>

  // An op that has no kernel.
  %powers = math.ipowi %row, %greatest : vector<3xi32>
  vector.print %powers : vector<3xi32>
  return
}
