// RUN: opt --inline=default-pipeline= --allow-unregistered-dialect
func.func private @double(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}
func.func private @choose(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^twice, ^same
^twice:
  %y = call @double(%x) : (i32) -> i32
  return %y : i32
^same:
  return %x : i32
}
func.func private @never_called() { return }
func.func private @declared()
func.func private @address_taken() { return }
func.func private @marked() attributes {no_inline} { return }
func.func private @opaque() { "user.op"() : () -> ()  return }

func.func @main(%c: i1, %x: i32) -> (i32, () -> ()) {
  %a = call @choose(%c, %x) : (i1, i32) -> i32
  %b = call @choose(%c, %a) : (i1, i32) -> i32
  // Only a body of one block fits in here.
  %d = scf.if %c -> i32 {
    %e = func.call @choose(%c, %b) : (i1, i32) -> i32
    %f = func.call @double(%e) : (i32) -> i32
    scf.yield %f : i32
  } else {
    scf.yield %b : i32
  }
  call @address_taken() : () -> ()
  call @address_taken() {no_inline} : () -> ()
  call @marked() : () -> ()
  call @opaque() : () -> ()
  call @declared() : () -> ()
  %g = constant @address_taken : () -> ()
  return %d, %g : i32, () -> ()
}
