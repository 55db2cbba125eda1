// RUN: opt --allow-unregistered-dialect --verify-roundtrip
#file = #llvm.di_file<"a.c" in "/src">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#function = #llvm.di_subprogram<scope = #file, subprogramFlags = "Definition|Optimized", type = <types = #int, #int>>
#variable = #llvm.di_local_variable<scope = #function, name = "n", type = #int>

llvm.func @types(!llvm.struct<"list", packed (ptr<3>, array<2 x struct<"hidden", opaque>>)>, !llvm.target<"a", i8, 4>, ...)

llvm.func weak hidden coldcc @forms(%n: i32, %p: !llvm.ptr) vscale_range(1, 4) {
  llvm.intr.dbg.value #variable #llvm.di_expression<[DW_OP_LLVM_convert(16, DW_ATE_signed)]> = %n : i32
  %0 = llvm.getelementptr inbounds|nuw %p[%n, 2] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<4 x i8>
  %1 = llvm.call fastcc tail %p(%n) ["tag"(%n : i32)] : !llvm.ptr, (i32 {llvm.signext}) -> i32
  // The dialect has more ops than are defined here.
  %2 = "llvm.intr.coro.size"() : () -> i32
  llvm.switch %1 : i32, ^end(%2 : i32) [-1: ^end(%n : i32)]
^end(%last: i32):
  llvm.return
}
