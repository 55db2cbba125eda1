//! The shapes of the three steps of Winograd's convolution.

use terrace_ir::{DYNAMIC, Ir};
use terrace_irdl::Natives;

use super::{Verdict, expect_compatible_shape, shape};
use crate::linalg::{WinogradConv2DFmr, WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform};

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_winograd_filter", verify_filter);
    natives.verifier("verify_winograd_input", verify_input);
    natives.verifier("verify_winograd_output", verify_output);
}

impl WinogradConv2DFmr {
    /// How many outputs a tile gives, and the size of the filter.
    pub fn sizes(self) -> (i64, i64) {
        match self {
            Self::F23 => (2, 3),
            Self::F43 => (4, 3),
            Self::F25 => (2, 5),
        }
    }
}

fn verify_filter(op: WinogradFilterTransform, ir: &Ir) -> Verdict {
    let ((m, r), filter) = (op.fmr(ir).sizes(), shape(ir, op.filter(ir)));
    if ![[r, r], [r, 1], [1, r]].contains(&[filter[1], filter[2]]) {
        return Err(op.error(ir, format!("expected a filter of {r}x{r}, {r}x1 or 1x{r}")));
    }
    let transformed = |size| if size == 1 { 1 } else { m + r - 1 };
    let expected = [transformed(filter[1]), transformed(filter[2]), filter[3], filter[0]];
    expect_compatible_shape(ir, *op, "output", op.output(ir), &expected)
}

fn verify_input(op: WinogradInputTransform, ir: &Ir) -> Verdict {
    let ((m, r), input, output) = (op.fmr(ir).sizes(), shape(ir, op.input(ir)), shape(ir, op.output(ir)));
    let [(height, rows), (width, columns)] = [0, 1].map(|axis| match input[1 + axis] {
        DYNAMIC => (m + r - 1, DYNAMIC),
        size if output[axis] == 1 => (1, size),
        size => (m + r - 1, (size - (r - 1)).max(0) / m),
    });
    expect_compatible_shape(ir, *op, "output", op.output(ir), &[height, width, rows, columns, input[0], input[3]])
}

fn verify_output(op: WinogradOutputTransform, ir: &Ir) -> Verdict {
    let ((m, r), value) = (op.fmr(ir).sizes(), shape(ir, op.value(ir)));
    let size = |axis: usize| match (value[axis], value[2 + axis]) {
        (DYNAMIC, _) | (_, DYNAMIC) => Ok(DYNAMIC),
        (1, tiles) => Ok(tiles),
        (tile, tiles) if tile == m + r - 1 => Ok(tiles.saturating_mul(m)),
        (tile, _) => Err(op.error(ir, format!("expected tiles of size 1 or {}, but got {tile}", m + r - 1))),
    };
    expect_compatible_shape(ir, *op, "output", op.output(ir), &[value[4], size(0)?, size(1)?, value[5]])
}
