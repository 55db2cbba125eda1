// RUN: opt --split-input-file --verify-roundtrip --canonicalize
module @"" attributes {a.self = @""} {
}

// -----

// The body of a module is a graph, in which a value may define itself.
%0 = memref.alloca_scope -> i32 {
  memref.alloca_scope.return %0 : i32
}
vector.print %0 : i32
