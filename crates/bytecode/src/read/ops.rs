//! Reading ops, regions and blocks.

use std::ops::Range;

use terrace_ir::{
    Attribute, Block, Dictionary, InsertionPoint, List, Location, Name, Op, OpDef, OpState, Region, Rewriter, Trait,
    Use,
};
use terrace_text::MAX_REGION_DEPTH;

use super::Decoder;
use super::cursor::Cursor;
use super::file::OpName;
use super::values::{UseOrder, Values};
use crate::format::{has, section, since};
use crate::{Error, Result, RetiredOp};

/// The regions of an op, which have not been read.
#[derive(Clone)]
pub(super) struct Deferred {
    pub range: Range<usize>,
    depth: u32,
}

pub(super) struct OpReader<'a, 'ir> {
    decoder: Decoder<'a>,
    rw: Rewriter<'ir>,
    values: Values,
    /// The blocks of the regions that are being read, the innermost last.
    blocks: Vec<Block>,
    /// Used for one op after another.
    state: OpState,
    /// Where the functions go, if they are to be left unread.
    deferred: Option<&'a mut Vec<(Op, Deferred)>>,
    /// How many more regions, blocks and values may be announced. Each takes a byte at least.
    unclaimed: usize,
    depth: u32,
}

impl<'a, 'ir> OpReader<'a, 'ir> {
    pub fn new(decoder: Decoder<'a>, rw: Rewriter<'ir>, deferred: Option<&'a mut Vec<(Op, Deferred)>>) -> Self {
        let (unclaimed, state) = (decoder.cursor.rest().len(), OpState::new(module_def(&rw)));
        Self { decoder, rw, values: Values::default(), blocks: Vec::new(), state, deferred, unclaimed, depth: 0 }
    }

    /// Reads the ops of the file, and gives its one `builtin.module` or else a new one around them.
    pub fn read_module(mut self, location: Location) -> Result<Op> {
        let body = self.rw.create_detached_block();
        self.read_block(body, 0)?;
        self.decoder.cursor.expect_end("the ops")?;
        let Self { mut rw, values, .. } = self;
        values.finish(&mut rw);
        rw.set_insertion_point(None);
        let def = module_def(&rw);
        if let Some(op) = body.first_op(&rw).filter(|op| op.next(&rw).is_none() && op.def(&rw) == def) {
            rw.detach_op(op);
            rw.erase_block(body);
            return Ok(op);
        }
        rw.set_current_location(location);
        let module = rw.create(&OpState::new(def));
        let region = rw.add_region(module);
        rw.move_block(body, region, None);
        Ok(module)
    }

    /// Reads the regions of `op`, which were deferred.
    pub fn read_deferred(mut self, op: Op, deferred: &Deferred) -> Result {
        self.depth = deferred.depth;
        self.read_regions(op, true)?;
        self.decoder.cursor.expect_end("the regions")?;
        self.values.finish(&mut self.rw);
        Ok(())
    }

    fn claim(&mut self, count: u64) -> Result<usize> {
        let left = usize::try_from(count).ok().and_then(|count| self.unclaimed.checked_sub(count));
        self.unclaimed = left.ok_or_else(|| self.decoder.error(format_args!("there is no room for {count} items")))?;
        Ok(count as usize)
    }

    fn read_regions(&mut self, op: Op, is_isolated: bool) -> Result {
        if self.depth > MAX_REGION_DEPTH {
            return Err(self.decoder.error(format_args!("regions nest deeper than the limit of {MAX_REGION_DEPTH}")));
        }
        self.depth += 1;
        for position in 0..op.region_count(&self.rw) {
            self.read_region(op.region(&self.rw, position), is_isolated)?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn read_region(&mut self, region: Region, is_isolated: bool) -> Result {
        let block_count = self.decoder.varint().and_then(|count| self.claim(count))?;
        if block_count == 0 {
            return Ok(());
        }
        let value_count = self.decoder.varint().and_then(|count| self.claim(count))?;
        let (outer, first_block) = (self.values.enter(value_count, is_isolated), self.blocks.len());
        self.blocks.extend((0..block_count).map(|_| self.rw.append_block(region, &[])));
        for position in first_block..self.blocks.len() {
            self.read_block(self.blocks[position], first_block)?;
        }
        self.blocks.truncate(first_block);
        self.values.leave(&mut self.rw, &self.decoder.cursor, outer)
    }

    /// `first_block` is where the blocks of its region start among `self.blocks`.
    fn read_block(&mut self, block: Block, first_block: usize) -> Result {
        let (op_count, has_arguments) = self.decoder.flagged()?;
        if has_arguments {
            self.read_arguments(block)?;
        }
        for _ in 0..op_count {
            let (op, parts) = self.read_op(block, first_block)?;
            if parts & has::REGIONS != 0 {
                self.add_regions(op)?;
            }
        }
        Ok(())
    }

    fn read_arguments(&mut self, block: Block) -> Result {
        let (version, count) = (self.decoder.bytecode_version(), self.decoder.cursor.count()?);
        let is_optional = version >= since::OPTIONAL_ARGUMENT_LOCATIONS;
        for _ in 0..count {
            let (index, has_location) = self.decoder.cursor.flagged_if(is_optional)?;
            let ty = self.decoder.type_at(index)?;
            let location = if has_location || !is_optional { self.decoder.location()? } else { Location::unknown() };
            let argument = self.rw.add_argument(block, ty, location);
            self.values.define(&mut self.rw, &self.decoder.cursor, argument)?;
        }
        if version >= since::USE_LIST_ORDERS && self.decoder.bool()? {
            for order in UseOrder::read_all(&mut self.decoder.cursor, count)? {
                self.values.add_order(block.argument(&self.rw, order.position), order);
            }
        }
        Ok(())
    }

    /// Reads an op but for its regions, and gives it with the bits that say which parts it has.
    fn read_op(&mut self, block: Block, first_block: usize) -> Result<(Op, u8)> {
        let (decoder, state) = (&mut self.decoder, &mut self.state);
        let name = decoder.cursor.one_of(&decoder.file.op_names, "op name")?;
        let parts = decoder.cursor.byte()?;
        let count_of = |part: u8, cursor: &mut Cursor| if parts & part == 0 { Ok(0) } else { cursor.count() };
        state.reset(name.def, decoder.location()?);
        read_attributes(decoder, state, name, parts)?;
        for _ in 0..count_of(has::RESULTS, &mut decoder.cursor)? {
            state.result_types_mut().push(decoder.ty()?);
        }
        let mut early = List::new();
        for position in 0..count_of(has::OPERANDS, &mut decoder.cursor)? {
            state.operands_mut().push(self.values.read(&mut decoder.cursor)?.unwrap_or_else(|slot| {
                early.push((slot, position));
                self.values.placeholder(&mut self.rw)
            }));
        }
        for _ in 0..count_of(has::SUCCESSORS, &mut decoder.cursor)? {
            state.successors_mut().push(*decoder.cursor.one_of(&self.blocks[first_block..], "block")?);
        }

        self.rw.set_insertion_point(InsertionPoint::End(block));
        let op = self.rw.create(state);
        early.into_iter().for_each(|(slot, position)| self.values.add_early_use(slot, Use::new(op, position)));
        for position in 0..state.result_types().len() {
            let result = op.result(&self.rw, position);
            self.values.define(&mut self.rw, &decoder.cursor, result)?;
        }
        if parts & has::USE_LIST_ORDERS != 0 && decoder.bytecode_version() >= since::USE_LIST_ORDERS {
            for order in UseOrder::read_all(&mut decoder.cursor, state.result_types().len())? {
                self.values.add_order(op.result(&self.rw, order.position), order);
            }
        }
        Ok((op, parts))
    }

    /// Isolated regions are a section of their own, so that they can be passed over.
    fn add_regions(&mut self, op: Op) -> Result {
        let (count, is_isolated) = self.decoder.flagged()?;
        for _ in 0..self.claim(count)? {
            self.rw.add_region(op);
        }
        if !is_isolated || self.decoder.bytecode_version() < since::NESTED_SECTIONS {
            return self.read_regions(op, is_isolated);
        }
        let range = self.decoder.cursor.section_of(section::IR)?;
        let is_function =
            op.has_trait(&self.rw, Trait::IsolatedFromAbove) && !op.has_trait(&self.rw, Trait::SymbolTable);
        if let Some(deferred) = self.deferred.as_mut().filter(|_| is_function) {
            deferred.push((op, Deferred { range, depth: self.depth }));
            return Ok(());
        }
        let outer = std::mem::replace(&mut self.decoder.cursor, Cursor::new(self.decoder.bytes, range));
        self.read_regions(op, true)?;
        std::mem::replace(&mut self.decoder.cursor, outer).expect_end("the regions")
    }
}

fn module_def(rw: &Rewriter) -> &'static OpDef {
    const NAME: &str = "builtin.module";
    rw.context().op_def(NAME).unwrap_or_else(|| OpDef::unregistered(Name::new(NAME)))
}

fn read_attributes(decoder: &mut Decoder, state: &mut OpState, name: &OpName, parts: u8) -> Result {
    let read_dictionary = |decoder: &mut Decoder| decoder.attribute_as("a dictionary", Attribute::as_dictionary);
    let attributes = (parts & has::ATTRIBUTES != 0).then(|| read_dictionary(decoder)).transpose()?;
    if let Some(retired) = &name.retired {
        return read_retired(decoder, state, name, &**retired, attributes, parts).map_err(|error| {
            decoder.file.dialect_error(name.dialect, format_args!("cannot upgrade to '{}': {error}", name.def.name()))
        });
    }
    if parts & has::PROPERTIES != 0 {
        let range = decoder.cursor.one_of(&decoder.file.properties, "set of properties")?.clone();
        let read = decoder.within(range, name.dialect, "properties", |decoder| {
            match (name.was_registered, name.def.is_registered()) {
                (true, true) => name.encoding.read_properties(decoder, state)?,
                (false, true) => set_attributes(state, read_dictionary(decoder)?),
                (false, false) => state.properties_mut()[0] = Some(decoder.attribute()?),
                (true, false) => return Err(Error::new("only its definition gives their encoding; see --irdl-file")),
            }
            Ok(())
        });
        read.map_err(|error| {
            let message = format!("cannot read the properties of '{}': {error}", name.def.name());
            decoder.file.dialect_error(name.dialect, message)
        })?;
    }
    attributes.into_iter().for_each(|attributes| set_attributes(state, attributes));
    Ok(())
}

/// Finds the properties that a retired op had, by themselves or among its `attributes`, and has them converted.
fn read_retired(
    decoder: &mut Decoder,
    state: &mut OpState,
    name: &OpName,
    retired: &dyn RetiredOp,
    attributes: Option<Dictionary>,
    parts: u8,
) -> Result {
    let (names, attributes) = (retired.property_names(), attributes.unwrap_or_else(Dictionary::empty));
    let values: Vec<Attribute> = if parts & has::PROPERTIES != 0 {
        let range = decoder.cursor.one_of(&decoder.file.properties, "set of properties")?.clone();
        decoder.within(range, name.dialect, "properties", |it| names.iter().map(|_| it.attribute()).collect())?
    } else {
        let find = |name: &Name| attributes.get(name).ok_or_else(|| Error::new(format_args!("'{name}' is missing")));
        names.iter().map(find).collect::<Result<_>>()?
    };
    retired.convert(&values, state)?;
    set_attributes(state, attributes.entries().iter().filter(|entry| !names.contains(&entry.0)).copied().collect());
    Ok(())
}

/// Makes properties of the entries that the op's definition knows, and discardable attributes of the others.
fn set_attributes(state: &mut OpState, attributes: Dictionary) {
    let (def, mut has_properties) = (state.def(), false);
    let slot_of = |name: &str| match name {
        _ if !def.is_registered() => None,
        "operand_segment_sizes" => def.property_slot(name).or(def.operand_segments_slot()),
        "result_segment_sizes" => def.property_slot(name).or(def.result_segments_slot()),
        _ => def.property_slot(name),
    };
    for &(name, value) in attributes.entries() {
        if let Some(slot) = slot_of(&name) {
            (state.properties_mut()[slot], has_properties) = (Some(value), true);
        }
    }
    state.set_discardable(match state.discardable() {
        None if !has_properties => attributes,
        earlier => {
            let others = attributes.entries().iter().filter(|entry| slot_of(&entry.0).is_none());
            earlier.map_or(&[][..], Dictionary::entries).iter().chain(others).copied().collect()
        }
    });
}
