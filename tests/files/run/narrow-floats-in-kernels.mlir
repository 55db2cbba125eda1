// RUN: run %s --input 512xi32=16842753 --input 512xi16=31745
// RUN: run %s --interpret --input 512xi32=16842753 --input 512xi16=31745
// A conversion rounds once, and a signalling NaN keeps its bits.

func.func @main(%wide: tensor<512xi32>, %bits: tensor<512xi16>) -> (bf16, i16) {
  %first = arith.constant 0 : index
  %rounded = arith.sitofp %wide : tensor<512xi32> to tensor<512xbf16>
  %halves = arith.bitcast %bits : tensor<512xi16> to tensor<512xf16>
  %0 = tensor.extract %rounded[%first] : tensor<512xbf16>
  %half = tensor.extract %halves[%first] : tensor<512xf16>
  %1 = arith.bitcast %half : f16 to i16
  return %0, %1 : bf16, i16
}
