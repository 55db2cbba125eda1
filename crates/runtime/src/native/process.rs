//! One run of compiled code, and its door into the runtime.

use std::io::Write;
use std::mem::offset_of;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::heap::{Extent, NOWHERE};
use super::{Heap, Service};
use crate::Pool;

/// Computes the op of this number by its reference semantics, in place on the bytes of its operands.
pub type Semantics<'a> = &'a (dyn Fn(usize, &mut [u8]) -> Result<(), String> + Sync);

/// Why a call ended early.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The number of the service that failed. With none, the call itself did.
    pub service: Option<usize>,
    /// What went wrong, worded to follow the name of an op.
    pub message: String,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { service: None, message }
    }
}

/// What all the threads of a run share.
pub(super) struct Program<'a> {
    /// Where the code starts.
    pub code: usize,
    pub services: &'a [Service],
    pub addresses: &'a [usize],
    pub globals: &'a [usize],
    pub pool: &'a Pool,
    /// A heap for each thread of the pool, for what a task allocates.
    pub worker_heaps: &'a [Mutex<Heap>],
    pub semantics: Semantics<'a>,
}

/// The state of a run. Compiled code reads the first four fields.
#[repr(C)]
pub struct Process<'a> {
    pub(super) stack_limit: usize,
    globals: *const usize,
    addresses: *const usize,
    nowhere: &'static Extent,
    pub(super) program: &'a Program<'a>,
    pub(super) heap: &'a mut Heap,
    out: &'a mut dyn Write,
    /// While a profile is taken, how often each service ran and how long it took.
    pub(super) profile: Option<&'a mut [(u64, Duration)]>,
    /// Whether C code ran since the last output, and so may have output of its own waiting.
    after_foreign_call: bool,
    /// Whether it runs a task beside others.
    pub(super) is_worker: bool,
    pub(super) failure: Option<Failure>,
}

impl<'a> Process<'a> {
    /// Where a process holds the lowest stack address that a call may start at.
    pub const STACK_LIMIT: i32 = offset_of!(Self, stack_limit) as i32;
    /// Where a process holds the address of an array with the address of each global's [`Extent`].
    pub const GLOBALS: i32 = offset_of!(Self, globals) as i32;
    /// Where a process holds the address of an array with each [`Address`](super::Address) of its image.
    pub const ADDRESSES: i32 = offset_of!(Self, addresses) as i32;
    /// Where a process holds an address that serves as both the extent and the descriptor of a poison memref.
    pub const NOWHERE: i32 = offset_of!(Self, nowhere) as i32;

    /// A run on a stack that ends at `stack_limit`.
    pub(super) fn new(
        program: &'a Program<'a>,
        heap: &'a mut Heap,
        out: &'a mut dyn Write,
        stack_limit: usize,
    ) -> Self {
        let (globals, addresses, nowhere) = (program.globals.as_ptr(), program.addresses.as_ptr(), &NOWHERE);
        Self {
            stack_limit,
            globals,
            addresses,
            nowhere,
            program,
            heap,
            out,
            profile: None,
            after_foreign_call: false,
            is_worker: false,
            failure: None,
        }
    }

    /// The threads that it may use.
    pub fn pool(&self) -> &'a Pool {
        self.program.pool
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
            unsafe { libc::fflush(std::ptr::null_mut()) };
        }
    }

    /// Ends the run, and says how it went.
    pub(super) fn finish(mut self) -> Result<(), Failure> {
        self.flush_foreign_output();
        self.heap.leave_scope(0);
        self.failure.map_or(Ok(()), Err)
    }
}

/// Performs a service on `count` words, and returns whether it failed.
///
/// # Safety
/// `words` is valid and holds what the service documents. Extents in it belong to a live heap.
pub unsafe extern "C" fn serve(process: &mut Process<'_>, service: usize, words: *mut i64, count: usize) -> bool {
    // SAFETY: the caller's promise.
    let words = unsafe { std::slice::from_raw_parts_mut(words, count) };
    // What a service asks for in turn counts as a part of it.
    let profile = process.profile.take().map(|profile| (profile, Instant::now()));
    // SAFETY: the caller's promise.
    if let Err(message) = unsafe { process.program.services[service].perform(process, words) } {
        process.failure = Some(Failure { service: Some(service), message });
    }
    if let Some((profile, start)) = profile {
        profile[service] = (profile[service].0 + 1, profile[service].1 + start.elapsed());
        process.profile = Some(profile);
    }
    process.failure.is_some()
}
