// RUN: opt --buffer-deallocation-pipeline
func.func @temporary_and_result(%borrowed: memref<4xf32>) -> (memref<4xf32>, memref<4xf32>) {
  %scratch = memref.alloc() : memref<4xf32>
  %result = memref.alloc() : memref<4xf32>
  memref.copy %borrowed, %scratch : memref<4xf32> to memref<4xf32>
  memref.copy %scratch, %result : memref<4xf32> to memref<4xf32>
  return %result, %borrowed : memref<4xf32>, memref<4xf32>
}

func.func @owned_on_one_path(%borrowed: memref<f32>, %fresh: i1) -> f32 {
  cf.cond_br %fresh, ^allocate, ^join(%borrowed : memref<f32>)
^allocate:
  %new = memref.alloc() : memref<f32>
  cf.br ^join(%new : memref<f32>)
^join(%either: memref<f32>):
  %x = memref.load %either[] : memref<f32>
  return %x : f32
}
