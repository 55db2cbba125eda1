// RUN: opt --sccp --allow-unregistered-dialect

// Only the taken edge counts, and a loop that keeps a value keeps it constant.
func.func @branches(%n: index, %end: index) -> (i32, i32) {
  %true = arith.constant true
  %one = arith.constant 1 : i32
  %two = arith.addi %one, %one : i32
  cf.cond_br %true, ^join(%two : i32), ^join(%one : i32)
^join(%x: i32):
  %kept, %grown = scf.for %i = %n to %end step %n iter_args(%a = %x, %b = %x) -> (i32, i32) {
    %same = arith.muli %a, %one : i32
    %more = arith.addi %b, %one : i32
    scf.yield %same, %more : i32, i32
  }
  return %kept, %grown : i32, i32
}

func.func private @closed(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}

// Its address is taken, so it may get any argument.
func.func private @mentioned(%x: i32) -> i32 {
  return %x : i32
}

func.func @calls() -> (i32, i32) {
  %three = arith.constant 3 : i32
  "user.keep"() {functions = [@mentioned]} : () -> ()
  %0 = call @closed(%three) : (i32) -> i32
  %1 = call @mentioned(%three) : (i32) -> i32
  return %0, %1 : i32, i32
}

func.func @some_results(%m: memref<?x4xf32>) -> (index, index) {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
    : memref<?x4xf32> -> memref<f32>, index, index, index, index, index
  return %sizes#0, %sizes#1 : index, index
}
