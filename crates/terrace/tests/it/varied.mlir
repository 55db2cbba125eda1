func.func private @twice(%x: i32, %unused: f32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
func.func private @never_called() {
  return
}
func.func @scalars(%a: i32, %b: i32, %f: f32) -> (i32, i32, f32) {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %again = arith.constant 2 : i32
  %four = arith.muli %two, %again : i32
  %sum = arith.addi %a, %b : i32
  %same = arith.addi %b, %a : i32
  %plain = arith.addi %same, %zero : i32
  %dead = arith.subi %sum, %b : i32
  %up = arith.ceildivsi %plain, %four : i32
  %called = call @twice(%up, %f) : (i32, f32) -> i32
  %curve = math.tanh %f : f32
  return %sum, %called, %curve : i32, i32, f32
}

// -----

func.func @branches(%c: i1, %a: i32) -> i32 {
  %true = arith.constant true
  %late = arith.muli %a, %a : i32
  cf.cond_br %true, ^choose(%a : i32), ^never
^choose(%x: i32):
  %picked = scf.if %c -> i32 {
    scf.yield %late : i32
  } else {
    scf.yield %x : i32
  }
  cf.cond_br %c, ^left, ^right
^left:
  return %picked : i32
^right:
  return %picked : i32
^never:
  return %a : i32
}

// -----

func.func @loops(%m: memref<8x8xf32>, %f: f32, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cell = memref.alloca() : memref<f32>
  memref.store %f, %cell[] : memref<f32>
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 4 {
      %square = arith.mulf %f, %f : f32
      affine.store %square, %m[%i, %j * 2] : memref<8x8xf32>
      %back = affine.load %m[%i, %j * 2] : memref<8x8xf32>
      affine.store %back, %m[%i, %j * 2 + 1] : memref<8x8xf32>
    }
  }
  %row = memref.subview %m[%c1, 0] [1, 8] [1, 1] : memref<8x8xf32> to memref<8xf32, strided<[1], offset: ?>>
  %start = memref.load %cell[] : memref<f32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start, %same = %f) -> (f32, f32) {
    %x = memref.load %row[%i] {__test_pipelining_stage__ = 0} : memref<8xf32, strided<[1], offset: ?>>
    %next = arith.addf %sum, %x {__test_pipelining_stage__ = 1} : f32
    scf.yield %next, %same : f32, f32
  }
  scf.forall (%i) in (8) {
    memref.store %r#1, %m[%i, %c0] : memref<8x8xf32>
  }
  return %r#0 : f32
}

// -----

func.func @tensors(%t: tensor<4xf32>, %into: tensor<8xf32>) -> (tensor<8xf32>, index) {
  %c0 = arith.constant 0 : index
  %loose = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %size = tensor.dim %loose, %c0 : tensor<?xf32>
  %filled = tensor.insert_slice %loose into %into[%c0] [%size] [1] : tensor<?xf32> into tensor<8xf32>
  return %filled, %size : tensor<8xf32>, index
}
