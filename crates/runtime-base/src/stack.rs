//! A stack that is deep enough for recursive programs, and whose end is known.

use std::{io, panic, thread};

/// The bytes of a stack on which programs run.
pub const STACK_SIZE: usize = 256 << 20;
/// Kept for the last frame that passed its check, and for the library code that it calls.
pub const STACK_RESERVE: usize = 32 << 20;

/// The lowest address at which a program may start another call.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct StackLimit(usize);

impl StackLimit {
    /// Whether the caller's frame is beyond it.
    #[inline]
    pub fn is_reached(self) -> bool {
        stack_position() < self.0
    }
}

#[inline]
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Runs `work` on a thread of its own, and waits for it.
pub fn on_large_stack<T: Send>(work: impl FnOnce(StackLimit) -> T + Send) -> io::Result<T> {
    thread::scope(|scope| {
        let start = || work(StackLimit(stack_position() - (STACK_SIZE - STACK_RESERVE)));
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, start)?;
        Ok(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
