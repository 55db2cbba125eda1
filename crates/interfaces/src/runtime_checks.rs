//! Requirements that can be checked only while a program runs.

use terrace_ir::{Op, Rewriter, Value, interface};

/// Takes an `i1` that must be true, and what is wrong if it is not.
pub type RequireAtRuntime<'a> = &'a mut dyn FnMut(&mut Rewriter, Value, &str);

/// An op that can check its operands before it runs. A function is a model.
pub trait RuntimeVerifiable: Send + Sync {
    /// Builds each condition at the insertion point, which is before `op`, and hands it to `require`.
    fn build_checks(&self, rw: &mut Rewriter, op: Op, require: RequireAtRuntime);
}
interface!(RuntimeVerifiable);

impl<F: Fn(&mut Rewriter, Op, RequireAtRuntime) + Send + Sync> RuntimeVerifiable for F {
    fn build_checks(&self, rw: &mut Rewriter, op: Op, require: RequireAtRuntime) {
        self(rw, op, require);
    }
}
