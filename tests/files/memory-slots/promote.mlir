// RUN: opt --sroa --mem2reg --allow-unregistered-dialect

// Only the slot that is read across iterations needs an argument.
func.func @loop(%n: i32, %again: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pair = memref.alloca() : memref<2xi32>
  memref.store %n, %pair[%c0] : memref<2xi32>
  cf.br ^body
^body:
  %old = memref.load %pair[%c0] : memref<2xi32>
  memref.store %old, %pair[%c1] : memref<2xi32>
  %copy = memref.load %pair[%c1] : memref<2xi32>
  %new = arith.addi %copy, %n : i32
  memref.store %new, %pair[%c0] : memref<2xi32>
  cf.cond_br %again, ^body, ^done
^done:
  %last = memref.load %pair[%c0] : memref<2xi32>
  return %last : i32
}

func.func @unwritten_on_one_edge(%x: vector<2xf32>, %case: i32) -> vector<2xf32> {
  %slot = memref.alloca() : memref<vector<2xf32>>
  cf.switch %case : i32, [default: ^write, 0: ^read, 1: ^read]
^write:
  memref.store %x, %slot[] : memref<vector<2xf32>>
  cf.br ^read
^unreachable:
  cf.br ^read
^read:
  %y = memref.load %slot[] : memref<vector<2xf32>>
  return %y : vector<2xf32>
}

func.func @unknown_branch(%x: i32) -> i32 {
  %slot = memref.alloca() : memref<i32>
  "user.branch"()[^write, ^read] : () -> ()
^write:
  memref.store %x, %slot[] : memref<i32>
  cf.br ^read
^read:
  %y = memref.load %slot[] : memref<i32>
  return %y : i32
}

func.func @elements_that_alias(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %same = memref.alloca() : memref<2xi32, affine_map<(i) -> (i floordiv 2)>>
  memref.store %x, %same[%c0] : memref<2xi32, affine_map<(i) -> (i floordiv 2)>>
  %y = memref.load %same[%c1] : memref<2xi32, affine_map<(i) -> (i floordiv 2)>>
  return %y : i32
}
