// RUN: opt --split-input-file
llvm.func @result() -> i32 {
  llvm.return
}

// -----

llvm.func @callee(i64)
llvm.func @caller(%n: i32) {
  llvm.call @callee(%n) : (i32) -> ()
  llvm.return
}

// -----

llvm.func @field(%p: !llvm.ptr, %n: i32) {
  %0 = llvm.getelementptr %p[0, %n] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, i32)>
  llvm.return
}

// -----

llvm.func @member(%pair: !llvm.struct<(i8, i32)>) {
  %0 = llvm.extractvalue %pair[2] : !llvm.struct<(i8, i32)>
  llvm.return
}

// -----

llvm.func @lane(%row: vector<2xi8>) {
  %0 = llvm.shufflevector %row, %row [4] : vector<2xi8>
  llvm.return
}

// -----

llvm.mlir.global internal @text("abc") : !llvm.array<2 x i8>

// -----

llvm.func @foreign(index)
