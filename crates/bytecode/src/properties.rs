//! The encoding of properties that follows from an op's definition.
//!
//! Attributes come first, in name order, each marked as present or absent unless it is required. Numbers that are
//! stored inline follow, and then the sizes of the operand and result groups.

use smallvec::{SmallVec, smallvec};
use terrace_ir::{Attribute, Ir, Op, OpDef, OpState, Presence};

use crate::format::since;
use crate::{Decoder, Encoder, Error, OpBytecode, Result};

/// The sparse form of a list gives a position at most this many bits.
const MOST_POSITION_BITS: u64 = 8;

/// How a property is stored when it is not stored as an attribute.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Inline {
    /// A byte, which stands for `unit` or `false`.
    Flag,
    /// A varint, which stands for an `i32`.
    I32,
}

/// The usual encoding, except that the named properties are stored inline, in this order.
pub struct InlineProperties(&'static [(&'static str, Inline)]);

impl InlineProperties {
    /// Takes the name of each inline property, and how it is stored.
    pub const fn new(inline: &'static [(&'static str, Inline)]) -> Self {
        Self(inline)
    }
}

/// The encoding of an op that has none of its own.
pub(crate) static BY_DEFINITION: InlineProperties = InlineProperties(&[]);

impl InlineProperties {
    /// The slots that are stored as attributes, and whether each may be absent.
    fn attribute_slots(&self, def: &'static OpDef, version: u64) -> impl Iterator<Item = (usize, bool)> {
        def.properties().iter().enumerate().filter_map(move |(slot, property)| {
            if Some(slot) == def.operand_segments_slot() || Some(slot) == def.result_segments_slot() {
                return (version < since::INLINE_SEGMENT_SIZES).then_some((slot, false));
            }
            let is_inline = self.0.iter().any(|&(name, _)| property.name() == name);
            (!is_inline).then_some((slot, property.presence() != Presence::Required))
        })
    }
}

/// The slots of the segment sizes that are stored inline, and the number of groups that each describes.
fn segment_slots(def: &OpDef, version: u64) -> impl Iterator<Item = (usize, usize)> {
    [(def.operand_segments_slot(), def.operands().len()), (def.result_segments_slot(), def.results().len())]
        .into_iter()
        .filter_map(move |(slot, groups)| Some((slot.filter(|_| version >= since::INLINE_SEGMENT_SIZES)?, groups)))
}

impl OpBytecode for InlineProperties {
    fn read_properties(&self, decoder: &mut Decoder, state: &mut OpState) -> Result {
        let (def, version) = (state.def(), decoder.bytecode_version());
        for (slot, is_optional) in self.attribute_slots(def, version) {
            state.properties_mut()[slot] =
                if is_optional { decoder.optional_attribute()? } else { Some(decoder.attribute()?) };
        }
        for &(name, kind) in self.0 {
            let value = match kind {
                Inline::Flag if decoder.bool()? => Attribute::unit(),
                Inline::Flag => Attribute::bool(false),
                Inline::I32 => Attribute::i32(decoder.narrow_varint::<u32>()?.cast_signed()),
            };
            state.set_attribute(name, value);
        }
        for (slot, groups) in segment_slots(def, version) {
            state.properties_mut()[slot] = Some(read_segment_sizes(decoder, groups)?);
        }
        Ok(())
    }

    fn write_properties(&self, encoder: &mut Encoder, ir: &Ir, op: Op) -> Result {
        let (def, version, values) = (op.def(ir), encoder.bytecode_version(), op.properties(ir));
        let invalid = |slot: usize| Error::new(format_args!("it has no valid '{}'", def.properties()[slot].name()));
        for (slot, is_optional) in self.attribute_slots(def, version) {
            if is_optional {
                encoder.optional_attribute(values[slot]);
            } else {
                encoder.attribute(values[slot].ok_or_else(|| invalid(slot))?);
            }
        }
        for &(name, kind) in self.0 {
            let value = op.attribute(ir, name);
            match kind {
                Inline::Flag => encoder.bool(value.is_some_and(|flag| flag.as_bool() != Some(false))),
                Inline::I32 => encoder.varint(u64::from(value.and_then(Attribute::as_i64).unwrap_or(0) as u32)),
            }
        }
        for (slot, _) in segment_slots(def, version) {
            let sizes = values[slot].and_then(Attribute::as_i32_array).ok_or_else(|| invalid(slot))?;
            encoder.flagged(sizes.len() as u64, false);
            sizes.iter().for_each(|&size| encoder.varint(size.cast_unsigned().into()));
        }
        Ok(())
    }
}

/// A list that holds either its first sizes or, if it is sparse, those that are not zero, each above its position.
fn read_segment_sizes(decoder: &mut Decoder, groups: usize) -> Result<Attribute> {
    let mut sizes: SmallVec<[i32; 8]> = smallvec![0; groups];
    let (count, is_sparse) = decoder.flagged()?;
    let bits = if is_sparse && count != 0 { decoder.varint()? } else { 0 };
    if bits > MOST_POSITION_BITS {
        return Err(decoder.error(format_args!("the position of a group cannot take {bits} bits")));
    }
    for next in 0..count {
        let packed = decoder.varint()?;
        let position = if is_sparse { packed & ((1 << bits) - 1) } else { next };
        match (sizes.get_mut(position as usize), i32::try_from(packed >> bits)) {
            (Some(slot), Ok(size)) => *slot = size,
            _ => return Err(decoder.error(format_args!("these are not the sizes of {groups} groups"))),
        }
    }
    Ok(Attribute::i32_array(&sizes))
}
