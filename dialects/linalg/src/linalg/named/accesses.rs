//! The indexing maps of a formula.

use terrace_ir::{AffineExpr, AffineMap, Attribute, List};
use terrace_text::{AttrParser, Delimiter, ParseResult, Token};

pub(super) enum Accesses {
    /// `pointwise`: operands of any one rank at the same indices, and scalars.
    Pointwise,
    /// `listed`: each op has its own.
    Listed,
    /// `(i, j)[s] -> [i * s], [i, j]`: the loops, the symbols, and the indices of each operand.
    Written(List<AffineMap>),
}

impl Accesses {
    pub fn parse(parser: &mut AttrParser) -> ParseResult<Self> {
        if parser.eat_keyword("pointwise") {
            return Ok(Self::Pointwise);
        } else if parser.eat_keyword("listed") {
            return Ok(Self::Listed);
        }
        let loops: List<&str> = parser.collect_list(Delimiter::Paren, AttrParser::parse_keyword)?;
        let symbols: List<&str> = parser.collect_list(Delimiter::OptionalSquare, AttrParser::parse_keyword)?;
        let counters = loops.iter().copied().zip((0..).map(AffineExpr::dim));
        let names: Vec<_> = counters.chain(symbols.iter().copied().zip((0..).map(AffineExpr::symbol))).collect();
        parser.expect(Token::Arrow)?;
        let maps = parser.collect_list(Delimiter::None, |parser| {
            let indices: List<_> = parser.collect_list(Delimiter::Square, |parser| parser.parse_affine_expr(&names))?;
            Ok(AffineMap::new(loops.len() as u32, symbols.len() as u32, &indices))
        });
        maps.map(Self::Written)
    }
}

/// `maps` with their symbols, shared evenly among `properties`, set to the elements of those. An absent one is
/// all ones.
pub(super) fn bind_symbols(maps: &[AffineMap], properties: &[Option<Attribute>]) -> List<AffineMap> {
    let count = maps.first().map_or(0, |map| map.symbol_count() as usize);
    if count == 0 || properties.is_empty() {
        return maps.into();
    }
    let each = count.div_ceil(properties.len());
    let value = |symbol: usize| {
        let elements = properties[symbol / each]?.as_dense().filter(|elements| symbol % each < elements.len())?;
        elements.get(symbol % each).as_i64()
    };
    let values: List<_> = (0..count).map(|symbol| AffineExpr::constant(value(symbol).unwrap_or(1))).collect();
    let counters = AffineMap::identity(maps[0].dim_count());
    maps.iter().map(|map| map.replace(counters.results(), &values, map.dim_count(), 0).simplify()).collect()
}
