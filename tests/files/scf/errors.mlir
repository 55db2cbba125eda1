// RUN: opt --split-input-file
func.func @f(%n: index) { scf.for %i = %n to %n step %n iter_args(%a = %n) -> (index, index) {}  return }
// -----
func.func @f(%n: index) { %r = scf.for %i = %n to %n step %n iter_args(%a = %n) -> index {}  return }
// -----
func.func @f(%n: index) { "scf.for"(%n, %n, %n) ({ scf.yield }) : (index, index, index) -> ()  return }
// -----
func.func @f(%c: i1) { %r = scf.if %c -> i1 { scf.yield %c : i1 }  return }
// -----
func.func @f(%c: i1) { scf.while : () -> () { scf.yield } do { scf.yield }  return }
// -----
func.func @f(%c: i1) { scf.while : () -> () { scf.condition(%c) %c : i1 } do { scf.yield }  return }
// -----
func.func @f(%n: index) { scf.index_switch %n case 2 { scf.yield } case 2 { scf.yield } default {}  return }
// -----
func.func @f(%n: index) { scf.parallel (%i, %j) = (%n) to (%n) step (%n) {}  return }
// -----
func.func @f(%n: index) { %z = arith.constant 0 : index  scf.parallel (%i) = (%n) to (%n) step (%z) {}  return }
// -----
func.func @f(%n: index) { %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {}  return }
// -----
func.func @f(%n: index, %c: i1) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    scf.reduce(%i : index) { ^bb0(%a: index, %b: index): scf.reduce.return %c : i1 }
  }
  return
}
// -----
func.func @f() { scf.forall (%i) in (4) {} {mapping = [0]}  return }
// -----
func.func @f(%t: tensor<4xf32>) {
  scf.forall (%i) in (4) {
    scf.forall.in_parallel { tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32> }
  }
  return
}
