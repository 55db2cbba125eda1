// RUN: opt --canonicalize=test-convergence
func.func private @make() -> i32
func.func private @mark(i32)
func.func private @flag(i1)

func.func @decided(%a: i32) -> (i32, i32) {
  %false = arith.constant false
  %c7 = arith.constant 7 : index
  scf.if %false { func.call @mark(%a) : (i32) -> () }
  %x = scf.index_switch %c7 -> i32
  case 7 { %m = func.call @make() : () -> i32  scf.yield %m : i32 }
  default { scf.yield %a : i32 }
  %y = scf.execute_region -> i32 { %m = func.call @make() : () -> i32  scf.yield %m : i32 }
  return %x, %y : i32, i32
}

func.func @outer_values(%c: i1, %a: i32, %b: i32) -> (i32, i32, i32, i1, i1) {
  %true = arith.constant true
  %false = arith.constant false
  %r:6 = scf.if %c -> (i32, i32, i32, i32, i1, i1) {
    %m = func.call @make() : () -> i32
    scf.yield %a, %a, %m, %m, %true, %false : i32, i32, i32, i32, i1, i1
  } else {
    scf.yield %a, %b, %b, %a, %false, %true : i32, i32, i32, i32, i1, i1
  }
  return %r#0, %r#1, %r#2, %r#4, %r#5 : i32, i32, i32, i1, i1
}

func.func @adjacent(%c: i1, %a: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %r = scf.if %c -> i32 { %m = func.call @make() : () -> i32  scf.yield %m : i32 } else { scf.yield %a : i32 }
  scf.if %not { func.call @mark(%r) : (i32) -> ()  func.call @flag(%c) : (i1) -> () }
  return %r : i32
}

func.func @nested(%c: i1, %d: i1, %a: i32, %b: i32) -> (i32, i32) {
  %r:2 = scf.if %c -> (i32, i32) {
    %in = scf.if %d -> i32 { %m = func.call @make() : () -> i32  scf.yield %m : i32 } else { scf.yield %a : i32 }
    scf.yield %in, %b : i32, i32
  } else {
    scf.yield %a, %a : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @nested_with_other_fallback(%c: i1, %d: i1, %a: i32, %b: i32) -> i32 {
  %r = scf.if %c -> i32 {
    %in = scf.if %d -> i32 { %m = func.call @make() : () -> i32  scf.yield %m : i32 } else { scf.yield %b : i32 }
    scf.yield %in : i32
  } else {
    scf.yield %a : i32
  }
  return %r : i32
}

func.func @negated_with_empty_else(%c: i1, %a: i32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not {} else { func.call @mark(%a) : (i32) -> () } {hint}
  return
}

func.func @regions_of_several_blocks(%c: i1, %a: i32) -> (i32, i32) {
  %x = scf.execute_region -> i32 {
    cf.cond_br %c, ^new, ^old
  ^new:
    %m = func.call @make() : () -> i32
    scf.yield %m : i32
  ^old:
    scf.yield %a : i32
  }
  %y:2 = scf.execute_region -> (i32, i32) no_inline {
    %m = func.call @make() : () -> i32
    scf.yield %m, %a : i32, i32
  }
  return %x, %y#1 : i32, i32
}

// The inner condition is poison just where the outer one keeps it from being looked at.
func.func @nested_guarding_poison(%x: i32, %amount: i32, %width: i32) {
  %in_range = arith.cmpi ult, %amount, %width : i32
  %shifted = arith.shli %x, %amount : i32
  %wide = arith.cmpi ugt, %shifted, %width : i32
  scf.if %in_range { scf.if %wide { func.call @mark(%x) : (i32) -> () } }
  %sum = arith.addi %x, %amount overflow<nsw> : i32
  %large = arith.cmpi sgt, %sum, %width : i32
  scf.if %wide { scf.if %large { func.call @mark(%x) : (i32) -> () } }
  return
}
