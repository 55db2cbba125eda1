// RUN: opt --canonicalize
func.func @constant_size() -> tensor<?xf32> {
  %c4 = arith.constant 4 : index
  %t = bufferization.alloc_tensor(%c4) size_hint=%c4 : tensor<?xf32>
  return %t : tensor<?xf32>
}

func.func @round_trips(%m: memref<4xf32, strided<[?]>>) -> (memref<4xf32, strided<[?], offset: ?>>, memref<4xf32>) {
  %t = bufferization.to_tensor %m : memref<4xf32, strided<[?]>> to tensor<4xf32>
  %looser = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
  %tighter = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  return %looser, %tighter : memref<4xf32, strided<[?], offset: ?>>, memref<4xf32>
}

func.func @load_after_store_stays(%t: tensor<f32>, %x: f32) -> f32 {
  %m = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  memref.store %x, %m[] : memref<f32>
  %y = memref.load %m[] : memref<f32>
  return %y : f32
}

func.func @clone_then_free(%m: memref<4xf32>) -> memref<4xf32> {
  %twin = bufferization.clone %m : memref<4xf32> to memref<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %twin : memref<4xf32>
}

func.func @repeats(%m: memref<4xf32>, %n: memref<4xf32>, %a: i1, %b: i1) -> (i1, i1) {
  %no = arith.constant false
  %r:2 = bufferization.dealloc (%m, %m, %n : memref<4xf32>, memref<4xf32>, memref<4xf32>) if (%a, %b, %no) retain (%n, %n : memref<4xf32>, memref<4xf32>)
  return %r#0, %r#1 : i1, i1
}
