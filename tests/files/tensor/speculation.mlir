// RUN: opt --loop-invariant-code-motion --allow-unregistered-dialect
// Only the dimension that is known to exist is asked for before the loop.
func.func @dim(%a: tensor<?xf32>, %i: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %n step %c1 {
    %known = tensor.dim %a, %c0 : tensor<?xf32>
    %missing = tensor.dim %a, %c1 : tensor<?xf32>
    %unknown = tensor.dim %a, %i : tensor<?xf32>
    "user.use"(%known, %missing, %unknown) : (index, index, index) -> ()
  }
  return
}
