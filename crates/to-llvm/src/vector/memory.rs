//! Moving rows between vectors and memory.

use terrace_dialects_structured::vector;
use terrace_ir::{Attribute, Dictionary, List, Name, Op, Type, TypedOp, Value};
use terrace_passes::{Converted, Refusal};

use super::lanes::splat;
use crate::emitter::Emitter;
use crate::memref::{Ranked, View, hints};
use crate::patterns::Patterns;

pub fn populate(patterns: &mut Patterns) {
    patterns.add(load);
    patterns.add(store);
    patterns.add(type_cast);
    let reads = [
        (vector::MaskedLoad::NAME, "intr.masked.load"),
        (vector::ExpandLoad::NAME, "intr.masked.expandload"),
        (vector::Gather::NAME, "intr.masked.gather"),
    ];
    let writes = [
        (vector::MaskedStore::NAME, "intr.masked.store"),
        (vector::CompressStore::NAME, "intr.masked.compressstore"),
        (vector::Scatter::NAME, "intr.masked.scatter"),
    ];
    for (root, mnemonic) in reads.into_iter().chain(writes) {
        patterns.add_for(root, move |op, operands, b| masked(op, mnemonic, operands, b));
    }
}

/// Where a vector lies in a memref.
struct Access {
    memref: Ranked,
    address: Value,
    /// The vector as it lies there. LLVM packs the lanes of a vector, but each element of a memref has whole bytes.
    stored: Type,
    alignment: i64,
}

impl Access {
    /// The access of `op` to a converted vector `ty`, at the memref `operands[base]` and the indices after it.
    fn of(op: Op, operands: &[Value], base: usize, ty: Type, b: &mut Emitter) -> Result<Self, Refusal> {
        let memref = Ranked { value: operands[base], ty: op.operand(b, base).ty(b) };
        let address = memref.address(&operands[base + 1..][..memref.ty.rank().unwrap_or(0)], b);
        let given = op.attribute(b, "alignment").and_then(Attribute::as_i64);
        if memref.ty.element_or_self().is_vector() {
            if memref.element(b) != ty {
                return Err("it moves another vector than the memref holds".into());
            }
            return Ok(Self { memref, address, stored: ty, alignment: given.unwrap_or(1) });
        }
        let element = ty.element_type().ok_or("it works on more than one dimension")?;
        let width = element.bit_width().ok_or("its elements are no numbers")?;
        let bytes = if width > 128 { width.next_multiple_of(128) / 8 } else { width.div_ceil(8).next_power_of_two() };
        if element.is_float() && width != 8 * bytes {
            return Err(format!("the lanes of '{ty}' are closer together than the elements of a memref").into());
        }
        let stored = if element.is_float() { ty } else { ty.with_element_type(Type::int(8 * bytes)) };
        Ok(Self { memref, address, stored, alignment: given.unwrap_or(bytes.min(8).into()) })
    }

    fn hints(&self, op: Op, b: &Emitter) -> List<(&'static str, Attribute)> {
        hints(op, b).into_iter().chain([("alignment", Attribute::i64(self.alignment))]).collect()
    }
}

/// `value` as a `ty`, whose integers may have another width.
fn fit(value: Value, ty: Type, b: &mut Emitter) -> Value {
    if value.ty(b) == ty { value } else { b.resize(value, ty, false) }
}

fn load(op: vector::Load, operands: &[Value], b: &mut Emitter) -> Converted {
    let access = Access::of(*op, operands, 0, b.result_type(), b)?;
    let stored = b.emit_with("load", access.stored, &[access.address], &access.hints(*op, b));
    let row = fit(stored, b.result_type(), b);
    Ok(b.replace(op, row))
}

fn store(op: vector::Store, operands: &[Value], b: &mut Emitter) -> Converted {
    let access = Access::of(*op, operands, 1, operands[0].ty(b), b)?;
    let stored = fit(operands[0], access.stored, b);
    let store = b.create_op("store", None, &[stored, access.address], &access.hints(*op, b));
    Ok(b.replace(op, store))
}

/// The operands of all these ops end with the mask, and then with what is written or stands for what is not read.
fn masked(op: Op, mnemonic: &str, operands: &[Value], b: &mut Emitter) -> Converted {
    let &[.., before, mask, row] = operands else { return Err("it has no mask".into()) };
    let access = Access::of(op, operands, 0, row.ty(b), b)?;
    let is_indexed = op.is::<vector::Gather>(b) || op.is::<vector::Scatter>(b);
    let place = if is_indexed { lane_addresses(&access, before, b)? } else { access.address };
    let (stored, reads) = (fit(row, access.stored, b), op.result_count(b) == 1);
    let arguments = if reads { [place, mask, stored] } else { [stored, place, mask] };
    let alignment = if op.is::<vector::ExpandLoad>(b) || op.is::<vector::CompressStore>(b) {
        let aligned = Dictionary::new([(Name::new("llvm.align"), Attribute::i64(access.alignment))]);
        let all = arguments.map(|argument| if argument == place { aligned } else { Dictionary::empty() }.into());
        ("arg_attrs", Attribute::array(&all))
    } else {
        ("alignment", Attribute::i32(access.alignment.min(1 << 30) as i32))
    };
    let new = b.create_op(mnemonic, reads.then_some(access.stored), &arguments, &[alignment]);
    let results: List<Value> = new.results(b).into_iter().map(|read| fit(read, row.ty(b), b)).collect();
    Ok(b.replace(op, results))
}

/// The distances of a gather or a scatter count elements along the last dimension.
fn lane_addresses(access: &Access, mut distances: Value, b: &mut Emitter) -> Result<Value, Refusal> {
    let strides = access.memref.ty.strides_and_offset().map(|layout| layout.0).unwrap_or_default();
    if strides.last().is_some_and(|&stride| stride != 1) {
        let ty = distances.ty(b).with_element_type(b.settings.index);
        let stride = access.memref.stride(strides.len() - 1, b);
        let factors = [b.resize(distances, ty, true), splat(stride, ty, b)?];
        distances = b.apply("mul", &factors);
    }
    Ok(b.advance(access.address, access.memref.element(b), distances))
}

fn type_cast(op: vector::TypeCast, operands: &[Value], b: &mut Emitter) -> Converted {
    let (source, ty) = (Ranked { value: operands[0], ty: op.memref(b).ty(b) }, op.result(b).ty(b));
    if !View::is_static(ty) {
        return Err("the layout of its result is not static".into());
    }
    let ([allocated, _], start) = (source.pointers(b), source.address(&[], b));
    let descriptor = View::fixed(ty, allocated, start, b).pack(ty, b);
    Ok(b.replace(op, descriptor))
}
