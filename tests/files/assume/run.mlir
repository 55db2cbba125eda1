// RUN: run --interpret

func.func @main() {
  %six = arith.constant 6 : i32
  %0 = assume.range %six from -1 to 6 : i32
  vector.print %0 : i32
  %1 = assume.divisible %0 by 4 : i32
  vector.print %1 : i32
  return
}
