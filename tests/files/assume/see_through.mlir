// RUN: opt --canonicalize

func.func @cast(%tile: tensor<4xi32>, %into: tensor<16xi32>, %size: index) -> tensor<16xi32> {
  %0 = tensor.cast %tile : tensor<4xi32> to tensor<?xi32>
  %1 = assume.divisible %0 by 2 : tensor<?xi32>
  %2 = tensor.insert_slice %1 into %into[0] [%size] [1] : tensor<?xi32> into tensor<16xi32>
  return %2 : tensor<16xi32>
}

func.func @producer(%a: i32, %b: i32) -> i32 {
  %0 = arith.addi %a, %b : i32
  %1 = assume.range %0 from 0 to 9 : i32
  %2 = assume.divisible %1 by 3 : i32
  %3 = arith.subi %2, %b : i32
  return %3 : i32
}

// A false assumption stays.
func.func @constants() -> (i32, i32) {
  %six = arith.constant 6 : i32
  %0 = assume.divisible %six by 3 : i32
  %1 = assume.divisible %six by 4 : i32
  return %0, %1 : i32, i32
}
