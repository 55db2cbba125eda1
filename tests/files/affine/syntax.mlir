// RUN: opt --verify-roundtrip --allow-unregistered-dialect
// RUN: opt --mlir-print-op-generic --mlir-print-local-scope --allow-unregistered-dialect
func.func @everything(%grid: memref<?x8xf32>, %fast: memref<8xf32, 2>, %tag: memref<1xi32>, %n: index, %x: f32) {
  %last = affine.for %i = max affine_map<()[s0] -> (s0 - 8, 0)>()[%n] to %n step 2 iter_args(%carried = %x) -> f32 {
    affine.dma_start %grid[%i, 0], %fast[0], %tag[0], %n, %n, %n : memref<?x8xf32>, memref<8xf32, 2>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
    affine.prefetch %grid[%i + 2, 0], write, locality<1>, instr {hint} : memref<?x8xf32>
    %sum = affine.parallel (%a, %b) = (max(0, %i), 0) to (min(symbol(%n), %i + 2), 8) step (1, 4) reduce ("addf") -> f32 {
      %lanes = affine.vector_load %grid[%a, %b] : memref<?x8xf32>, vector<4xf32>
      affine.vector_store %lanes, %fast[%b] : memref<8xf32, 2>, vector<4xf32>
      affine.yield %x : f32
    } {note = 1}
    affine.if affine_set<(d0)[s0] : (d0 mod 4 == 0, s0 >= d0)>(%i)[%n] {
      affine.store %sum, %grid[%i floordiv 2, symbol(%n) mod 8] : memref<?x8xf32>
    } else {
    }
    %row, %column = affine.delinearize_index %i into (%n) : index, index
    %flat = affine.linearize_index disjoint [%row, %column] by (4, %n) : index
    %value = affine.load %fast[%flat] : memref<8xf32, 2>
    affine.yield %value : f32
  }
  return
}

// An unknown op may be an affine scope, and then what it defines are symbols.
func.func @unknown_scope(%values: memref<?xf32>) {
  "user.launch"() ({
  ^entry(%thread: index):
    %value = affine.load %values[symbol(%thread)] : memref<?xf32>
    "user.end"() : () -> ()
  }) : () -> ()
  return
}

// Pure functions of symbols, and sizes that were given as symbols, are symbols.
func.func @derived_symbols(%n: index) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %twice = arith.addi %n, %n : index
    %buffer = memref.alloc(%twice) : memref<?xf32>
    %size = memref.dim %buffer, %c0 : memref<?xf32>
    affine.for %j = %twice to %size {
    }
  }
  return
}
