// RUN: run --irdl-file=own.irdl --interpret
memref.global constant @primes : memref<3xi8> = #own.labelled<"primes", dense<[2, 3, 5]> : tensor<3xi8>>
func.func @main() {
  %last = arith.constant 2 : index
  %primes = memref.get_global @primes : memref<3xi8>
  %prime = memref.load %primes[%last] : memref<3xi8>
  vector.print %prime : i8
  %letters = arith.constant #own.raw<"abc", vector<3xi8>>
  vector.print %letters : vector<3xi8>
  return
}
