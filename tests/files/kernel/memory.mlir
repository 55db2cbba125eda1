// RUN: opt --linalg-decompose --convert-elementwise-to-linalg --convert-to-kernel --kernel-fuse --kernel-carry-in-place --kernel-hoist-constants --one-shot-bufferize=bufferize-function-boundaries --canonicalize --kernel-group --kernel-plan-memory --mlir-print-local-scope

func.func @rows_at_a_time(%x: tensor<1024x256xf32>) -> tensor<1024x256xf32> {
  %y = arith.negf %x : tensor<1024x256xf32>
  %empty = tensor.empty() : tensor<1024x256xf32>
  %z = linalg.softmax dimension(1) ins(%y : tensor<1024x256xf32>) outs(%empty : tensor<1024x256xf32>) -> tensor<1024x256xf32>
  return %z : tensor<1024x256xf32>
}

// The roots are taken once. The product needs a buffer of its own, which is planned, and the loop allocates nothing.
func.func @weights_and_loops(%x: tensor<2x2xf32>, %count: index) -> tensor<2x2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %weights = arith.constant dense<[[1.0, 4.0], [9.0, 16.0]]> : tensor<2x2xf32>
  %roots = math.sqrt %weights : tensor<2x2xf32>
  %last = scf.for %step = %c0 to %count step %c1 iter_args(%state = %x) -> tensor<2x2xf32> {
    %next = linalg.matmul ins(%state, %roots : tensor<2x2xf32>, tensor<2x2xf32>) outs(%state : tensor<2x2xf32>) -> tensor<2x2xf32>
    scf.yield %next : tensor<2x2xf32>
  }
  return %last : tensor<2x2xf32>
}
