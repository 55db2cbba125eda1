//! The mixed radix of `affine.delinearize_index` and `affine.linearize_index`.

use terrace_interfaces::Folded;
use terrace_ir::{Attribute, Ir, List, Rewriter, Type, Value};

use super::{DelinearizeIndex, LinearizeIndex};

/// The size of each digit. Only the first can be absent.
#[doc(hidden)]
pub type Basis = List<Option<Folded>>;

fn padded(digits: usize, statics: &[i64], dynamic: &[Value]) -> Basis {
    let missing = std::iter::repeat_n(None, digits.saturating_sub(statics.len()));
    missing.chain(Folded::merge(statics, dynamic).into_iter().map(Some)).collect()
}

fn split(basis: &[Option<Folded>]) -> (List<i64>, List<Value>) {
    Folded::split(&basis.iter().flatten().copied().collect::<List<_>>())
}

/// The sizes that take part in the arithmetic: all but that of the first digit.
pub(super) fn inner_sizes(basis: &[Option<Folded>]) -> List<Folded> {
    basis.iter().skip(1).flatten().copied().collect()
}

/// The number that a size is written as, unless it is an operand.
pub(super) fn static_size(size: Option<Folded>) -> Option<i64> {
    match size? {
        Folded::Constant(constant) => constant.as_i64(),
        Folded::Value(_) => None,
    }
}

impl DelinearizeIndex {
    /// Creates one with a result for each entry of `basis`, and returns those.
    pub fn build(rw: &mut Rewriter, index: Value, basis: &[Option<Folded>]) -> List<Value> {
        let (statics, dynamic) = split(basis);
        Self::create(rw, &vec![Type::index(); basis.len()], index, &dynamic, &statics).results(rw)
    }

    /// The size of each result.
    pub fn basis(self, ir: &Ir) -> Basis {
        padded(self.result_count(ir), self.static_basis(ir), &self.dynamic_basis(ir))
    }
}

impl LinearizeIndex {
    /// Creates one from `digits` and an entry of `basis` for each, and returns its result.
    pub fn build(rw: &mut Rewriter, digits: &[Value], basis: &[Option<Folded>], is_disjoint: bool) -> Value {
        let (statics, dynamic) = split(basis);
        let op = Self::create(rw, digits, &dynamic, &statics);
        if is_disjoint {
            op.set_disjoint(rw, Attribute::unit());
        }
        op.linear_index(rw)
    }

    /// The size of each digit.
    pub fn basis(self, ir: &Ir) -> Basis {
        padded(self.operand_range(ir, 0).len(), self.static_basis(ir), &self.dynamic_basis(ir))
    }

    /// Whether each digit is promised to be at least zero and below its size.
    pub fn is_disjoint(self, ir: &Ir) -> bool {
        self.disjoint(ir).as_bool() != Some(false)
    }
}
