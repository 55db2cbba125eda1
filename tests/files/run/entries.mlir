// RUN: run
// RUN: run -e answr
// RUN: run -e other
// RUN: run -e takes
// RUN: run -e utilities
// RUN: run -e utilities --interpret
// RUN: run -e answer --unchecked
// RUN: run --interpret --unchecked
// RUN: run --check-leaks

func.func @answer() -> i64 {
  %answer = arith.constant -42 : i64
  return %answer : i64
}

func.func @takes(%x: i32) {
  return
}

func.func private @printOpen()
func.func private @printU64(i64)
func.func private @printBF16(bf16)
func.func private @printString(index)
func.func private @putchar(i32) -> i32
func.func private @verifyMemRefI8(memref<3xi8>, memref<3xi8>) -> i64 attributes {llvm.emit_c_interface}
memref.global @text : memref<3xi8> = dense<[111, 107, 0]>
memref.global @other_text : memref<3xi8> = dense<[111, 104, 0]>

func.func private @utilities() -> i64 {
  %text = memref.get_global @text : memref<3xi8>
  %address = memref.extract_aligned_pointer_as_index %text : memref<3xi8> -> index
  %answer = call @answer() : () -> i64
  %tenth = arith.constant 0.1 : bf16
  %newline = arith.constant 10 : i32
  call @printU64(%answer) : (i64) -> ()
  call @printOpen() : () -> ()
  call @printBF16(%tenth) : (bf16) -> ()
  call @printString(%address) : (index) -> ()
  %written = call @putchar(%newline) : (i32) -> i32
  %other = memref.get_global @other_text : memref<3xi8>
  %differences = call @verifyMemRefI8(%text, %other) : (memref<3xi8>, memref<3xi8>) -> i64
  return %differences : i64
}
