//! Regions, blocks, their arguments, and successors.

use terrace_ir::{Block, Dictionary, InsertionPoint, List, OpDef, OpState, Region, Trait, Type, Value};

use super::attr_parser::ParseResult;
use super::op_parser::{Located, OpParser, WrittenLocation};
use super::operands::Operand;
use super::scopes::Scope;
use super::token::{Delimiter, Position, Token};

/// How deep regions may nest.
pub const MAX_REGION_DEPTH: u32 = 1024;

/// An argument of a region's entry block that is written before the region.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub(crate) name: Option<Operand>,
    pub(crate) ty: Type,
    pub(crate) attributes: Dictionary,
    location: Option<WrittenLocation>,
}

impl Argument {
    /// An argument with no attributes, located where its name is.
    pub fn new(name: impl Into<Option<Operand>>, ty: Type) -> Self {
        Self { name: name.into(), ty, attributes: Dictionary::empty(), location: None }
    }

    /// Its name. If the arguments have none, the entry block declares its own.
    #[inline]
    pub fn name(&self) -> Option<Operand> {
        self.name
    }

    /// Its type; `none` until one is read or set.
    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Replaces the [`ty`](Self::ty).
    #[inline]
    pub fn set_ty(&mut self, ty: Type) {
        self.ty = ty;
    }

    /// The attributes written after its type, for the op to keep.
    #[inline]
    pub fn attributes(&self) -> Dictionary {
        self.attributes
    }
}

/// What a `^name` stands for in its region.
pub(super) struct BlockName {
    block: Block,
    is_defined: bool,
    first_mention: Position,
}

impl OpParser<'_> {
    /// `%name loc(…)`, where the location is optional. The caller sets the type.
    pub fn parse_untyped_argument(&mut self) -> ParseResult<Argument> {
        let name = self.parse_value_name()?;
        Ok(Argument { location: self.parse_trailing_location()?, ..Argument::new(name, Type::none()) })
    }

    /// `%name: type loc(…)`, where the location is optional.
    pub fn parse_argument(&mut self) -> ParseResult<Argument> {
        let (name, ty) = (self.parse_value_name()?, self.parse_colon_type()?);
        Ok(Argument { location: self.parse_trailing_location()?, ..Argument::new(name, ty) })
    }

    /// `%name: type {attributes} loc(…)`, as in a function's signature. All but the type is optional.
    pub fn parse_signature_argument(&mut self) -> ParseResult<Argument> {
        let name = self.at(Token::ValueName).then(|| self.parse_value_name()).transpose()?;
        let ty = if name.is_some() { self.parse_colon_type() } else { self.parse_type() }?;
        let attributes = self.parse_optional_dictionary()?;
        Ok(Argument { name, ty, attributes, location: self.parse_trailing_location()? })
    }

    /// `(%a = %x, %b = %y)`: the arguments, whose types the caller sets, and their operands.
    pub fn parse_assignment_list(&mut self) -> ParseResult<(List<Argument>, List<Operand>)> {
        self.collect_list(Delimiter::Paren, |parser| {
            let argument = parser.parse_untyped_argument()?;
            parser.expect(Token::Equal)?;
            Ok((argument, parser.parse_operand()?))
        })
    }

    /// Like [`parse_assignment_list`](Self::parse_assignment_list) if a parenthesis is next, and otherwise nothing.
    pub fn parse_optional_assignment_list(&mut self) -> ParseResult<(List<Argument>, List<Operand>)> {
        if self.at(Token::LParen) { self.parse_assignment_list() } else { Ok(Default::default()) }
    }

    /// `{ blocks }`, as a new region for [`OpState::regions`]. `{}` has no block unless
    /// there are `arguments`.
    pub fn parse_region(&mut self, arguments: &[Argument]) -> ParseResult<Region> {
        self.parse_scoped_region(arguments, false)
    }

    /// A region, if a brace is next.
    pub fn parse_optional_region(&mut self, arguments: &[Argument]) -> ParseResult<Option<Region>> {
        self.at(Token::LBrace).then(|| self.parse_region(arguments)).transpose()
    }

    /// A region that does not see the names outside it, and so may use them again.
    pub fn parse_shadowing_region(&mut self, arguments: &[Argument]) -> ParseResult<Region> {
        self.parse_scoped_region(arguments, true)
    }

    /// Ends the last block of `region` with a `terminator` that has no operands, unless it already has a terminator.
    /// An empty region gets a block first.
    pub fn ensure_terminator(&mut self, region: Region, terminator: &'static OpDef) {
        let rewriter = &mut self.rewriter;
        let block = region.last_block(rewriter).unwrap_or_else(|| rewriter.append_block(region, &[]));
        if !block.last_op(rewriter).is_some_and(|op| op.has_trait(rewriter, Trait::Terminator)) {
            rewriter.at(InsertionPoint::End(block), |rewriter| rewriter.create(&OpState::new(terminator)));
        }
    }

    /// `^name`
    pub fn parse_successor(&mut self) -> ParseResult<Block> {
        Ok(self.parse_block_name()?.block)
    }

    /// A successor, if one is next.
    pub fn parse_optional_successor(&mut self) -> ParseResult<Option<Block>> {
        self.at(Token::BlockName).then(|| self.parse_successor()).transpose()
    }

    /// `^name` or `^name(%a, %b : i32, i32)`
    pub fn parse_successor_with_operands(&mut self) -> ParseResult<(Block, List<Value>)> {
        let (block, mut values) = (self.parse_successor()?, List::new());
        if self.eat(Token::LParen) {
            let operands = self.parse_operand_list(Delimiter::None)?;
            if !operands.is_empty() {
                let types = self.parse_colon_type_list()?;
                self.resolve_each(&operands, &types, &mut values)?;
            }
            self.expect(Token::RParen)?;
        }
        Ok((block, values))
    }

    fn parse_block_name(&mut self) -> ParseResult<&mut BlockName> {
        let (token, first_mention) = (self.lexer.bytes(), self.position());
        self.expect(Token::BlockName)?;
        let make = || BlockName { block: self.rewriter.create_detached_block(), is_defined: false, first_mention };
        Ok(self.blocks.get_or_insert(self.keys.of(token), make).0)
    }

    /// Runs `inside` one level of ops deeper.
    pub(super) fn deeper<T>(&mut self, inside: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        if self.region_depth == MAX_REGION_DEPTH {
            return Err(self.error(format_args!("regions nest deeper than the limit of {MAX_REGION_DEPTH} levels")));
        }
        self.region_depth += 1;
        let result = inside(self);
        self.region_depth -= 1;
        result
    }

    fn parse_scoped_region(&mut self, arguments: &[Argument], isolated: bool) -> ParseResult<Region> {
        self.expect(Token::LBrace)?;
        let region = self.rewriter.create_region();
        if !arguments.is_empty() || !self.at(Token::RBrace) {
            let (values, blocks) = (self.values.enter(isolated), self.blocks.enter(true));
            self.deeper(|parser| parser.parse_blocks(region, arguments))?;
            self.values.leave(values);
            self.leave_block_scope(blocks)?;
        }
        self.expect(Token::RBrace)?;
        Ok(region)
    }

    /// Checks that every block that was mentioned in the scope has been defined.
    pub(super) fn leave_block_scope(&mut self, scope: Scope) -> ParseResult {
        let mut undefined = None;
        self.blocks.leave(scope, |key, name| {
            undefined = undefined.or((!name.is_defined).then_some((key, name.first_mention)))
        });
        let Some((key, position)) = undefined else { return Ok(()) };
        Err(self.error_at(position, format_args!("reference to an undefined block '^{}'", self.keys.spelling(key))))
    }

    fn parse_blocks(&mut self, region: Region, arguments: &[Argument]) -> ParseResult {
        let mut block = if !self.at(Token::BlockName) {
            let entry = self.rewriter.append_block(region, &[]);
            arguments.iter().try_for_each(|argument| self.add_argument(entry, argument))?;
            entry
        } else if arguments.iter().any(|argument| argument.name.is_some()) {
            return Err(self.error("the entry block cannot have a label, since its arguments are already named"));
        } else {
            self.parse_block_header(region)?
        };
        loop {
            match self.peek() {
                Token::RBrace => return Ok(()),
                Token::End => return Err(self.expected("'}' to end the region")),
                Token::BlockName => block = self.parse_block_header(region)?,
                _ if self.read_ahead(block) => {}
                _ => drop(self.parse_op(block)?),
            }
        }
    }

    /// `^name(%a: i32):`
    fn parse_block_header(&mut self, region: Region) -> ParseResult<Block> {
        let (position, label) = (self.position(), self.lexer.text());
        let name = self.parse_block_name()?;
        let block = name.block;
        if std::mem::replace(&mut name.is_defined, true) {
            return Err(self.error_at(position, format_args!("redefinition of block '{label}'")));
        }
        self.rewriter.move_block(block, region, None);
        self.comma_list(Delimiter::OptionalParen, |parser| {
            let argument = parser.parse_argument()?;
            parser.add_argument(block, &argument)
        })?;
        self.expect(Token::Colon)?;
        Ok(block)
    }

    fn add_argument(&mut self, block: Block, argument: &Argument) -> ParseResult {
        let Some(name) = argument.name else { return Ok(()) };
        let value = self.rewriter.add_argument(block, argument.ty, self.attrs.location_of(name.position()));
        if let Some(location) = argument.location {
            self.locate(Located::Argument(value), location);
        }
        self.define(name, 1, |_, _| value)
    }
}
