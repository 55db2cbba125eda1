// RUN: opt --split-input-file
func.func @weights(%c: i1) { cf.cond_br %c weights([1, 2, 3]), ^a, ^a  ^a: return }
// -----
func.func @weights(%c: i1) { cf.cond_br %c weights([0, 0]), ^a, ^a  ^a: return }
// -----
func.func @case_operand(%x: i8) { cf.switch %x : i8, [default: ^a, 1: ^b(%x : i8)]  ^a: return  ^b(%y: i32): return }
// -----
func.func @float_flag(%x: f32) { cf.switch %x : f32, [default: ^a]  ^a: return }
// -----
func.func @segments(%x: i8) {
  "cf.switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 3>, case_values = dense<1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^a: return
}
// -----
func.func @no_values(%x: i8) {
  "cf.switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^a: return
}
