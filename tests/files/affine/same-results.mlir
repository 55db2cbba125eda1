// RUN: run --interpret
// No loop pass may change these checksums. With a negative size, no loop may run.
func.func @sweep(%grid: memref<16x16xi64>, %n: index, %factor: i64) {
  affine.for %r = 0 to %n {
    affine.for %c = 0 to %n {
      %value = affine.load %grid[%r + 4, %c + 4] : memref<16x16xi64>
      %scaled = arith.muli %value, %factor : i64
      affine.store %scaled, %grid[%r + 5, %c + 5] : memref<16x16xi64>
    }
  }
  affine.for %r = 0 to %n {
    affine.for %c = 0 to %n {
      %value = affine.load %grid[%r + 4, %c + 5] : memref<16x16xi64>
      %shifted = arith.addi %value, %factor : i64
      affine.store %shifted, %grid[%r + 5, %c + 4] : memref<16x16xi64>
    }
  }
  return
}

func.func @checksum(%n: index) {
  %grid = memref.alloca() : memref<16x16xi64>
  %factor = arith.constant 3 : i64
  affine.for %k = 0 to 256 {
    %value = arith.index_cast %k : index to i64
    affine.store %value, %grid[%k floordiv 16, %k mod 16] : memref<16x16xi64>
  }
  call @sweep(%grid, %n, %factor) : (memref<16x16xi64>, index, i64) -> ()
  %total = affine.for %k = 0 to 256 iter_args(%sum = %factor) -> i64 {
    %value = affine.load %grid[%k floordiv 16, %k mod 16] : memref<16x16xi64>
    %weight = arith.index_cast %k : index to i64
    %term = arith.muli %value, %weight : i64
    %next = arith.addi %sum, %term : i64
    affine.yield %next : i64
  }
  vector.print %total : i64
  return
}

func.func @main() {
  %ten = arith.constant 10 : index
  %negative = arith.constant -2 : index
  call @checksum(%ten) : (index) -> ()
  call @checksum(%negative) : (index) -> ()
  return
}
