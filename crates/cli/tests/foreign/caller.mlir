!row = memref<2xf32, strided<[2], offset: 1>>
memref.global @data : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>

func.func private @sum(!row) -> f32
func.func private @report(i8, i1, f64)
func.func private @length(memref<*xf32>) -> index
func.func private @first(memref<*xf32>) -> f32 attributes {llvm.emit_c_interface}
func.func private @tenfold(!row) -> (i8, memref<?xf32>) attributes {llvm.emit_c_interface}

func.func @main() {
  %data = memref.get_global @data : memref<4xf32>
  %row = memref.subview %data[1] [2] [2] : memref<4xf32> to !row
  %sum = call @sum(%row) : (!row) -> f32
  vector.print %sum : f32

  %small = arith.constant -3 : i8
  %true = arith.constant true
  %half = arith.constant 0.5 : f64
  call @report(%small, %true, %half) : (i8, i1, f64) -> ()

  %any = memref.cast %row : !row to memref<*xf32>
  %length = call @length(%any) : (memref<*xf32>) -> index
  vector.print %length : index
  %first = call @first(%any) : (memref<*xf32>) -> f32
  vector.print %first : f32

  %flag, %new = call @tenfold(%row) : (!row) -> (i8, memref<?xf32>)
  %zero = arith.constant 0 : index
  %element = memref.load %new[%zero] : memref<?xf32>
  vector.print %element : f32
  vector.print %flag : i8
  memref.dealloc %new : memref<?xf32>
  return
}
