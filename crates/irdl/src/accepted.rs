//! Remembering which ops met their constraints. The answer depends only on an op's types and properties, and a
//! program has few combinations of those.

use std::cell::Cell;

use terrace_ir::{Attribute, Ir, Op, OpDef, Type};

const LINES: usize = 1024;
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

thread_local! {
    static ACCEPTED: [Cell<Option<Shape>>; LINES] = const { [const { Cell::new(None) }; LINES] };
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
    fn line(&self) -> usize {
        let key = (self.def.key(), self.types[0], self.types[1], self.types[2], self.properties[0]);
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, key) as usize % LINES
    }

    #[inline]
    pub fn was_accepted(&self) -> bool {
        ACCEPTED.with(|lines| lines[self.line()].get() == Some(*self))
    }

    pub fn accept(self) {
        ACCEPTED.with(|lines| lines[self.line()].set(Some(self)));
    }
}
