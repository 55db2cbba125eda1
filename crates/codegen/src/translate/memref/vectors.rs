//! Loads and stores of vectors. A lane that does not run accesses a scratch slot, so that no lane needs a branch.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use terrace_dialects_structured::vector::{
    CompressStore, ExpandLoad, Gather, Load, Mask, MaskedLoad, MaskedStore, Scatter, Store, Transfer, TransferRead,
    TransferWrite, TypeCast,
};
use terrace_ir::{Op, Type, TypedOp, Value};
use terrace_runtime::Layout;

use super::access::Access;
use super::rows::{Window, access_rows};
use super::{MemRef, Parts, Rule, Translator, element_repr, element_size};
use crate::program::Compiled;
use crate::repr::WORD;
use crate::translate::vector::{Flag, Flags, result_shape, shape_of};

pub(super) const RULES: &[Rule] = &[
    Rule(Load::NAME, load),
    Rule(Store::NAME, store),
    Rule(MaskedLoad::NAME, |t, op| {
        access_rows(t, masked_window(t, op), Access::Read, &|t| Ok(partial(t, op)?.read(t, Some(last_operand(t, op)))))
    }),
    Rule(ExpandLoad::NAME, |t, op| Ok(partial(t, op)?.read(t, Some(last_operand(t, op))))),
    Rule(Gather::NAME, |t, op| Ok(indexed(t, op)?.read(t, Some(last_operand(t, op))))),
    Rule(MaskedStore::NAME, |t, op| {
        access_rows(t, masked_window(t, op), Access::Write, &|t| Ok(partial(t, op)?.write(t, last_operand(t, op))))
    }),
    Rule(CompressStore::NAME, |t, op| Ok(partial(t, op)?.write(t, last_operand(t, op)))),
    Rule(Scatter::NAME, |t, op| Ok(indexed(t, op)?.write(t, last_operand(t, op)))),
    Rule(TransferRead::NAME, transfer_read),
    Rule(TransferWrite::NAME, |t, op| {
        let op = Transfer::Write(TransferWrite::wrap(op));
        access_rows(t, Window::of_transfer(t, op), Access::Write, &|t| Ok(transfer(t, op)?.write(t, op.vector(t.ir))))
    }),
    Rule(TypeCast::NAME, type_cast),
];

/// The elements of a buffer that an op accesses, in the order of its lanes. One that is a vector has several lanes.
struct Accesses {
    ty: Type,
    memref: MemRef,
    /// The position of the element at the op's indices.
    start: clif::Value,
    /// The position of each, and whether it is accessed.
    elements: Vec<(clif::Value, Flag)>,
    /// Whether elements after the first may lie outside the allocation, and are then poison.
    may_overread: bool,
}

impl Accesses {
    /// None yet, for an op that moves `vector`.
    fn new(t: &mut Translator, base: Value, indices: &[Value], vector: Value) -> Compiled<Self> {
        let (ty, vector) = (base.ty(t.ir), vector.ty(t.ir));
        let element = ty.element_or_self();
        let is_tiled = vector.shape().is_some_and(|shape| shape.ends_with(element.shape().unwrap_or_default()));
        if !ty.is_ranked_memref() || !is_tiled || vector.element_or_self() != element.element_or_self() {
            return Err(t.unsupported(format!("there is no native code for it between '{ty}' and '{vector}'")));
        }
        let memref = t.memref(base);
        Ok(Self {
            ty,
            start: t.position(&memref, &t.all_parts(indices)),
            memref,
            elements: Vec::new(),
            may_overread: false,
        })
    }

    /// Adds a box whose dimensions run along the last ones of the buffer. Any others continue its outermost rows.
    fn add_window(&mut self, t: &mut Translator, vector: Value, flags: &Flags) {
        let shape = shape_of(t.ir, vector);
        let rank = shape.len() - self.ty.element_or_self().rank().unwrap_or(0);
        let window = Layout::row_major(&shape[..rank]);
        let mut strides: Parts = window.strides.iter().map(|&stride| t.word(stride)).collect();
        strides.iter_mut().rev().zip(self.memref.strides.iter().rev()).for_each(|(own, &stride)| *own = stride);
        let view = MemRef { offset: self.start, strides, ..self.memref.clone() };
        for (lane, indices) in window.indices().enumerate() {
            let indices: Parts = indices.iter().map(|&index| t.word(index)).collect();
            self.elements.push((t.position(&view, &indices), flags.get(lane)));
        }
    }

    /// The position that is `count` elements after `position`, along the last dimension.
    fn advance(&self, t: &mut Translator, position: clif::Value, count: clif::Value) -> clif::Value {
        let distance = self.memref.strides.last().map_or(count, |&stride| t.b.ins().imul(count, stride));
        t.b.ins().iadd(position, distance)
    }

    /// The address of each element, after a check that those which are accessed are in live memory.
    fn addresses(&self, t: &mut Translator, access: Access) -> Parts {
        let size = element_size(self.ty);
        let overreads = self.may_overread && t.program.checked;
        let scratch =
            (overreads || self.elements.iter().any(|element| element.1.is_some())).then(|| t.stack_buffer(size));
        if let Some(scratch) = scratch.filter(|_| overreads) {
            let zeros = t.poison(element_repr(self.ty));
            t.store_parts(&zeros, scratch);
        }
        let (mut addresses, mut any_outside) = (Parts::new(), t.int(types::I8, 0));
        let bounds = t.extent_bounds(self.memref.extent, access);
        for &(position, runs) in &self.elements {
            let bytes = t.b.ins().imul_imm_u(position, size as i64);
            let mut address = t.b.ins().iadd(self.memref.data, bytes);
            let elsewhere = scratch.unwrap_or(address);
            match t.program.checked.then(|| t.is_outside(bounds, address, size)) {
                Some(is_outside) if overreads && !addresses.is_empty() => {
                    address = t.choose(is_outside, elsewhere, address)
                }
                Some(is_outside) => {
                    let fails = t.both(runs, Some(is_outside)).unwrap_or(is_outside);
                    any_outside = t.b.ins().bor(any_outside, fails);
                }
                None => {}
            }
            addresses.push(t.if_running(runs, address, elsewhere));
        }
        if t.program.checked {
            t.fail_if(any_outside, access.failure(), &[self.memref.extent]);
        }
        addresses
    }

    /// Lanes that are not accessed are those of `otherwise`, which repeats.
    fn read(&self, t: &mut Translator, otherwise: Option<Value>) -> Parts {
        let otherwise = otherwise.map(|value| t.lanes(value)).unwrap_or_default();
        let (repr, mut lanes) = (element_repr(self.ty), Parts::new());
        for (address, &(_, runs)) in self.addresses(t, Access::Read).into_iter().zip(&self.elements) {
            let loaded = t.load_parts(&repr.lanes(), address, 0);
            for lane in t.make_valid(repr, loaded) {
                lanes.push(runs.map_or(lane, |runs| t.choose(runs, lane, otherwise[lanes.len() % otherwise.len()])));
            }
        }
        lanes
    }

    /// Gives the results of a store, which are none.
    fn write(&self, t: &mut Translator, vector: Value) -> Parts {
        let lanes = t.lanes(vector);
        for (address, element) in
            self.addresses(t, Access::Write).into_iter().zip(lanes.chunks(lanes.len() / self.elements.len()))
        {
            t.store_parts(element, address);
        }
        Parts::new()
    }
}

fn last_operand(t: &Translator, op: Op) -> Value {
    *op.operands(t.ir).last().expect("a masked access ends with a vector")
}

fn whole(t: &mut Translator, base: Value, indices: &[Value], vector: Value) -> Compiled<Accesses> {
    let (mut accesses, flags) = (Accesses::new(t, base, indices, vector)?, t.flags(None));
    accesses.add_window(t, vector, &flags);
    Ok(accesses)
}

fn load(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, Load::wrap(op));
    let (base, indices, vector) = (op.base(ir), op.indices(ir), op.result(ir));
    access_rows(t, Window::trailing(t, base, &indices, vector, None), Access::Read, &|t| {
        Ok(Accesses { may_overread: true, ..whole(t, base, &indices, vector)? }.read(t, None))
    })
}

fn store(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, Store::wrap(op));
    let (base, indices, vector) = (op.base(ir), op.indices(ir), op.value_to_store(ir));
    access_rows(t, Window::trailing(t, base, &indices, vector, None), Access::Write, &|t| {
        Ok(whole(t, base, &indices, vector)?.write(t, vector))
    })
}

fn masked_window(t: &Translator, op: Op) -> Option<Window> {
    let (indices, mask) = (op.operand_group(t.ir, 1), op.operand_group(t.ir, 2)[0]);
    Window::trailing(t, op.operand(t.ir, 0), &indices, last_operand(t, op), Some(mask))
}

/// Of a masked, expanding or compressing access.
fn partial(t: &mut Translator, op: Op) -> Compiled<Accesses> {
    let (ir, vector) = (t.ir, last_operand(t, op));
    let (mut accesses, mask) =
        (Accesses::new(t, op.operand(ir, 0), &op.operand_group(ir, 1), vector)?, op.operand_group(ir, 2)[0]);
    if !op.is::<ExpandLoad>(ir) && !op.is::<CompressStore>(ir) {
        let flags = t.flags(Some(mask));
        accesses.add_window(t, vector, &flags);
        return Ok(accesses);
    }
    if shape_of(ir, vector).len() > 1 {
        return Err(t.unsupported("there is no native code for it on a vector of several dimensions"));
    }
    let mut position = accesses.start;
    for runs in t.lanes(mask) {
        accesses.elements.push((position, Some(runs)));
        let count = t.resize(runs, WORD);
        position = accesses.advance(t, position, count);
    }
    Ok(accesses)
}

/// Of a gather or a scatter.
fn indexed(t: &mut Translator, op: Op) -> Compiled<Accesses> {
    let ir = t.ir;
    let [distances, mask, vector] = [2, 3, 4].map(|group| op.operand_group(ir, group)[0]);
    let mut accesses = Accesses::new(t, op.operand(ir, 0), &op.operand_group(ir, 1), vector)?;
    let (width, outer) = (distances.ty(ir).element_or_self().constant_width().unwrap_or(64), t.outer_flags());
    for (lane, (distance, runs)) in t.lanes(distances).into_iter().zip(t.lanes(mask)).enumerate() {
        let distance = t.sign_extend(distance, width, WORD);
        let distance = t.resize(distance, WORD);
        let element = (accesses.advance(t, accesses.start, distance), t.both(Some(runs), outer.get(lane)));
        accesses.elements.push(element);
    }
    Ok(accesses)
}

/// For each element of a transfer, its lane in a mask, whose dimensions are in the order of the buffer's.
fn mask_lanes(t: &Translator, op: Transfer) -> Layout {
    let along = op.base_dims(t.ir);
    let shape = &shape_of(t.ir, op.vector(t.ir))[..along.len()];
    let stride = |dim| shape.iter().zip(&along).filter(|pair| *pair.1 > Some(dim)).map(|pair| pair.0).product();
    Layout { offset: 0, sizes: shape.into(), strides: along.iter().map(|dim| dim.map_or(0, stride)).collect() }
}

/// The elements that are neither masked off nor stick out. A promise that none does is trusted, as upstream trusts it.
fn transfer(t: &mut Translator, op: Transfer) -> Compiled<Accesses> {
    let ir = t.ir;
    let mut accesses = Accesses::new(t, op.base(ir), &op.indices(ir), op.vector(ir))?;
    let (along, promised, start) = (op.base_dims(ir), op.in_bounds_flags(ir), t.all_parts(&op.indices(ir)));
    let (in_mask, own, outer) = (mask_lanes(t, op), t.flags(op.mask(ir)), t.outer_flags());
    for (offsets, flag) in in_mask.indices().zip(in_mask.positions()) {
        let (mut indices, mut runs) = (start.clone(), t.both(own.get(flag as usize), outer.get(flag as usize)));
        for (at, dim) in along.iter().enumerate().filter_map(|(at, dim)| Some((at, (*dim)?))) {
            indices[dim] = t.b.ins().iadd_imm_u(indices[dim], offsets[at]);
            if !promised[at] {
                let is_inside = t.b.ins().icmp(IntCC::UnsignedLessThan, indices[dim], accesses.memref.sizes[dim]);
                runs = t.both(runs, Some(is_inside));
            }
        }
        accesses.elements.push((t.position(&accesses.memref, &indices), runs));
    }
    Ok(accesses)
}

fn transfer_read(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, TransferRead::wrap(op));
    let lanes = access_rows(t, Window::of_transfer(t, Transfer::Read(op)), Access::Read, &|t| {
        Ok(Accesses { may_overread: true, ..transfer(t, Transfer::Read(op))? }.read(t, Some(op.padding(ir))))
    })?;
    let Some(other) = Mask::around(ir, op).and_then(|mask| mask.passthru(ir)) else { return Ok(lanes) };
    let (lanes, other, flags) = (t.unpacked(&lanes), t.lanes(other), t.outer_flags());
    let in_mask: Vec<i64> = mask_lanes(t, Transfer::Read(op)).positions().collect();
    let runs = |lane: usize| flags.get(in_mask[lane * in_mask.len() / lanes.len()] as usize);
    Ok((0..lanes.len()).map(|lane| t.if_running(runs(lane), lanes[lane], other[lane])).collect())
}

fn type_cast(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (source, size) = (t.memref(op.operand(t.ir, 0)), element_size(op.operand(t.ir, 0).ty(t.ir)));
    let bytes = t.b.ins().imul_imm_u(source.offset, size as i64);
    let (data, sizes) = (t.b.ins().iadd(source.data, bytes), t.mixed(result_shape(t.ir, op), &[]));
    let memref = t.contiguous(&MemRef { data, ..source }, sizes);
    Ok(t.result(&memref))
}
