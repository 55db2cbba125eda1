// RUN: run --interpret -e overflow
// RUN: run --interpret -e unwritten
// RUN: run --interpret -e branch
// RUN: run --interpret -e passed_on
// RUN: run --interpret -e constant
// RUN: run --interpret -e harmless
// RUN: run --interpret -e leak --check-leaks
// RUN: run --interpret -e forever --max-steps=100

func.func @overflow() {
  %large = arith.constant 127 : i8
  %sum = arith.addi %large, %large overflow<nsw> : i8
  %product = arith.muli %sum, %large : i8
  vector.print %product : i8
  return
}

func.func private @printMemrefI32(memref<2xi32>)
func.func @unwritten() {
  %m = memref.alloca() : memref<2xi32>
  %one = arith.constant 1 : i32
  affine.store %one, %m[0] : memref<2xi32>
  call @printMemrefI32(%m) : (memref<2xi32>) -> ()
  return
}

func.func @branch() {
  %flags = arith.constant dense<[true, false]> : tensor<2xi1>
  %two = arith.constant 2 : index
  %flag = tensor.extract %flags[%two] : tensor<2xi1>
  cf.cond_br %flag, ^end, ^end
^end:
  return
}

memref.global constant @fixed : memref<i32> = dense<1>
func.func @constant() {
  %m = memref.get_global @fixed : memref<i32>
  %one = memref.load %m[] : memref<i32>
  memref.store %one, %m[] : memref<i32>
  return
}

func.func @harmless() -> i32 {
  %poison = ub.poison : i32
  %one = arith.constant 1 : i32
  %true = arith.constant true
  %chosen = arith.select %true, %one, %poison : i32
  return %chosen : i32
}

func.func @leak() {
  affine.for %i = 0 to 3 {
    %m = memref.alloc() : memref<f32>
  }
  return
}

func.func @forever() {
  cf.br ^again
^again:
  cf.br ^again
}

func.func @passed_on() {
  %empty = arith.constant dense<0> : tensor<2xi32>
  %any = tensor.cast %empty : tensor<2xi32> to tensor<*xi32>
  %wrong = tensor.cast %any : tensor<*xi32> to tensor<?x?xi32>
  %rank = tensor.rank %wrong : tensor<?x?xi32>
  vector.print %rank : index
  return
}
