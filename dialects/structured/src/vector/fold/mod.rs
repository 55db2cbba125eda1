//! The folds.

mod extract;
mod insert;
mod rearrange;
mod transfer;

use terrace_dialects_base::ub;
use terrace_interpreter::Layout;
use terrace_ir::{Attribute, DenseElements, Ir, Type};
use terrace_irdl::Natives;

pub(super) use transfer::are_disjoint;

/// What is known of the operands of an op.
type Constants<'a> = &'a [Option<Attribute>];

pub(super) fn bind(natives: &mut Natives) {
    extract::bind(natives);
    insert::bind(natives);
    rearrange::bind(natives);
    transfer::bind(natives);
}

fn poison() -> Attribute {
    ub::PoisonAttr::get()
}

fn if_poison(constant: Option<Attribute>) -> Option<Attribute> {
    constant.filter(|&constant| ub::is_poison(constant))
}

pub(super) fn splat(ty: Type, element: Attribute) -> Attribute {
    if ty.is_vector() { DenseElements::splat(ty, element).into() } else { element }
}

fn dense(ir: &Ir, ty: Type, elements: impl IntoIterator<Item = Attribute>) -> Attribute {
    DenseElements::from_attributes(ty, elements, ir.blobs()).into()
}

/// `constant` as a `ty`, if all its elements are the same.
fn resized_splat(constant: Option<Attribute>, ty: Type) -> Option<Attribute> {
    Some(splat(ty, constant?.as_dense()?.splat_value()?))
}

/// The elements of `constant` at the positions of `lanes`, as a vector or a number of the type `ty`.
fn picked(ir: &Ir, constant: Option<Attribute>, lanes: &Layout, ty: Type) -> Option<Attribute> {
    let whole = constant?.as_dense().filter(|whole| !whole.ty().is_scalable() && !whole.is_splat())?;
    let mut elements = lanes.positions().map(|position| whole.get(position as usize));
    if ty.is_vector() { Some(dense(ir, ty, elements)) } else { elements.next() }
}
