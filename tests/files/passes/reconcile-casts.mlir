// RUN: opt --reconcile-unrealized-casts
func.func @chains(%a: i64) -> (i64, i16, i64) {
  %0 = builtin.unrealized_conversion_cast %a : i64 to i32
  %1 = builtin.unrealized_conversion_cast %0 : i32 to i16
  %2 = builtin.unrealized_conversion_cast %1 : i16 to i64
  %unused = builtin.unrealized_conversion_cast %1 : i16 to i8
  %3:2 = builtin.unrealized_conversion_cast %a : i64 to i32, i32
  %4 = builtin.unrealized_conversion_cast %3#0, %3#1 : i32, i32 to i64
  return %2, %1, %4 : i64, i16, i64
}

// A cycle, which a graph region allows.
%x = builtin.unrealized_conversion_cast %y : i8 to i1
%y = builtin.unrealized_conversion_cast %x : i1 to i8
