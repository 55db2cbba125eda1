//! Transpositions as moves of elements, or as shuffles.

use terrace_dialects_structured::vector::shape::{Dim, dims, permuted, sizes};
use terrace_dialects_structured::vector::{Shuffle, Transpose};
use terrace_interfaces::PatternSet;
use terrace_ir::{Ir, Rewriter, Rewritten, Value};

use crate::builders::{extract, indices_at, insert, piece_count, poison, reshape, stack};

/// What a transposition of a matrix becomes. Any other is done piece by piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransposeStrategy {
    /// An extraction and an insertion for each element.
    Elements,
    /// One shuffle of the flattened matrix.
    Shuffle,
    /// Four rounds of shuffles of two rows if it is 16 by 16, and otherwise one shuffle.
    Shuffle16x16,
}

/// Adds the patterns that lower `vector.transpose`. With `shuffles_avx2_tiles`, 4 by 8 and 8 by 8 matrices of `f32`
/// are shuffled under any strategy.
pub fn add_transpose_patterns(patterns: &mut PatternSet, strategy: TransposeStrategy, shuffles_avx2_tiles: bool) {
    patterns.add(transpose_of_unit_dim);
    let shuffle = move |op: Transpose, rw: &mut Rewriter| {
        let (rows, columns) = transposed_matrix(rw, op)?;
        let is_tile =
            matches!((rows, columns), (4 | 8, 8)) && op.vector(rw).ty(rw).element_or_self() == terrace_ir::Type::f32();
        let is_wanted = strategy != TransposeStrategy::Elements || (shuffles_avx2_tiles && is_tile);
        let in_rounds = strategy == TransposeStrategy::Shuffle16x16 && (rows, columns) == (16, 16);
        is_wanted.then(|| transpose_by_shuffles(op, rw, (rows, columns), in_rounds))
    };
    patterns.add(shuffle).set_name("transpose_by_shuffles");
    patterns.add(transpose_by_pieces);
}

/// transpose(x: Nx1) => shape_cast(x)
fn transpose_of_unit_dim(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    let shape = dims(op.result(rw).ty(rw));
    let cast =
        (op.permutation(rw) == [1, 0] && shape.contains(&Dim::UNIT)).then(|| reshape(rw, op.vector(rw), &shape))?;
    Some(rw.replace(op, cast))
}

/// Trailing dimensions that stay in place move as a whole.
fn transpose_by_pieces(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, order) = (op.vector(rw), op.permutation(rw));
    let depth = (0..order.len()).rfind(|&dim| order[dim] != dim as i64)? + 1;
    let (count, shape) = (piece_count(&dims(source.ty(rw))[..depth])?, &sizes(source.ty(rw))[..depth]);
    let start = poison(rw, op.result(rw).ty(rw));
    let result = (0..count).fold(start, |result, position| {
        let indices = indices_at(shape, position);
        let piece = extract(rw, source, &indices);
        insert(rw, piece, result, &permuted(&indices, &order[..depth]))
    });
    Some(rw.replace(op, result))
}

/// The rows and columns of the source, if it has just two dimensions larger than 1 and they change places.
fn transposed_matrix(ir: &Ir, op: Transpose) -> Option<(i64, i64)> {
    let shape = dims(op.vector(ir).ty(ir));
    piece_count(&shape)?;
    let large = op.permutation(ir).iter().map(|&dim| dim as usize).filter(|&dim| shape[dim].size > 1);
    let [columns, rows] = large.collect::<Vec<_>>()[..] else { return None };
    (rows < columns).then(|| (shape[rows].size, shape[columns].size))
}

fn transpose_by_shuffles(op: Transpose, rw: &mut Rewriter, (rows, columns): (i64, i64), in_rounds: bool) -> Rewritten {
    let flat = reshape(rw, op.vector(rw), &[Dim::fixed(rows * columns)]);
    let shuffled = if in_rounds {
        let matrix = reshape(rw, flat, &[Dim::fixed(16); 2]);
        transpose_16x16(rw, matrix)
    } else {
        let lanes: Vec<i64> =
            (0..columns).flat_map(|column| (0..rows).map(move |row| row * columns + column)).collect();
        Shuffle::create(rw, flat, flat, &lanes).vector(rw)
    };
    let result = reshape(rw, shuffled, &dims(op.result(rw).ty(rw)));
    rw.replace(op, result)
}

/// The lanes of the unpacking of the lower or upper half of each four lanes of two rows, `width` lanes at a time.
fn unpacked(width: i64, half: i64) -> Vec<i64> {
    let lane =
        |at: i64| at / 4 * 4 + half * 2 + if width == 1 { at % 4 / 2 + at % 2 * 16 } else { at % 2 + at % 4 / 2 * 16 };
    (0..16).map(lane).collect()
}

/// The even or the odd groups of four lanes of two rows.
fn quarters(parity: i64) -> Vec<i64> {
    (0..16).map(|at| at / 4 * 8 + parity * 4 + at % 4).collect()
}

/// Each shuffle is one AVX-512 instruction.
fn transpose_16x16(rw: &mut Rewriter, matrix: Value) -> Value {
    let mut rows: Vec<Value> = (0..16).map(|row| extract(rw, matrix, &[row])).collect();
    for distance in [1, 2, 4, 8] {
        let mut shuffle = |at: usize| {
            let (group, place) = (at - at % (2 * distance), at % (2 * distance));
            let (first, lanes) = match distance {
                1 | 2 => (group + place / 2, unpacked(distance as i64, place as i64 % 2)),
                _ => (group + place % distance, quarters((place / distance) as i64)),
            };
            Shuffle::create(rw, rows[first], rows[first + distance], &lanes).vector(rw)
        };
        rows = (0..16).map(&mut shuffle).collect();
    }
    let start = poison(rw, matrix.ty(rw));
    stack(rw, start, 16, |_, row| rows[row as usize])
}
