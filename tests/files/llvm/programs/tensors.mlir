// RUN: run --interpret
ml_program.global private @weights(dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>) : tensor<2x2xf32>

func.func @layer(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %weights = ml_program.global_load_const @weights : tensor<2x2xf32>
  %product = stablehlo.dot_general %x, %weights, contracting_dims = [1] x [0]
    : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %sum = arith.addf %product, %x : tensor<2x2xf32>
  return %sum : tensor<2x2xf32>
}

// Both edges of each branch go to one block, with different values.
func.func @pick(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %ten = arith.constant 10 : i32
  %is_negative = arith.cmpi slt, %n, %zero : i32
  cf.cond_br %is_negative, ^join(%ten : i32), ^join(%n : i32)
^join(%m: i32):
  cf.switch %m : i32, [default: ^end(%m : i32), 1: ^end(%ten : i32), 2: ^end(%m : i32), 10: ^end(%zero : i32)]
^end(%picked: i32):
  return %picked : i32
}

func.func @main() {
  %x = arith.constant dense<[[1.0, 0.0], [-1.0, 0.5]]> : tensor<2x2xf32>
  %y = call @layer(%x) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %c0 = arith.constant 0 : index
  %pad = arith.constant 9.0 : f32
  %rows = vector.transfer_read %y[%c0, %c0], %pad : tensor<2x2xf32>, vector<2x3xf32>
  vector.print %rows : vector<2x3xf32>
  vector.print str "picked:\n"
  affine.for %i = -1 to 4 {
    %n = index.casts %i : index to i32
    %picked = func.call @pick(%n) : (i32) -> i32
    vector.print %picked : i32
  }
  return
}
