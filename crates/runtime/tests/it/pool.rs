//! The thread pool.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Barrier;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use terrace_runtime::Pool;

#[test]
fn each_task_runs_once_on_a_worker_of_its_own() {
    let (pool, is_working) = (Pool::new(NonZeroUsize::new(3)), [const { AtomicBool::new(false) }; 3]);
    for count in 2..300 {
        let runs: Vec<AtomicUsize> = (0..count).map(|_| AtomicUsize::new(0)).collect();
        pool.run(count, &|task, worker| {
            assert!(!is_working[worker].swap(true, Relaxed));
            pool.run(2, &|_, inner| _ = runs[task].fetch_add(usize::from(inner == worker), Relaxed));
            is_working[worker].store(false, Relaxed);
        });
        assert!(runs.iter().all(|runs| runs.load(Relaxed) == 2));
    }
}

#[test]
fn workers_wake_after_sleeping_and_after_a_panic() {
    let (pool, barrier) = (Pool::new(NonZeroUsize::new(3)), Barrier::new(3));
    assert!(catch_unwind(AssertUnwindSafe(|| pool.run(9, &|task, _| assert_ne!(task, 5)))).is_err());
    std::thread::sleep(Duration::from_millis(20));
    let leaders = AtomicUsize::new(0);
    pool.run(3, &|_, _| _ = leaders.fetch_add(barrier.wait().is_leader().into(), Relaxed));
    assert_eq!(leaders.into_inner(), 1);
}
