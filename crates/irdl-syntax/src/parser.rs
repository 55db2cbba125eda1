//! From the text of an IRDL file to its dialects.

use crate::lexer::Lexer;
use crate::template::Template;
use crate::{
    Alias, BinaryOp, Definition, Dialect, Discardable, Enum, Expr, ExprKind, Field, Quantifier, Sigil, SyntaxError,
    Text,
};

/// How deeply expressions may nest.
const MAX_DEPTH: usize = 100;

type Result<T> = std::result::Result<T, SyntaxError>;

/// The dialects of a file.
pub fn parse(source: &str) -> Result<Vec<Dialect>> {
    let mut parser = Parser::new(source);
    let mut dialects = vec![parser.dialect()?];
    while !parser.lexer.rest().is_empty() {
        dialects.push(parser.dialect()?);
    }
    Ok(dialects)
}

/// A constraint or an expression on its own.
pub fn parse_expression(source: &str) -> Result<Expr> {
    let mut parser = Parser::new(source);
    let expression = parser.expression()?;
    parser.lexer.expect_end().map(|()| expression)
}

impl Dialect {
    /// Adds one item, written in the concise language. Its parts are all placed where `written` is.
    pub fn add_item(&mut self, written: &Text) -> Result<()> {
        let mut parser = Parser::new(&written.text);
        parser.lexer.pin(written.position);
        parser.item(self)?;
        parser.lexer.expect_end()
    }
}

/// Whether `source` is in this language, rather than in MLIR's own syntax.
pub fn is_concise(source: &str) -> bool {
    Lexer::new(source).peek_word() == "irdl.Dialect"
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Op,
    Parametric,
    Template,
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    templates: Vec<Template>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(source: &'a str) -> Self {
        Self { lexer: Lexer::new(source), templates: Vec::new(), depth: 0 }
    }

    fn dialect(&mut self) -> Result<Dialect> {
        self.lexer.expect("irdl.Dialect")?;
        let mut dialect = Dialect { name: self.lexer.name()?, ..Dialect::default() };
        self.templates.clear();
        self.lexer.expect("{")?;
        while !self.lexer.eat("}") {
            self.item(&mut dialect)?;
        }
        Ok(dialect)
    }

    fn item(&mut self, dialect: &mut Dialect) -> Result<()> {
        let (start, keyword) = (self.lexer.rest(), self.lexer.peek_word());
        let position = self.lexer.position();
        match self.lexer.word("a definition or '}'")? {
            "irdl.Summary" => dialect.summary = Some(self.lexer.string()?),
            "irdl.Description" => dialect.description = Some(self.lexer.string()?),
            "irdl.Version" => {
                let numbers: Option<_> = self.lexer.string()?.text.split('.').map(|part| part.parse().ok()).collect();
                dialect.version =
                    numbers.ok_or_else(|| position.error("a version is numbers and dots, as in \"1.4\""))?;
            }
            "irdl.AllowUnknown" => dialect.allows_unknown = true,
            "irdl.OptionalHooks" => dialect.has_optional_hooks = true,
            "irdl.Alias" => dialect.aliases.push(self.alias()?),
            "irdl.Enum" => dialect.enums.push(self.enumeration(false)?),
            "irdl.Flags" => dialect.enums.push(self.enumeration(true)?),
            "irdl.Discardable" => dialect.discardables.push(self.discardable()?),
            "irdl.Type" => dialect.types.push(self.definition(Kind::Parametric)?),
            "irdl.Attribute" => dialect.attributes.push(self.definition(Kind::Parametric)?),
            "irdl.Operation" => dialect.ops.push(self.definition(Kind::Op)?),
            "irdl.Template" => {
                let (name, parameters) = (self.lexer.name()?, self.parameters()?);
                let body = self.body(name, Kind::Template, &parameters)?;
                self.templates.push(Template { parameters, body });
            }
            other => return Err(position.error(format!("a dialect cannot hold '{other}'"))),
        }
        if !matches!(keyword, "irdl.Type" | "irdl.Attribute" | "irdl.Operation" | "irdl.Template") {
            dialect.items.push(Text { text: self.lexer.consumed_of(start).into(), position });
        }
        Ok(())
    }

    /// Items with commas between them, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.lexer.eat(close) {
            items.push(item(self)?);
            if !self.lexer.eat(",") && !self.lexer.rest().starts_with(close) {
                return Err(self.lexer.expected(&format!("',' or '{close}'")));
            }
        }
        Ok(items)
    }

    fn parenthesized<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.lexer.expect("(")?;
        self.list(")", item)
    }

    fn parameters(&mut self) -> Result<Vec<Text>> {
        if self.lexer.eat("<") { self.list(">", |parser| parser.lexer.name()) } else { Ok(Vec::new()) }
    }

    fn alias(&mut self) -> Result<Alias> {
        let _ = self.lexer.eat("!") || self.lexer.eat("#");
        let (name, parameters) = (self.lexer.name()?, self.parameters()?);
        self.lexer.expect("=")?;
        Ok(Alias { name, parameters, body: self.expression()? })
    }

    fn discardable(&mut self) -> Result<Discardable> {
        let name = self.lexer.name()?;
        self.lexer.expect(":")?;
        let constraint = self.expression()?;
        let mut word = || {
            let is_next_item = self.lexer.peek_word().is_empty() || self.lexer.rest().starts_with("irdl.");
            (!is_next_item).then(|| self.lexer.name()).transpose()
        };
        Ok(Discardable { name, constraint, rule: word()?, argument: word()? })
    }

    fn enumeration(&mut self, is_flags: bool) -> Result<Enum> {
        let (name, mut width, mut separator) = (self.lexer.name()?, 32, is_flags.then(|| "|".to_owned()));
        if self.lexer.eat(":") {
            let error = self.lexer.expected("an integer type from i1 to i64");
            let digits = self.lexer.word("an integer type")?.strip_prefix('i');
            width =
                digits.and_then(|digits| digits.parse().ok()).filter(|width| (1..=64).contains(width)).ok_or(error)?;
        }
        if is_flags && self.lexer.eat("separator") {
            separator = Some(self.lexer.string()?.text);
        }
        self.lexer.expect("{")?;
        let mut next = i64::from(is_flags);
        let cases = self.list("}", |parser| {
            let case = parser.lexer.name()?;
            let value = if parser.lexer.eat("=") { parser.integer()? } else { next };
            next = if is_flags { value.wrapping_mul(2).max(1) } else { value.wrapping_add(1) };
            Ok((case, value))
        })?;
        Ok(Enum { name, width, separator, cases })
    }

    fn integer(&mut self) -> Result<i64> {
        let error = self.lexer.expected("an integer");
        if let ExprKind::Int(value) = self.primary()?.kind { Ok(value) } else { Err(error) }
    }

    fn definition(&mut self, kind: Kind) -> Result<Definition> {
        let name = self.lexer.name()?;
        let mut definition = self.body(name, kind, &[])?;
        definition.fill_in_name();
        Ok(definition)
    }

    fn body(&mut self, name: Text, kind: Kind, parameters: &[Text]) -> Result<Definition> {
        let mut definition = Definition { name, ..Definition::default() };
        let mut separator = ":";
        while self.lexer.eat(separator) {
            let call = self.primary()?;
            let template = self.templates.iter().find(|template| call.head() == Some(&template.body.name.text));
            let unknown = || call.position.error(format!("no template '{call}' is defined before this point"));
            template.ok_or_else(unknown)?.apply(&call, &mut definition, parameters)?;
            separator = ",";
        }
        self.lexer.expect("{")?;
        while !self.lexer.eat("}") {
            self.clause(&mut definition, kind)?;
        }
        Ok(definition)
    }

    fn clause(&mut self, into: &mut Definition, kind: Kind) -> Result<()> {
        let position = self.lexer.position();
        let (may_be_op, may_be_parametric) = (kind != Kind::Parametric, kind != Kind::Op);
        match self.lexer.word("a clause or '}'")? {
            "irdl.Summary" => into.summary = Some(self.lexer.string()?),
            "irdl.Description" => into.description = Some(self.lexer.string()?),
            "irdl.Example" => into.examples.push(self.lexer.string()?),
            "irdl.Format" => (into.format, into.syntax) = (Some(self.lexer.string()?), None),
            "irdl.Syntax" => (into.format, into.syntax) = (None, Some(self.lexer.name()?)),
            "irdl.Verifier" => into.verifier = Some(self.lexer.name()?),
            "irdl.RustName" => into.rust_name = Some(self.lexer.name()?),
            "irdl.ConstraintVar" | "irdl.ConstraintVars" => into.variables.extend(self.parenthesized(Self::field)?),
            "irdl.Traits" => into.traits.extend(self.parenthesized(Self::primary)?),
            "irdl.Interfaces" => into.interfaces.extend(self.parenthesized(Self::primary)?),
            "irdl.Require" => into.requirements.extend(self.parenthesized(Self::expression)?),
            "irdl.Parameters" if may_be_parametric => into.properties.extend(self.parenthesized(Self::field)?),
            "irdl.Attributes" if may_be_op => into.properties.extend(self.parenthesized(Self::field)?),
            "irdl.Operands" if may_be_op => into.operands.extend(self.parenthesized(Self::field)?),
            "irdl.Results" if may_be_op => into.results.extend(self.parenthesized(Self::field)?),
            "irdl.Regions" if may_be_op => into.regions.extend(self.parenthesized(Self::field)?),
            "irdl.Successors" if may_be_op => into.successors.extend(self.parenthesized(Self::field)?),
            "irdl.Effects" if may_be_op => into.effects.extend(self.parenthesized(Self::primary)?),
            "irdl.ResultNames" if may_be_op => into.result_names = self.parenthesized(|parser| parser.lexer.name())?,
            "irdl.DefaultDialect" if may_be_op => into.default_dialect = Some(self.lexer.name()?),
            other => {
                let noun = if may_be_op { "an operation" } else { "a type or an attribute" };
                return Err(position.error(format!("{noun} has no clause '{other}'")));
            }
        }
        Ok(())
    }

    fn field(&mut self) -> Result<Field> {
        let _ = self.lexer.eat("!") || self.lexer.eat("#");
        let name = self.lexer.name()?;
        let written = if self.lexer.eat(":") { self.expression()? } else { Expr::name("Any", name.position) };
        let (quantifier, counts) = match written.head() {
            Some("Optional") => (Quantifier::Optional, 0..=2),
            Some("Variadic") => (Quantifier::Variadic, 0..=1),
            Some("Default") => (Quantifier::Default, 2..=2),
            _ => {
                return Ok(Field {
                    name,
                    quantifier: Quantifier::One,
                    constraint: written,
                    written: None,
                    default: None,
                });
            }
        };
        let arguments = written.children();
        if !counts.contains(&arguments.len()) {
            return Err(written
                .position
                .error("expected Variadic<C>, Optional<C>, Optional<C, value> or Default<C, value>"));
        }
        let constraint = arguments.first().cloned().unwrap_or_else(|| Expr::name("Any", written.position));
        Ok(Field { name, quantifier, constraint, written: None, default: arguments.get(1).cloned() })
    }

    fn expression(&mut self) -> Result<Expr> {
        self.binary(0)
    }

    /// An expression whose operators bind more tightly than `precedence`.
    fn binary(&mut self, precedence: u8) -> Result<Expr> {
        let outer_depth = self.depth;
        let mut lhs = self.postfix()?;
        while !self.lexer.rest().starts_with([',', ')'])
            && let Some(op) = BinaryOp::ALL.into_iter().rev().find(|op| self.lexer.rest().starts_with(op.spelling()))
            && op.precedence() > precedence
        {
            self.lexer.advance(op.spelling().len());
            let rhs = self.binary(op.precedence())?;
            self.descend()?;
            lhs = Expr { position: lhs.position, kind: ExprKind::Binary(op, Box::new([lhs, rhs])) };
        }
        self.depth = outer_depth;
        Ok(lhs)
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.lexer.position().error(format!("expressions may nest {MAX_DEPTH} deep at most")));
        }
        Ok(())
    }

    fn postfix(&mut self) -> Result<Expr> {
        let mut list = self.primary()?;
        while self.lexer.eat("[") {
            self.descend()?;
            let position = list.position;
            let constant = |value| Expr { kind: ExprKind::Int(value), position };
            let start = if self.lexer.rest().starts_with(':') { constant(0) } else { self.expression()? };
            let kind = if self.lexer.eat(":") {
                let end = if self.lexer.rest().starts_with(']') { constant(i64::MAX) } else { self.expression()? };
                ExprKind::Slice(Box::new([list, start, end]))
            } else {
                ExprKind::Index(Box::new([list, start]))
            };
            self.lexer.expect("]")?;
            list = Expr { kind, position };
        }
        Ok(list)
    }

    fn primary(&mut self) -> Result<Expr> {
        let (position, outer_depth) = (self.lexer.position(), self.depth);
        self.descend()?;
        let kind = match self.lexer.rest().as_bytes().first() {
            Some(b'"') => ExprKind::Str(self.lexer.string()?.text),
            Some(b'-' | b'0'..=b'9') => self.number()?,
            _ if self.lexer.eat("[") => ExprKind::List(self.list("]", Self::expression)?),
            _ if self.lexer.eat("(") => {
                let inner = self.expression()?;
                self.lexer.expect(")")?;
                inner.kind
            }
            _ => self.named()?,
        };
        self.depth = outer_depth;
        Ok(Expr { kind, position })
    }

    /// A `<` starts arguments where it touches the name, and compares where it does not.
    fn named(&mut self) -> Result<ExprKind> {
        let sigil =
            if self.lexer.eat("!") { Some(Sigil::Type) } else { self.lexer.eat("#").then_some(Sigil::Attribute) };
        let name = self.lexer.word("a constraint or an expression")?.to_owned();
        if name == "custom" && self.lexer.eat("<") {
            let hook = self.lexer.name()?.text;
            self.lexer.expect(">")?;
            Ok(ExprKind::Custom(hook, if self.lexer.eat("(") { self.list(")", Self::expression)? } else { Vec::new() }))
        } else if self.lexer.follows_space() || self.lexer.rest().starts_with("<=") {
            Ok(ExprKind::Name(sigil, name, Vec::new()))
        } else if sigil.is_none() && self.lexer.eat("(") {
            Ok(ExprKind::Call(name, self.list(")", Self::expression)?))
        } else if self.lexer.eat("<") {
            Ok(ExprKind::Name(sigil, name, self.list(">", |parser| parser.binary(BinaryOp::Equal.precedence()))?))
        } else {
            Ok(ExprKind::Name(sigil, name, Vec::new()))
        }
    }

    fn number(&mut self) -> Result<ExprKind> {
        let sign = if self.lexer.eat("-") { "-" } else { "" };
        let digits = self.lexer.peek_word();
        let number = match digits.strip_prefix("0x") {
            Some(hex) => i64::from_str_radix(&format!("{sign}{hex}"), 16).ok().map(ExprKind::Int),
            None if digits.contains('.') => format!("{sign}{digits}").parse().ok().map(ExprKind::Float),
            None => format!("{sign}{digits}").parse().ok().map(ExprKind::Int),
        };
        let number = number.ok_or_else(|| self.lexer.expected("a number of 64 bits"))?;
        self.lexer.advance(digits.len());
        Ok(number)
    }
}
