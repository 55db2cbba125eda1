// RUN: opt --canonicalize
// A call that becomes direct keeps the attributes of its arguments and results.

func.func private @g(i32) -> i32
func.func @a(%arg0: i32) -> i32 {
  %f = constant @g : (i32) -> i32
  %0 = call_indirect %f(%arg0) {arg_attrs = [{llvm.signext}], res_attrs = [{llvm.noundef}]} : (i32) -> i32
  return %0 : i32
}
