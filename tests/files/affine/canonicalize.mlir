// RUN: opt --canonicalize=test-convergence --mlir-print-local-scope
memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>

func.func @compose(%values: memref<64xf32>, %n: index, %x: f32) {
  %c3 = arith.constant 3 : index
  %any = memref.cast %values : memref<64xf32> to memref<?xf32>
  affine.for %i = 0 to 32 step 8 {
    affine.for %j = 0 to 8 {
      %shifted = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%n, %c3)
      %flat = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %j)
      affine.store %x, %any[%flat mod 8 + %shifted] : memref<?xf32>
    }
  }
  return
}

func.func @constants() -> (index, index, index, index, i32) {
  %c-7 = arith.constant -7 : index
  %c0 = arith.constant 0 : index
  %floor = affine.apply affine_map<()[s0] -> (s0 floordiv 2)>()[%c-7]
  %poison = affine.apply affine_map<()[s0, s1] -> (s0 mod s1)>()[%c-7, %c0]
  %digits:2 = affine.delinearize_index %c-7 into (4) : index, index
  %table = memref.get_global @table : memref<2x2xi32>
  %three = affine.load %table[1, 0] : memref<2x2xi32>
  return %floor, %poison, %digits#0, %digits#1, %three : index, index, index, index, i32
}

// This looks like a remainder, and is not one.
func.func @not_a_remainder(%x: index, %s: index) -> index {
  %below = affine.apply affine_map<()[s0, s1] -> ((s0 floordiv s1) * s1 - 1)>()[%x, %s]
  %sum = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%x, %below]
  return %sum : index
}

func.func @extrema(%a: index, %b: index) -> (index, index) {
  %inner = affine.min affine_map<()[s0] -> (s0, 16)>()[%a]
  %outer = affine.min affine_map<()[s0, s1] -> (16, s0, s1 + 1)>()[%inner, %b]
  %single = affine.max affine_map<()[s0] -> (s0 * 2, s0 + s0)>()[%a]
  return %outer, %single : index, index
}

func.func @loops_that_only_yield(%x: f32, %y: f32, %n: index) -> (f32, f32, f32, f32) {
  %never = affine.for %i = 4 to 4 iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  %always = affine.for %i = 0 to 4 iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  %perhaps = affine.for %i = 0 to %n iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  %swapped:2 = affine.for %i = 0 to 2 iter_args(%a = %x, %b = %y) -> (f32, f32) {
    affine.yield %b, %a : f32, f32
  }
  return %never, %always, %perhaps, %swapped#0 : f32, f32, f32, f32
}

func.func @bounds_and_conditions(%values: memref<64xf32>, %x: f32) {
  affine.for %i = 0 to 64 step 16 {
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to min affine_map<(d0) -> (d0 + 16, 100)>(%i) {
      affine.if affine_set<() : (0 == 0)>() {
        affine.if affine_set<(d0) : (d0 >= 3)>(%j) {
          affine.store %x, %values[%j] : memref<64xf32>
        } else {
        }
      }
    }
  }
  return
}

func.func @digits(%flat: index, %a: index, %b: index) -> (index, index, index, index, index) {
  %d:4 = affine.delinearize_index %flat into (2, 1, 4, 8) : index, index, index, index
  %tail = affine.linearize_index [%a, %d#2, %d#3] by (4, 8) : index
  %joined = affine.linearize_index disjoint [%a, %b] by (3, 32) : index
  %e:3 = affine.delinearize_index %joined into (3, 4, 8) : index, index, index
  %f:2 = affine.delinearize_index %b into (10) : index, index
  %same = affine.apply affine_map<()[s0, s1] -> (s0 * 10 + s1)>()[%f#0, %f#1]
  return %tail, %e#0, %e#2, %d#1, %same : index, index, index, index, index
}
