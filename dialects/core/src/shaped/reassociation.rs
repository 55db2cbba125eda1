//! Which dimensions of an expanded shape make up each dimension of a collapsed one.

use std::ops::Range;

use terrace_ir::{Attribute, DYNAMIC, List};

use super::multiply_sizes;

/// Consecutive groups of the expanded dimensions, one for each collapsed dimension. With no groups the collapsed
/// shape has rank 0, and the expanded one any number of dimensions of size 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reassociation {
    /// Where each group ends, and so the next begins.
    ends: List<usize>,
}

impl Reassociation {
    /// Groups with these numbers of dimensions.
    pub fn from_lengths(lengths: impl IntoIterator<Item = usize>) -> Self {
        let running_sum = |end: &mut usize, length| {
            *end += length;
            Some(*end)
        };
        Self { ends: lengths.into_iter().scan(0, running_sum).collect() }
    }

    /// Reads the property `reassociation`. `None` if a group is empty, or the dimensions don't count up from 0.
    pub fn from_attributes(groups: &[Attribute]) -> Option<Self> {
        let (mut ends, mut next) = (List::new(), 0);
        for group in groups {
            for dimension in group.as_array().filter(|group| !group.is_empty())? {
                (dimension.as_i64()? == next as i64).then_some(())?;
                next += 1;
            }
            ends.push(next);
        }
        Some(Self { ends })
    }

    /// The property `reassociation`.
    pub fn to_attributes(&self) -> List<Attribute> {
        let array = |group: Range<usize>| group.map(|dimension| Attribute::i64(dimension as i64)).collect::<List<_>>();
        self.groups().map(|group| Attribute::array(&array(group))).collect()
    }

    /// The number of groups.
    pub fn collapsed_rank(&self) -> usize {
        self.ends.len()
    }

    /// The number of dimensions in all groups together.
    pub fn grouped_rank(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// The expanded dimensions that make up the collapsed dimension `position`.
    pub fn group(&self, position: usize) -> Range<usize> {
        position.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[position]
    }

    /// All groups.
    pub fn groups(&self) -> impl DoubleEndedIterator<Item = Range<usize>> + ExactSizeIterator + Clone {
        (0..self.ends.len()).map(|position| self.group(position))
    }

    /// The product of each group of `expanded`, which is dynamic if one of its sizes is.
    pub fn collapse_shape(&self, expanded: &[i64]) -> List<i64> {
        let product = |sizes: &[i64]| match sizes.contains(&DYNAMIC) {
            true => DYNAMIC,
            false => sizes.iter().copied().fold(1, multiply_sizes),
        };
        self.groups().map(|group| product(&expanded[group])).collect()
    }

    /// The groups of collapsing by `self` and then by `coarser`.
    pub fn then(&self, coarser: &Self) -> Self {
        Self { ends: coarser.ends.iter().map(|&end| self.ends[end - 1]).collect() }
    }

    /// How to collapse further after `self` to arrive at `coarser`, if each of its groups is made of whole groups.
    pub fn remainder(&self, coarser: &Self) -> Option<Self> {
        let ends = coarser.ends.iter().map(|end| Some(self.ends.binary_search(end).ok()? + 1));
        Some(Self { ends: ends.collect::<Option<_>>()? })
    }

    /// The way to collapse `expanded` into `collapsed`, which has a lower rank, if the sizes leave no doubt about it.
    pub fn infer(expanded: &[i64], collapsed: &[i64]) -> Option<Self> {
        if expanded.len() <= collapsed.len() {
            return None;
        }
        if collapsed.is_empty() {
            return expanded.iter().all(|&size| size == 1 || size == DYNAMIC).then(Self::default);
        }
        let reversed = |shape: &[i64]| shape.iter().rev().copied().collect::<List<_>>();
        let ends = earliest_ends(expanded, collapsed)?;
        let from_back = earliest_ends(&reversed(expanded), &reversed(collapsed))?;
        // Matching from either end must agree, apart from where the dimensions of size 1 go.
        let latest_ends = from_back.iter().rev().skip(1).map(|&length| expanded.len() - length);
        let agree = |(&a, b): (&usize, usize)| expanded[a.min(b)..a.max(b)].iter().all(|&size| size == 1);
        ends.iter().zip(latest_ends).all(agree).then_some(Self { ends })
    }
}

/// Where the groups end if each takes as few dimensions as it can. A dynamic group takes what the next one can't use.
fn earliest_ends(expanded: &[i64], collapsed: &[i64]) -> Option<List<usize>> {
    let mut ends: List<usize> = List::new();
    for (position, &size) in collapsed.iter().enumerate() {
        let start = ends.last().copied().unwrap_or(0);
        let end = if size == DYNAMIC {
            start + expanded[start..].iter().position(|&size| size == DYNAMIC)? + 1
        } else if position > 0 && collapsed[position - 1] == DYNAMIC {
            let (start, end) =
                (start..expanded.len()).find_map(|at| Some((at, end_of_product(expanded, at, size)?)))?;
            ends[position - 1] = start;
            end
        } else {
            end_of_product(expanded, start, size)?
        };
        ends.push(end);
    }
    let last = ends.last_mut()?;
    let takes_rest = collapsed.last() == Some(&DYNAMIC) || expanded[*last..].iter().all(|&size| size == 1);
    *last = expanded.len();
    takes_rest.then_some(ends)
}

/// The end of the shortest run of static sizes from `start` whose product is `wanted`.
fn end_of_product(sizes: &[i64], start: usize, wanted: i64) -> Option<usize> {
    let mut product = 1;
    let mut run = sizes[start..].iter().take_while(|&&size| size != DYNAMIC);
    let last = run.position(|&size| {
        product = multiply_sizes(product, size);
        product == wanted
    });
    Some(start + last? + 1)
}
