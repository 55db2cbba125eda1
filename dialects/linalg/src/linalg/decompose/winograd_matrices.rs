//! The constant matrices of Winograd's convolution. Tensors in its domain only mean something under the same ones.

use crate::linalg::WinogradConv2DFmr;

/// Whole numbers over a common denominator.
#[derive(Clone, Copy)]
pub(super) struct Matrix {
    pub rows: &'static [&'static [i8]],
    pub denominator: u8,
}

/// With them, a tile of the output is `scale² · output · ((filter · g · filterᵀ) ⊙ (input · d · inputᵀ)) · outputᵀ`.
pub(super) struct Matrices {
    pub filter: Matrix,
    pub input: Matrix,
    pub output: Matrix,
    pub scale: u8,
}

#[rustfmt::skip]
pub(super) fn matrices(fmr: WinogradConv2DFmr) -> Matrices {
    let over = |denominator, rows| Matrix { rows, denominator };
    match fmr {
        WinogradConv2DFmr::F23 => Matrices {
            filter: over(2, &[&[-2, 0, 0], &[1, -1, 1], &[1, 1, 1], &[0, 0, 2]]),
            input: over(1, &[&[-1, 0, 1, 0], &[0, -1, 1, 0], &[0, 1, 1, 0], &[0, -1, 0, 1]]),
            output: over(1, &[&[1, 1, 1, 0], &[0, -1, 1, 1]]),
            scale: 1,
        },
        WinogradConv2DFmr::F43 => Matrices {
            filter: over(12, &[&[12, 0, 0], &[-4, 4, -4], &[-4, -4, -4], &[1, -2, 4], &[1, 2, 4], &[0, 0, 12]]),
            input: over(16, &[
                &[4, 0, -5, 0, 1, 0], &[0, 4, -4, -1, 1, 0], &[0, -4, -4, 1, 1, 0],
                &[0, 4, -2, -4, 2, 0], &[0, -4, -2, 4, 2, 0], &[0, 4, 0, -5, 0, 1],
            ]),
            output: over(8, &[&[1, 2, 2, 1, 1, 0], &[0, -2, 2, -2, 2, 0], &[0, 2, 2, 4, 4, 0], &[0, -2, 2, -8, 8, 4]]),
            scale: 32,
        },
        WinogradConv2DFmr::F25 => Matrices {
            filter: over(60, &[
                &[60, 0, 0, 0, 0], &[10, -10, 10, -10, 10], &[-10, -10, -10, -10, -10],
                &[-16, 8, -4, 2, -1], &[1, 2, 4, 8, 16], &[0, 0, 0, 0, 60],
            ]),
            input: over(16, &[
                &[2, 3, -4, -3, 2, 0], &[0, 2, 1, -5, 2, 0], &[0, -2, -5, -1, 2, 0],
                &[0, 4, -2, -4, 2, 0], &[0, -2, -4, 2, 4, 0], &[0, 2, 3, -4, -3, 2],
            ]),
            output: over(2, &[&[1, 2, 2, 4, 2, 0], &[0, -2, 2, -2, 4, 1]]),
            scale: 16,
        },
    }
}
