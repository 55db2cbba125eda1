//! The Winograd ops as loops that multiply each tile by constant matrices.

use terrace_dialects_base::arith;
use terrace_dialects_core::{affine, scf, shaped, tensor};
use terrace_interfaces::{Folded, IteratorType, LoopBounds, Slice};
use terrace_ir::{AffineExpr, AffineMap, Attribute, DYNAMIC, DenseElements, List, Op, Rewriter, Type, TypedOp, Value};

use super::winograd_matrices::{Matrix, matrices};
use crate::linalg::{
    Fill, Generic, Matmul, WinogradConv2DFmr, WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform,
    build_named,
};

/// Replaces a Winograd op on floats, whose tiles have static sizes, with loops. Gives the outermost.
#[doc(hidden)]
pub fn decompose_winograd(rw: &mut Rewriter, op: Op) -> Option<Op> {
    let fmr = WinogradConv2DFmr::from_attribute(op.attribute(rw, "fmr")?)?;
    let (source, dest) = (op.operand(rw, 0), op.operand(rw, 1));
    let tiled = if op.is::<WinogradOutputTransform>(rw) { source } else { dest };
    let (&[height, width, ..], element) = (tiled.ty(rw).shape()?, source.ty(rw).element_or_self()) else { return None };
    (element.is_float() && element == dest.ty(rw).element_or_self() && height != DYNAMIC && width != DYNAMIC)
        .then_some(())?;
    let step = Step { fmr, tile: [height, width], source, dest };
    rw.focus(op);
    let result = match op.name(rw).as_str() {
        WinogradFilterTransform::NAME => step.filter(rw),
        WinogradInputTransform::NAME => step.input(rw),
        WinogradOutputTransform::NAME => step.output(rw),
        _ => return None,
    };
    rw.replace(op, result);
    result.defining_op(rw)
}

struct Step {
    fmr: WinogradConv2DFmr,
    /// The sizes of a tile in Winograd's domain. An axis of size 1 is not transformed.
    tile: [i64; 2],
    source: Value,
    dest: Value,
}

/// The slice at `offsets` that has `sizes` in two dimensions from `first`, and size 1 in the others.
fn plane(offsets: &[Folded], first: usize, sizes: [i64; 2]) -> Slice {
    let mut all = List::from_elem(Folded::index(1), offsets.len());
    all[first..first + 2].copy_from_slice(&sizes.map(Folded::index));
    shaped::whole_slice(&all).with_offsets(offsets.into())
}

fn extract(rw: &mut Rewriter, source: Value, offsets: &[Folded], first: usize, sizes: [i64; 2]) -> Value {
    let ty = Type::tensor(&sizes, source.ty(rw).element_or_self());
    tensor::ExtractSlice::build_as(rw, ty, source, &plane(offsets, first, sizes)).result(rw)
}

impl Step {
    /// `size` on each axis that is transformed, and 1 on the other.
    fn sizes(&self, size: i64) -> [i64; 2] {
        self.tile.map(|tile| if tile == 1 { 1 } else { size })
    }

    /// Loops over `dimensions` of `counted`, and carries the destination through `body`.
    fn for_each(
        &self,
        rw: &mut Rewriter,
        counted: Value,
        dimensions: &[usize],
        body: impl FnOnce(&mut Rewriter, &[Folded], Value) -> Value,
    ) -> Value {
        let lower = Folded::from(arith::constant_index(rw, 0));
        let uppers: List<Folded> =
            dimensions.iter().map(|&dimension| shaped::dim_size(rw, counted, dimension)).collect();
        let uppers = shaped::index_values(rw, &uppers);
        let step = Folded::from(arith::constant_index(rw, 1));
        let bounds: Vec<_> = uppers.iter().map(|&upper| LoopBounds::new(lower, upper.into(), step)).collect();
        scf::build_loop_nest(rw, &bounds, &[self.dest], |rw, counters, carried| {
            let counters: List<Folded> = counters.iter().map(|&counter| counter.into()).collect();
            List::from_slice(&[body(rw, &counters, carried[0])])
        })[0]
    }

    /// Where the tile in row `at[0]` and column `at[1]` of image `at[2]` and channel `at[3]` starts in an NHWC image.
    fn place_in_image(&self, rw: &mut Rewriter, at: &[Folded]) -> [Folded; 4] {
        let strides = self.sizes(self.fmr.sizes().0);
        let [row, column] = [0, 1].map(|axis| affine::folded_expr(rw, AffineExpr::dim(0) * strides[axis], &[at[axis]]));
        [at[2], row, column, at[3]]
    }

    fn filter(&self, rw: &mut Rewriter) -> Value {
        self.for_each(rw, self.source, &[0, 3], |rw, at, dest| {
            let zero = Folded::from(arith::constant_index(rw, 0));
            let filter = extract(rw, self.source, &[at[0], zero, zero, at[1]], 1, self.sizes(self.fmr.sizes().1));
            let tile = self.transform(rw, filter, matrices(self.fmr).filter, None);
            tensor::InsertSlice::build(rw, tile, dest, &plane(&[zero, zero, at[1], at[0]], 0, self.tile)).result(rw)
        })
    }

    fn input(&self, rw: &mut Rewriter) -> Value {
        self.for_each(rw, self.dest, &[2, 3, 4, 5], |rw, at, dest| {
            let place = self.place_in_image(rw, at);
            let window = extract(rw, self.source, &place, 1, self.tile);
            let tile = self.transform(rw, window, matrices(self.fmr).input, None);
            let offsets = [&[Folded::index(0); 2], at].concat();
            tensor::InsertSlice::build(rw, tile, dest, &plane(&offsets, 0, self.tile)).result(rw)
        })
    }

    fn output(&self, rw: &mut Rewriter) -> Value {
        let (matrices, sizes) = (matrices(self.fmr), self.sizes(self.fmr.sizes().0));
        let scale = self.tile.iter().filter(|&&size| size != 1).map(|_| f64::from(matrices.scale)).product::<f64>();
        self.for_each(rw, self.source, &[2, 3, 4, 5], |rw, at, dest| {
            let tile = extract(rw, self.source, &[&[Folded::index(0); 2], at].concat(), 0, self.tile);
            let place = self.place_in_image(rw, at);
            let old = extract(rw, dest, &place, 1, sizes);
            let is_direct = scale == 1.0 && self.tile != [1, 1];
            let product = self.transform(rw, tile, matrices.output, is_direct.then_some(old));
            let new = if is_direct { product } else { add_scaled(rw, scale, product, old) };
            tensor::InsertSlice::build(rw, new, dest, &plane(&place, 1, sizes)).result(rw)
        })
    }

    /// `matrix · tile · matrixᵀ`, each on an axis that is transformed. The last product is added to `sum`, if given.
    fn transform(&self, rw: &mut Rewriter, mut tile: Value, matrix: Matrix, sum: Option<Value>) -> Value {
        let element = tile.ty(rw).element_or_self();
        let axes: List<usize> = (0..2).filter(|&axis| self.tile[axis] != 1).collect();
        for &axis in &axes {
            let mut shape = List::from_slice(tile.ty(rw).shape().unwrap_or_default());
            shape[axis] = matrix.rows.len() as i64;
            let init = sum.filter(|_| axes.last() == Some(&axis)).unwrap_or_else(|| {
                let empty = tensor::Empty::create(rw, Type::tensor(&shape, element), &[]).result(rw);
                let zero = arith::constant_float(rw, element, 0.0);
                Fill::build(rw, zero, empty).result(rw, 0)
            });
            let factor = constant_matrix(rw, matrix, element, axis == 1);
            let factors = if axis == 0 { [factor, tile] } else { [tile, factor] };
            tile =
                build_named(rw, Matmul::definition(), &factors, &[init], &[]).expect("floats multiply").result(rw, 0);
        }
        tile
    }
}

fn constant_matrix(rw: &mut Rewriter, matrix: Matrix, element: Type, is_transposed: bool) -> Value {
    let (rows, columns) = (matrix.rows.len(), matrix.rows[0].len());
    let shape = if is_transposed { [columns, rows] } else { [rows, columns] };
    let format = element.float_format().expect("the elements are floats");
    let entries = (0..rows * columns).map(|index| {
        let (major, minor) = (index / shape[1], index % shape[1]);
        let numerator = if is_transposed { matrix.rows[minor][major] } else { matrix.rows[major][minor] };
        terrace_ir::ApFloat::from_f64(format, f64::from(numerator) / f64::from(matrix.denominator))
    });
    let ty = Type::tensor(&shape.map(|size| size as i64), element);
    let elements: Attribute = DenseElements::from_floats(ty, entries, rw.blobs()).into();
    arith::constant(rw, elements)
}

/// `scale * tile + sum`
fn add_scaled(rw: &mut Rewriter, scale: f64, tile: Value, sum: Value) -> Value {
    let scale = arith::constant_float(rw, tile.ty(rw).element_or_self(), scale);
    let maps = [AffineMap::new(2, 0, &[]), AffineMap::identity(2), AffineMap::identity(2)];
    let scaled = Generic::build(rw, &[scale, tile], &[sum], &maps, &[IteratorType::Parallel; 2], |rw, elements| {
        let product = arith::MulF::create(rw, elements[0], elements[1]).result(rw);
        arith::AddF::create(rw, product, elements[2]).results(rw)
    });
    scaled.result(rw, 0)
}
