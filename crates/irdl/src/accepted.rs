//! Remembering which ops met their constraints. The answer depends only on an op's types and properties, and a
//! program has few combinations of those.

use std::cell::RefCell;

use terrace_ir::{Attribute, Ir, Op, OpDef, Type};

const FEWEST_LINES: usize = 16;
const MOST_LINES: usize = 1024;
const MAX_TYPES: usize = 5;
const MAX_PROPERTIES: usize = 4;

/// All that the constraints of a small op can see.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    def: &'static OpDef,
    operand_count: usize,
    types: [Option<Type>; MAX_TYPES],
    properties: [Option<Attribute>; MAX_PROPERTIES],
}

/// It grows with its misses, since the pages of a whole one would be a tenth of all that a short run touches.
struct Cache {
    /// A power of two of them, or none.
    lines: Vec<Option<Shape>>,
    misses: usize,
}

thread_local! {
    static ACCEPTED: RefCell<Cache> = const { RefCell::new(Cache { lines: Vec::new(), misses: 0 }) };
}

impl Shape {
    #[inline]
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let (operand_count, properties) = (op.operand_count(ir), op.properties(ir));
        if operand_count + op.result_count(ir) > MAX_TYPES || properties.len() > MAX_PROPERTIES {
            return None;
        }
        let mut shape =
            Self { def: op.def(ir), operand_count, types: [None; MAX_TYPES], properties: [None; MAX_PROPERTIES] };
        let (operands, results) = shape.types.split_at_mut(operand_count);
        operands.iter_mut().zip(op.iter_operands(ir)).for_each(|(slot, value)| *slot = Some(value.ty(ir)));
        results.iter_mut().zip(op.iter_results(ir)).for_each(|(slot, value)| *slot = Some(value.ty(ir)));
        shape.properties.iter_mut().zip(properties).for_each(|(slot, &value)| *slot = value);
        Some(shape)
    }

    #[inline]
    fn line(&self, lines: usize) -> usize {
        let key = (self.def.key(), self.types[0], self.types[1], self.types[2], self.properties[0]);
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, key) as usize & lines.wrapping_sub(1)
    }

    #[inline]
    pub fn was_accepted(&self) -> bool {
        ACCEPTED.with_borrow(|cache| {
            cache.lines.get(self.line(cache.lines.len())).is_some_and(|line| line.as_ref() == Some(self))
        })
    }

    pub fn accept(self) {
        ACCEPTED.with_borrow_mut(|Cache { lines, misses }| {
            *misses += 1;
            if *misses > lines.len() && lines.len() < MOST_LINES {
                *lines = vec![None; (4 * lines.len()).max(FEWEST_LINES)];
            }
            let line = self.line(lines.len());
            lines[line] = Some(self);
        });
    }
}
