//! Loads and stores of vectors whose rows are contiguous in memory, 128 bits at a time.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use terrace_dialects_structured::vector::{CreateMask, Mask, Transfer};
use terrace_ir::{List, Value, list};
use terrace_runtime::Layout;

use super::access::Access;
use super::{MemRef, Parts, Translator, element_size};
use crate::program::Compiled;
use crate::repr::{Repr, static_layout};
use crate::translate::vector::{Flag, shape_of};

/// Where a vector lies in a buffer.
pub(super) struct Window {
    base: Value,
    indices: List<Value>,
    vector: Value,
    /// For each dimension of the vector, that of the buffer which it runs along, and whether it may run past its end.
    along: List<(Option<usize>, bool)>,
    /// Rows are accessed only where all lanes of these are set.
    masks: List<Value>,
}

impl Window {
    /// That of a load or a store, which runs along the last dimensions.
    pub fn trailing(
        t: &Translator,
        base: Value,
        indices: &[Value],
        vector: Value,
        mask: Option<Value>,
    ) -> Option<Self> {
        let first = indices.len().checked_sub(shape_of(t.ir, vector).len())?;
        let along = (first..indices.len()).map(|at| (Some(at), false)).collect();
        Some(Self { base, indices: indices.into(), vector, along, masks: mask.into_iter().collect() })
    }

    pub fn of_transfer(t: &Translator, op: Transfer) -> Option<Self> {
        let (ir, promised) = (t.ir, op.in_bounds_flags(t.ir));
        let along = op.base_dims(ir).iter().enumerate().map(|(at, &dim)| (dim, !promised[at])).collect();
        let masks = op.mask(ir).into_iter().chain(Mask::around(ir, t.op).map(|outer| outer.mask(ir))).collect();
        Some(Self { base: op.base(ir), indices: op.indices(ir)[..].into(), vector: op.vector(ir), along, masks })
    }

    /// The parts of each row, if a row is contiguous and has whole parts.
    fn row_parts(&self, t: &Translator) -> Option<List<clif::Type>> {
        let (ty, vector) = (self.base.ty(t.ir), self.vector.ty(t.ir));
        let part = Some(Repr::known(vector).parts()[0]).filter(|part| part.is_vector())?;
        let (length, dim) = (*vector.shape()?.last()? as usize, self.along.last()?.0?);
        let is_plain = ty.is_ranked_memref() && ty.element_type() == vector.element_type();
        (is_plain && static_layout(ty).strides[dim] == 1 && length.is_multiple_of(part.lane_count() as usize))
            .then(|| list![part; length / part.lane_count() as usize])
    }

    /// The address of each row, and whether some lane is masked off, is out of bounds or can't be accessed.
    fn rows(&self, t: &mut Translator, access: Access) -> (Parts, Flag) {
        let (memref, start, shape) = (t.memref(self.base), t.all_parts(&self.indices), shape_of(t.ir, self.vector));
        let (size, outer) = (element_size(self.base.ty(t.ir)), &shape[..shape.len() - 1]);
        let mut faults: Parts = self.masks.iter().flat_map(|&mask| gaps(t, mask)).collect();
        for (dim, &length) in
            self.along.iter().zip(shape).filter_map(|(one, length)| Some((one.0.filter(|_| one.1)?, length)))
        {
            faults.push(exceeds(t, start[dim], length, memref.sizes[dim]));
        }
        let zero = t.word(0);
        let strides = self.along.iter().map(|along| along.0.map_or(zero, |dim| memref.strides[dim])).collect();
        let view = MemRef { offset: t.position(&memref, &start), strides, ..memref };
        let (bounds, mut addresses) = (t.extent_bounds(view.extent, access), Parts::new());
        for indices in Layout::row_major(outer).indices() {
            let indices: Parts = indices.iter().map(|&index| t.word(index)).collect();
            let position = t.position(&view, &indices);
            let bytes = t.b.ins().imul_imm_u(position, size as i64);
            let address = t.b.ins().iadd(view.data, bytes);
            let distance = t.b.ins().isub(address, bounds[0]);
            faults.extend(t.program.checked.then(|| exceeds(t, distance, shape[outer.len()] * size as i64, bounds[1])));
            addresses.push(address);
        }
        (addresses, faults.into_iter().reduce(|any, fault| t.b.ins().bor(any, fault)))
    }
}

/// Flags of which one holds unless all lanes of `mask` are set.
fn gaps(t: &mut Translator, mask: Value) -> Parts {
    let created = mask.defined_by::<CreateMask>(t.ir).filter(|_| !shape_of(t.ir, mask).is_empty());
    // A task may be given a mask without its bounds.
    let bounds: Option<Parts> =
        created.and_then(|op| op.iter_operands(t.ir).map(|bound| Some(t.values.get(&bound)?[0])).collect());
    match bounds {
        Some(bounds) => {
            let sizes = bounds.into_iter().zip(shape_of(t.ir, mask));
            sizes.map(|(bound, &size)| t.compare_with(IntCC::SignedLessThan, bound, size.into())).collect()
        }
        None => t.parts(mask).into_iter().map(|lane| t.not(lane)).collect(),
    }
}

/// Whether some of the `length` numbers from `start` on is negative, or not below `limit`.
fn exceeds(t: &mut Translator, start: clif::Value, length: i64, limit: clif::Value) -> clif::Value {
    let last = t.b.ins().iadd_imm_u(start, length - 1);
    let highest = t.b.ins().umax(start, last);
    t.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, highest, limit)
}

/// Emits an access by rows where it can be and all its lanes run and are in bounds, and otherwise `by_lanes`.
pub(super) fn access_rows(
    t: &mut Translator,
    window: Option<Window>,
    access: Access,
    by_lanes: &dyn Fn(&mut Translator) -> Compiled<Parts>,
) -> Compiled<Parts> {
    let Some((row, window)) = window.and_then(|window| Some((window.row_parts(t)?, window))) else {
        return by_lanes(t);
    };
    let (addresses, is_irregular) = window.rows(t, access);
    let by_rows = |t: &mut Translator| -> Parts {
        if access == Access::Read {
            return addresses.iter().flat_map(|&address| t.load_parts(&row, address, 0)).collect();
        }
        t.parts(window.vector)
            .chunks(row.len())
            .zip(&addresses)
            .for_each(|(row, &address)| t.store_parts(row, address));
        Parts::new()
    };
    let Some(is_irregular) = is_irregular else { return Ok(by_rows(t)) };
    let result = (access == Access::Read).then(|| Repr::known(window.vector.ty(t.ir)));
    let (slow, fast) = (t.b.create_block(), t.b.create_block());
    let done = t.block_with(&result.map(Repr::parts).unwrap_or_default());
    t.b.ins().brif(is_irregular, slow, &[], fast, &[]);
    t.b.set_cold_block(slow);
    t.enter(slow);
    let lanes = by_lanes(t)?;
    let parts = t.packed(result, &lanes);
    t.jump(done, &parts);
    t.enter(fast);
    let parts = by_rows(t);
    t.jump(done, &parts);
    Ok(t.enter(done))
}
