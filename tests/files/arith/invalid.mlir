// RUN: opt --split-input-file
func.func @f(%a: i32) {
  %0 = arith.extsi %a : i32 to i32
  return
}

// -----

func.func @f(%a: f16) {
  %0 = arith.truncf %a : f16 to f32
  return
}

// -----

func.func @f(%a: tensor<?xi8>) {
  %0 = arith.extui %a : tensor<?xi8> to tensor<4xi32>
  return
}

// -----

func.func @f(%a: tensor<4xi8, "packed">) {
  %0 = arith.extui %a : tensor<4xi8, "packed"> to tensor<4xi32>
  return
}

// -----

func.func @f(%a: i32) {
  %0 = arith.index_cast %a : i32 to i64
  return
}

// -----

func.func @f(%a: i32) {
  %0 = arith.bitcast %a : i32 to f64
  return
}

// -----

func.func @f(%a: f32) {
  %0 = arith.addi %a, %a : f32
  return
}

// -----

func.func @f(%a: i32) {
  %0 = arith.cmpi olt, %a, %a : i32
  return
}

// -----

func.func @f(%c: i1, %a: i32) {
  %0 = arith.select %c, %a : i32
  return
}

// -----

func.func @f(%c: vector<[4]xi1>, %a: vector<4xi8>) {
  %0 = arith.select %c, %a, %a : vector<[4]xi1>, vector<4xi8>
  return
}

// -----

func.func @f() {
  %0 = arith.constant 1 : ui8
  return
}

// -----

func.func @f() {
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}
