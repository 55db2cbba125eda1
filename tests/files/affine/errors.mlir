// RUN: opt --split-input-file
func.func @loaded_index(%indices: memref<4xindex>, %values: memref<4xf32>) {
  affine.for %i = 0 to 4 {
    %j = affine.load %indices[%i] : memref<4xindex>
    %value = affine.load %values[%j] : memref<4xf32>
  }
  return
}
// -----
func.func @count_as_symbol() {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to %i {
    }
  }
  return
}
// -----
func.func @count_as_symbol_of_apply() {
  affine.for %i = 0 to 4 {
    %next = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%i]
  }
  return
}
// -----
func.func @missing_min(%n: index) {
  affine.for %i = 0 to affine_map<()[s0] -> (s0, 4)>()[%n] {
  }
  return
}
// -----
func.func @too_few_indices(%grid: memref<4x4xf32>) {
  %value = affine.load %grid[0] : memref<4x4xf32>
  return
}
// -----
func.func @nothing_yielded(%x: f32) {
  %last = affine.for %i = 0 to 4 iter_args(%carried = %x) -> f32 {
  }
  return
}
// -----
func.func @wrong_reduction(%x: f32) {
  %sum = affine.parallel (%i) = (0) to (4) reduce ("addi") -> f32 {
    affine.yield %x : f32
  }
  return
}
// -----
func.func @empty_digit(%flat: index) {
  %digits:2 = affine.delinearize_index %flat into (4, 0) : index, index
  return
}
// -----
func.func @dma_without_a_map(%tag: memref<1xi32>, %n: index) {
  "affine.dma_wait"(%tag, %n) : (memref<1xi32>, index) -> ()
  return
}
