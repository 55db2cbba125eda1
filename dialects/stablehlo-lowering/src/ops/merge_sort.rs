//! A stable, bottom-up merge sort whose inner loops have no branches.

use terrace_interfaces::Folded;
use terrace_ir::Type;

use crate::build::{Builder, Scalar, Tensor};

/// Whether the first record, an element of each tensor, goes strictly before the second.
pub(super) type Precedes<'a, 'f> = &'f dyn Fn(&[Scalar<'a>], &[Scalar<'a>]) -> Scalar<'a>;

/// Sorts `tensors` together along `dim`, each row by itself.
pub(super) fn merge_sort<'a>(tensors: &[Tensor<'a>], dim: usize, precedes: Precedes<'a, '_>) -> Vec<Tensor<'a>> {
    let (builder, length) = (tensors[0].builder, tensors[0].shape[dim]);
    if length < 2 {
        return tensors.to_vec();
    }
    let outputs = tensors.iter().map(|tensor| builder.empty(tensor.shape, tensor.element)).collect();
    builder.for_each_part(tensors, outputs, &[dim], &|rows, _| sort_row(builder, rows, length, precedes))
}

/// Each buffer is twice as long as the row. A pass merges the runs in one half into the other.
fn sort_row<'a>(builder: Builder<'a>, rows: &[Tensor<'a>], length: i64, precedes: Precedes<'a, '_>) -> Vec<Tensor<'a>> {
    let passes = i64::from((length - 1).ilog2() + 1);
    let buffers = rows.iter().map(|&row| builder.empty(&[2 * length], row.element).update_at(&[Folded::index(0)], row));
    let buffers = builder.repeat(passes, buffers.collect::<Vec<_>>(), &|pass, buffers| {
        let (width, from) = (builder.index(1) << pass, (pass & 1) * length);
        let (shift, end) = (builder.index(length) - from * 2, from + length);
        builder.for_steps([from, end, width * 2], buffers, &|start, buffers| {
            let merge =
                Merge { precedes, start, middle: (start + width).min(end), end: (start + width * 2).min(end), shift };
            let (buffers, is_done) = merge.run_from_both_ends(buffers, width);
            merge.run_with_checks(buffers, is_done)
        })
    });
    buffers.iter().map(|buffer| buffer.narrow(0, passes % 2 * length, length)).collect()
}

/// The merge of the runs before and after `middle` into the places that are `shift` further.
struct Merge<'a, 'f> {
    precedes: Precedes<'a, 'f>,
    start: Scalar<'a>,
    middle: Scalar<'a>,
    end: Scalar<'a>,
    shift: Scalar<'a>,
}

fn read<'a>(buffers: &[Tensor<'a>], index: Scalar<'a>) -> Vec<Scalar<'a>> {
    buffers.iter().map(|buffer| buffer.at(&[index])).collect()
}

/// Writes `chosen` at `index` if `condition` holds, and else `other`.
fn write_either<'a>(
    buffers: &[Tensor<'a>],
    index: Scalar<'a>,
    condition: Scalar<'a>,
    [chosen, other]: [&[Scalar<'a>]; 2],
) -> Vec<Tensor<'a>> {
    buffers
        .iter()
        .enumerate()
        .map(|(field, buffer)| buffer.set(&[index], condition.select(chosen[field], other[field])))
        .collect()
}

impl<'a> Merge<'a, '_> {
    /// If both runs have `width` records, takes that many from the front and as many from the back. Neither end can run
    /// out, and the two do not wait for each other. Also says whether they met, as they do under any consistent order.
    fn run_from_both_ends(&self, buffers: Vec<Tensor<'a>>, width: Scalar<'a>) -> (Vec<Tensor<'a>>, Scalar<'a>) {
        let builder = self.start.builder;
        let is_even = (self.end - self.middle).eq(width);
        let cursors = [self.start, self.middle, self.middle - 1, self.end - 1];
        let (first, last) = (self.start + self.shift, self.end + self.shift - 1);
        let (buffers, [left, _, left_back, _]) = builder.for_range(
            builder.index(0),
            is_even.select(width, 0),
            (buffers, cursors),
            &|step, (buffers, cursors)| {
                let [left, right, left_back, right_back] = cursors.map(|cursor| read(&buffers, cursor));
                let (front_swaps, back_swaps) =
                    ((self.precedes)(&right, &left), (self.precedes)(&right_back, &left_back));
                let buffers = write_either(&buffers, first + step, front_swaps, [&right, &left]);
                let buffers = write_either(&buffers, last - step, back_swaps, [&left_back, &right_back]);
                let (front, back) = (front_swaps.convert(Type::index()), back_swaps.convert(Type::index()));
                (buffers, [cursors[0] + 1 - front, cursors[1] + front, cursors[2] - back, cursors[3] - 1 + back])
            },
        );
        (buffers, is_even & left.eq(left_back + 1))
    }

    /// Merges from the front alone, unless that `is_done`. The result is a permutation under any comparator.
    fn run_with_checks(&self, buffers: Vec<Tensor<'a>>, is_done: Scalar<'a>) -> Vec<Tensor<'a>> {
        let (builder, end) = (self.start.builder, is_done.select(self.start, self.end));
        let merged = builder.for_range(self.start, end, (buffers, [self.start, self.middle]), &|place,
                                                                                                (
            buffers,
            [left, right],
        )| {
            let records = [right, left].map(|cursor| read(&buffers, cursor.min(self.end - 1)));
            let swaps = right.lt(self.end) & (left.ge(self.middle) | (self.precedes)(&records[0], &records[1]));
            let step = swaps.convert(Type::index());
            (
                write_either(&buffers, place + self.shift, swaps, [&records[0], &records[1]]),
                [left + 1 - step, right + step],
            )
        });
        merged.0
    }
}
