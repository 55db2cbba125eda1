// RUN: opt --split-input-file --canonicalize
module @outer attributes {vendor.version = 3} {
  module @inner attributes {sym_visibility = "private"} {}
  func.func @casts(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
    %same = builtin.unrealized_conversion_cast %a : i32 to i32
    %whole = builtin.unrealized_conversion_cast %a, %b : i32, i32 to i64
    %parts:2 = builtin.unrealized_conversion_cast %whole : i64 to i32, i32
    %narrow = builtin.unrealized_conversion_cast %whole : i64 to i32
    return %same, %parts#0, %parts#1, %narrow : i32, i32, i32, i32
  }
}

// -----
module attributes {version = 3} {}

// -----
"builtin.unrealized_conversion_cast"() : () -> ()
