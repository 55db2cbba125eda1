// RUN: validate %s other-resource.mlir
// The two functions differ only in the data of a resource.

func.func @f() -> tensor<1xi8> {
  %0 = arith.constant dense_resource<a> : tensor<1xi8>
  return %0 : tensor<1xi8>
}
{-# dialect_resources: { builtin: { a: "0x0100000001" } } #-}
