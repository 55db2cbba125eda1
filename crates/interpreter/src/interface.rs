//! How an op takes part in interpretation.

use terrace_ir::{List, Model, Op, PatternRoot, TypedOp, interface, list};

use crate::{Datum, Machine, Outcome};

/// An op that says what it does when it runs. An op that maps scalars to scalars needs only `ScalarSemantics`.
pub trait Interpret: Send + Sync {
    /// Runs `op` and gives its results. It reads operands from `machine`, and runs its regions there.
    fn interpret(&self, machine: &mut Machine, op: Op) -> Outcome<List<Datum>>;
}
interface!(Interpret);

/// What the meaning of an op may return for its results.
pub trait IntoData: sealed::IntoData {
    /// One datum for each result.
    fn into_data(self) -> List<Datum>;
}

impl IntoData for () {
    fn into_data(self) -> List<Datum> {
        List::new()
    }
}

impl<T: Into<Datum>> IntoData for T {
    fn into_data(self) -> List<Datum> {
        list![self.into()]
    }
}

impl IntoData for List<Datum> {
    fn into_data(self) -> List<Datum> {
        self
    }
}

/// A function as the [`Interpret`] model of the op that it takes, with that op's name.
pub fn meaning<T: TypedOp, R: IntoData + 'static>(run: fn(T, &mut Machine) -> Outcome<R>) -> (&'static str, Model) {
    meaning_for(T::NAME, run)
}

/// A function of a typed op, or of any [`Op`], as the [`Interpret`] model of the op called `name`.
pub fn meaning_for<T: PatternRoot, R: IntoData + 'static>(
    name: &'static str,
    run: fn(T, &mut Machine) -> Outcome<R>,
) -> (&'static str, Model) {
    struct Hook<T, R>(fn(T, &mut Machine) -> Outcome<R>);
    impl<T: PatternRoot, R: IntoData> Interpret for Hook<T, R> {
        fn interpret(&self, machine: &mut Machine, op: Op) -> Outcome<List<Datum>> {
            self.0(T::from_root(op), machine).map(R::into_data)
        }
    }
    (name, Model::owned::<dyn Interpret>(Box::new(Hook(run))))
}

mod sealed {
    use super::{Datum, List};

    pub trait IntoData {}
    impl IntoData for () {}
    impl<T: Into<Datum>> IntoData for T {}
    impl IntoData for List<Datum> {}
}
