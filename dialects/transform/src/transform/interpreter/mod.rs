//! `--transform-interpreter`, and the interfaces that give transform ops their meaning.

mod bufferization;
mod cleanup;
mod coalesce;
mod control;
mod handles;
mod jam;
mod layouts;
mod loops;
mod navigation;
mod outline;
mod pass;
mod peel;
mod reports;
mod siblings;
mod sizes;
mod state;
mod structured;
mod tiling;
mod tracker;
mod unroll;
mod vectors;

use terrace_interfaces::PatternSet;
use terrace_ir::{Diagnostic, Ir, Model, Op, Rewriter, TypedOp, interface};
use terrace_irdl::Natives;

pub use pass::register_passes;
pub use state::State;
pub use tracker::Member;

/// Why a transform op did not succeed.
#[derive(Debug)]
pub enum Failure {
    /// It did not apply, and left the payload valid. An op around it may go on regardless.
    Silenceable(Diagnostic),
    /// The script stops.
    Definite(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Definite(error)
    }
}

impl From<Failure> for Diagnostic {
    fn from(failure: Failure) -> Self {
        let (Failure::Silenceable(error) | Failure::Definite(error)) = failure;
        error
    }
}

/// What running a transform op comes to.
pub type Outcome<T = ()> = Result<T, Failure>;

/// An op that the transform interpreter can run. It consumes the operands on which it has a `Free` effect.
pub trait Transform: Send + Sync {
    /// Runs `op`, which is in [`State::script`], on the payload in `rw`. Results that it does not set are empty.
    fn apply(&self, op: Op, state: &mut State, rw: &mut Rewriter) -> Outcome;
}
interface!(Transform);

/// An op that stands for some patterns inside `transform.apply_patterns`.
pub trait PatternDescriptor: Send + Sync {
    /// Adds the patterns that `op` stands for.
    fn populate(&self, script: &Ir, op: Op, patterns: &mut PatternSet);
}
interface!(PatternDescriptor);

impl<F: Fn(&Ir, Op, &mut PatternSet) + Send + Sync> PatternDescriptor for F {
    fn populate(&self, script: &Ir, op: Op, patterns: &mut PatternSet) {
        self(script, op, patterns);
    }
}

/// Makes `apply` the [`Transform`] model of the op that it takes.
pub fn define_transform<T: TypedOp>(natives: &mut Natives, apply: fn(T, &mut State, &mut Rewriter) -> Outcome) {
    struct Typed<T>(fn(T, &mut State, &mut Rewriter) -> Outcome);
    impl<T: TypedOp> Transform for Typed<T> {
        fn apply(&self, op: Op, state: &mut State, rw: &mut Rewriter) -> Outcome {
            self.0(T::wrap(op), state, rw)
        }
    }
    natives.add_model(T::NAME, Model::owned::<dyn Transform>(Box::new(Typed(apply))));
}

pub(super) fn bind(natives: &mut Natives) {
    bufferization::bind(natives);
    cleanup::bind(natives);
    coalesce::bind(natives);
    control::bind(natives);
    handles::bind(natives);
    layouts::bind(natives);
    loops::bind(natives);
    navigation::bind(natives);
    outline::bind(natives);
    peel::bind(natives);
    reports::bind(natives);
    siblings::bind(natives);
    structured::bind(natives);
    vectors::bind(natives);
    tiling::bind(natives);
}
