// RUN: run --interpret

func.func private @printMemrefI32(tensor<*xi32>)
func.func @show(%t: tensor<2x?xi32>) {
  %any = tensor.cast %t : tensor<2x?xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %nine = arith.constant 9 : i32
  %counted = tensor.generate %c3 {
  ^bb0(%i: index, %j: index):
    %position = affine.linearize_index [%i, %j] by (2, 3) : index
    %element = arith.index_cast %position : index to i32
    tensor.yield %element : i32
  } : tensor<2x?xi32>
  %squares = arith.muli %counted, %counted : tensor<2x?xi32>
  %changed = tensor.insert %nine into %counted[%c1, %c1] : tensor<2x?xi32>
  %joined = tensor.concat dim(1) %counted, %changed : (tensor<2x?xi32>, tensor<2x?xi32>) -> tensor<2x?xi32>
  %padded = tensor.pad %joined low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<2x?xi32> to tensor<2x?xi32>
  call @show(%padded) : (tensor<2x?xi32>) -> ()

  %swapped = scf.forall (%i) in (2) shared_outs(%out = %squares) -> tensor<2x?xi32> {
    %other = arith.subi %c1, %i : index
    %row = tensor.extract_slice %squares[%other, 0] [1, 3] [1, 1] : tensor<2x?xi32> to tensor<3xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 3] [1, 1] : tensor<3xi32> into tensor<2x?xi32>
    }
  }
  call @show(%swapped) : (tensor<2x?xi32>) -> ()

  %static = tensor.cast %squares : tensor<2x?xi32> to tensor<2x3xi32>
  %columns = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %gathered = tensor.gather %static[%columns] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>
  %others = arith.constant dense<[[0], [1]]> : tensor<2x1xindex>
  %scattered = tensor.scatter %gathered into %static[%others] scatter_dims([1]) unique : (tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x3xi32>
  %dynamic = tensor.cast %scattered : tensor<2x3xi32> to tensor<2x?xi32>
  call @show(%dynamic) : (tensor<2x?xi32>) -> ()

  %buffer = memref.alloca() : memref<2x3xf32>
  %vector = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>
  affine.vector_store %vector, %buffer[0, 1] : memref<2x3xf32>, vector<2x2xf32>
  %lower = vector.load %buffer[%c1, %c1] : memref<2x3xf32>, vector<2xf32>
  vector.print %lower : vector<2xf32>
  vector.print %vector : vector<2x2xf32>
  return
}
