//! Running kernels on all threads.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::kernel::Addresses;
use super::{Extent, Kernel, Process};
use crate::Buffer;

/// Work of fewer cycles is not worth another thread.
const CYCLES_OF_A_TASK: u64 = 3000;
/// Each thread's share is cut into so many tasks at most, which others take over if it falls behind.
const TASKS_OF_A_THREAD: usize = 16;

thread_local! {
    static SCRATCH: RefCell<Option<Buffer>> = const { RefCell::new(None) };
}

/// A buffer or a scalar that a launch is given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LaunchOperand {
    /// The bytes that it has, counted from its first element.
    pub span: Range<i64>,
    /// Whether a kernel writes it.
    pub is_written: bool,
}

/// Where a buffer of a kernel is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Place {
    /// It is this operand.
    Operand(usize),
    /// It starts at this byte of the thread's scratch memory.
    Scratch(usize),
}

/// One kernel, or several that go through their tiles together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    /// The kernels in order, each with the places of its buffers.
    pub stages: Vec<(Kernel, Vec<Place>)>,
    /// Into how many equal, independent parts the tiles of each kernel fall. All kernels do one part before the next.
    pub parts: usize,
    /// What it is given.
    pub operands: Vec<LaunchOperand>,
    /// The bytes of scratch memory for one part.
    pub scratch: usize,
    /// The functions that it applies, for a profile.
    pub operations: u64,
    /// The bytes of operands that it reads or writes, likewise.
    pub traffic: u64,
}

/// The next task of one thread's share, on a cache line of its own.
#[repr(align(64))]
struct Cursor(AtomicUsize);

impl Launch {
    /// # Safety
    /// `words` has the extent and the address of each operand; a scalar has the extent 0. The kernels access no more
    /// than their operands have.
    pub(super) unsafe fn run(&self, process: &Process, words: &[i64]) -> Result<(), String> {
        let mut addresses = Addresses::new();
        for (operand, &[extent, address]) in self.operands.iter().zip(words.as_chunks().0) {
            // SAFETY: the caller's promise.
            if let Some(extent) = unsafe { (extent as *const Extent).as_ref() } {
                let room = extent.remaining(address.wrapping_add(operand.span.start) as usize);
                room.filter(|&room| room as i64 >= operand.span.end - operand.span.start)
                    .ok_or_else(|| extent.violation())?;
                operand.is_written.then(|| extent.check_writable()).transpose()?;
            }
            addresses.push(address as usize);
        }

        let (code, pool) = (process.program.code, process.pool());
        let cycles: u64 = self.stages.iter().map(|(kernel, _)| kernel.cycles).sum();
        let work = cycles.max(self.traffic / 32) / CYCLES_OF_A_TASK;
        let tasks = (work as usize).min(self.parts).clamp(1, TASKS_OF_A_THREAD * pool.threads());
        let (threads, failure) = (pool.threads().min(tasks), std::sync::OnceLock::new());
        // Each thread starts on one run of parts, which is where its cache has what the launch before wrote.
        let share = |thread: usize| tasks * thread / threads;
        let cursors: SmallVec<[Cursor; 16]> = (0..threads).map(|thread| Cursor(share(thread).into())).collect();
        pool.run(threads, &|_, worker| {
            for thread in (0..threads).map(|distance| (worker + distance) % threads) {
                let claimed = std::iter::repeat_with(|| cursors[thread].0.fetch_add(1, Ordering::Relaxed));
                for task in claimed.take_while(|&task| task < share(thread + 1)) {
                    let parts = self.parts * task / tasks..self.parts * (task + 1) / tasks;
                    // SAFETY: the operands were checked.
                    _ = unsafe { self.run_parts(code, &addresses, parts) }.map_err(|error| failure.set(error));
                }
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// # Safety
    /// `addresses` are those of operands that have been checked.
    unsafe fn run_parts(&self, code: usize, addresses: &[usize], parts: Range<usize>) -> Result<(), String> {
        let scratch = if self.scratch > 0 { scratch_address(self.scratch)? } else { 0 };
        let at_once = if self.stages.len() == 1 && self.scratch == 0 { parts.len() } else { 1 };
        for part in parts.step_by(at_once) {
            for (kernel, places) in &self.stages {
                let (tiles, address) = (kernel.tiles() / self.parts, |buffer: usize| match places[buffer] {
                    Place::Operand(operand) => addresses[operand],
                    Place::Scratch(offset) => scratch + offset,
                });
                // SAFETY: the caller's promise, and the scratch memory is this thread's.
                unsafe { kernel.run(code, address, part * tiles..(part + at_once) * tiles) };
            }
        }
        Ok(())
    }
}

fn scratch_address(bytes: usize) -> Result<usize, String> {
    SCRATCH.with_borrow_mut(|scratch| match scratch {
        Some(buffer) if buffer.len() >= bytes => Ok(buffer.address()),
        _ => Ok(scratch.insert(Buffer::zeroed(bytes, 64)?).address()),
    })
}
