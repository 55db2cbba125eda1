// RUN: opt --convert-func-to-llvm --split-input-file
func.func private @source(i32) -> memref<f32> attributes {llvm.emit_c_interface}

func.func @sink(%buffer: memref<?xf32> {llvm.noalias}, %n: index) attributes {llvm.emit_c_interface} {
  return
}

// -----

func.func @bare(%buffer: memref<4xf32>) -> memref<4xf32> attributes {llvm.bareptr} {
  %same = call @bare(%buffer) : (memref<4xf32>) -> memref<4xf32>
  return %same : memref<4xf32>
}
