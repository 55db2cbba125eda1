//! Handles that create ops as they are computed with, so that a lowering reads like the formula that it builds.
//!
//! A handle remembers the stablehlo type of its elements, which may be unsigned, while its value is signless.

mod control;
mod convert;
mod nest;
mod scalar;
mod tensor;

use std::cell::RefCell;

pub(crate) use control::PartFunction;
pub(crate) use convert::widened;
pub(crate) use nest::{Nest, loop_dims};
pub(crate) use scalar::{Kind, Scalar};
pub(crate) use tensor::{Tensor, signless_elements, wrapped_scalar};
use terrace_ir::{Attribute, OpState, Rewriter, Type, Value};

/// Hides the lifetimes of a rewriter that many handles share.
pub(crate) trait SharedRewriter {
    fn lend(&self, task: &mut dyn FnMut(&mut Rewriter));
}

impl SharedRewriter for RefCell<&mut Rewriter<'_>> {
    fn lend(&self, task: &mut dyn FnMut(&mut Rewriter)) {
        task(&mut self.borrow_mut());
    }
}

/// Creates ops at the insertion point of a rewriter.
#[derive(Clone, Copy)]
pub(crate) struct Builder<'a>(&'a dyn SharedRewriter);

impl<'a> Builder<'a> {
    pub fn new(rewriter: &'a dyn SharedRewriter) -> Self {
        Self(rewriter)
    }

    /// Runs `task`, which must not use any handle, on the rewriter.
    pub fn with<T>(self, task: impl FnOnce(&mut Rewriter) -> T) -> T {
        let (mut task, mut result) = (Some(task), None);
        self.0.lend(&mut |rw| result = task.take().map(|task| task(rw)));
        result.expect("the task has run")
    }

    /// Creates the op called `name`, with one result.
    pub fn create(self, name: &str, operands: &[Value], ty: Type, attributes: &[(&str, Attribute)]) -> Value {
        self.with(|rw| {
            let mut state = OpState::new(rw.context().op_def(name).expect("the pass checks for its dialects"));
            state.set_operands(operands.into());
            state.result_types_mut().push(ty);
            attributes.iter().for_each(|&(name, value)| state.set_attribute(name, value));
            rw.create(&state).result(rw, 0)
        })
    }
}
