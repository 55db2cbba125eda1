//! Vectors.

use super::{Generator, Kind, Statement, Type, Value};

pub(super) const STATEMENTS: &[Statement] = &[arithmetic, extract, insert, rearrange, reduce, transfer, transfer];

impl Generator {
    pub(super) fn new_vector(&mut self, ty: &Type) -> Value {
        let op = match self.rng.bool() {
            true => format!("arith.constant dense<{}> : {ty}", self.literals(&ty.shape, ty.element)),
            false => format!("vector.broadcast {} : {} to {ty}", self.number(ty.element), ty.element),
        };
        self.define(ty.clone(), op)
    }

    /// An operand that masks lanes of `shape`.
    fn mask(&mut self, shape: &[i64]) -> Value {
        let (bounds, ty) = (
            self.indices(&shape.iter().map(|size| size + 2).collect::<Vec<_>>()),
            Type::array(Kind::Vector, shape, "i1"),
        );
        self.hidden(ty.clone(), format_args!("vector.create_mask {bounds} : {ty}"))
    }
}

fn arithmetic(g: &mut Generator) {
    let vector = g.array(Kind::Vector);
    g.compute(&vector.ty);
}

fn extract(g: &mut Generator) {
    let vector = g.array(Kind::Vector);
    g.element(&vector);
}

fn insert(g: &mut Generator) {
    let vector = g.array(Kind::Vector);
    let (element, indices, ty) = (g.number(vector.ty.element), g.indices(&vector.ty.shape), &vector.ty);
    g.define(ty.clone(), format_args!("vector.insert {element}, {vector} [{indices}] : {} into {ty}", ty.element));
}

fn rearrange(g: &mut Generator) {
    let (vector, choice) = (g.array(Kind::Vector), g.rng.u8(..3));
    let (op, shape) = match (&vector.ty.shape[..], choice) {
        (&[rows, columns], 0) => (format!("transpose {vector}, [1, 0]"), vec![columns, rows]),
        (&[rows, columns], 1) => (format!("shape_cast {vector}"), vec![columns, rows]),
        (&[size], 0 | 1) => (format!("broadcast {vector}"), vec![g.rng.i64(1..4), size]),
        (shape, _) => {
            let ([offsets, sizes, _], ones) = (g.slice(shape), vec![1; shape.len()]);
            (
                format!(
                    "extract_strided_slice {vector} {{offsets = {offsets:?}, sizes = {sizes:?}, strides = {ones:?}}}"
                ),
                sizes,
            )
        }
    };
    let ty = vector.ty.with_shape(&shape);
    g.define(ty.clone(), format_args!("vector.{op} : {} to {ty}", vector.ty));
}

fn reduce(g: &mut Generator) {
    let Some(vector) = g.find(|ty| ty.kind == Kind::Vector && !ty.is_float()) else { return };
    let (dim, mut kept) = (g.rng.usize(..vector.ty.shape.len()), vector.ty.shape.clone());
    kept.remove(dim);
    let ty = if kept.is_empty() { Type::number(vector.ty.element) } else { vector.ty.with_shape(&kept) };
    let (kind, acc) = (g.pick(&["add", "mul", "minsi", "maxui", "xor"]), g.value(&ty));
    let op = format!("vector.multi_reduction <{kind}>, {vector}, {acc} [{dim}] : {} to {ty}", vector.ty);
    let masked = g
        .rng
        .bool()
        .then(|| g.mask(&vector.ty.shape))
        .map(|mask| format!("vector.mask {mask} {{ {op} }} : {} -> {ty}", mask.ty));
    g.define(ty, masked.unwrap_or(op));
}

/// A read or a write that may stick out of its base, be transposed and have a mask.
fn transfer(g: &mut Generator) {
    let kind = g.pick(&[Kind::Buffer, Kind::Tensor]);
    let base = g.array(kind);
    let mut along: Vec<usize> = (0..base.ty.shape.len()).collect();
    let dims = |dims: &[usize]| super::list(dims.iter().map(|dim| format!("d{dim}")));
    let (all, lanes): (_, Vec<i64>) = (dims(&along), along.iter().map(|_| g.rng.i64(1..=4)).collect());
    along.retain(|&dim| dim == 0 && lanes.len() == 1 || g.rng.u8(..5) > 0);
    along.extend(Some(0).filter(|_| along.is_empty()));
    let shape = |along: &[usize]| along.iter().map(|&dim| lanes[dim]).collect::<Vec<_>>();
    let mask = if g.rng.u8(..3) == 0 { format!(", {}", g.mask(&shape(&along))) } else { String::new() };
    g.rng.shuffle(&mut along);
    let (ty, place) =
        (Type::array(Kind::Vector, &shape(&along), base.ty.element), format!("{base}[{}]", g.indices(&base.ty.shape)));
    let map = format!("{{permutation_map = affine_map<({all}) -> ({})>}}", dims(&along));
    if g.rng.bool() {
        let padding = g.number(ty.element);
        g.define(ty.clone(), format_args!("vector.transfer_read {place}, {padding}{mask} {map} : {}, {ty}", base.ty));
        return;
    }
    let write = format!("vector.transfer_write {}, {place}{mask} {map} : {ty}, {}", g.value(&ty), base.ty);
    if kind == Kind::Buffer { g.line(write) } else { _ = g.define(base.ty, write) }
}
