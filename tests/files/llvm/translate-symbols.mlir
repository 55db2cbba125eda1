// RUN: translate --mlir-to-llvmir
module attributes {llvm.target_triple = "x86_64-unknown-linux-gnu"} {
  llvm.mlir.global private unnamed_addr constant @"a text"("say \"hi\"\0A\00")
  llvm.mlir.global internal @matrix(dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>) {alignment = 16} : !llvm.array<2 x array<2 x i8>>
  llvm.mlir.global internal @zeros(dense<0.0> : tensor<1000000xf64>) : !llvm.array<1000000 x f64>
  llvm.mlir.global internal @few(sparse<[[1]], [7]> : tensor<3xi16>) : !llvm.array<3 x i16>
  llvm.mlir.global external thread_local @elsewhere() : f128
  llvm.mlir.global weak @record() : !llvm.struct<packed (ptr, i32)> {
    %matrix = llvm.mlir.addressof @matrix : !llvm.ptr
    %row = llvm.getelementptr %matrix[2] : (!llvm.ptr) -> !llvm.ptr, i8
    %empty = llvm.mlir.zero : !llvm.struct<packed (ptr, i32)>
    %record = llvm.insertvalue %row, %empty[0] : !llvm.struct<packed (ptr, i32)>
    llvm.return %record : !llvm.struct<packed (ptr, i32)>
  }
  llvm.mlir.alias external @far : i8 {
    %matrix = llvm.mlir.addressof @matrix : !llvm.ptr
    %far = llvm.addrspacecast %matrix : !llvm.ptr to !llvm.ptr<2>
    llvm.return %far : !llvm.ptr<2>
  }
  llvm.mlir.global_ctors ctors = [@start], priorities = [7 : i32], data = [#llvm.zero]
  llvm.func internal fastcc @start() attributes {passthrough = ["cold", ["key", "value"]], target_cpu = "x86-64"} {
    llvm.return
  }
}
