// RUN: opt --canonicalize=test-convergence
func.func private @mark(i8)
func.func private @next(i32) -> i32
func.func private @grow(tensor<?xf32>) -> tensor<?xf32>

func.func @trip_counts(%x: i8) {
  %min = arith.constant -128 : i8
  %max = arith.constant 127 : i8
  %c100 = arith.constant 100 : i8
  %c200 = arith.constant 200 : i8
  // Never: 200 is negative.
  scf.for %i = %c100 to %c200 step %c100 : i8 { func.call @mark(%i) {never} : (i8) -> () }
  scf.for unsigned %i = %c100 to %c200 step %c100 : i8 { func.call @mark(%i) {once} : (i8) -> () }
  // The distance, 255, does not fit in a signed i8.
  scf.for %i = %min to %max step %c100 : i8 { func.call @mark(%i) {thrice} : (i8) -> () }
  %bounded = arith.addi %x, %c100 overflow<nsw> : i8
  scf.for %i = %x to %bounded step %c100 : i8 { func.call @mark(%i) {once} : (i8) -> () }
  scf.for unsigned %i = %x to %bounded step %c100 : i8 { func.call @mark(%i) {unknown} : (i8) -> () }
  return
}

func.func @large_unsigned_step() {
  %c0 = arith.constant 0 : i8
  %c9 = arith.constant 9 : i8
  %c200 = arith.constant 200 : i8
  scf.for unsigned %i = %c0 to %c9 step %c200 : i8 { func.call @mark(%i) {once} : (i8) -> () }
  return
}

func.func @carried(%n: index, %s: index, %a: i32, %b: i32) -> (i32, i32, i32, i32, i32) {
  %r:7 = scf.for %i = %s to %n step %s iter_args(%p = %a, %q = %a, %u = %b, %v = %b, %w = %a, %y = %a, %z = %b)
      -> (i32, i32, i32, i32, i32, i32, i32) {
    %sum = arith.addi %u, %v : i32
    %m = func.call @next(%sum) : (i32) -> i32
    // %p and %q swap one value, %u and %v are twins, %w is dead, and %y and %z swap two values.
    scf.yield %q, %p, %m, %m, %sum, %z, %y : i32, i32, i32, i32, i32, i32, i32
  } {kept}
  return %r#0, %r#1, %r#2, %r#3, %r#5 : i32, i32, i32, i32, i32
}

func.func @empty_body(%n: index, %a: i32, %b: i32) -> (i32, i32) {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %runs = scf.for %i = %c1 to %c9 step %c1 iter_args(%x = %a) -> i32 { scf.yield %b : i32 }
  %may_run = scf.for %i = %c1 to %n step %c1 iter_args(%x = %a) -> i32 { scf.yield %b : i32 }
  return %runs, %may_run : i32, i32
}

func.func @shape_is_kept(%t: tensor<8xf32>, %n: index, %s: index, %x: f32) -> tensor<?xf32> {
  %d = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %r = scf.for %i = %s to %n step %s iter_args(%c = %d) -> tensor<?xf32> {
    %w = tensor.insert %x into %c[%i] : tensor<?xf32>
    scf.yield %w : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

func.func @shape_may_change(%t: tensor<8xf32>, %n: index, %s: index) -> tensor<?xf32> {
  %d = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %r = scf.for %i = %s to %n step %s iter_args(%c = %d) -> tensor<?xf32> {
    %w = func.call @grow(%c) : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %w : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
