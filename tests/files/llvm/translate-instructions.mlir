// RUN: translate --mlir-to-llvmir
llvm.func @printf(!llvm.ptr {llvm.nocapture}, ...) -> i32

llvm.func @all(%n: i32, %x: f32, %p: !llvm.ptr, %mask: vector<2xi1>) -> (i32 {llvm.noundef}) attributes {no_unwind} {
  %tenth = llvm.mlir.constant(0.1 : f32) : f32
  %lanes = llvm.mlir.constant(dense<[1.5, -2.0]> : vector<2xf16>) : vector<2xf16>
  %0 = llvm.add %n, %n overflow<nsw, nuw> : i32
  %1 = llvm.fmul %x, %tenth {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32 loc("other.c":7:2)
  %2 = llvm.intr.sqrt(%1) : (f32) -> f32 loc(unknown)
  %3 = llvm.fcmp "ult" %2, %x : f32
  %4 = llvm.getelementptr inbounds %p[%n, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"pair", (i8, i32)>
  %5 = llvm.load volatile %4 atomic syncscope("singlethread") acquire {alignment = 4} : !llvm.ptr -> i32
  %6 = llvm.intr.masked.load %p, %mask {alignment = 2 : i32} : (!llvm.ptr, vector<2xi1>) -> vector<2xf16>
  %7 = llvm.shufflevector %6, %lanes [3, -1, 0] : vector<2xf16>
  %8 = llvm.call @printf(%p, %5) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.cond_br %3 weights([9, 1]), ^end(%0 : i32), ^end(%8 : i32)
^unreached(%never: i32):
  llvm.br ^end(%never : i32)
^end(%result: i32):
  llvm.return %result : i32
}
