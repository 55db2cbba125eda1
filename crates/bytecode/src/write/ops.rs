//! Writing ops, regions and blocks.

use std::cmp::Reverse;

use terrace_ir::{Block, Diagnostic, Dictionary, Ir, List, Op, OpDef, Region, Trait, Use, Value};

use super::Encoder;
use super::tables::Properties;
use crate::format::{has, section, since};
use crate::properties::BY_DEFINITION;
use crate::{Error, OpBytecode, Result};

#[derive(Clone, Copy)]
struct KnownOp {
    number: u64,
    encoding: &'static dyn OpBytecode,
}

pub(super) struct OpWriter<'a> {
    ir: &'a Ir,
    pub encoder: Encoder<'a>,
    pub properties: Properties,
    /// By the key of the definition. One name can have a registered and an unregistered one.
    known_ops: Vec<[Option<KnownOp>; 2]>,
    /// The position of each op in the file, by its index.
    op_positions: Vec<u32>,
    /// The position of each block in its region, by its index.
    block_positions: Vec<u32>,
    /// The values of the regions that are being written, the innermost last.
    values: Vec<Value>,
    /// Where each value is among `values`, by its index.
    value_slots: Vec<u32>,
    /// The slot of value number 0, which is the first of the nearest isolated region.
    base: usize,
}

impl<'a> OpWriter<'a> {
    /// Writes `root` as the only op of the file.
    pub fn write(ir: &'a Ir, root: Op, version: u64) -> Result<Self, Diagnostic> {
        if root.result_count(ir) + root.successor_count(ir) != 0 {
            return Err(root.error(ir, "has results or successors, so it cannot be the top of a bytecode file"));
        }
        let mut op_positions = vec![0; ir.op_indices().end];
        root.walk(ir).zip(0..).for_each(|(op, position)| op_positions[op.index()] = position);
        let mut writer = Self {
            ir,
            encoder: Encoder::new(ir.context(), version),
            properties: Properties::default(),
            known_ops: Vec::new(),
            op_positions,
            block_positions: vec![0; ir.block_indices().end],
            values: Vec::new(),
            value_slots: vec![0; ir.value_indices().end],
            base: 0,
        };
        writer.encoder.flagged(1, false);
        writer.write_op(root).map(|()| writer)
    }

    fn version(&self) -> u64 {
        self.encoder.bytecode_version()
    }

    #[inline]
    fn known_op(&mut self, def: &OpDef) -> KnownOp {
        if self.known_ops.len() <= def.key() {
            self.known_ops.resize(def.key() + 1, [None; 2]);
        }
        let (version, context, encoder) = (self.version(), self.ir.context(), &mut self.encoder);
        *self.known_ops[def.key()][usize::from(def.is_registered())].get_or_insert_with(|| KnownOp {
            number: encoder.dialects.add_op_name(context, &mut encoder.strings, def, version),
            encoding: context.op_interface::<dyn OpBytecode>(def).unwrap_or(&BY_DEFINITION),
        })
    }

    fn write_op(&mut self, op: Op) -> Result<(), Diagnostic> {
        let ir = self.ir;
        self.write_header(op).map_err(|error| op.error(ir, format_args!("cannot be written as bytecode: {error}")))?;
        let count = op.region_count(ir);
        if count == 0 {
            return Ok(());
        }
        let is_isolated = op.has_trait(ir, Trait::IsolatedFromAbove);
        self.encoder.flagged(count as u64, is_isolated);
        let (start, outer_base) = (self.encoder.out.mark(), self.base);
        if is_isolated {
            self.base = self.values.len();
        }
        (0..count).try_for_each(|position| self.write_region(op.region(ir, position)))?;
        self.base = outer_base;
        if is_isolated && self.version() >= since::NESTED_SECTIONS {
            self.encoder.out.enclose(start, section::IR);
        }
        Ok(())
    }

    /// All of an op but its regions.
    fn write_header(&mut self, op: Op) -> Result {
        let (ir, known) = (self.ir, self.known_op(op.def(self.ir)));
        self.encoder.varint(known.number);
        let parts_mark = self.encoder.out.mark();
        self.encoder.out.byte(0);
        self.encoder.location(op.location(ir));
        let mut parts = self.write_attributes(op, known.encoding)?;
        let mut announce = |part: u8, count: usize, encoder: &mut Encoder| {
            if count != 0 {
                parts |= part;
                encoder.out.count(count);
            }
        };
        announce(has::RESULTS, op.result_count(ir), &mut self.encoder);
        op.iter_results(ir).for_each(|result| self.encoder.ty(result.ty(ir)));
        announce(has::OPERANDS, op.operand_count(ir), &mut self.encoder);
        op.iter_operands(ir).try_for_each(|operand| self.write_value(operand))?;
        announce(has::SUCCESSORS, op.successor_count(ir), &mut self.encoder);
        for successor in (0..op.successor_count(ir)).map(|position| op.successor(ir, position)) {
            if successor.parent_region(ir) != op.parent_region(ir) {
                return Err(Error::new("it branches to another region"));
            }
            self.encoder.varint(self.block_positions[successor.index()].into());
        }
        if self.version() >= since::USE_LIST_ORDERS && self.write_use_orders(op.iter_results(ir)) {
            parts |= has::USE_LIST_ORDERS;
        }
        self.encoder.out.patch(parts_mark, if op.region_count(ir) == 0 { parts } else { parts | has::REGIONS });
        Ok(())
    }

    /// Gives the bits for the parts that were written.
    fn write_attributes(&mut self, op: Op, encoding: &dyn OpBytecode) -> Result<u8> {
        let (ir, def) = (self.ir, op.def(self.ir));
        let opaque = if def.is_registered() { None } else { op.property(ir, 0) };
        let mut has_properties = if def.is_registered() { !def.properties().is_empty() } else { opaque.is_some() };
        let mut attributes = op.discardable(ir);
        if has_properties && (self.version() < since::PROPERTIES || def.has_trait(Trait::PropertiesAsAttributes)) {
            let all = op.attributes(ir);
            (attributes, has_properties) = (Dictionary::new(all.iter().copied()), false);
            if attributes.len() != all.len() || opaque.is_some_and(|opaque| opaque.as_dictionary().is_none()) {
                return Err(Error::new("its properties would have to be attributes, and cannot be"));
            }
        }
        let mut parts = 0;
        if !attributes.is_empty() {
            parts |= has::ATTRIBUTES;
            self.encoder.attribute(attributes.into());
        }
        if has_properties {
            parts |= has::PROPERTIES;
            let start = self.encoder.out.mark();
            match opaque {
                Some(opaque) => self.encoder.attribute(opaque),
                None => encoding.write_properties(&mut self.encoder, ir, op)?,
            }
            let number = self.properties.add(&mut self.encoder.out, start);
            self.encoder.varint(number);
        }
        Ok(parts)
    }

    #[inline]
    fn write_value(&mut self, value: Value) -> Result {
        let slot = self.value_slots[value.index()] as usize;
        if slot < self.base || self.values.get(slot) != Some(&value) {
            return Err(Error::new("it uses a value that is out of its reach"));
        }
        self.encoder.out.count(slot - self.base);
        Ok(())
    }

    fn write_region(&mut self, region: Region) -> Result<(), Diagnostic> {
        let (ir, first_value, mut block_count) = (self.ir, self.values.len(), 0);
        for block in region.blocks(ir) {
            self.block_positions[block.index()] = block_count;
            block_count += 1;
            for value in arguments(ir, block).chain(block.ops(ir).flat_map(|op| op.iter_results(ir))) {
                self.value_slots[value.index()] = self.values.len() as u32;
                self.values.push(value);
            }
        }
        self.encoder.varint(block_count.into());
        if block_count != 0 {
            self.encoder.out.count(self.values.len() - first_value);
        }
        for block in region.blocks(ir) {
            let has_arguments = block.argument_count(ir) != 0;
            self.encoder.flagged(block.ops(ir).count() as u64, has_arguments);
            if has_arguments {
                self.write_arguments(block);
            }
            block.ops(ir).try_for_each(|op| self.write_op(op))?;
        }
        self.values.truncate(first_value);
        Ok(())
    }

    fn write_arguments(&mut self, block: Block) {
        let (ir, is_optional) = (self.ir, self.version() >= since::OPTIONAL_ARGUMENT_LOCATIONS);
        self.encoder.out.count(block.argument_count(ir));
        for argument in arguments(ir, block) {
            let (ty, location) = (self.encoder.type_number(argument.ty(ir)), argument.location(ir));
            self.encoder.out.flagged_if(is_optional, ty, !location.is_unknown());
            if !is_optional || !location.is_unknown() {
                self.encoder.location(location);
            }
        }
        if self.version() >= since::USE_LIST_ORDERS {
            let mark = self.encoder.out.mark();
            self.encoder.out.byte(0);
            if self.write_use_orders(arguments(ir, block)) {
                self.encoder.out.patch(mark, has::USE_LIST_ORDERS);
            }
        }
    }

    /// Writes the order of the uses of those `values` for which it is not the last use first. Returns whether any is so.
    fn write_use_orders(&mut self, values: impl ExactSizeIterator<Item = Value> + Clone) -> bool {
        let (ir, out, has_several) = (self.ir, &mut self.encoder.out, values.len() > 1);
        let rank = |used: Use| Reverse((self.op_positions[used.op().index()], used.position()));
        let unordered = values.enumerate().filter(|(_, value)| !value.uses(ir).map(rank).is_sorted());
        let count = unordered.clone().count();
        if count == 0 {
            return false;
        }
        if has_several {
            out.count(count);
        }
        for (position, value) in unordered {
            if has_several {
                out.count(position);
            }
            let mut places: List<_> = value.uses(ir).map(rank).zip(0..).collect();
            places.sort_unstable();
            out.flagged(places.len() as u64, false);
            places.into_iter().for_each(|(_, place)| out.varint(place));
        }
        true
    }
}

fn arguments(ir: &Ir, block: Block) -> impl ExactSizeIterator<Item = Value> + Clone {
    (0..block.argument_count(ir)).map(move |position| block.argument(ir, position))
}
