//! Folding an op: by its identities, or else by running its semantics on constants.

use terrace_interfaces::{Fold, Folded, IntoFolded, Scalar};
use terrace_ir::{ApFloat, ApInt, Attribute, DenseElements, Ir, List, Model, Op, Type, TypedOp, Value};
use terrace_irdl::Natives;

use super::semantics::{Inputs, Kernel, Semantics};
use crate::ub;

/// On wider integers, one power or division could take minutes.
const WIDEST_FOLDED: u32 = 1 << 14;

/// An op that is being folded, and the constant that each operand is known to be.
#[derive(Clone, Copy)]
pub(crate) struct Folding<'a> {
    pub ir: &'a Ir,
    pub op: Op,
    pub constants: &'a [Option<Attribute>],
}

impl Folding<'_> {
    pub fn lhs(self) -> Value {
        self.op.operand(self.ir, 0)
    }

    pub fn rhs(self) -> Value {
        self.op.operand(self.ir, 1)
    }

    /// The integer that each element of the right operand is.
    pub fn rhs_int(self) -> Option<ApInt> {
        uniform_int(self.constants[1]?)
    }

    pub fn rhs_is(self, test: impl FnOnce(&ApInt) -> bool) -> bool {
        self.rhs_int().is_some_and(|int| test(&int))
    }

    pub fn rhs_float_is(self, test: impl FnOnce(ApFloat) -> bool) -> bool {
        self.constants[1].and_then(uniform_float).is_some_and(test)
    }

    pub fn result_type(self) -> Type {
        self.op.result(self.ir, 0).ty(self.ir)
    }

    /// `value` in each element of the first result, if its shape is static.
    pub fn filled(self, value: i64) -> Option<Folded> {
        filled(self.result_type(), value).map(Folded::Constant)
    }

    /// The operands of the `T` that defines `value`.
    pub fn operands_of<T: TypedOp>(self, value: Value) -> Option<(Value, Value)> {
        binary_operands::<T>(self.ir, value)
    }
}

/// The operands of the binary op `T` that defines `value`.
pub(crate) fn binary_operands<T: TypedOp>(ir: &Ir, value: Value) -> Option<(Value, Value)> {
    let op: Op = value.defined_by::<T>(ir)?.into();
    Some((op.operand(ir, 0), op.operand(ir, 1)))
}

/// The operand of the unary op `T` that defines `value`.
pub(crate) fn unary_operand<T: TypedOp>(ir: &Ir, value: Value) -> Option<Value> {
    Some(value.defined_by::<T>(ir)?.into().operand(ir, 0))
}

/// The integer that a constant is, or is a splat of.
pub(crate) fn uniform_int(constant: Attribute) -> Option<ApInt> {
    constant.as_int().cloned().or_else(|| constant.as_dense().filter(|dense| dense.is_splat())?.int(0))
}

/// The float that a constant is, or is a splat of.
pub(crate) fn uniform_float(constant: Attribute) -> Option<ApFloat> {
    constant.as_float().or_else(|| constant.as_dense().filter(|dense| dense.is_splat())?.float(0))
}

/// Whether `ty` is a scalar type or has a static shape, as the type of a constant must.
pub(crate) fn admits_constants(ty: Type) -> bool {
    !ty.is_shaped() || ty.has_static_shape()
}

/// `element` if `ty` is a scalar type, and else a splat of it, which takes a static shape.
pub(crate) fn splat(ty: Type, element: Attribute) -> Option<Attribute> {
    admits_constants(ty).then(|| if ty.is_shaped() { DenseElements::splat(ty, element).into() } else { element })
}

/// A constant of an integer-like type with `value` in each element.
pub(crate) fn filled(ty: Type, value: i64) -> Option<Attribute> {
    splat(ty, Attribute::int(ty.element_or_self(), value))
}

/// Whether a fold may compute a result element, which is the second argument, from these inputs.
pub(crate) type Admits = fn(&Inputs, Kernel, &Scalar) -> bool;

/// Binds the folds of a dialect.
pub(crate) struct Folds<'a> {
    pub natives: &'a mut Natives,
    pub table: &'static [Semantics],
    /// Applies to the ops that have no condition of their own.
    pub admits: Admits,
    /// Whether a poison operand folds the op to poison.
    pub spreads_poison: bool,
}

impl Folds<'_> {
    /// For ops that stay as they are when an operand is poison.
    pub fn keeping_poison(&mut self) -> Folds<'_> {
        Folds { natives: self.natives, spreads_poison: false, ..*self }
    }

    /// Folds the op called `name` by `identities`, and else if its operands are constants.
    pub fn add<R: IntoFolded + 'static>(&mut self, name: &str, identities: fn(Folding) -> Option<R>) {
        self.add_if(name, identities, self.admits);
    }

    /// Like [`Folds::add`], for the constants that `admits` accepts.
    pub fn add_if<R: IntoFolded + 'static>(
        &mut self,
        name: &str,
        identities: fn(Folding) -> Option<R>,
        admits: Admits,
    ) {
        let Semantics(_, kernels) =
            self.table.iter().find(|row| row.0 == name).expect("an op that folds has semantics");
        let folder = Folder { identities, kernels, admits, spreads_poison: self.spreads_poison };
        self.natives.add_model(name, Model::owned::<dyn Fold>(Box::new(folder)));
    }
}

/// For an op that folds only if its operands are constants.
pub(crate) fn no_identities(_: Folding) -> Option<Folded> {
    None
}

/// For an op that folds whatever the constants are.
pub(crate) fn always(_: &Inputs, _: Kernel, _: &Scalar) -> bool {
    true
}

struct Folder<R> {
    identities: fn(Folding) -> Option<R>,
    kernels: &'static [Kernel],
    admits: Admits,
    spreads_poison: bool,
}

impl<R: IntoFolded> Fold for Folder<R> {
    fn fold(&self, ir: &Ir, op: Op, constants: &[Option<Attribute>]) -> Option<List<Folded>> {
        let folding = Folding { ir, op, constants };
        if let Some(folded) = (self.identities)(folding) {
            return Some(folded.into_folded());
        }
        if self.spreads_poison
            && let Some(&poison) = constants.iter().flatten().find(|&&constant| ub::is_poison(constant))
        {
            return Some(List::from_elem(Folded::Constant(poison), self.kernels.len()));
        }
        if constants.iter().any(|constant| constant.is_none_or(is_too_wide)) {
            return None;
        }
        let results = self.kernels.iter().zip(op.iter_results(ir));
        results
            .map(|(&kernel, result)| compute(folding, kernel, self.admits, result.ty(ir)).map(Folded::Constant))
            .collect()
    }
}

fn is_too_wide(constant: Attribute) -> bool {
    constant.ty().and_then(|ty| ty.element_or_self().int_width()).is_some_and(|width| width > WIDEST_FOLDED)
}

/// Runs `kernel` on each element of the constants. Flags are ignored: any value refines the poison that they might give.
fn compute(folding: Folding, kernel: Kernel, admits: Admits, ty: Type) -> Option<Attribute> {
    let Folding { ir, op, constants } = folding;
    let run = |operands: Option<List<Scalar>>| {
        let operands = operands?;
        let inputs = Inputs::new(ir, op, &operands);
        kernel(&inputs).ok().filter(|result| admits(&inputs, kernel, result))
    };
    if !ty.is_shaped() {
        return run(constants.iter().map(|&constant| Scalar::from_constant(constant?)).collect())?.to_constant(ty);
    }
    let operands: List<DenseElements> =
        constants.iter().map(|&constant| constant?.as_dense()).collect::<Option<_>>()?;
    if operands.iter().any(|dense| dense.ty().shape() != ty.shape()) {
        return None;
    }
    let at = |index| run(operands.iter().map(|&dense| Scalar::from_element(dense, index)).collect());
    if operands.iter().all(|dense| dense.is_splat()) {
        return splat(ty, at(0)?.to_constant(ty.element_or_self())?);
    }
    let indices = 0..operands.first()?.len();
    let dense = if ty.element_or_self().is_float() {
        let floats: Option<Vec<_>> = indices.map(|index| at(index)?.as_float()).collect();
        DenseElements::from_floats(ty, floats?, ir.blobs())
    } else {
        let ints: Option<Vec<_>> = indices.map(|index| at(index)?.as_int().cloned()).collect();
        DenseElements::from_ints(ty, ints?, ir.blobs())
    };
    Some(dense.into())
}
