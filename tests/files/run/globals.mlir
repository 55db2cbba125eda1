// RUN: run
// RUN: run --interpret
// RUN: run -e initialized
// RUN: opt --lower-ml-program

ml_program.global public @step(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private mutable @sum(dense<10> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private mutable @calls(0 : i32) : i32

func.func @advance() -> tensor<2xi32> {
  %old = ml_program.global_load @sum : tensor<2xi32>
  %step = ml_program.global_load_const @step : tensor<2xi32>
  %new = arith.addi %old, %step : tensor<2xi32>
  ml_program.global_store @sum = %new : tensor<2xi32>
  %one = arith.constant 1 : i32
  %calls = ml_program.global_load @calls : i32
  %more = arith.addi %calls, %one : i32
  ml_program.global_store @calls = %more : i32
  return %old : tensor<2xi32>
}

ml_program.func @main() -> (tensor<2xi32>, tensor<2xi32>, i32) {
  %first = func.call @advance() : () -> tensor<2xi32>
  %second = func.call @advance() : () -> tensor<2xi32>
  %calls = ml_program.global_load @calls : i32
  ml_program.return %first, %second, %calls : tensor<2xi32>, tensor<2xi32>, i32
}

memref.global "private" constant @source : memref<2xi32> = dense<[4, 5]>
memref.global "private" @packed : memref<2xi32> = uninitialized

func.func private @pack() {
  %source = memref.get_global @source : memref<2xi32>
  %packed = memref.get_global @packed : memref<2xi32>
  memref.copy %source, %packed : memref<2xi32> to memref<2xi32>
  return
}

func.func @initialized() -> memref<2xi32> attributes {kernel.initializer = @pack} {
  %packed = memref.get_global @packed : memref<2xi32>
  return %packed : memref<2xi32>
}
