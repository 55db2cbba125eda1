// RUN: opt -split-input-file
func.func @f(%a: vector<2xf32>) {
  %0 = vector.broadcast %a : vector<2xf32> to vector<2x3xf32>
  return
}

// -----

func.func @f(%a: vector<2xf32>) {
  %0 = vector.shuffle %a, %a [0, 4] : vector<2xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%a: vector<2x3xf32>) {
  %0 = vector.extract %a[2] : vector<3xf32> from vector<2x3xf32>
  return
}

// -----

func.func @f(%a: vector<2x3xf32>) {
  %0 = vector.transpose %a, [1, 1] : vector<2x3xf32> to vector<3x3xf32>
  return
}

// -----

func.func @f(%a: vector<4xf32>) {
  %0 = vector.extract_strided_slice %a {offsets = [3], sizes = [9223372036854775807], strides = [1]}
    : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%a: vector<3xi8>) {
  %0 = vector.bitcast %a : vector<3xi8> to vector<1xi32>
  return
}

// -----

func.func @f(%a: vector<2xf32>) {
  %0 = vector.reduction <xor>, %a : vector<2xf32> into f32
  return
}

// -----

func.func @f(%a: vector<4294967296xi8>) {
  %0 = vector.to_elements %a : vector<4294967296xi8>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %p: f32) {
  %0 = vector.transfer_read %b[%i], %p : memref<?xf32>, vector<2x2xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %a: vector<2xf32>) {
  vector.transfer_write %a, %b[%i] {permutation_map = affine_map<(d) -> (0)>} : vector<2xf32>, memref<?xf32>
  return
}

// -----

func.func @f(%m: vector<3xi1>, %a: vector<2xf32>) {
  %0 = vector.mask %m { vector.reduction <add>, %a : vector<2xf32> into f32 } : vector<3xi1> -> f32
  return
}

// -----

func.func @f(%m: vector<2xi1>, %a: vector<2xf32>) {
  %0 = vector.mask %m { arith.negf %a : vector<2xf32> } : vector<2xi1> -> vector<2xf32>
  return
}

// -----

func.func @f(%a: vector<2xf32>, %b: vector<3xf32>, %s: f32) {
  %0 = vector.contract {
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]
  } %a, %b, %s : vector<2xf32>, vector<3xf32> into f32
  return
}

// -----

func.func @f() {
  %0 = vector.constant_mask [2] : vector<[4]xi1>
  return
}

// -----

func.func @f() {
  "vector.unheard_of"() : () -> ()
  return
}
