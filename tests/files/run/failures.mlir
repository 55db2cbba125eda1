// RUN: run -e index
// RUN: run -e index --interpret
// RUN: run -e view
// RUN: run -e view --interpret
// RUN: run -e cast
// RUN: run -e cast --interpret
// RUN: run -e freed
// RUN: run -e freed --interpret
// RUN: run -e twice
// RUN: run -e twice --interpret
// RUN: run -e stack
// RUN: run -e stack --interpret
// RUN: run -e huge
// RUN: run -e huge --interpret
// RUN: run -e copy
// RUN: run -e copy --interpret
// RUN: run -e divide
// RUN: run -e divide --interpret
// RUN: run -e stuck
// RUN: run -e stuck --interpret
// RUN: run -e assertion
// RUN: run -e assertion --interpret
// RUN: run -e recursion
// RUN: run -e recursion --interpret
// RUN: run -e missing
// RUN: run -e missing --interpret
// RUN: run -e mistyped
// RUN: run -e mistyped --interpret
// RUN: run -e unknown
// RUN: run -e unknown --interpret

func.func @index() {
  %m = memref.alloc() : memref<2x3xi8>
  %byte = arith.constant 1 : i8
  affine.for %i = 2 to 4 {
    vector.print %i : index
    affine.store %byte, %m[1, %i] : memref<2x3xi8>
  }
  return
}

func.func @view() {
  %m = memref.alloca() : memref<4xf32>
  %far = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1000000000] : memref<4xf32> to memref<2xf32, strided<[1000000000]>>
  %x = affine.load %far[1] : memref<2xf32, strided<[1000000000]>>
  return
}

func.func @cast() {
  %m = memref.alloc() : memref<4xf32>
  %any = memref.cast %m : memref<4xf32> to memref<*xf32>
  %wrong = memref.cast %any : memref<*xf32> to memref<2x2xf32>
  %x = affine.load %wrong[0, 0] : memref<2x2xf32>
  return
}

func.func @freed() {
  %m = memref.alloc() : memref<1000000xf32>
  memref.dealloc %m : memref<1000000xf32>
  %x = affine.load %m[0] : memref<1000000xf32>
  return
}

func.func @twice() {
  %m = memref.alloc() : memref<f32>
  memref.dealloc %m : memref<f32>
  memref.dealloc %m : memref<f32>
  return
}

func.func @escape() -> memref<f32> {
  %m = memref.alloca() : memref<f32>
  return %m : memref<f32>
}

func.func @stack() {
  %m = call @escape() : () -> memref<f32>
  %x = memref.load %m[] : memref<f32>
  return
}

func.func @huge() {
  %size = arith.constant 0x100000000 : index
  %m = memref.alloc(%size, %size) : memref<?x?xf32>
  return
}

func.func @copy() {
  %size = arith.constant 3 : index
  %from = memref.alloc(%size) : memref<?xf32>
  %to = memref.alloc() : memref<2xf32>
  memref.copy %from, %to : memref<?xf32> to memref<2xf32>
  return
}

func.func @divide() -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %quotient = arith.divsi %one, %zero : i32
  return %quotient : i32
}

func.func @stuck() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %step = arith.subi %one, %one : index
  scf.for %i = %zero to %one step %step {
  }
  return
}

func.func @assertion() {
  %false = arith.constant false
  cf.assert %false, "the answer is wrong"
  return
}

func.func @recursion() {
  call @recursion() : () -> ()
  return
}

func.func private @nowhere_to_be_found()
func.func @missing() {
  call @nowhere_to_be_found() : () -> ()
  return
}

func.func private @printMemrefF32(memref<2xf64>)
func.func @mistyped() {
  %m = memref.alloc() : memref<2xf64>
  call @printMemrefF32(%m) : (memref<2xf64>) -> ()
  return
}

func.func @unknown() {
  %one = arith.constant 1 : i32
  %other = builtin.unrealized_conversion_cast %one : i32 to f32
  return
}
