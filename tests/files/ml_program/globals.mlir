// RUN: opt --split-input-file
ml_program.global private mutable @a(dense<4> : tensor<4xi32>) : tensor<?xi32>
ml_program.global nested @b(#ml_program.extern : tensor<4xi32>) : tensor<?xi32>
ml_program.global public mutable @c : tensor<?xi32>
"ml_program.global"() <{sym_name="d", type = i32, is_mutable}> : () -> ()
ml_program.subgraph @g() -> tensor<?xi32> {
 %t = ml_program.token
 %0, %t1 = ml_program.global_load_graph @a ordering(() -> !ml_program.token) : tensor<?xi32>
 %t2 = ml_program.global_store_graph @a = %0 ordering(%t, %t1 -> !ml_program.token) : tensor<?xi32>
 %1 = ml_program.global_load_const @b : tensor<?xi32>
 %2 = complex.constant [1.0 : f32, 2.0 : f32] {a = #complex.number<:f32 1.0, 2.5>} : complex<f32>
 ml_program.output %0 : tensor<?xi32>
}
// -----
ml_program.global private @limit(1 : i32) : i32
ml_program.func @f(%x: i32) {
  ml_program.global_store @limit = %x : i32
  ml_program.return
}
