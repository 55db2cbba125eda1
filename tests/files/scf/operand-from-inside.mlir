// RUN: opt
func.func @f(%n: index) {
  scf.for %i = %n to %n step %later {
    %later = arith.constant 1 : index
  }
  return
}
