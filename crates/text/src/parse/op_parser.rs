//! The parser that ops are given: its state, whole files, attribute dictionaries and trailing locations.

use std::ops::{Deref, DerefMut, Range};

use rustc_hash::FxHashMap;
use terrace_ir::{Dictionary, ForeignResource, Ir, Location, Name, Op, OpDef, OpState, Rewriter, Value};

use super::attr_parser::{AttrParser, ParseResult};
use super::operands::Values;
use super::ops::{Current, KnownOp};
use super::regions::BlockName;
use super::scopes::{Keys, ScopedTable};
use super::token::{Position, Token};

const MODULE: &str = "builtin.module";

/// Reads the parts of an op. It dereferences to an [`AttrParser`] for tokens, types and attributes.
pub struct OpParser<'a> {
    pub(super) attrs: AttrParser<'a>,
    pub(super) rewriter: Rewriter<'a>,
    pub(super) keys: Keys,
    pub(super) values: Values,
    pub(super) blocks: ScopedTable<BlockName>,
    /// By the default dialect, where that matters, and the name as written.
    pub(super) known_ops: FxHashMap<(Option<Name>, &'a [u8]), KnownOp>,
    pub(super) current: Current,
    pub(super) region_depth: u32,
    pub(super) pending: PendingLocations,
    /// The offset before which reading ahead is not tried again.
    pub(super) next_read_ahead: usize,
}

/// Aliases that were used as locations before their definition.
#[derive(Default)]
pub(super) struct PendingLocations {
    /// Where each is spelt.
    aliases: Vec<(Range<usize>, Position)>,
    /// What waits for each of those, by its index.
    waiting: Vec<(Located, usize)>,
}

impl PendingLocations {
    /// Adds those of a later part of the file, whose handles `translate` corrects.
    pub(super) fn append(&mut self, later: Self, translate: impl Fn(Located) -> Located) {
        let first = self.aliases.len();
        self.aliases.extend(later.aliases);
        self.waiting.extend(later.waiting.into_iter().map(|(target, alias)| (translate(target), first + alias)));
    }
}

/// A location after an op or an argument.
#[derive(Clone, Copy, Debug)]
pub(super) enum WrittenLocation {
    Known(Location),
    /// An index among the pending aliases.
    Pending(usize),
}

#[derive(Clone, Copy)]
pub(super) enum Located {
    Op(Op),
    Argument(Value),
}

impl<'a> Deref for OpParser<'a> {
    type Target = AttrParser<'a>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.attrs
    }
}

impl DerefMut for OpParser<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.attrs
    }
}

impl<'a> OpParser<'a> {
    pub(super) fn new(attrs: AttrParser<'a>, rewriter: Rewriter<'a>) -> Self {
        Self {
            attrs,
            rewriter,
            keys: Keys::default(),
            values: Values::default(),
            blocks: ScopedTable::default(),
            known_ops: FxHashMap::default(),
            current: Current::top_level(),
            region_depth: 0,
            pending: PendingLocations::default(),
            next_read_ahead: 0,
        }
    }

    /// For building what the text leaves out. It starts with no insertion point and with the op's location.
    #[inline]
    pub fn rewriter(&mut self) -> &mut Rewriter<'a> {
        &mut self.rewriter
    }

    /// The IR being built.
    #[inline]
    pub fn ir(&self) -> &Ir {
        &self.rewriter
    }

    /// `{name = value}`, if a brace is next. A name of one of the op's properties sets that property.
    #[inline]
    pub fn parse_attr_dict(&mut self, state: &mut OpState) -> ParseResult {
        if self.at(Token::LBrace) { self.parse_attributes_into(state) } else { Ok(()) }
    }

    /// `attributes {name = value}`, if that keyword is next.
    pub fn parse_attr_dict_with_keyword(&mut self, state: &mut OpState) -> ParseResult {
        if self.eat_keyword("attributes") { self.parse_attributes_into(state) } else { Ok(()) }
    }

    fn parse_attributes_into(&mut self, state: &mut OpState) -> ParseResult {
        let earlier = state.discardable().unwrap_or_default();
        let mut discardable = smallvec::SmallVec::<[_; 8]>::from_slice(earlier.entries());
        for (name, value, position) in self.parse_entries()? {
            let previous = match property_slot(state.def(), &name) {
                Some(slot) => state.properties_mut()[slot].replace(value),
                None => {
                    discardable.push((name, value));
                    earlier.get(&name)
                }
            };
            if previous.is_some() {
                return Err(self.error_at(position, format_args!("attribute '{name}' is given more than once")));
            }
        }
        state.set_discardable((!discardable.is_empty()).then(|| Dictionary::new(discardable)));
        Ok(())
    }

    /// `loc(…)`, if that is next. Here alone, an alias may come before its definition.
    #[inline]
    pub(super) fn parse_trailing_location(&mut self) -> ParseResult<Option<WrittenLocation>> {
        if !self.eat_keyword("loc") {
            return Ok(None);
        }
        self.expect(Token::LParen)?;
        let location =
            if self.at(Token::HashName) && self.at_alias() && self.aliases.attribute(self.lexer.text()).is_none() {
                self.pending.aliases.push((self.lexer.start()..self.lexer.end(), self.position()));
                self.advance();
                WrittenLocation::Pending(self.pending.aliases.len() - 1)
            } else {
                WrittenLocation::Known(self.parse_location()?)
            };
        self.expect(Token::RParen)?;
        Ok(Some(location))
    }

    /// Gives `target` its written location, now or at the end of the file.
    pub(super) fn locate(&mut self, target: Located, location: WrittenLocation) {
        match (location, target) {
            (WrittenLocation::Pending(alias), _) => self.pending.waiting.push((target, alias)),
            (WrittenLocation::Known(location), Located::Op(op)) if op.is_alive(&self.rewriter) => {
                self.rewriter.set_location(op, location);
            }
            (WrittenLocation::Known(location), Located::Argument(value)) if value.is_alive(&self.rewriter) => {
                self.rewriter.set_argument_location(value, location);
            }
            (WrittenLocation::Known(_), _) => {}
        }
    }

    fn resolve_pending_locations(&mut self) -> ParseResult {
        let resolve = |&(ref spelling, position): &(Range<usize>, Position)| {
            let name = String::from_utf8_lossy(&self.lexer.source()[spelling.clone()]);
            let attr = self.aliases.attribute(&name);
            let attr =
                attr.ok_or_else(|| self.error_at(position, format_args!("undefined location alias '{name}'")))?;
            attr.as_location().ok_or_else(|| self.error_at(position, format_args!("'{name}' is not a location")))
        };
        let locations = self.pending.aliases.iter().map(resolve).collect::<ParseResult<Vec<_>>>()?;
        for (target, alias) in std::mem::take(&mut self.pending.waiting) {
            self.locate(target, WrittenLocation::Known(locations[alias]));
        }
        Ok(())
    }

    pub(super) fn parse_file(mut self) -> ParseResult<(Op, Vec<ForeignResource>)> {
        let (body, block_scope) = (self.rewriter.create_detached_block(), self.blocks.enter(true));
        let mut resources = Vec::new();
        loop {
            match self.peek() {
                Token::End => break,
                Token::HashName | Token::BangName => self.parse_alias_definition()?,
                Token::MetadataBegin => self.parse_file_metadata(&mut resources)?,
                _ if self.read_ahead(body) => {}
                _ => drop(self.parse_op(body)?),
            }
            self.report_progress();
        }
        self.finish_values()?;
        self.leave_block_scope(block_scope)?;
        self.resolve_pending_locations()?;

        let rewriter = &mut self.rewriter;
        if let Some(op) =
            body.first_op(rewriter).filter(|op| op.next(rewriter).is_none() && op.name(rewriter) == MODULE)
        {
            rewriter.detach_op(op);
            rewriter.erase_block(body);
            return Ok((op, resources));
        }
        let def = self.attrs.context.op_def(MODULE).unwrap_or_else(|| OpDef::unregistered(MODULE.into()));
        let (mut module, region) = (OpState::new(def), rewriter.create_region());
        rewriter.move_block(body, region, None);
        module.regions_mut().push(region);
        module.set_location(self.attrs.location_of(Position::default()));
        Ok((rewriter.create(&module), resources))
    }
}

/// The slot of the property that is written `name`, which may be the old spelling of the segment sizes.
pub(super) fn property_slot(def: &OpDef, name: &str) -> Option<usize> {
    if !def.is_registered() {
        return None;
    }
    def.property_slot(name).or_else(|| match name {
        "operand_segment_sizes" => def.operand_segments_slot(),
        "result_segment_sizes" => def.result_segments_slot(),
        _ => None,
    })
}
