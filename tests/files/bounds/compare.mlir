// RUN: opt --pass-pipeline=builtin.module(func.func(test-affine-reify-value-bounds)) --split-input-file --verify-diagnostics

func.func @fixed_width(%x: i8) {
  %c5 = arith.constant 5 : i8
  %c15 = arith.constant 15 : i8
  %wraps = arith.addi %x, %c5 : i8
  // expected-error @below {{unknown}}
  "test.compare"(%wraps, %x) {cmp = "GT"} : (i8, i8) -> ()
  %flagged = arith.addi %x, %c5 overflow<nsw> : i8
  // expected-remark @below {{true}}
  "test.compare"(%flagged, %x) {cmp = "GT"} : (i8, i8) -> ()
  %small = arith.andi %x, %c15 : i8
  %fits = arith.addi %small, %c5 : i8
  // expected-remark @below {{false}}
  "test.compare"(%fits, %small) {cmp = "LE"} : (i8, i8) -> ()
  return
}

// -----

func.func @signedness(%a: index, %b: index) {
  %c1 = arith.constant 1 : index
  %least = arith.minui %a, %b : index
  // expected-error @below {{unknown}}
  "test.compare"(%least, %a) {cmp = "LE"} : (index, index) -> ()
  scf.for unsigned %i = %a to %b step %c1 {
    // expected-error @below {{unknown}}
    "test.compare"(%i, %b) {cmp = "LT"} : (index, index) -> ()
  }
  %narrow = arith.index_cast %a : index to i32
  %back = arith.index_cast %narrow : i32 to index
  // expected-error @below {{unknown}}
  "test.compare"(%back, %a) : (index, index) -> ()
  return
}

// -----

// Whichever value is asked about first, the loop is seen to keep what it carries.
func.func @nested_loops(%start: index, %n: index, %step: index) {
  %outer = scf.for %i = %start to %n step %step iter_args(%a = %start) -> index {
    %inner = scf.for %j = %start to %n step %step iter_args(%b = %a) -> index {
      %more = arith.addi %b, %j : index
      %same = arith.subi %more, %j : index
      // expected-remark @below {{true}}
      "test.compare"(%same, %start) : (index, index) -> ()
      scf.yield %same : index
    }
    scf.yield %inner : index
  }
  // expected-remark @below {{equal}}
  "test.compare"(%outer, %start) {compose} : (index, index) -> ()
  return
}

// -----

func.func @swapped(%x: index, %y: index, %n: index) {
  %r:2 = scf.for %i = %x to %n step %n iter_args(%a = %x, %b = %y) -> (index, index) {
    scf.yield %b, %a : index, index
  }
  // expected-error @below {{unknown}}
  "test.compare"(%r#0, %x) : (index, index) -> ()
  return
}

// -----

func.func @circular() {
  return
^unreachable:
  %a = arith.addi %b, %b : index
  cf.br ^next
^next:
  %b = arith.addi %a, %a : index
  // expected-error @below {{unknown}}
  "test.compare"(%a, %b) {cmp = "LT"} : (index, index) -> ()
  return
}

// -----

func.func @no_bound(%a: index, %b: index) -> index {
  %product = arith.muli %a, %b : index
  // expected-error @below {{could not reify bound}}
  %bound = "test.reify_bound"(%product) : (index) -> index
  return %bound : index
}

// -----

func.func @no_such_dimension(%t: tensor<?xf32>) {
  // expected-error @below {{asks for dimension 1}}
  %bound = "test.reify_bound"(%t) {dim = 1} : (tensor<?xf32>) -> index
  return
}
