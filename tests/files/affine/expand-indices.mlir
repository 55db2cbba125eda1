// RUN: opt --affine-expand-index-ops
// RUN: opt --affine-expand-index-ops-as-affine --mlir-print-local-scope
func.func @round_trip(%flat: index, %n: index) -> index {
  %digits:3 = affine.delinearize_index %flat into (2, %n, 8) : index, index, index
  %swapped = affine.linearize_index disjoint [%digits#2, %digits#1, %digits#0] by (8, %n, 2) : index
  return %swapped : index
}
