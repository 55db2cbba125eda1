// RUN: opt --math-expand-ops=ops=rsqrt,fpowi
// RUN: opt --math-expand-ops=ops=sinhh
func.func @only_what_is_named(%x: f32, %t: tensor<?xf32>) -> (f32, f32, f32, tensor<?xf32>) {
  %five = arith.constant 5 : i32
  %0 = math.rsqrt %x : f32
  %1 = math.fpowi %x, %five : f32, i32
  %2 = math.tanh %x : f32
  %3 = math.rsqrt %t : tensor<?xf32>
  return %0, %1, %2, %3 : f32, f32, f32, tensor<?xf32>
}
