//! Running the iterations of a parallel loop.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use terrace_runtime_base::{STACK_RESERVE, STACK_SIZE};

use super::Process;

/// The most tasks that a loop is cut into.
pub const MOST_TASKS: usize = 256;
/// The least work that a task is given, counted in plain ops.
pub const WORK_OF_A_TASK: u64 = 1 << 14;

/// Takes an environment, the number of a task, its first iteration and its end, and returns whether it failed.
pub(super) type Task = unsafe extern "C" fn(&mut Process, usize, usize, u64, u64) -> bool;

/// Runs `iterations` of this much `work` each, and gives the number of tasks, which is at least one and does not
/// depend on the threads. If several fail, the failure of `process` is that of the first.
///
/// # Safety
/// `function` is code of the running program that expects `environment`, and that frees only what it allocates.
pub(super) unsafe fn run(
    process: &mut Process,
    function: Task,
    environment: usize,
    iterations: u64,
    work: u64,
) -> usize {
    let tasks = (iterations.saturating_mul(work) / WORK_OF_A_TASK).min(iterations).clamp(1, MOST_TASKS as u64) as usize;
    let start = |task: usize| (u128::from(iterations) * task as u128 / tasks as u128) as u64;
    // SAFETY: the caller's promise.
    let perform =
        |process: &mut Process, task| unsafe { function(process, environment, task, start(task), start(task + 1)) };
    if tasks == 1 || process.is_worker || process.pool().threads() == 1 {
        (0..tasks).find(|&task| perform(process, task));
        return tasks;
    }
    let (program, own_limit) = (process.program, process.stack_limit);
    let (first_failed, failure) = (AtomicUsize::new(usize::MAX), Mutex::new(None));
    program.pool.run(tasks, &|task, worker| {
        if task > first_failed.load(Ordering::Relaxed) {
            return;
        }
        let (mut heap, mut out) =
            (program.worker_heaps[worker].lock().unwrap_or_else(PoisonError::into_inner), io::sink());
        // A worker's stack is all but empty here.
        let here = std::ptr::from_ref(&task) as usize;
        let limit = if worker == 0 { own_limit } else { here - (STACK_SIZE - STACK_RESERVE) };
        let mut process = Process::new(program, &mut heap, &mut out, limit);
        process.is_worker = true;
        perform(&mut process, task);
        if let Err(own) = process.finish() {
            let mut failure = failure.lock().unwrap_or_else(PoisonError::into_inner);
            if task < first_failed.fetch_min(task, Ordering::Relaxed) {
                *failure = Some(own);
            }
        }
        heap.end_call(false);
    });
    process.failure = failure.into_inner().unwrap_or_else(PoisonError::into_inner);
    tasks
}
