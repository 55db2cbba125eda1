// RUN: run --threads 1
// RUN: run --threads 3
// RUN: run -e first_failure --threads 3
// RUN: run -e printing --threads 3

func.func @square(%x: i64) -> i64 {
  %0 = arith.muli %x, %x : i64
  return %0 : i64
}

func.func @main() -> (i64, f32, i64, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = arith.constant 3000 : index
  %squares = memref.alloc(%n) : memref<7x?xi64>
  scf.forall (%i, %j) in (7, %n) {
    %own = memref.alloca(%c1) : memref<?xi64>
    %heap = memref.alloc() : memref<1xi64>
    %sum = arith.addi %i, %j : index
    %x = arith.index_cast %sum : index to i64
    memref.store %x, %own[%c0] : memref<?xi64>
    memref.copy %own, %heap : memref<?xi64> to memref<1xi64>
    %y = memref.load %heap[%c0] : memref<1xi64>
    memref.dealloc %heap : memref<1xi64>
    %square = func.call @square(%y) : (i64) -> i64
    memref.store %square, %squares[%i, %j] : memref<7x?xi64>
  }
  %c7 = arith.constant 7 : index
  %start = arith.constant 5 : i64
  %half = arith.constant 0.5 : f32
  // The last reduction keeps its right operand, and so shows the order of the tasks.
  %total, %rounded, %last = scf.parallel (%i, %j) = (%c0, %c1) to (%c7, %n) step (%c1, %c3)
      init (%start, %half, %start) -> (i64, f32, i64) {
    %x = memref.load %squares[%i, %j] : memref<7x?xi64>
    %same = func.call @square(%x) : (i64) -> i64
    %f = arith.sitofp %x : i64 to f32
    scf.reduce(%x, %f, %x : i64, f32, i64) {
    ^bb0(%a: i64, %b: i64):
      %0 = arith.addi %a, %b : i64
      scf.reduce.return %0 : i64
    }, {
    ^bb0(%a: f32, %b: f32):
      %0 = arith.addf %a, %b : f32
      scf.reduce.return %0 : f32
    }, {
    ^bb0(%a: i64, %b: i64):
      scf.reduce.return %b : i64
    }
  }
  %none = arith.subi %n, %n : index
  %empty = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %none) step (%c1, %c1) init (%start) -> i64 {
    %x = func.call @square(%start) : (i64) -> i64
    scf.reduce(%x : i64) {
    ^bb0(%a: i64, %b: i64):
      %0 = arith.muli %a, %b : i64
      scf.reduce.return %0 : i64
    }
  }
  return %total, %rounded, %last, %empty : i64, f32, i64, i64
}

func.func @first_failure() {
  %zero = arith.constant 0 : i64
  %buffer = memref.alloc() : memref<40000xi64>
  scf.forall (%i) in (100000) {
    memref.store %zero, %buffer[%i] : memref<40000xi64>
  }
  return
}

func.func @printing() {
  %c0 = arith.constant 0 : index
  %period = arith.constant 25000 : index
  scf.forall (%i) in (100000) {
    %rest = arith.remui %i, %period : index
    %prints = arith.cmpi eq, %rest, %c0 : index
    scf.if %prints {
      vector.print %i : index
    }
  }
  return
}
