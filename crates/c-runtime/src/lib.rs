//! The functions that the header of an object file declares.

#![allow(unsafe_code, reason = "C hands over raw addresses")]

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use terrace_runtime::native::{Address, Failure, Instance, Notes, restore};
use terrace_runtime::{Layout, Tensor, TensorType};

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// What an object file defines. The address of each C function that it calls follows.
#[repr(C)]
pub struct Program {
    release: [u8; 32],
    code: *const u8,
    code_size: usize,
    image: *const u8,
    image_size: usize,
}

/// Elements in row-major order, and the size of each dimension.
#[repr(C)]
pub struct RawTensor {
    data: *mut u8,
    shape: *const i64,
}

/// A loaded program, and the results of its last call.
pub struct Model {
    instance: Instance,
    notes: Notes,
    results: Vec<Tensor<'static>>,
}

fn record(message: String) {
    LAST_ERROR.set(CString::new(message.replace('\0', " ")).unwrap_or_default());
}

fn explain(notes: &Notes, failure: Failure) -> String {
    let site = failure.service.map_or(&notes.entry, |service| &notes.sites[service]);
    let place = site.place.as_ref().map(|(file, line, column)| format!("{file}:{line}:{column}: "));
    format!("{}'{}' op {}", place.unwrap_or_default(), site.name, failure.message)
}

/// An object file has no op that needs them.
fn no_semantics(_: usize, _: &mut [u8]) -> Result<(), String> {
    Err("has no native code".into())
}

/// # Safety
/// Unless `count` is zero, `start` is the address of that many items.
unsafe fn items<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(if count == 0 { NonNull::dangling().as_ptr() } else { start }, count) }
}

impl Model {
    /// # Safety
    /// As for [`terrace_load`].
    unsafe fn load(program: *const Program, threads: Option<NonZeroUsize>) -> Result<Self, String> {
        // SAFETY: the caller's promise. The object file stays as long as the process.
        let (release, code, stored) = unsafe {
            let Program { release, code, code_size, image, image_size } = &*program;
            (release, items(*code, *code_size), items(*image, *image_size))
        };
        let (release, own) = (CStr::from_bytes_until_nul(release).unwrap_or_default(), env!("CARGO_PKG_VERSION"));
        if release.to_bytes() != own.as_bytes() {
            return Err(format!(
                "the program is from Terrace {}, but the library from {own}",
                release.to_string_lossy()
            ));
        }
        let (image, notes) =
            restore(stored, &|range| Arc::new(&stored[range]), &|_| None).ok_or("the program is damaged")?;
        let foreign: Vec<Address> =
            image.addresses.iter().filter(|one| matches!(one, Address::Foreign(_))).cloned().collect();
        // SAFETY: the address of each follows the program.
        let addresses = unsafe { items(program.add(1).cast::<usize>(), foreign.len()) };
        let find = |name: &str| Some(addresses[foreign.iter().position(|one| *one == Address::Foreign(name.into()))?]);
        // SAFETY: the caller's promise.
        let mut instance = unsafe { Instance::load(image, (!code.is_empty()).then_some(code), threads, &find) }?;
        instance.initialize(&no_semantics, &mut io::stdout()).map_err(|failure| explain(&notes, failure))?;
        Ok(Self { instance, notes, results: Vec::new() })
    }

    /// # Safety
    /// As for [`terrace_call`].
    unsafe fn call(&mut self, inputs: *const RawTensor, results: *mut RawTensor) -> Result<(), String> {
        let types = &self.instance.image().signature.input_types;
        // SAFETY: the caller's promise.
        let inputs = unsafe { items(inputs, types.len()).iter().zip(types).map(|(input, ty)| input.borrow_as(ty)) };
        let (inputs, mut out) = (inputs.collect::<Result<Vec<_>, _>>()?, io::stdout());
        let outcome = self.instance.call(&inputs, &mut self.results, &no_semantics, &mut out);
        _ = out.flush();
        outcome.map_err(|failure| explain(&self.notes, failure))?;
        for (position, own) in self.results.iter().enumerate() {
            // SAFETY: the caller's promise.
            unsafe {
                let result = &mut *results.add(position);
                result.shape = own.shape().as_ptr();
                if result.data.is_null() {
                    result.data = own.bytes().as_ptr().cast_mut();
                } else {
                    ptr::copy(own.bytes().as_ptr(), result.data, own.bytes().len());
                }
            }
        }
        Ok(())
    }
}

impl RawTensor {
    /// # Safety
    /// It has the elements of `ty`, and a shape of its rank unless that is static.
    unsafe fn borrow_as<'a>(&self, ty: &TensorType) -> Result<Tensor<'a>, String> {
        let is_static = ty.shape().iter().all(|&size| size >= 0);
        // SAFETY: the caller's promise.
        let shape = if is_static { ty.shape() } else { unsafe { items(self.shape, ty.shape().len()) } };
        let size = Layout::row_major(shape).element_count().and_then(|count| count.checked_mul(ty.element().size()));
        // SAFETY: the caller's promise.
        Tensor::borrowed(ty.element(), shape, unsafe { items(self.data, size.unwrap_or(0)) })
            .map_err(|error| error.to_string())
    }
}

/// Loads a program to run on this many threads, or with 0 on one for each core. Gives null on failure.
///
/// # Safety
/// `program` is what an object file defines, which was compiled for this processor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn terrace_load(program: *const Program, threads: u32) -> Option<Box<Model>> {
    // SAFETY: the caller's promise.
    unsafe { Model::load(program, NonZeroUsize::new(threads as usize)) }.map(Box::new).map_err(record).ok()
}

/// Calls a model, and gives 0 on success.
///
/// # Safety
/// There is a tensor for each input and result. Each input has its type, and each result has no data or room for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn terrace_call(model: &mut Model, inputs: *const RawTensor, results: *mut RawTensor) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { model.call(inputs, results) }.map_err(record).is_err().into()
}

/// Why the last failed call on this thread failed. The text is good until the next one does.
#[unsafe(no_mangle)]
pub extern "C" fn terrace_error() -> *const c_char {
    LAST_ERROR.with_borrow(|message| message.as_ptr())
}

/// Frees a model, if there is one.
#[unsafe(no_mangle)]
pub extern "C" fn terrace_free(_: Option<Box<Model>>) {}
