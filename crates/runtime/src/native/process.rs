//! One run of compiled code, and its door into the runtime.

use std::ffi::{c_int, c_void};
use std::io::Write;
use std::mem::offset_of;

use super::heap::{Extent, NOWHERE};
use super::{Heap, Service};
use crate::StackLimit;

unsafe extern "C" {
    fn fflush(stream: *mut c_void) -> c_int;
}

/// Why a run ended early.
#[derive(Clone, Debug)]
pub struct ServiceFailure {
    /// The number of the service that failed.
    pub service: usize,
    /// What went wrong, worded to follow the name of an op.
    pub message: String,
}

/// The state of a run. Compiled code reads the first three fields.
#[repr(C)]
pub struct Process<'a> {
    stack_limit: StackLimit,
    globals: *const usize,
    nowhere: &'static Extent,
    pub(super) heap: &'a mut Heap,
    services: &'a [Service<'a>],
    out: &'a mut dyn Write,
    /// Whether C code ran since the last output, and so may have output of its own waiting.
    after_foreign_call: bool,
    failure: Option<ServiceFailure>,
}

impl<'a> Process<'a> {
    /// Where a process holds the lowest stack address that a call may start at.
    pub const STACK_LIMIT: i32 = offset_of!(Self, stack_limit) as i32;
    /// Where a process holds the address of an array with the address of each global's [`Extent`].
    pub const GLOBALS: i32 = offset_of!(Self, globals) as i32;
    /// Where a process holds an address that serves as both the extent and the descriptor of a poison memref.
    pub const NOWHERE: i32 = offset_of!(Self, nowhere) as i32;

    /// A run on the current thread, whose stack ends at `stack_limit`.
    pub fn new(
        heap: &'a mut Heap,
        services: &'a [Service<'a>],
        out: &'a mut dyn Write,
        stack_limit: StackLimit,
    ) -> Self {
        let globals = heap.globals();
        Self { stack_limit, globals, nowhere: &NOWHERE, heap, services, out, after_foreign_call: false, failure: None }
    }

    /// Where the program prints, once what C code printed before has been written.
    pub(super) fn output(&mut self) -> &mut dyn Write {
        self.flush_foreign_output();
        self.out
    }

    /// Writes what has been printed, so that C code can print after it.
    pub(super) fn hand_output_over(&mut self) -> std::io::Result<()> {
        self.after_foreign_call = true;
        self.out.flush()
    }

    fn flush_foreign_output(&mut self) {
        if std::mem::take(&mut self.after_foreign_call) {
            // SAFETY: a null stream means all streams.
            unsafe { fflush(std::ptr::null_mut()) };
        }
    }

    /// Ends the run, and says how it went.
    pub fn finish(mut self) -> Result<(), ServiceFailure> {
        self.flush_foreign_output();
        self.heap.leave_scope(0);
        self.failure.map_or(Ok(()), Err)
    }
}

/// Performs a service on `count` words, and returns whether it failed.
///
/// # Safety
/// `words` is valid and holds what the service documents. Extents in it belong to the heap of `process`.
pub unsafe extern "C" fn serve(process: &mut Process<'_>, service: usize, words: *mut i64, count: usize) -> bool {
    // SAFETY: the caller's promise.
    let outcome = unsafe { process.services[service].perform(process, std::slice::from_raw_parts_mut(words, count)) };
    process.failure = outcome.err().map(|message| ServiceFailure { service, message });
    process.failure.is_some()
}
