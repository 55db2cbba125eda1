// 1/1 + 1/2 + ... + 1/n
func.func @harmonic(%n: i64) -> !toy.fraction {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %nothing = toy.make %zero over %one
  %total = scf.for %i = %zero to %n step %one iter_args(%sum = %nothing) -> !toy.fraction : i64 {
    %k = arith.addi %i, %one : i64
    %term = toy.make %one over %k
    %next = toy.add %sum, %term
    scf.yield %next : !toy.fraction
  }
  return %total : !toy.fraction
}

func.func @main() {
  %four = arith.constant 4 : i64
  %result = call @harmonic(%four) : (i64) -> !toy.fraction
  toy.print %result
  return
}
