// RUN: run --interpret
memref.global "private" constant @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" @counter : memref<f32> = dense<1.5>
memref.global "private" constant @flags : memref<4xi1> = dense<[true, false, true, true]>

// The descriptor of the first result must outlive this function's stack.
func.func @turned(%source: memref<2x3xi32>) -> (memref<*xi32>, index) {
  %view = memref.transpose %source (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %copy = memref.alloc() {alignment = 128} : memref<3x2xi32>
  memref.copy %view, %copy : memref<3x2xi32, strided<[1, 3]>> to memref<3x2xi32>
  %any = memref.cast %copy : memref<3x2xi32> to memref<*xi32>
  %rank = memref.rank %any : memref<*xi32>
  return %any, %rank : memref<*xi32>, index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<2x3xi32>
  %function = constant @turned : (memref<2x3xi32>) -> (memref<*xi32>, index)
  %any, %rank = call_indirect %function(%table) : (memref<2x3xi32>) -> (memref<*xi32>, index)
  %last = arith.subi %rank, %c1 : index
  %columns = memref.dim %any, %last : memref<*xi32>
  vector.print %columns : index
  %matrix = memref.cast %any : memref<*xi32> to memref<?x?xi32>
  %all = vector.load %matrix[%c0, %c0] : memref<?x?xi32>, vector<3x2xi32>
  vector.print %all : vector<3x2xi32>
  memref.dealloc %any : memref<*xi32>

  %counter = memref.get_global @counter : memref<f32>
  %four = arith.constant 4.0 : f32
  %old = memref.alloca_scope -> f32 {
    %before = memref.atomic_rmw mulf %four, %counter[] : (f32, memref<f32>) -> f32
    scf.for %i = %c0 to %columns step %c1 {
      %ignored = memref.generic_atomic_rmw %counter[] : memref<f32> {
      ^bb0(%current: f32):
        %next = arith.subf %current, %before : f32
        memref.atomic_yield %next : f32
      }
    }
    memref.alloca_scope.return %before : f32
  }
  %new = memref.load %counter[] : memref<f32>
  vector.print %old : f32
  vector.print %new : f32

  // Each flag has a byte, though a vector packs them.
  %flags = memref.get_global @flags : memref<4xi1>
  %mask = vector.load %flags[%c0] : memref<4xi1>, vector<4xi1>
  %spaced = memref.alloc() : memref<4xi32, strided<[2], offset: 3>>
  %seven = arith.constant 7 : i32
  linalg.fill ins(%seven : i32) outs(%spaced : memref<4xi32, strided<[2], offset: 3>>)
  %other = arith.constant dense<-1> : vector<4xi32>
  %filled = vector.transfer_read %spaced[%c0], %seven : memref<4xi32, strided<[2], offset: 3>>, vector<4xi32>
  %chosen = arith.select %mask, %filled, %other : vector<4xi1>, vector<4xi32>
  vector.print %chosen : vector<4xi32>
  return
}
