// RUN: run --input 2x2xf32=1,2,3,4.5 --input i32=7 --input 2xi8=-1,5
// RUN: run --input 2x2xf32=1,2,3,4.5 --input i32=7 --input 2xi8=-1,5 --interpret --check-leaks
// RUN: run --input 2x0xf32=1 --input i32=7
// RUN: run --input 3x2xf32=1 --input i32=7 --input 2xi8=0
// RUN: run --input 2x2xf32=1 --input i64=7 --input 2xi8=0 --interpret
// RUN: run --input 2x2xf32=1,2,3
// RUN: run --input 2xi8=1,256
// RUN: run --input 2xfloat=1
// RUN: run --input missing.npy
// RUN: run --output only.npy
// RUN: run -e shapes --input 2x2xcomplex<f32>=(1,2) --input 3xi1=1,0,true
// RUN: run -e overwrite --input 2xi32=1,2
// RUN: run -e unranked --input 2xi32=1,2

func.func @main(%x: tensor<2x?xf32>, %k: i32, %m: memref<2xi8, strided<[3], offset: ?>>)
    -> (tensor<2x?xf32>, i32, memref<2xi8, strided<[3], offset: ?>>, tensor<2x?xf32>) {
  %c0 = arith.constant 0 : index
  %f = arith.sitofp %k : i32 to f32
  %y = tensor.insert %f into %x[%c0, %c0] : tensor<2x?xf32>
  return %y, %k, %m, %x : tensor<2x?xf32>, i32, memref<2xi8, strided<[3], offset: ?>>, tensor<2x?xf32>
}

func.func @shapes(%z: tensor<2x2xcomplex<f32>>, %flags: tensor<3xi1>)
    -> (tensor<4xcomplex<f32>>, tensor<2xi1>, tensor<2x2xcomplex<f32>>, tensor<i16>) {
  %square = linalg.mul ins(%z, %z : tensor<2x2xcomplex<f32>>, tensor<2x2xcomplex<f32>>)
      outs(%z : tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>>
  %flat = tensor.collapse_shape %square [[0, 1]] : tensor<2x2xcomplex<f32>> into tensor<4xcomplex<f32>>
  %tail = tensor.extract_slice %flags[1] [2] [1] : tensor<3xi1> to tensor<2xi1>
  %constant = arith.constant dense<-3> : tensor<i16>
  return %flat, %tail, %square, %constant : tensor<4xcomplex<f32>>, tensor<2xi1>, tensor<2x2xcomplex<f32>>, tensor<i16>
}

func.func @overwrite(%x: tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %buffer = bufferization.to_buffer %x read_only : tensor<2xi32> to memref<2xi32>
  memref.store %zero, %buffer[%c0] : memref<2xi32>
  return
}

func.func @unranked(%x: tensor<*xi32>) {
  return
}
