//! Parsing an op by its format.

use smallvec::SmallVec;
use terrace_interfaces::InferType;
use terrace_ir::{Arity, Attribute, Block, Group, InsertionPoint, List, OpState, ParametricDef, Region, Trait, Type};
use terrace_text::{AttrParser, Delimiter, OpParser, Operand, ParseResult, Token};

use super::elements::LeafReader;
use super::op::{BoundFormat, Leaf, Typed, Which};
use super::{DirectiveArgument, parse_index_list};
use crate::constraint::{Datum, Slots};
use crate::inference::{extend_with_group, group_datum};
use crate::load::Role;

/// The members of one kind of group, which a format may spell in any order.
struct Grouped<T> {
    members: SmallVec<[T; 6]>,
    /// Where each group lies in `members`.
    spans: SmallVec<[(u32, u32); 6]>,
    /// Whether all groups were read as one list.
    is_undivided: bool,
}

impl<T: Copy> Grouped<T> {
    #[inline]
    fn new(groups: &[Group]) -> Self {
        Self { members: SmallVec::new(), spans: SmallVec::from_elem((0, 0), groups.len()), is_undivided: false }
    }

    #[inline]
    fn set(&mut self, which: Which, members: &[T]) {
        let start = self.members.len() as u32;
        self.members.extend_from_slice(members);
        match which {
            Which::Group(group) => self.spans[group] = (start, self.members.len() as u32),
            Which::All => self.is_undivided = true,
        }
    }

    #[inline]
    fn get(&self, which: Which) -> &[T] {
        let Which::Group(group) = which else { return &self.members };
        &self.members[self.spans[group].0 as usize..self.spans[group].1 as usize]
    }

    /// Finds the groups in an undivided list. Returns false if it has members left over.
    #[inline]
    fn divide(&mut self, groups: &[Group], sizes: Option<&[i32]>) -> bool {
        if !self.is_undivided {
            return true;
        }
        for (group, span) in self.spans.iter_mut().enumerate() {
            let range = Group::range(groups, group, self.members.len(), sizes);
            *span = (range.start as u32, range.end as u32);
        }
        self.spans.last().map_or(0, |span| span.1 as usize) == self.members.len()
    }

    fn in_order(&self) -> List<T> {
        if self.is_undivided { self.members[..].into() } else { self.groups().flatten().copied().collect() }
    }

    fn groups(&self) -> impl Iterator<Item = &[T]> {
        (0..self.spans.len()).map(|group| self.get(Which::Group(group)))
    }
}

struct Reader<'r, 'source> {
    bound: &'r BoundFormat,
    parser: &'r mut OpParser<'source>,
    state: &'r mut OpState,
    operands: Grouped<Operand>,
    operand_types: Grouped<Type>,
    result_types: Grouped<Type>,
    regions: Grouped<Region>,
    successors: Grouped<Block>,
    slots: Slots,
}

pub(super) fn parse(bound: &BoundFormat, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    let def = state.def();
    let mut reader = Reader {
        bound,
        parser,
        state,
        operands: Grouped::new(def.operands()),
        operand_types: Grouped::new(def.operands()),
        result_types: Grouped::new(def.results()),
        regions: Grouped::new(def.regions()),
        successors: Grouped::new(def.successors()),
        slots: Slots::from_elem(None, bound.format.slot_count),
    };
    reader.read_all(&bound.format.elements)?;
    reader.finish()
}

impl<'source> LeafReader<'source, Leaf> for Reader<'_, 'source> {
    #[inline]
    fn parser(&mut self) -> &mut AttrParser<'source> {
        self.parser
    }

    fn starts(&mut self, leaf: &Leaf) -> bool {
        match leaf {
            Leaf::Operands(_) => self.parser.at(Token::ValueName),
            Leaf::Regions(_) | Leaf::AttrDict { .. } | Leaf::LateAttrDict => self.parser.at(Token::LBrace),
            Leaf::Successors(_) => self.parser.at(Token::BlockName),
            Leaf::Property(_, notation) | Leaf::Variable(_, _, notation) => notation.starts(self.parser),
            Leaf::Types(_, stripped) => self.parser.at_type() || (stripped.is_some() && self.parser.at(Token::Less)),
            Leaf::FunctionalType(..) => self.parser.at(Token::LParen),
            Leaf::IndexList { .. } => self.parser.at(Token::LSquare),
            Leaf::PropDict => self.parser.at(Token::Less),
            Leaf::Custom(directive, _) => directive.starts(self.parser),
            Leaf::Flag(_) => true,
        }
    }

    fn read(&mut self, leaf: &Leaf) -> ParseResult {
        let def = self.state.def();
        match *leaf {
            Leaf::Operands(which) => {
                let operands = self.members(which.arity(def.operands()), leaf, OpParser::parse_operand)?;
                self.operands.set(which, &operands);
            }
            Leaf::Regions(which) => {
                let regions = self.members(which.arity(def.regions()), leaf, |parser| parser.parse_region(&[]))?;
                self.regions.set(which, &regions);
            }
            Leaf::Successors(which) => {
                let successors = self.members(which.arity(def.successors()), leaf, OpParser::parse_successor)?;
                self.successors.set(which, &successors);
            }
            Leaf::Types(typed, stripped) => {
                let arity = self.types_mut(typed).1;
                let types = self.members(arity, leaf, |parser| parse_type(parser, stripped))?;
                self.set_types(typed, &types);
            }
            Leaf::FunctionalType(inputs, results) => {
                let types = self.parser.parse_signature()?;
                self.set_types(inputs, &types.0);
                self.set_types(results, &types.1);
            }
            Leaf::Property(slot, notation) => {
                if def.properties()[slot].presence() == terrace_ir::Presence::Required || self.may_start(notation) {
                    let value = notation.parse(self.parser, false)?;
                    self.set_property(slot, value)?;
                }
            }
            Leaf::Flag(slot) => self.set_property(slot, Attribute::unit())?,
            Leaf::Variable(slot, _, notation) => self.slots[slot] = Some(notation.parse(self.parser, true)?.into()),
            Leaf::AttrDict { keyword: true } => self.parser.parse_attr_dict_with_keyword(self.state)?,
            Leaf::AttrDict { keyword: false } | Leaf::LateAttrDict => self.parser.parse_attr_dict(self.state)?,
            Leaf::PropDict => self.parser.parse_prop_dict(self.state)?,
            Leaf::IndexList { group, property } => {
                let (operands, numbers) = parse_index_list(self.parser, Delimiter::Square)?;
                self.operands.set(Which::Group(group), &operands);
                self.set_property(property, Attribute::i64_array(&numbers))?;
            }
            Leaf::Custom(directive, ref arguments) => {
                let mut parsed: Vec<_> = arguments
                    .iter()
                    .map(|(leaf, is_ref)| if *is_ref { self.earlier(leaf) } else { Default::default() })
                    .collect();
                directive.parse(self.parser, &mut parsed)?;
                for ((leaf, _), argument) in arguments.iter().zip(&parsed).filter(|pair| !pair.0.1) {
                    self.store(leaf, argument)?;
                }
            }
        }
        Ok(())
    }
}

fn parse_type(parser: &mut OpParser, stripped: Option<&'static ParametricDef>) -> ParseResult<Type> {
    match stripped {
        Some(def) => parser.parse_stripped_type(def),
        None => parser.parse_type(),
    }
}

impl<'source> Reader<'_, 'source> {
    /// Like `starts`, except that a malformed stripped attribute gets its own error.
    fn may_start(&mut self, notation: super::Notation) -> bool {
        (matches!(notation, super::Notation::Stripped(_)) && self.parser.at(Token::Less))
            || notation.starts(self.parser)
    }

    /// A list ends before a comma that something else follows, so that the format can go on with that comma.
    #[inline]
    fn members<T>(
        &mut self,
        arity: Arity,
        leaf: &Leaf,
        member: impl Fn(&mut OpParser<'source>) -> ParseResult<T>,
    ) -> ParseResult<List<T>> {
        let mut members = List::new();
        if arity == Arity::One || self.starts(leaf) {
            members.push(member(self.parser)?);
        }
        while arity == Arity::Variadic && !members.is_empty() && self.parser.at(Token::Comma) {
            let checkpoint = self.parser.checkpoint();
            self.parser.advance();
            if !self.starts(leaf) {
                self.parser.rewind(checkpoint);
                break;
            }
            members.push(member(self.parser)?);
        }
        Ok(members)
    }

    #[inline]
    fn types_mut(&mut self, typed: Typed) -> (&mut Grouped<Type>, Arity, Which) {
        match typed {
            Typed::Operands(which) => (&mut self.operand_types, which.arity(self.state.def().operands()), which),
            Typed::Results(which) => (&mut self.result_types, which.arity(self.state.def().results()), which),
        }
    }

    #[inline]
    fn set_types(&mut self, typed: Typed, types: &[Type]) {
        let (grouped, _, which) = self.types_mut(typed);
        grouped.set(which, types);
    }

    fn set_property(&mut self, slot: usize, value: Attribute) -> ParseResult {
        match self.state.properties_mut()[slot].replace(value) {
            Some(_) => Err(self.error(format!(
                "is given the attribute '{}' more than once",
                self.state.def().properties()[slot].name()
            ))),
            None => Ok(()),
        }
    }

    fn earlier(&mut self, leaf: &Leaf) -> DirectiveArgument<Operand> {
        let mut argument = DirectiveArgument::default();
        match *leaf {
            Leaf::Operands(which) => argument.operands = self.operands.get(which).into(),
            Leaf::Regions(which) => argument.regions = self.regions.get(which).into(),
            Leaf::Successors(which) => argument.successors = self.successors.get(which).into(),
            Leaf::Types(typed, _) => {
                let (grouped, _, which) = self.types_mut(typed);
                argument.types = grouped.get(which).into();
            }
            Leaf::Property(slot, _) => argument.attribute = self.state.properties()[slot],
            Leaf::Variable(slot, ..) => argument.attribute = self.slots[slot].and_then(Datum::to_attribute),
            _ => argument.attribute = self.state.discardable().map(Attribute::from),
        }
        argument
    }

    fn store(&mut self, leaf: &Leaf, argument: &DirectiveArgument<Operand>) -> ParseResult {
        match (leaf, argument.attribute) {
            (&Leaf::Operands(which), _) => self.operands.set(which, &argument.operands),
            (&Leaf::Regions(which), _) => self.regions.set(which, &argument.regions),
            (&Leaf::Successors(which), _) => self.successors.set(which, &argument.successors),
            (&Leaf::Types(typed, _), _) => self.set_types(typed, &argument.types),
            (&Leaf::Property(slot, _), Some(value)) => self.set_property(slot, value)?,
            (&Leaf::Variable(slot, ..), value) => self.slots[slot] = value.map(Datum::from),
            (_, dictionary) => {
                let entries = dictionary.and_then(Attribute::as_dictionary).unwrap_or_default().entries();
                entries.iter().for_each(|(name, value)| self.state.set_attribute(name, *value));
            }
        }
        Ok(())
    }

    #[cold]
    fn error(&self, message: impl std::fmt::Display) -> terrace_ir::Diagnostic {
        self.parser.error_at(self.parser.name_position(), format_args!("'{}' op {message}", self.state.def().name()))
    }

    fn finish(&mut self) -> ParseResult {
        let (def, format) = (self.state.def(), &self.bound.format);
        if def.operand_segments_slot().is_some() && !self.operands.is_undivided {
            self.state.set_operand_segments(&self.operands.groups().map(<[_]>::len).collect::<List<_>>());
        }
        let sizes = |slot: Option<usize>| {
            slot.map(|slot| self.state.properties()[slot].and_then(Attribute::as_i32_array).unwrap_or_default())
        };
        let (operand_sizes, result_sizes) = (sizes(def.operand_segments_slot()), sizes(def.result_segments_slot()));
        if !self.operands.divide(def.operands(), operand_sizes)
            || !self.result_types.divide(def.results(), result_sizes)
        {
            return Err(self.error("has the wrong number of operands or results"));
        }
        if self.operand_types.is_undivided {
            self.divide_operand_types()?;
        }
        self.infer();
        for (group, operands) in
            self.operands.groups().enumerate().filter(|(group, operands)| {
                !operands.is_empty() || format.is_written[format.first_operand_slot + group]
            })
        {
            let slot = format.first_operand_slot + group;
            match self.slots[slot] {
                _ if format.is_written[slot] => self.parser.resolve_each(
                    operands,
                    self.operand_types.get(Which::Group(group)),
                    self.state.operands_mut(),
                )?,
                Some(Datum::Type(ty)) => self.parser.resolve_all(operands, ty, self.state.operands_mut())?,
                Some(Datum::Types(types)) => self.parser.resolve_each(operands, types, self.state.operands_mut())?,
                _ => return Err(self.not_inferred(slot)),
            }
        }
        if !def.regions().is_empty() {
            self.finish_regions();
        }
        if !def.successors().is_empty() {
            self.state.set_successors(self.successors.in_order());
        }
        self.finish_results()
    }

    fn divide_operand_types(&mut self) -> ParseResult {
        let sizes: List<i32> = self.operands.groups().map(|group| group.len() as i32).collect();
        let (operands, types) = (self.operands.members.len(), self.operand_types.members.len());
        self.operand_types.divide(self.state.def().operands(), Some(&sizes));
        if operands == types {
            Ok(())
        } else {
            Err(self.error(format!("has {operands} operands, but {types} types for them")))
        }
    }

    #[inline]
    fn infer(&mut self) {
        let (format, signature) = (&self.bound.format, self.bound.signature);
        for &input in &format.parse_inputs {
            let Some(slot) = signature.slots.get(input) else { continue };
            self.slots[input] = match slot.role {
                Role::Property(number) => self.state.properties()[number].or(slot.default).map(Datum::from),
                Role::Operand(group) if format.is_written[input] => {
                    group_datum(slot.arity, self.operand_types.get(Which::Group(group)))
                }
                Role::Result(group) if format.is_written[input] => {
                    group_datum(slot.arity, self.result_types.get(Which::Group(group)))
                }
                _ => continue,
            };
        }
        format.parse_plan.run(&mut self.slots);
    }

    /// Blames something written that breaks its constraint, if there is such a thing.
    #[cold]
    fn not_inferred(&self, slot: usize) -> terrace_ir::Diagnostic {
        let slots = &self.bound.signature.slots;
        let is_wrong = |(slot, found): (&crate::load::Slot, &Option<Datum>)| {
            let mut unknown = Slots::from_elem(None, slots.len());
            let found = found
                .filter(|&found| slot.arity != Arity::Variadic && !slot.constraint().accepts(found, &mut unknown))?;
            Some(format!(": '{}' must be {}, but got {found}", slot.name(), slot.field.shown()))
        };
        let reason = slots.iter().zip(&self.slots).find_map(is_wrong).unwrap_or_else(|| " from what is written".into());
        self.error(format!("cannot infer the type of '{}'{reason}", slots[slot].name()))
    }

    #[inline]
    fn finish_results(&mut self) -> ParseResult {
        let (def, format) = (self.state.def(), &self.bound.format);
        if format.infers_natively {
            let model =
                self.parser.context().op_interface::<dyn InferType>(def).ok_or("it has no InferType model".to_owned());
            let types = model.and_then(|model| model.infer(self.parser.ir(), self.state));
            self.state.set_result_types(
                types.map_err(|reason| self.error(format!("cannot infer its result types: {reason}")))?,
            );
            return Ok(());
        }
        let mut sizes = List::new();
        for (group, written) in self.result_types.groups().enumerate() {
            let (slot, before) = (format.first_result_slot + group, self.state.result_types().len());
            if format.is_written[slot] {
                self.state.result_types_mut().extend_from_slice(written);
            } else if extend_with_group(self.state.result_types_mut(), self.slots[slot], 1).is_none() {
                return Err(self.not_inferred(slot));
            }
            sizes.push(self.state.result_types().len() - before);
        }
        if !self.result_types.is_undivided {
            self.state.set_result_segments(&sizes);
        }
        Ok(())
    }

    fn finish_regions(&mut self) {
        let def = self.state.def();
        for (group, _) in def.regions().iter().enumerate().filter(|(_, group)| group.arity() == Arity::One) {
            if !self.regions.is_undivided && self.regions.get(Which::Group(group)).is_empty() {
                let absent = self.parser.rewriter().create_region();
                self.state.regions_mut().push(absent);
                self.regions.set(Which::Group(group), &[absent]);
            }
        }
        let absent = std::mem::replace(self.state.regions_mut(), self.regions.in_order());
        let terminator = def.implicit_terminator().and_then(|name| self.parser.context().op_def(&name));
        let location = self.parser.location_of(self.parser.name_position());
        let rw = self.parser.rewriter();
        for &region in
            self.state.regions().iter().filter(|region| def.has_trait(Trait::SingleBlock) && !absent.contains(region))
        {
            let block = region.last_block(rw).unwrap_or_else(|| rw.append_block(region, &[]));
            if let Some(terminator) =
                terminator.filter(|_| !block.last_op(rw).is_some_and(|last| last.has_trait(rw, Trait::Terminator)))
            {
                let mut state = OpState::new(terminator);
                state.set_location(location);
                state.set_regions(terminator.regions().iter().map(|_| rw.create_region()).collect());
                rw.at(InsertionPoint::End(block), |rw| rw.create(&state));
            }
        }
    }
}
