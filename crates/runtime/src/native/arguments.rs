//! Between tensors and the buffer of an entry point.

use super::descriptor::Descriptor;
use super::{Heap, Passing, Signature};
use crate::{Layout, Lifetime, Tensor, TensorType};

const DYNAMIC: i64 = i64::MIN;

/// The parts of the arguments and, after the call, of the results. It is kept so that a warm call allocates nothing.
#[derive(Default)]
pub(super) struct Arguments(Vec<u8>);

impl Arguments {
    /// Prepares a call on `inputs`, which have the right types, and gives the address of the buffer. Afterwards
    /// `results` has a tensor for each result.
    pub fn pass(
        &mut self,
        signature: &Signature,
        inputs: &[Tensor],
        results: &mut Vec<Tensor<'static>>,
        heap: &mut Heap,
    ) -> Result<*mut u8, String> {
        self.0.clear();
        for (input, passing) in inputs.iter().zip(&signature.inputs) {
            match passing {
                Passing::Scalar => self.0.extend(input.bytes()),
                Passing::InPlace(layout) => self.push(&lend(heap, input.bytes().as_ptr(), input, false), layout),
                Passing::Copied(layout) => self.push(&copy_in(heap, input, layout)?, layout),
            }
        }
        results.truncate(signature.results.len());
        let mut returned = 0;
        for (position, (ty, passing)) in signature.result_types.iter().zip(&signature.results).enumerate() {
            match passing {
                Passing::Scalar => {
                    reuse(results, position, ty, ty.shape())?;
                    returned += ty.element().size();
                }
                Passing::InPlace(layout) => {
                    let data = reuse(results, position, ty, &layout.sizes)?.as_mut_ptr();
                    self.push(&lend(heap, data, &results[position], true), layout);
                }
                Passing::Copied(layout) => {
                    if position == results.len() {
                        results.push(Tensor::zeros(ty.element(), &[0]).map_err(|error| error.0)?);
                    }
                    returned += 8 * (2 + numbers(layout).filter(|&number| number == DYNAMIC).count());
                }
            }
        }
        self.0.resize(self.0.len().max(returned), 0);
        Ok(self.0.as_mut_ptr())
    }

    fn push(&mut self, memref: &Descriptor, declared: &Layout) {
        let dynamic =
            numbers(&memref.layout).zip(numbers(declared)).filter(|pair| pair.1 == DYNAMIC).map(|pair| pair.0);
        self.0.extend([memref.extent as i64, memref.data as i64].into_iter().chain(dynamic).flat_map(i64::to_le_bytes));
    }

    /// Fills the results that the entry returned.
    ///
    /// # Safety
    /// The buffer holds their parts, with extents of a live heap.
    pub unsafe fn receive(&self, signature: &Signature, results: &mut Vec<Tensor<'static>>) -> Result<(), String> {
        let mut rest = &self.0[..];
        let mut take = |count: usize| rest.split_off(..count).expect("the buffer has room for the results");
        for (position, (ty, passing)) in signature.result_types.iter().zip(&signature.results).enumerate() {
            let size = ty.element().size();
            match passing {
                Passing::InPlace(_) => {}
                Passing::Scalar => reuse(results, position, ty, ty.shape())?.copy_from_slice(take(size)),
                Passing::Copied(declared) => {
                    let mut word = || i64::from_le_bytes(take(8).try_into().expect("a word has 8 bytes"));
                    let (extent, data, mut layout) = (word() as usize, word() as usize, declared.clone());
                    let all = std::iter::once(&mut layout.offset).chain(&mut layout.sizes).chain(&mut layout.strides);
                    all.filter(|number| **number == DYNAMIC).for_each(|number| *number = word());
                    let memref = Descriptor { extent, data, layout };
                    let invalid = |reason: String| format!("returns as result #{position} what {reason}");
                    // SAFETY: the caller's promise.
                    unsafe { memref.check(size) }.map_err(invalid)?;
                    let target = reuse(results, position, ty, &memref.layout.sizes)?.as_mut_ptr() as usize;
                    // SAFETY: the memref was checked, and the tensor has its shape.
                    unsafe { memref.copy_unchecked(target, &Layout::row_major(&memref.layout.sizes), size) };
                }
            }
        }
        Ok(())
    }
}

fn numbers(layout: &Layout) -> impl Iterator<Item = i64> {
    std::iter::once(&layout.offset).chain(&layout.sizes).chain(&layout.strides).copied()
}

/// The bytes of the result at `position`, which is replaced or added unless it has this element and shape.
fn reuse<'a>(
    results: &'a mut Vec<Tensor<'static>>,
    position: usize,
    ty: &TensorType,
    shape: &[i64],
) -> Result<&'a mut [u8], String> {
    let fits = |old: &mut Tensor| old.element() == ty.element() && old.shape() == shape && old.bytes_mut().is_some();
    match results.get_mut(position).map(fits) {
        Some(true) => {}
        Some(false) => results[position] = Tensor::zeros(ty.element(), shape).map_err(|error| error.0)?,
        None => results.push(Tensor::zeros(ty.element(), shape).map_err(|error| error.0)?),
    }
    Ok(results[position].bytes_mut().expect("a result owns its bytes"))
}

/// A memref of the memory of `tensor`, which is at `data`.
fn lend(heap: &mut Heap, data: *const u8, tensor: &Tensor, is_writable: bool) -> Descriptor {
    let extent = heap.lend(data as usize, tensor.bytes().len(), is_writable);
    Descriptor { extent, data: data as usize, layout: Layout::row_major(tensor.shape()) }
}

/// A memref of a copy of `tensor`, with what is static in `declared`.
fn copy_in(heap: &mut Heap, tensor: &Tensor, declared: &Layout) -> Result<Descriptor, String> {
    let (source, size) = (lend(heap, tensor.bytes().as_ptr(), tensor, false), tensor.element().size());
    let layout = declared.completed(tensor.shape());
    let (before, after) = layout.allocation(size)?;
    let extent = heap.allocate(before.saturating_add(after), 64, Lifetime::Manual)?;
    let copy = Descriptor { extent: std::ptr::from_ref(extent) as usize, data: extent.start() + before, layout };
    // SAFETY: both extents were just made by the heap.
    unsafe { source.copy_to(&copy, size) }.map(|()| copy)
}
