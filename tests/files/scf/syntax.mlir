// RUN: opt --verify-roundtrip
func.func @forms(%n: index, %b: i8, %c: i1, %x: f32, %t: tensor<?xf32>) {
  scf.for unsigned %i = %b to %b step %b : i8 {} {unroll}
  %sum = scf.for %i = %n to %n step %n iter_args(%s = %x) -> f32 { scf.yield %s : f32 }
  scf.if %c {} else {} {likely}
  scf.while : () -> () { scf.condition(%c) } do { scf.yield } attributes {spin}
  %once:2 = scf.execute_region -> (f32, i8) no_inline { scf.yield %x, %b : f32, i8 }
  scf.index_switch %n {dense} case -1 { scf.yield } case 5000000000 { scf.yield } default {}
  %max = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%x) -> f32 {
    scf.reduce(%x : f32) { ^bb0(%p: f32, %q: f32): scf.reduce.return %q : f32 }
  }
  scf.forall (%i, %j) = (1, %n) to (%n, 8) step (2, 1) {}
  %all = scf.forall (%i) in (%n) shared_outs(%o = %t) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %o[%i] [%n] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  return
}
