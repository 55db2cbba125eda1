//! Functions with the signatures that C code would have, for `caller.mlir`.

use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn malloc(size: usize) -> *mut f32;
    fn printf(format: *const c_char, ...) -> c_int;
}

#[repr(C)]
struct Row {
    allocated: *mut f32,
    aligned: *mut f32,
    offset: isize,
    size: isize,
    stride: isize,
}

#[repr(C)]
struct Unranked {
    rank: isize,
    descriptor: *const Row,
}

#[repr(C)]
struct FlagAndRow(i8, Row);

#[unsafe(no_mangle)]
extern "C" fn sum(_allocated: *mut f32, aligned: *mut f32, offset: isize, size: isize, stride: isize) -> f32 {
    // SAFETY: the caller passes a valid memref.
    (0..size).map(|index| unsafe { *aligned.offset(offset + index * stride) }).sum()
}

#[unsafe(no_mangle)]
extern "C" fn report(small: i8, flag: bool, real: f64) {
    // SAFETY: the format matches the arguments.
    unsafe { printf(c"in C: %d %d %g\n".as_ptr(), c_int::from(small), c_int::from(flag), real) };
}

#[unsafe(no_mangle)]
extern "C" fn length(_rank: isize, descriptor: &Row) -> isize {
    descriptor.size
}

#[unsafe(no_mangle)]
extern "C" fn _mlir_ciface_first(memref: &Unranked) -> f32 {
    // SAFETY: the caller passes a valid memref of rank 1.
    unsafe { *(*memref.descriptor).aligned.offset((*memref.descriptor).offset) * memref.rank as f32 }
}

#[unsafe(no_mangle)]
extern "C" fn _mlir_ciface_tenfold(results: *mut FlagAndRow, row: &Row) {
    // SAFETY: the caller passes a valid memref that is not empty, and room for the results.
    unsafe {
        let data = malloc(size_of::<f32>());
        data.write(10.0 * *row.aligned.offset(row.offset));
        results.write(FlagAndRow(7, Row { allocated: data, aligned: data, offset: 0, size: 1, stride: 1 }));
    }
}
