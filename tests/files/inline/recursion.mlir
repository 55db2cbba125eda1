// RUN: opt --inline
func.func private @tick(i32)
func.func private @itself(%x: i32) { call @tick(%x) : (i32) -> ()  call @itself(%x) : (i32) -> ()  return }
func.func private @ping(%x: i32) { call @tick(%x) : (i32) -> ()  call @pong(%x) : (i32) -> ()  return }
func.func private @pong(%x: i32) { call @ping(%x) : (i32) -> ()  return }
func.func @first(%x: i32) { call @second(%x) : (i32) -> ()  return }
func.func @second(%x: i32) { call @third(%x) : (i32) -> ()  return }
func.func @third(%x: i32) { call @tick(%x) : (i32) -> ()  call @first(%x) : (i32) -> ()  return }
func.func @main(%x: i32) {
  call @itself(%x) : (i32) -> ()
  call @ping(%x) : (i32) -> ()
  return
}
