//! A memref's layout as strides and an offset.

use crate::{List, list};

use crate::{AffineExpr, AffineExprKind, AffineOp, DYNAMIC, Type};

type Strides = List<i64>;

impl Type {
    /// The step along each dimension of a ranked memref and the position of its first element, any of which may be
    /// [`DYNAMIC`]. `None` if its layout cannot be said that way.
    pub fn strides_and_offset(self) -> Option<(Strides, i64)> {
        let shape = self.shape().filter(|_| self.is_memref())?;
        let Some(layout) = self.layout() else { return Some((row_major_strides(shape), 0)) };
        if let Some((offset, strides)) = layout.as_strided() {
            return Some((strides.into(), offset));
        }
        let &[position] = layout.as_affine_map()?.results() else { return None };
        let mut sum = (list![0; shape.len()], 0);
        accumulate(position, 1, &mut sum)?;
        Some(sum)
    }
}

/// As in MLIR, the strides outside an empty dimension count as dynamic.
fn row_major_strides(shape: &[i64]) -> Strides {
    let mut strides: Strides = list![1; shape.len()];
    for inner in (1..shape.len()).rev() {
        strides[inner - 1] = if shape[inner] > 0 { product(strides[inner], shape[inner]) } else { DYNAMIC };
    }
    strides
}

/// Adds `factor * expr` to the strides and offset in `sum`, unless `expr` is not linear in the dimensions.
fn accumulate(expr: AffineExpr, factor: i64, sum: &mut (Strides, i64)) -> Option<()> {
    let value = |symbolic: AffineExpr| product(factor, symbolic.as_constant().unwrap_or(DYNAMIC));
    match expr.kind() {
        _ if expr.is_symbolic_or_constant() => add(&mut sum.1, value(expr)),
        AffineExprKind::Dim(position) => add(sum.0.get_mut(position as usize)?, factor),
        AffineExprKind::Binary(AffineOp::Add, lhs, rhs) => {
            accumulate(lhs, factor, sum)?;
            accumulate(rhs, factor, sum)?;
        }
        AffineExprKind::Binary(AffineOp::Mul, lhs, rhs) => {
            let (term, scale) = if rhs.is_symbolic_or_constant() { (lhs, rhs) } else { (rhs, lhs) };
            scale.is_symbolic_or_constant().then(|| accumulate(term, value(scale), sum))??;
        }
        _ => return None,
    }
    Some(())
}

fn product(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_mul(b).unwrap_or(DYNAMIC) }
}

fn add(sum: &mut i64, term: i64) {
    *sum = if *sum == DYNAMIC || term == DYNAMIC { DYNAMIC } else { sum.checked_add(term).unwrap_or(DYNAMIC) };
}
