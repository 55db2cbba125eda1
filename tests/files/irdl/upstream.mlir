// RUN: opt --irdl-file=upstream_dialect.mlir --split-input-file --allow-unregistered-dialect
// RUN: opt --irdl-file=upstream_dialect.mlir --irdl-file=upstream_dialect.mlir
%0:2 = "demo.repeat"() ({
^bb0(%item: i8):
  "user.end"() : () -> ()
}) {count = 3 : i32} : () -> (!demo.box<i8>, !demo.box<i8>)
// -----
// A shared value means equality, also among the members of a variadic group.
%0:2 = "demo.repeat"() ({
^bb0(%item: i8):
  "user.end"() : () -> ()
}) {count = 3 : i32} : () -> (!demo.box<i8>, !demo.box<i16>)
// -----
%0 = "demo.repeat"() ({
^bb0(%item: i16):
  "user.end"() : () -> ()
}) {count = 3 : i32} : () -> !demo.box<i8>
