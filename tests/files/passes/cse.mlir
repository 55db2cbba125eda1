// RUN: opt --cse --allow-unregistered-dialect
func.func @commutative(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  %dead = arith.muli %a, %b : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

func.func @only_dominators(%c: i1, %a: i32) -> (i32, i32) {
  %square = arith.muli %a, %a : i32
  cf.cond_br %c, ^left, ^join
^left:
  %0 = arith.addi %a, %a : i32
  "test.use"(%0) : (i32) -> ()
  cf.br ^join
^join:
  %1 = arith.addi %a, %a : i32
  %2 = arith.muli %a, %a : i32
  return %1, %2 : i32, i32
}

func.func @reads(%m: memref<f32>, %c: i1) -> (f32, f32, f32, f32) {
  %0 = memref.load %m[] : memref<f32>
  %1 = memref.load %m[] : memref<f32>
  scf.if %c {
    memref.store %0, %m[] : memref<f32>
  }
  %2 = memref.load %m[] : memref<f32>
  "test.anything"() : () -> ()
  %3 = memref.load %m[] : memref<f32>
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

func.func @regions(%c: i1, %a: i32, %b: i32) -> (i32, i32, i32) {
  %0 = scf.if %c -> i32 {
    %x = arith.addi %a, %b : i32
    scf.yield %x : i32
  } else {
    scf.yield %a : i32
  }
  %1 = scf.if %c -> i32 {
    %x = arith.addi %a, %b : i32
    scf.yield %x : i32
  } else {
    scf.yield %a : i32
  }
  %2 = scf.if %c -> i32 {
    %x = arith.addi %a, %b : i32
    scf.yield %x : i32
  } else {
    scf.yield %b : i32
  }
  return %0, %1, %2 : i32, i32, i32
}

func.func @unknown_op_may_be_isolated() -> i32 {
  %0 = arith.constant 1 : i32
  "test.graph"() ({
    "test.use"(%1, %2) : (i32, i32) -> ()
    %1 = arith.constant 1 : i32
    %2 = arith.constant 1 : i32
  }) : () -> ()
  return %0 : i32
}
