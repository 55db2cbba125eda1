// Multiplies (1 + 2x + 3x²) by (4 + 5x + 6x² + 7x³), and prints the coefficients of the product, the lowest first.
//
//   terrace run examples/polynomial.mlir
//   terrace opt --lower-affine examples/polynomial.mlir

memref.global "private" constant @first : memref<3xi32> = dense<[1, 2, 3]>
memref.global "private" constant @second : memref<4xi32> = dense<[4, 5, 6, 7]>

// C[i + j] += A[i] * B[j]
func.func @multiply(%A: memref<3xi32>, %B: memref<4xi32>, %C: memref<6xi32>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 4 {
      %a = affine.load %A[%i] : memref<3xi32>
      %b = affine.load %B[%j] : memref<4xi32>
      %c = affine.load %C[%i + %j] : memref<6xi32>
      %term = arith.muli %a, %b : i32
      %sum = arith.addi %c, %term : i32
      affine.store %sum, %C[%i + %j] : memref<6xi32>
    }
  }
  return
}

func.func @main() {
  %A = memref.get_global @first : memref<3xi32>
  %B = memref.get_global @second : memref<4xi32>
  %C = memref.alloca() : memref<6xi32>
  %zero = arith.constant 0 : i32
  affine.for %k = 0 to 6 {
    affine.store %zero, %C[%k] : memref<6xi32>
  }

  call @multiply(%A, %B, %C) : (memref<3xi32>, memref<4xi32>, memref<6xi32>) -> ()

  affine.for %k = 0 to 6 {
    %coefficient = affine.load %C[%k] : memref<6xi32>
    vector.print %coefficient : i32
  }
  return
}
