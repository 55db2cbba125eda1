// RUN: opt --buffer-hoisting
func.func @escapes(%given: memref<f32>, %c: i1) -> memref<f32> {
  %r = scf.if %c -> memref<f32> {
    %new = memref.alloc() : memref<f32>
    %local = memref.alloc() : memref<f32>
    memref.copy %local, %new : memref<f32> to memref<f32>
    scf.yield %new : memref<f32>
  } else {
    scf.yield %given : memref<f32>
  }
  cf.cond_br %c, ^allocate, ^join(%r : memref<f32>)
^allocate:
  %other = memref.alloc() : memref<f32>
  cf.br ^join(%other : memref<f32>)
^join(%either: memref<f32>):
  return %either : memref<f32>
}
