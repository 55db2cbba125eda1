//! Shrinking a program while it stays valid and interesting.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod moves;

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use moves::{MOVES, Move};
use terrace_ir::{Ir, Op, Rewriter, verify};
use terrace_text::{PrintOptions, print_to_string};

/// Shrinks the verified `module` in place, and gives its text. `is_interesting` is asked about the text of each smaller
/// program that verifies, and its first error ends the search.
pub fn reduce<E>(
    ir: &mut Ir,
    module: Op,
    is_interesting: &mut dyn FnMut(&str) -> Result<bool, E>,
) -> Result<String, E> {
    let (text, rw) = (text_of(ir, module), Rewriter::new(ir));
    let mut search = Search {
        size: size_of(&rw, module, &text),
        rw,
        module,
        text,
        is_interesting,
        hasher: RandomState::new(),
        tried: HashSet::new(),
    };
    loop {
        let size = search.size;
        MOVES.iter().try_for_each(|&apply| search.sweep(apply))?;
        if search.size == size {
            return Ok(search.text);
        }
    }
}

fn text_of(ir: &Ir, module: Op) -> String {
    print_to_string(ir, module, &PrintOptions::default())
}

/// What each accepted move lowers: the ops other than constants, then all ops, then the length of the text.
type Size = (usize, usize, usize);

fn size_of(ir: &Ir, module: Op, text: &str) -> Size {
    let constants = module.walk(ir).filter(|op| op.has_trait(ir, terrace_ir::Trait::ConstantLike)).count();
    let ops = module.walk(ir).count();
    (ops - constants, ops, text.len())
}

struct Search<'a, 'ir, E> {
    rw: Rewriter<'ir>,
    module: Op,
    text: String,
    size: Size,
    is_interesting: &'a mut dyn FnMut(&str) -> Result<bool, E>,
    hasher: RandomState,
    /// The hashes of the texts that were asked about.
    tried: HashSet<u64>,
}

impl<E> Search<'_, '_, E> {
    /// Tries a move on all ops at once, then on each half of them, and so on down to single ops.
    fn sweep(&mut self, apply: Move) -> Result<(), E> {
        let mut chunk = usize::MAX;
        while chunk > 1 {
            // Users come before what they use, and an op before what it holds.
            let mut ops = self.module.post_order(&self.rw);
            ops.pop();
            ops.reverse();
            chunk = ops.len().min(chunk.div_ceil(2)).max(1);
            ops.chunks(chunk).try_for_each(|ops| self.attempt(apply, ops))?;
        }
        Ok(())
    }

    fn attempt(&mut self, apply: Move, ops: &[Op]) -> Result<(), E> {
        let (transaction, mut has_changed) = (self.rw.begin(), false);
        for &op in ops {
            if op.is_alive(&self.rw) && self.module.contains(&self.rw, op) {
                self.rw.focus(op);
                has_changed |= self.rw.attempt(|rw| apply(rw, op)).is_some();
            }
        }
        self.rw.set_insertion_point(None);
        let verdict = if has_changed { self.judge() } else { Ok(false) };
        match verdict {
            Ok(true) => self.rw.commit(transaction),
            _ => self.rw.roll_back(transaction),
        }
        verdict.map(drop)
    }

    /// Whether the program as it is now is to be kept.
    fn judge(&mut self) -> Result<bool, E> {
        if verify(&self.rw, self.module).is_err() {
            return Ok(false);
        }
        let text = text_of(&self.rw, self.module);
        let size = size_of(&self.rw, self.module, &text);
        let is_kept =
            size < self.size && self.tried.insert(self.hasher.hash_one(&text)) && (self.is_interesting)(&text)?;
        if is_kept {
            (self.text, self.size) = (text, size);
        }
        Ok(is_kept)
    }
}
