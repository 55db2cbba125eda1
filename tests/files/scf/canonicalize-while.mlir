// RUN: opt --canonicalize=test-convergence
func.func private @test(i32) -> i1
func.func private @next(i32, i32) -> i32
func.func private @flags(i1, i1, i1, i1)

func.func @known_in_body(%a: i32, %n: i32) {
  %r:2 = scf.while (%x = %a) : (i32) -> (i32, i1) {
    %c = arith.cmpi slt, %x, %n : i32
    scf.condition(%c) %x, %c : i32, i1
  } do {
  ^bb0(%y: i32, %c: i1):
    %same = arith.cmpi slt, %y, %n : i32
    %opposite = arith.cmpi sge, %y, %n : i32
    %swapped = arith.cmpi slt, %n, %y : i32
    func.call @flags(%c, %same, %opposite, %swapped) : (i1, i1, i1, i1) -> ()
    %z = func.call @next(%y, %y) : (i32, i32) -> i32
    scf.yield %z : i32
  }
  return
}

func.func @invariant_and_twin_values(%a: i32, %b: i32) -> (i32, i32, i32) {
  %r:3 = scf.while (%x = %a, %k = %b, %unused = %b) : (i32, i32, i32) -> (i32, i32, i32) {
    %c = func.call @test(%x) : (i32) -> i1
    scf.condition(%c) %x, %x, %k : i32, i32, i32
  } do {
  ^bb0(%y: i32, %twin: i32, %l: i32):
    %z = func.call @next(%twin, %l) : (i32, i32) -> i32
    scf.yield %z, %l, %y : i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}

func.func @rotated(%a: i32, %b: i32, %d: i32) -> (i32, i32, i32) {
  %r:3 = scf.while (%x = %a, %y = %b, %z = %d) : (i32, i32, i32) -> (i32, i32, i32) {
    %c = func.call @test(%x) : (i32) -> i1
    scf.condition(%c) %y, %z, %x : i32, i32, i32
  } do {
  ^bb0(%p: i32, %q: i32, %s: i32):
    %n = func.call @next(%p, %q) : (i32, i32) -> i32
    scf.yield %n, %s, %p : i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}

// In the body, both copies of %t are what the `if` computed.
func.func @guarded_value_passed_twice(%a: i32, %b: i32) -> i32 {
  %r:2 = scf.while (%x = %a) : (i32) -> (i32, i32) {
    %c = func.call @test(%x) : (i32) -> i1
    %t = scf.if %c -> i32 { %m = func.call @next(%x, %a) : (i32, i32) -> i32  scf.yield %m : i32 } else { scf.yield %b : i32 }
    scf.condition(%c) %t, %t : i32, i32
  } do {
  ^bb0(%u: i32, %v: i32):
    %n = func.call @next(%u, %v) : (i32, i32) -> i32
    scf.yield %n : i32
  }
  return %r#1 : i32
}
