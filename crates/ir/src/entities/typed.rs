//! Ops of a known kind, and the things that can stand for a list of values.

use super::{Op, Value};
use crate::{Ir, List, OpDef, list, op_tag};

/// An [`Op`] that is known to be of one kind. These types are generated from IRDL.
pub trait TypedOp: Copy + Into<Op> + Send + Sync + 'static {
    /// The full name, such as `arith.addi`.
    const NAME: &'static str;
    /// What [`OpDef::tag`] is for this kind.
    #[doc(hidden)]
    const TAG: u64 = op_tag(Self::NAME);

    /// The definition of this kind.
    fn definition() -> &'static OpDef;

    /// Takes the caller's word that `op` is of this kind. [`Op::cast`] checks.
    fn wrap(op: Op) -> Self;
}

/// A value, a list of values, or an op standing for its results.
pub trait IntoValues: sealed::IntoValues {
    /// The values.
    fn into_values(self, ir: &Ir) -> List<Value>;
}

impl IntoValues for Value {
    #[inline]
    fn into_values(self, _: &Ir) -> List<Value> {
        list![self]
    }
}

impl IntoValues for Op {
    #[inline]
    fn into_values(self, ir: &Ir) -> List<Value> {
        self.results(ir)
    }
}

impl<T: TypedOp> IntoValues for T {
    fn into_values(self, ir: &Ir) -> List<Value> {
        self.into().results(ir)
    }
}

macro_rules! lists_of_values {
    ($($list:ty),*) => {$(
        impl IntoValues for $list {
            #[inline]
            fn into_values(self, _: &Ir) -> List<Value> {
                List::from_slice(&self)
            }
        }
    )*};
}
lists_of_values!(&[Value], Vec<Value>, &Vec<Value>, List<Value>, &List<Value>);

impl<const N: usize> IntoValues for [Value; N] {
    fn into_values(self, _: &Ir) -> List<Value> {
        List::from_slice(&self)
    }
}

/// What a pattern's first parameter can be: one kind of op, or [`Op`] for any.
pub trait PatternRoot: sealed::PatternRoot + 'static {
    /// The name of the ops that it matches; `None` for all.
    const ROOT: Option<&'static str>;

    /// `op`, which has that name.
    fn from_root(op: Op) -> Self;
}

impl PatternRoot for Op {
    const ROOT: Option<&'static str> = None;

    fn from_root(op: Op) -> Self {
        op
    }
}

impl<T: TypedOp> PatternRoot for T {
    const ROOT: Option<&'static str> = Some(T::NAME);

    fn from_root(op: Op) -> Self {
        T::wrap(op)
    }
}

mod sealed {
    use super::{List, Op, TypedOp, Value};

    pub trait IntoValues {}
    impl IntoValues for Value {}
    impl IntoValues for Op {}
    impl<T: TypedOp> IntoValues for T {}
    impl<const N: usize> IntoValues for [Value; N] {}
    impl IntoValues for &[Value] {}
    impl IntoValues for Vec<Value> {}
    impl IntoValues for &Vec<Value> {}
    impl IntoValues for List<Value> {}
    impl IntoValues for &List<Value> {}

    pub trait PatternRoot {}
    impl PatternRoot for Op {}
    impl<T: TypedOp> PatternRoot for T {}
}
