//! Timing the calls of a model.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use terrace_ir::Diagnostic;
use terrace_runtime::Tensor;

use super::Model;

const BENCH_TIME: Duration = Duration::from_secs(1);
/// Beyond this many, every other time is dropped, and calls are timed half as often.
const MOST_TIMES: usize = 1 << 16;
const FEWEST_TIMED_CALLS: usize = 5;

/// Calls `model` once, and then again for at least a second. Gives the median time of the warm calls.
pub(super) fn bench(model: &mut Model, inputs: &[Tensor]) -> Result<Duration, Diagnostic> {
    let (mut results, mut times) = (Vec::new(), Vec::new());
    let out: &mut dyn Write = &mut io::sink();
    model.call_into(inputs, &mut results, out)?;
    let (start, mut untimed) = (Instant::now(), 0);
    while times.len() < FEWEST_TIMED_CALLS || start.elapsed() < BENCH_TIME {
        if times.len() == MOST_TIMES {
            (times, untimed) = (times.into_iter().step_by(2).collect(), 2 * untimed + 1);
        }
        (0..untimed).try_for_each(|_| model.call_into(inputs, &mut results, out))?;
        let before = Instant::now();
        model.call_into(inputs, &mut results, out)?;
        times.push(before.elapsed());
    }
    let middle = times.len() / 2;
    Ok(*times.select_nth_unstable(middle).1)
}
