// RUN: opt --inline
func.func private @clear(%values: memref<?xf32>, %n: index, %zero: f32) {
  affine.store %zero, %values[symbol(%n)] : memref<?xf32>
  return
}

// An induction variable cannot become a symbol.
func.func @caller(%values: memref<?xf32>, %n: index, %zero: f32) {
  affine.for %i = 0 to 4 {
    func.call @clear(%values, %n, %zero) : (memref<?xf32>, index, f32) -> ()
    func.call @clear(%values, %i, %zero) : (memref<?xf32>, index, f32) -> ()
  }
  return
}
