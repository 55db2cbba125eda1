//! Sharing the ops of a long block among threads, a bounded batch at a time.

use rayon::ThreadPool;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use terrace_ir::{Ir, Op};

use super::aliases::FileHooks;
use super::op_printer::OpPrinter;

/// Fewer ops than this are not worth starting threads for.
const LARGE_MODULE: usize = 20_000;
/// About how many ops, nested ones included, a thread prints at a time. An op with more is split in its turn.
const CHUNK: usize = 1024;
const CHUNKS_PER_THREAD: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Threads<'a> {
    pub pool: &'a ThreadPool,
    /// The ops that only the main printer may print.
    pub in_order: &'a FxHashSet<Op>,
}

/// The threads to print `op` with, if it is large.
pub(super) fn pool_for(ir: &Ir, op: Op) -> Option<&ThreadPool> {
    op.walk(ir).nth(LARGE_MODULE).and_then(|_| ir.context().thread_pool())
}

impl OpPrinter<'_> {
    /// Prints a line for each of `ops`.
    pub(super) fn lines_in_parallel(&mut self, ops: impl Iterator<Item = Op>, Threads { pool, in_order }: Threads) {
        let ir = self.ir();
        let (mut batch, mut size_of_last) = (Vec::<Vec<Op>>::new(), CHUNK);
        for op in ops {
            let size = if op.region_count(ir) == 0 { 1 } else { op.walk(ir).take(4 * CHUNK).count() };
            let stands_alone = size == 4 * CHUNK || in_order.contains(&op);
            if stands_alone || size_of_last >= CHUNK && batch.len() >= CHUNKS_PER_THREAD * pool.current_num_threads() {
                self.print_batch(&std::mem::take(&mut batch), pool);
            }
            match batch.last_mut() {
                _ if stands_alone => self.line(op),
                Some(last) if size_of_last < CHUNK => {
                    last.push(op);
                    size_of_last += size;
                }
                _ => {
                    batch.push(vec![op]);
                    size_of_last = size;
                }
            }
        }
        self.print_batch(&batch, pool);
    }

    fn print_batch(&mut self, batch: &[Vec<Op>], pool: &ThreadPool) {
        let (plan, place) = (self.plan, &self.place);
        let print_chunk = |ops: &Vec<Op>| {
            let mut hooks = FileHooks::new(plan.aliases);
            let mut printer = OpPrinter::new(plan, plan.attr_printer().with_hooks(&mut hooks));
            printer.place = place.clone();
            ops.iter().for_each(|&op| printer.line(op));
            std::mem::take(printer.buffer_mut())
        };
        let texts: Vec<Vec<u8>> = match batch {
            [] | [_] => batch.iter().map(print_chunk).collect(),
            _ => pool.install(|| batch.par_iter().with_max_len(1).map(print_chunk).collect()),
        };
        for text in texts {
            self.buffer_mut().extend_from_slice(&text);
            self.flush_if_full();
        }
    }
}
