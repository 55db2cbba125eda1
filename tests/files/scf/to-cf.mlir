// RUN: opt --convert-scf-to-cf --allow-unregistered-dialect --split-input-file
func.func @loops(%n: i8, %c: i1) -> i8 {
  %r = scf.for unsigned %i = %n to %n step %n iter_args(%s = %n) -> i8 : i8 {
    %t = scf.if %c -> i8 { scf.yield %i : i8 } else { scf.yield %s : i8 }
    scf.yield %t : i8
  } {dropped, llvm.loop_annotation = #llvm.loop_annotation<mustProgress = true>}
  %do = scf.while (%x = %r) : (i8) -> i8 {
    %y = arith.addi %x, %n : i8
    scf.condition(%c) %y : i8
  } do { ^bb0(%x: i8): scf.yield %x : i8 }
  %while = scf.while (%x = %do) : (i8) -> i8 { scf.condition(%c) %x : i8 } do { ^bb0(%x: i8): scf.yield %n : i8 }
  return %while : i8
}

func.func @grids(%n: index, %x: index) -> index {
  %r = scf.parallel (%i, %j) = (%x, %x) to (%n, %n) step (%x, %x) init (%x) -> index {
    scf.forall (%k) in (4) { "user.visit"(%k) : (index) -> () }
    scf.reduce(%j : index) { ^bb0(%a: index, %b: index): %s = arith.addi %a, %b : index  scf.reduce.return %s : index }
  }
  return %r : index
}

// Only an index that is known to fit is compared in 32 bits.
func.func @switches(%wide: index, %narrow: i16) -> i16 {
  scf.index_switch %wide case 1 { "user.one"() : () -> ()  scf.yield } default {}
  %index = arith.index_cast %narrow : i16 to index
  %r = scf.index_switch %index -> i16
  case -2 { %x = scf.execute_region -> i16 { scf.yield %narrow : i16 }  scf.yield %x : i16 }
  default { scf.yield %narrow : i16 }
  return %r : i16
}

// -----
func.func @inside_affine(%c: i1) {
  affine.for %i = 0 to 4 { scf.if %c {} }
  return
}
