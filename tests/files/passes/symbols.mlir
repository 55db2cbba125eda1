// RUN: opt --symbol-dce --allow-unregistered-dialect
// RUN: opt --symbol-privatize=exclude=main,library --symbol-dce --allow-unregistered-dialect
func.func @main() {
  call @called() : () -> ()
  "test.use"() {deep = [{name = @inner::@named}]} : () -> ()
  return
}
func.func @public() {
  return
}
func.func private @called()
func.func private @recursive() {
  call @recursive() : () -> ()
  return
}
func.func nested @nested()
module @inner attributes {sym_visibility = "private"} {
  func.func nested @named()
  func.func private @called()
}
module @unused attributes {sym_visibility = "private"} {
}
func.func private @used_in_unknown_op()
"test.scope"() ({
  "test.use"() {name = @used_in_unknown_op} : () -> ()
}) : () -> ()
