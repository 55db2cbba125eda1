// RUN: opt --generate-runtime-verification=verbose-level=0 --cse

func.func @checked(%m: memref<?xf32, strided<[?], offset: ?>>, %u: tensor<*xf32>, %i: index) -> f32 {
  %plain = memref.cast %m : memref<?xf32, strided<[?], offset: ?>> to memref<8xf32>
  %part = memref.subview %plain[0] [%i] [1] : memref<8xf32> to memref<?xf32, strided<[1]>>
  memref.copy %part, %plain : memref<?xf32, strided<[1]>> to memref<8xf32>
  %ranked = tensor.cast %u : tensor<*xf32> to tensor<?xf32>
  %pairs = tensor.expand_shape %ranked [[0, 1]] output_shape [%i, 2] : tensor<?xf32> into tensor<?x2xf32>
  %element = tensor.extract %pairs[%i, %i] : tensor<?x2xf32>
  return %element : f32
}

func.func @window(%signal: memref<?xf32>, %filter: memref<3xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%signal, %filter : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  linalg.copy ins(%signal : memref<?xf32>) outs(%out : memref<?xf32>)
  return
}
