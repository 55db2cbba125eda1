// RUN: run
// RUN: run --interpret

func.func private @show(%t: tensor<3xi32>) {
  scf.forall (%i) in (1) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %a = tensor.extract %t[%i] : tensor<3xi32>
    %b = tensor.extract %t[%c1] : tensor<3xi32>
    %c = tensor.extract %t[%c2] : tensor<3xi32>
    vector.print %a : i32 punctuation <comma>
    vector.print %b : i32 punctuation <comma>
    vector.print %c : i32
  }
  return
}

func.func private @table() -> tensor<3xi32> {
  %t = arith.constant dense<[10, 20, 30]> : tensor<3xi32>
  return %t : tensor<3xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32

  // A returned constant is not written: 7, 20, 30 and then 10, 20, 30.
  %table = func.call @table() : () -> tensor<3xi32>
  %changed = tensor.insert %seven into %table[%c0] : tensor<3xi32>
  func.call @show(%changed) : (tensor<3xi32>) -> ()
  %again = func.call @table() : () -> tensor<3xi32>
  func.call @show(%again) : (tensor<3xi32>) -> ()

  // One tensor yielded twice becomes two buffers: 10, 20, 30 and 7, 20, 30 in the loop, then 7, 7, 30 twice.
  %pair:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %again, %b = %again) -> (tensor<3xi32>, tensor<3xi32>) {
    %next = tensor.insert %seven into %a[%i] : tensor<3xi32>
    func.call @show(%b) : (tensor<3xi32>) -> ()
    scf.yield %next, %next : tensor<3xi32>, tensor<3xi32>
  }
  func.call @show(%pair#0) : (tensor<3xi32>) -> ()
  func.call @show(%pair#1) : (tensor<3xi32>) -> ()

  // Gathering rotates one way, and scattering the other: 30, 10, 20 and then 20, 30, 10.
  %places = arith.constant dense<[[2], [0], [1]]> : tensor<3x1xi32>
  %gathered = tensor.gather %again[%places] gather_dims([0]) : (tensor<3xi32>, tensor<3x1xi32>) -> tensor<3xi32>
  func.call @show(%gathered) : (tensor<3xi32>) -> ()
  %scattered = tensor.scatter %again into %gathered[%places] scatter_dims([0]) unique : (tensor<3xi32>, tensor<3xi32>, tensor<3x1xi32>) -> tensor<3xi32>
  func.call @show(%scattered) : (tensor<3xi32>) -> ()
  return
}
