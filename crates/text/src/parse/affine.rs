//! Affine expressions, maps and sets.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_ir::{AffineExpr, AffineMap, AffineOp, IntegerSet};

use super::attr_parser::{AttrParser, ParseResult};
use super::token::{Delimiter, Position, Token};

/// Reads a dimension or a symbol, where an expression has neither a number nor a parenthesis.
pub(super) type InputParser<'f, 'a> = dyn FnMut(&mut AttrParser<'a>) -> ParseResult<AffineExpr> + 'f;

/// The dimensions and symbols that a map or a set declares.
#[derive(Default)]
struct Inputs<'a> {
    by_name: FxHashMap<&'a str, AffineExpr>,
    dims: u32,
    symbols: u32,
}

impl<'a> Inputs<'a> {
    /// `(dims)[symbols]`
    fn parse(parser: &mut AttrParser<'a>) -> ParseResult<Self> {
        let mut inputs = Self::default();
        inputs.dims = inputs.declare(parser, Delimiter::Paren, AffineExpr::dim)?;
        inputs.symbols = inputs.declare(parser, Delimiter::OptionalSquare, AffineExpr::symbol)?;
        Ok(inputs)
    }

    fn declare(
        &mut self,
        parser: &mut AttrParser<'a>,
        delimiter: Delimiter,
        make: fn(u32) -> AffineExpr,
    ) -> ParseResult<u32> {
        let mut count = 0;
        parser.comma_list(delimiter, |parser| {
            let position = parser.position();
            let name = parser.parse_keyword()?;
            if self.by_name.insert(name, make(count)).is_some() {
                return Err(parser.error_at(position, format_args!("redefinition of identifier '{name}'")));
            }
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    fn parse_expr(&self, parser: &mut AttrParser<'a>) -> ParseResult<AffineExpr> {
        parser.parse_affine_sum(&mut |parser| {
            let name = parser.peek_keyword().ok_or_else(|| parser.expected("an affine expression"))?;
            let input = self.by_name.get(name);
            let input = *input.ok_or_else(|| parser.error(format_args!("use of undeclared identifier '{name}'")))?;
            parser.advance();
            Ok(input)
        })
    }

    /// `a >= b`, `a <= b` or `a == b`, as an expression to compare with zero and whether it is an equality.
    fn parse_constraint(&self, parser: &mut AttrParser<'a>) -> ParseResult<(AffineExpr, bool)> {
        let lhs = self.parse_expr(parser)?;
        let relation = parser.peek();
        let is_relation = matches!(relation, Token::Greater | Token::Less | Token::Equal);
        if !(is_relation && parser.eat(relation) && parser.eat(Token::Equal)) {
            return Err(parser.expected("'>=', '<=' or '=='"));
        }
        let rhs = self.parse_expr(parser)?;
        Ok((if relation == Token::Less { rhs - lhs } else { lhs - rhs }, relation == Token::Equal))
    }
}

impl<'a> AttrParser<'a> {
    /// `(d0)[s0] -> (d0 + s0)`
    pub fn parse_affine_map(&mut self) -> ParseResult<AffineMap> {
        let inputs = Inputs::parse(self)?;
        self.expect(Token::Arrow)?;
        let results: SmallVec<[_; 8]> = self.collect_list(Delimiter::Paren, |parser| inputs.parse_expr(parser))?;
        Ok(AffineMap::new(inputs.dims, inputs.symbols, &results))
    }

    /// `(d0)[s0] : (d0 >= s0)`
    pub fn parse_integer_set(&mut self) -> ParseResult<IntegerSet> {
        let inputs = Inputs::parse(self)?;
        self.expect(Token::Colon)?;
        let (mut constraints, mut equalities): (Vec<_>, Vec<_>) =
            self.collect_list(Delimiter::Paren, |parser| inputs.parse_constraint(parser))?;
        if constraints.is_empty() {
            constraints.push(AffineExpr::constant(0));
            equalities.push(true);
        }
        Ok(IntegerSet::new(inputs.dims, inputs.symbols, &constraints, &equalities))
    }

    /// An affine expression in which each of `names` stands for the expression beside it.
    pub fn parse_affine_expr(&mut self, names: &[(&'a str, AffineExpr)]) -> ParseResult<AffineExpr> {
        Inputs { by_name: names.iter().copied().collect(), dims: 0, symbols: 0 }.parse_expr(self)
    }

    pub(super) fn parse_affine_sum(&mut self, input: &mut InputParser<'_, 'a>) -> ParseResult<AffineExpr> {
        let mut sum = self.parse_affine_product(input)?;
        while let sign @ (Token::Plus | Token::Minus) = self.peek() {
            let position = self.position();
            self.advance();
            let term = self.parse_affine_product(input)?;
            sum = self.combine(AffineOp::Add, sum, if sign == Token::Minus { -term } else { term }, position)?;
        }
        Ok(sum)
    }

    fn parse_affine_product(&mut self, input: &mut InputParser<'_, 'a>) -> ParseResult<AffineExpr> {
        let mut product = self.parse_affine_factor(input)?;
        loop {
            let op = match self.peek_keyword() {
                Some("floordiv") => AffineOp::FloorDiv,
                Some("ceildiv") => AffineOp::CeilDiv,
                Some("mod") => AffineOp::Mod,
                _ if self.at(Token::Star) => AffineOp::Mul,
                _ => return Ok(product),
            };
            let position = self.position();
            self.advance();
            let factor = self.parse_affine_factor(input)?;
            product = self.combine(op, product, factor, position)?;
        }
    }

    fn parse_affine_factor(&mut self, input: &mut InputParser<'_, 'a>) -> ParseResult<AffineExpr> {
        match self.peek() {
            _ if self.at_integer() => self.parse_integer().map(AffineExpr::constant),
            Token::LParen => self.nested(|parser| parser.in_parens(|parser| parser.parse_affine_sum(input))),
            Token::Minus => {
                self.advance();
                Ok(-self.nested(|parser| parser.parse_affine_factor(input))?)
            }
            _ => input(self),
        }
    }

    fn combine(&self, op: AffineOp, lhs: AffineExpr, rhs: AffineExpr, position: Position) -> ParseResult<AffineExpr> {
        let (is_affine, culprit) = match op {
            AffineOp::Add => (true, ""),
            AffineOp::Mul => (lhs.is_symbolic_or_constant() || rhs.is_symbolic_or_constant(), "one operand"),
            _ => (rhs.is_symbolic_or_constant(), "the right operand"),
        };
        if !is_affine {
            let message = format!("non-affine expression: {culprit} of '{}' must use no dimension", op.spelling());
            return Err(self.error_at(position, message));
        }
        let expr = AffineExpr::binary(op, lhs, rhs);
        self.check_depth(expr.depth(), position)?;
        Ok(expr)
    }
}
