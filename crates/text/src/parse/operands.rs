//! Uses and definitions of SSA values.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use terrace_ir::{AffineExpr, AffineMap, Block, Diagnostic, List, Type, Value};

use super::attr_parser::{AttrParser, ParseResult};
use super::numbers::magnitude;
use super::op_parser::OpParser;
use super::scopes::{Key, Keys, Scope, ScopedTable};
use super::token::{Delimiter, Position, Token};

/// `%name` or `%name#1` as written. [`OpParser::resolve`] turns it into a value.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub(super) key: Key,
    number: u32,
    position: Position,
}

impl Operand {
    /// Where it is written.
    #[inline]
    pub fn position(self) -> Position {
        self.position
    }

    /// Whether both are spelt the same.
    pub fn same_name(self, other: Self) -> bool {
        (self.key, self.number) == (other.key, other.number)
    }
}

/// The values that one name stands for: a run of [`Values::defined`].
#[derive(Clone, Copy)]
struct Definition {
    start: u32,
    count: u32,
    position: Position,
}

/// The values in scope, and those that have been used but not yet defined.
#[derive(Default)]
pub(super) struct Values {
    names: ScopedTable<Definition>,
    defined: Vec<Value>,
    /// A stand-in and its first use, by namespace, name and result number.
    awaited: FxHashMap<(u32, Key, u32), (Value, Operand)>,
    /// A detached block whose arguments are the stand-ins.
    stand_ins: Option<Block>,
}

impl Values {
    /// Whether no value is in scope or awaited.
    pub(super) fn is_empty(&self) -> bool {
        self.defined.is_empty() && self.awaited.is_empty()
    }

    pub(super) fn enter(&mut self, isolated: bool) -> (Scope, usize) {
        (self.names.enter(isolated), self.defined.len())
    }

    pub(super) fn leave(&mut self, (scope, defined): (Scope, usize)) {
        self.names.leave(scope, |_, _| {});
        self.defined.truncate(defined);
    }
}

#[inline]
fn parse_name(parser: &mut AttrParser, keys: &mut Keys) -> ParseResult<Operand> {
    let (token, position) = (parser.lexer.bytes(), parser.position());
    parser.expect(Token::ValueName)?;
    Ok(Operand { key: keys.of(token), number: 0, position })
}

#[inline]
fn parse_use(parser: &mut AttrParser, keys: &mut Keys) -> ParseResult<Operand> {
    let mut operand = parse_name(parser, keys)?;
    if parser.at(Token::HashName) {
        let number = magnitude(&parser.lexer.bytes()[1..]).and_then(|number| number.try_into().ok());
        operand.number = number.ok_or_else(|| parser.error("expected a result number after '#'"))?;
        parser.advance();
    }
    Ok(operand)
}

/// The operands that affine expressions have mentioned, each once.
#[derive(Default)]
struct AffineInputs {
    known: IndexMap<(Key, u32), AffineExpr, FxBuildHasher>,
    dims: List<Operand>,
    symbols: List<Operand>,
}

impl AffineInputs {
    /// An expression in which `%a` is a dimension and `symbol(%a)` a symbol.
    fn parse_expr(&mut self, parser: &mut AttrParser, keys: &mut Keys) -> ParseResult<AffineExpr> {
        parser.parse_affine_sum(&mut |parser| {
            let is_symbol = parser.eat_keyword("symbol");
            let operand =
                if is_symbol { parser.in_parens(|parser| parse_use(parser, keys)) } else { parse_use(parser, keys) }?;
            Ok(*self.known.entry((operand.key, operand.number)).or_insert_with(|| {
                let list = if is_symbol { &mut self.symbols } else { &mut self.dims };
                list.push(operand);
                (if is_symbol { AffineExpr::symbol } else { AffineExpr::dim })(list.len() as u32 - 1)
            }))
        })
    }
}

impl OpParser<'_> {
    /// `%name` or `%name#1`
    pub fn parse_operand(&mut self) -> ParseResult<Operand> {
        parse_use(&mut self.attrs, &mut self.keys)
    }

    /// `%name`, as where a value is defined.
    pub fn parse_value_name(&mut self) -> ParseResult<Operand> {
        parse_name(&mut self.attrs, &mut self.keys)
    }

    /// An operand, if one is next.
    pub fn parse_optional_operand(&mut self) -> ParseResult<Option<Operand>> {
        self.at(Token::ValueName).then(|| self.parse_operand()).transpose()
    }

    /// Operands with commas between them. There may be none, even without a delimiter.
    pub fn parse_operand_list(&mut self, delimiter: Delimiter) -> ParseResult<List<Operand>> {
        let mut operands = List::new();
        if delimiter != Delimiter::None || self.at(Token::ValueName) {
            self.comma_list(delimiter, |parser| parser.parse_operand().map(|operand| operands.push(operand)))?;
        }
        Ok(operands)
    }

    /// `, %a, %b` if a comma is next, and otherwise no operands.
    pub fn parse_trailing_operand_list(&mut self) -> ParseResult<List<Operand>> {
        if self.eat(Token::Comma) { self.collect_list(Delimiter::None, Self::parse_operand) } else { Ok(List::new()) }
    }

    /// `[%i + 1, symbol(%n)]`: the map, and its operands with the dimensions first.
    pub fn parse_affine_map_of_operands(&mut self, delimiter: Delimiter) -> ParseResult<(AffineMap, List<Operand>)> {
        let (mut inputs, keys) = (AffineInputs::default(), &mut self.keys);
        let results: List<_> = self.attrs.collect_list(delimiter, |parser| inputs.parse_expr(parser, keys))?;
        let map = AffineMap::new(inputs.dims.len() as u32, inputs.symbols.len() as u32, &results);
        inputs.dims.extend_from_slice(&inputs.symbols);
        Ok((map, inputs.dims))
    }

    /// `%i + symbol(%n)`: the expression, the operands of its dimensions and those of its symbols.
    pub fn parse_affine_expr_of_operands(&mut self) -> ParseResult<(AffineExpr, List<Operand>, List<Operand>)> {
        let mut inputs = AffineInputs::default();
        let expr = inputs.parse_expr(&mut self.attrs, &mut self.keys)?;
        Ok((expr, inputs.dims, inputs.symbols))
    }

    /// The value that `operand` names, which must be of type `ty`. It need not be defined yet.
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> ParseResult<Value> {
        let (value, first) = match self.values.names.get(operand.key) {
            Some(&Definition { start, count, position }) if operand.number < count => {
                (self.values.defined[(start + operand.number) as usize], position)
            }
            Some(&Definition { count, .. }) => {
                let message = format!("'{}' is out of range: the name has {count} values", self.spelling(operand));
                return Err(self.error_at(operand.position, message));
            }
            None => self.stand_in(operand, ty),
        };
        let known = value.ty(&self.rewriter);
        if known == ty { Ok(value) } else { Err(self.type_conflict(operand, ty, known, first)) }
    }

    /// Appends to `values` what `operands` name, each of the type in the same position.
    pub fn resolve_each(&mut self, operands: &[Operand], types: &[Type], values: &mut List<Value>) -> ParseResult {
        if operands.len() != types.len() {
            let position = operands.first().map_or(self.name_position(), |operand| operand.position);
            let message = format!("there are {} operands, but {} types for them", operands.len(), types.len());
            return Err(self.error_at(position, message));
        }
        operands.iter().zip(types).try_for_each(|(&operand, &ty)| self.resolve(operand, ty).map(|v| values.push(v)))
    }

    /// Appends to `values` what `operands` name, all of type `ty`.
    pub fn resolve_all(&mut self, operands: &[Operand], ty: Type, values: &mut List<Value>) -> ParseResult {
        operands.iter().try_for_each(|&operand| self.resolve(operand, ty).map(|value| values.push(value)))
    }

    /// `operand` as it is written.
    pub fn spelling(&self, operand: Operand) -> String {
        let name = self.keys.spelling(operand.key);
        if operand.number == 0 { format!("%{name}") } else { format!("%{name}#{}", operand.number) }
    }

    #[cold]
    fn type_conflict(&self, operand: Operand, here: Type, before: Type, first: Position) -> Diagnostic {
        let message = format!("'{}' has type '{here}' here, but '{before}' before", self.spelling(operand));
        self.error_at(operand.position, message).with_note(self.location_of(first), "first mentioned here")
    }

    /// What stands in for `operand` until it is defined, and where it was first used.
    fn stand_in(&mut self, operand: Operand, ty: Type) -> (Value, Position) {
        let Self { values, rewriter, attrs, .. } = self;
        let awaited = values.awaited.entry((values.names.namespace(), operand.key, operand.number));
        let &mut (value, first) = awaited.or_insert_with(|| {
            let block = *values.stand_ins.get_or_insert_with(|| rewriter.create_detached_block());
            (rewriter.add_argument(block, ty, attrs.location_of(operand.position)), operand)
        });
        (value, first.position)
    }

    /// Makes `name` stand for `count` values, which `value_at` gives.
    #[inline]
    pub(super) fn define(&mut self, name: Operand, count: u32, value_at: impl Fn(&Self, u32) -> Value) -> ParseResult {
        let definition = Definition { start: self.values.defined.len() as u32, count, position: name.position };
        if let (&mut Definition { position, .. }, false) = self.values.names.get_or_insert(name.key, || definition) {
            let error =
                self.error_at(name.position, format_args!("redefinition of SSA value '{}'", self.spelling(name)));
            return Err(error.with_note(self.location_of(position), "previously defined here"));
        }
        for number in 0..count {
            let value = value_at(self, number);
            self.values.defined.push(value);
            if !self.values.awaited.is_empty() {
                self.replace_stand_in(Operand { number, ..name }, value)?;
            }
        }
        Ok(())
    }

    fn replace_stand_in(&mut self, name: Operand, value: Value) -> ParseResult {
        let key = (self.values.names.namespace(), name.key, name.number);
        let Some((stand_in, first)) = self.values.awaited.remove(&key) else { return Ok(()) };
        let (defined, used) = (value.ty(&self.rewriter), stand_in.ty(&self.rewriter));
        if defined != used {
            return Err(self.type_conflict(name, defined, used, first.position));
        }
        self.rewriter.replace_all_uses(stand_in, value);
        Ok(())
    }

    /// Checks that every value that was used has been defined.
    pub(super) fn finish_values(&mut self) -> ParseResult {
        if let Some(operand) = self.values.awaited.values().map(|entry| entry.1).min_by_key(|operand| operand.position)
        {
            let message = format!("use of undeclared SSA value name '{}'", self.spelling(operand));
            return Err(self.error_at(operand.position, message));
        }
        if let Some(block) = self.values.stand_ins.take() {
            // An op can take a stand-in before its regions are read, and only be created once they have defined the name.
            let ir = &*self.rewriter;
            if let Some(user) = block.arguments(ir).into_iter().find_map(|stand_in| stand_in.users(ir).next()) {
                return Err(user.error(ir, "uses a value that is only defined inside its own regions"));
            }
            self.rewriter.erase_block(block);
        }
        Ok(())
    }
}
