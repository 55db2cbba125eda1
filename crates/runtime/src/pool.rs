//! Threads that outlive the loops which they run.

#![allow(unsafe_code, reason = "threads that were started earlier borrow a job from the caller's frame")]

use std::any::Any;
use std::cell::Cell;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// How long a worker waits for the next job before it sleeps.
const SPIN_TIME: Duration = Duration::from_micros(300);
/// How often a waiting thread looks before it offers its core to others.
const SPINS_BETWEEN_YIELDS: u32 = 256;

/// The low bits of [`Shared::state`] count the workers that are in the job.
const PARTICIPANTS: u64 = OPEN - 1;
/// Workers may join the job.
const OPEN: u64 = 1 << 16;
const CLOSING_DOWN: u64 = 1 << 17;
/// The high bits count jobs.
const EPOCH: u64 = 1 << 18;

thread_local! {
    static WORKER: Cell<usize> = const { Cell::new(0) };
}

struct Job<'a> {
    next: AtomicUsize,
    count: usize,
    task: &'a (dyn Fn(usize, usize) + Sync),
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job<'_> {
    fn take_part(&self, worker: usize) {
        let claimed = std::iter::repeat_with(|| self.next.fetch_add(1, Relaxed)).take_while(|&task| task < self.count);
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| claimed.for_each(|task| (self.task)(task, worker)))) {
            *self.panic.lock().expect("nothing panics under this lock") = Some(payload);
        }
    }
}

#[derive(Default)]
struct Shared {
    state: AtomicU64,
    job: AtomicPtr<()>,
}

impl Shared {
    fn serve(&self, worker: usize) {
        WORKER.set(worker);
        let (mut served, mut idle_since, mut spins) = (0, Instant::now(), 0u32);
        loop {
            let state = self.state.load(Relaxed);
            if state & CLOSING_DOWN != 0 {
                return;
            } else if state / EPOCH != served && state & OPEN == 0 {
                (served, idle_since) = (state / EPOCH, Instant::now());
            } else if state / EPOCH != served {
                if self.state.compare_exchange_weak(state, state + 1, Acquire, Relaxed).is_ok() {
                    // SAFETY: the job was published before it was opened, and its owner waits for all who joined.
                    unsafe { &*self.job.load(Relaxed).cast::<Job>() }.take_part(worker);
                    self.state.fetch_sub(1, Release);
                    (served, idle_since) = (state / EPOCH, Instant::now());
                }
            } else if pause(&mut spins) && idle_since.elapsed() > SPIN_TIME {
                thread::park();
            }
        }
    }
}

/// Waits a moment. Returns whether it was a longer one.
fn pause(spins: &mut u32) -> bool {
    *spins = spins.wrapping_add(1);
    let yields = spins.is_multiple_of(SPINS_BETWEEN_YIELDS);
    if yields {
        thread::yield_now()
    } else {
        std::hint::spin_loop()
    }
    yields
}

/// Runs the tasks of one loop at a time, on the caller's thread and on workers that the first such loop starts.
pub struct Pool {
    threads: usize,
    is_busy: AtomicBool,
    shared: Arc<Shared>,
    workers: OnceLock<Vec<JoinHandle<()>>>,
    /// The process that has the workers. One that is forked from it has only their handles.
    owner: AtomicU32,
}

impl Pool {
    /// A pool of `threads`, the caller's included. The default is one for each core.
    pub fn new(threads: Option<NonZeroUsize>) -> Self {
        let threads = threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let (is_busy, shared, workers, owner) = Default::default();
        Self { threads: threads.min(PARTICIPANTS as usize), is_busy, shared, workers, owner }
    }

    /// How many threads may take part in a loop.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `task(number, worker)` for each number below `task_count`, and waits for all. Tasks are claimed in order.
    /// `worker` is below [`Pool::threads`], and no two tasks of this loop have the same one at once.
    ///
    /// While the pool is busy, as it is when a task calls this, the loop runs on the caller's thread.
    pub fn run(&self, task_count: usize, task: &(dyn Fn(usize, usize) + Sync)) {
        if task_count < 2 || self.threads == 1 || self.is_busy.swap(true, Acquire) {
            let worker = WORKER.get() % self.threads;
            return (0..task_count).for_each(|number| task(number, worker));
        }
        let (workers, state) = (self.workers.get_or_init(|| self.start_workers()), &self.shared.state);
        let job = Job { next: AtomicUsize::new(0), count: task_count, task, panic: Mutex::new(None) };
        self.shared.job.store(std::ptr::from_ref(&job).cast_mut().cast(), Relaxed);
        state.fetch_add(EPOCH + OPEN, Release);
        workers.iter().take(task_count - 1).for_each(|worker| worker.thread().unpark());
        job.take_part(0);
        // A worker that has not woken yet is not waited for.
        state.fetch_and(!OPEN, AcqRel);
        let mut spins = 0;
        while state.load(Acquire) & PARTICIPANTS != 0 {
            pause(&mut spins);
        }
        self.is_busy.store(false, Release);
        if let Ok(Some(payload)) = job.panic.into_inner() {
            resume_unwind(payload);
        }
    }

    /// As many as the system allows: the caller can do all the work.
    fn start_workers(&self) -> Vec<JoinHandle<()>> {
        self.owner.store(std::process::id(), Relaxed);
        let start = |worker: usize| {
            let shared = self.shared.clone();
            thread::Builder::new().stack_size(terrace_runtime_base::STACK_SIZE).spawn(move || shared.serve(worker)).ok()
        };
        (1..self.threads).map_while(start).collect()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if *self.owner.get_mut() != std::process::id() {
            return std::mem::forget(self.workers.take());
        }
        self.shared.state.fetch_or(CLOSING_DOWN, Release);
        for worker in self.workers.take().into_iter().flatten() {
            worker.thread().unpark();
            _ = worker.join();
        }
    }
}
