// RUN: opt --loop-invariant-code-motion --control-flow-sink
func.func @hoist(%n: index, %a: i32, %b: i32, %m: memref<i32>) {
  %step = arith.constant 1 : index
  scf.for %i = %step to %n step %step {
    scf.for %j = %step to %n step %step {
      %sum = arith.addi %a, %b : i32
      %outer = arith.index_cast %i : index to i32
      %both = arith.muli %sum, %outer : i32
      // The loop may not run, and %b may be 0.
      %quotient = arith.divsi %a, %b : i32
      %old = memref.load %m[] : memref<i32>
      %x = arith.addi %both, %quotient : i32
      %y = arith.addi %x, %old : i32
      memref.store %y, %m[] : memref<i32>
    }
  }
  return
}

func.func @sink(%c: i1, %a: i32, %m: memref<i32>) -> i32 {
  %shared = arith.addi %a, %a : i32
  %first = arith.muli %shared, %a : i32
  %second = arith.subi %first, %a : i32
  %loaded = memref.load %m[] : memref<i32>
  %result = scf.if %c -> i32 {
    %x = arith.xori %second, %loaded : i32
    scf.yield %x : i32
  } else {
    scf.yield %shared : i32
  }
  return %result : i32
}
