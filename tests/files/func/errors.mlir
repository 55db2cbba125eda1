// RUN: opt --split-input-file
func.func private @mixed(%a: i32, f32)
// -----
func.func private @hollow() {}
// -----
func.func private @twice() attributes {sym_name = "again"}
// -----
func.func @public_declaration()
// -----
func.func @too_few() -> i32 { return }
// -----
func.func @wrong_type(%a: f32) -> i32 { return %a : f32 }
// -----
func.func @caller() { call @nobody() : () -> ()  return }
// -----
func.func private @callee(i32)
func.func @caller(%a: i64) { call @callee(%a) : (i64) -> ()  return }
// -----
func.func @value() { %f = constant @value : (i1) -> ()  return }
// -----
func.func @indirect(%f: (i32) -> (), %a: f32) { "func.call_indirect"(%f, %a) : ((i32) -> (), f32) -> ()  return }
