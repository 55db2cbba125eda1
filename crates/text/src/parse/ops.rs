//! One op: its results, its name, and its generic or custom form.

use smallvec::SmallVec;
use terrace_ir::{Attribute, Block, Diagnostic, DialectDef, InsertionPoint, Name, Op, OpDef, OpState, did_you_mean};

use super::attr_parser::ParseResult;
use super::lexer::unescape;
use super::op_parser::{Located, OpParser, property_slot};
use super::operands::Operand;
use super::token::{Delimiter, Position, Token};
use crate::OpSyntax;

/// What an op's name stands for.
#[derive(Clone, Copy)]
pub(super) struct KnownOp {
    def: &'static OpDef,
    /// `None` if the name is in quotes.
    syntax: Option<&'static dyn OpSyntax>,
}

/// About the innermost op that is being read.
#[derive(Clone, Copy)]
pub(super) struct Current {
    name_position: Position,
    named_results: usize,
    /// The dialect whose prefix the ops inside it may leave out.
    default_dialect: Option<Name>,
}

impl Current {
    pub(super) fn top_level() -> Self {
        Self { name_position: Position::default(), named_results: 0, default_dialect: Some(Name::new("builtin")) }
    }

    /// Whether it is the file itself or a module.
    pub(super) fn is_module(&self) -> bool {
        self.default_dialect.is_some_and(|dialect| dialect == "builtin")
    }
}

impl OpParser<'_> {
    /// Where the name of the op being read is.
    #[inline]
    pub fn name_position(&self) -> Position {
        self.current.name_position
    }

    /// How many results the names before the op's `=` stand for; 0 if there are none.
    #[inline]
    pub fn named_result_count(&self) -> usize {
        self.current.named_results
    }

    /// A whole op in either form, with the names of its results, which is added to the end of `block`.
    pub fn parse_nested_op(&mut self, block: Block) -> ParseResult<Op> {
        self.deeper(|parser| parser.parse_op(block))
    }

    /// An op's name as in the custom form, though the op need not have one.
    pub fn parse_op_name(&mut self) -> ParseResult<&'static OpDef> {
        let name = self.peek_keyword().ok_or_else(|| self.expected("the name of an op"))?;
        let def = self.find_op(&self.qualified(name))?;
        self.advance();
        Ok(def)
    }

    /// What follows the name in the generic form.
    pub fn parse_generic_form(&mut self, state: &mut OpState) -> ParseResult {
        let operands = self.parse_operand_list(Delimiter::Paren)?;
        if self.eat(Token::LSquare) {
            state.set_successors(self.collect_list(Delimiter::None, Self::parse_successor)?);
            self.expect(Token::RSquare)?;
        }
        let position = self.position();
        let properties = self.at(Token::Less).then(|| self.in_angles(|parser| parser.parse_attribute())).transpose()?;
        if self.eat(Token::LParen) {
            state.set_regions(self.collect_list(Delimiter::None, |parser| parser.parse_region(&[]))?);
            self.expect(Token::RParen)?;
        }
        self.parse_attr_dict(state)?;
        if let Some(properties) = properties {
            self.set_properties(state, properties, position)?;
        }
        self.expect(Token::Colon)?;
        let inputs;
        (inputs, *state.result_types_mut()) = self.parse_signature()?;
        self.resolve_each(&operands, &inputs, state.operands_mut())
    }

    /// `<{name = value}>`, if an angle bracket is next.
    pub fn parse_prop_dict(&mut self, state: &mut OpState) -> ParseResult {
        if !self.at(Token::Less) {
            return Ok(());
        }
        let position = self.position();
        let properties = self.in_angles(|parser| parser.parse_attribute())?;
        self.set_properties(state, properties, position)
    }

    /// As in MLIR, an entry that is none of the op's properties is dropped.
    fn set_properties(&self, state: &mut OpState, properties: Attribute, position: Position) -> ParseResult {
        if !state.def().is_registered() {
            state.properties_mut()[0] = Some(properties);
            return Ok(());
        }
        let refuse = |problem: &str| self.error_at(position, format_args!("'{}' op {problem}", state.def().name()));
        let dictionary = properties.as_dictionary().ok_or_else(|| refuse("needs a dictionary as its properties"))?;
        if state.properties().is_empty() {
            return Err(refuse("has no properties"));
        }
        for &(name, value) in dictionary.entries() {
            if let Some(slot) = property_slot(state.def(), &name) {
                state.properties_mut()[slot] = Some(value);
            }
        }
        Ok(())
    }

    pub(super) fn parse_op(&mut self, block: Block) -> ParseResult<Op> {
        let mut names = SmallVec::new();
        let named_results = self.parse_result_names(&mut names)?;
        let name_position = self.position();
        let KnownOp { def, syntax } = self.parse_known_op()?;
        let inherited = self.current.default_dialect.filter(|_| syntax.is_none());
        let current = Current { name_position, named_results, default_dialect: def.default_dialect().or(inherited) };
        let (outer, outer_location) = (std::mem::replace(&mut self.current, current), self.rewriter.current_location());

        let mut state = OpState::new(def);
        let location = self.location_of(name_position);
        state.set_location(location);
        self.rewriter.set_current_location(location);
        self.rewriter.set_insertion_point(None);
        match syntax {
            Some(syntax) => syntax.parse(self, &mut state)?,
            None => self.parse_generic_form(&mut state)?,
        }
        self.rewriter.set_insertion_point(InsertionPoint::End(block));
        let op = self.rewriter.create(&state);
        self.rewriter.set_insertion_point(None);
        self.rewriter.set_current_location(outer_location);
        self.current = outer;

        if let Some(location) = self.parse_trailing_location()? {
            self.locate(Located::Op(op), location);
        }
        if named_results != 0 && named_results != state.result_types().len() {
            let message =
                format!("'{}' has {} results, but {named_results} are named", def.name(), state.result_types().len());
            return Err(self.error_at(names[0].0.position(), message));
        }
        let mut first = 0;
        for &(name, count) in &names {
            self.define(name, count, |parser, number| op.result(&parser.rewriter, (first + number) as usize))?;
            first += count;
        }
        self.report_progress();
        Ok(op)
    }

    /// `%a, %b:2 =`, if a name is next. Gives the number of results that the names stand for.
    #[inline]
    fn parse_result_names(&mut self, names: &mut SmallVec<[(Operand, u32); 2]>) -> ParseResult<usize> {
        if !self.at(Token::ValueName) {
            return Ok(0);
        }
        self.comma_list(Delimiter::None, |parser| {
            let name = parser.parse_value_name()?;
            let count = if parser.eat(Token::Colon) { parser.parse_integer()? } else { 1 };
            if count == 0 {
                return Err(parser.error_at(name.position(), "a name must stand for at least one result"));
            }
            names.push((name, count));
            Ok(())
        })?;
        self.expect(Token::Equal)?;
        Ok(names.iter().map(|name| name.1 as usize).sum())
    }

    #[inline]
    fn parse_known_op(&mut self) -> ParseResult<KnownOp> {
        let spelling = self.lexer.bytes();
        let key = match self.peek() {
            Token::String => (None, spelling),
            Token::Keyword => (self.current.default_dialect, spelling),
            _ => return Err(self.error_at_op_start()),
        };
        let known = match self.known_ops.get(&key) {
            Some(&known) => known,
            None => {
                let known = self.look_up_op()?;
                // The key is a copy, so that the source's pages are not needed again.
                let copy = std::str::from_utf8(spelling).map_or(spelling, |text| Name::new(text).as_str().as_bytes());
                self.known_ops.insert((key.0, copy), known);
                known
            }
        };
        self.advance();
        Ok(known)
    }

    #[cold]
    fn error_at_op_start(&self) -> Diagnostic {
        match self.peek() {
            Token::End => self.expected("an op"),
            _ => self.error(format_args!("expected an op, but found '{:.40}'", self.lexer.text())),
        }
    }

    fn look_up_op(&self) -> ParseResult<KnownOp> {
        let Some(keyword) = self.peek_keyword() else {
            let name = self.utf8(unescape(self.lexer.bytes()), self.position())?;
            if name.is_empty() || name.contains('\0') {
                return Err(self.error("an op's name cannot be empty or hold a null character"));
            }
            return Ok(KnownOp { def: self.find_op(&name)?, syntax: None });
        };
        let name = self.qualified(keyword);
        if !keyword.contains('.') && self.context.op_def(&name).is_none() {
            return Err(self.error(format_args!("custom op '{keyword}' is unknown{}", self.suggest_prefix(keyword))));
        }
        let def = self.find_op(&name)?;
        match self.context.op_interface::<dyn OpSyntax>(def) {
            Some(syntax) => Ok(KnownOp { def, syntax: Some(syntax) }),
            None if def.is_registered() => {
                Err(self.error(format_args!("'{name}' has no custom form: write \"{name}\"(…)")))
            }
            None => Err(self.error(format_args!(
                "the custom form of the unregistered op '{name}' is unknown: write \"{name}\"(…), or define it with \
                 --irdl-file{}",
                did_you_mean(&def.dialect(), self.context.dialect_names().into_iter().map(Name::as_str))
            ))),
        }
    }

    fn qualified(&self, name: &str) -> String {
        match self.current.default_dialect {
            Some(dialect) if !name.contains('.') => format!("{dialect}.{name}"),
            _ => name.to_owned(),
        }
    }

    /// A suggestion for a name without a prefix: an op of the default dialect, or one of that name in another.
    fn suggest_prefix(&self, name: &str) -> String {
        let dialect = self.current.default_dialect.and_then(|dialect| self.context.dialect(dialect));
        let near = did_you_mean(name, op_names(dialect).filter_map(|full| Some(full.split_once('.')?.1)));
        let elsewhere = || {
            let mut dialects = self.context.dialect_names().into_iter();
            dialects.find_map(|dialect| self.context.op_def(&format!("{dialect}.{name}")))
        };
        match near.is_empty().then(elsewhere).flatten() {
            Some(def) => format!("; did you mean '{}'?", def.name()),
            None => near,
        }
    }

    fn find_op(&self, name: &str) -> ParseResult<&'static OpDef> {
        let prefix = name.split('.').next().unwrap_or(name);
        let dialect = self.context.dialect(prefix);
        match dialect.and_then(|dialect| dialect.op(name)) {
            Some(def) => Ok(def),
            None if self.lets_through(dialect) => Ok(OpDef::unregistered(Name::new(name))),
            None => Err(self.unknown_item(self.position(), "op", name, prefix, op_names(dialect))),
        }
    }
}

fn op_names(dialect: Option<&'static DialectDef>) -> impl Iterator<Item = &'static str> {
    dialect.into_iter().flat_map(DialectDef::ops).map(|def| def.name().as_str())
}
