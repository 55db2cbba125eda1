//! `memref.dma_start`, whose operands fall into groups by the ranks of its buffers.

use terrace_ir::{Diagnostic, Ir, List, Op, OpState, Type, Value};
use terrace_irdl::Natives;
use terrace_text::{OpParser, OpPrinter, OpSyntax, ParseResult, Token};

use super::syntax::Element;
use crate::shaped::require;

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_dma_start", |op: Op, ir| Transfer::of(ir, op).map(drop));
    natives.syntax("dma_start", &DmaStartSyntax);
}

/// The operands of a `memref.dma_start`. Each buffer comes with its indices.
#[doc(hidden)]
pub struct Transfer {
    source: List<Value>,
    destination: List<Value>,
    count: Value,
    tag: List<Value>,
    stride: List<Value>,
}

impl super::DmaStart {
    /// Its operands by their roles.
    pub fn transfer(self, ir: &Ir) -> Transfer {
        Transfer::of(ir, *self).expect("the op is verified")
    }
}

/// Which of a transfer's source and destination has gaps between its chunks: the one in the slower memory space, which
/// has the lower number. It is an error if the transfer can't be run.
#[doc(hidden)]
pub fn strided_end(ir: &Ir, buffers: [Value; 2]) -> Result<usize, &'static str> {
    let [source, destination] = buffers.map(|buffer| buffer.ty(ir));
    if source.element_type() != destination.element_type() {
        return Err("cannot be run on buffers of different element types");
    }
    let space = |ty: Type| ty.memory_space().and_then(|space| space.as_i64()).unwrap_or(0);
    Ok(usize::from(space(destination) < space(source)))
}

impl Transfer {
    /// The source and the destination, each with the indices of its first element.
    pub fn ends(&self) -> [(Value, &[Value]); 2] {
        [&self.source, &self.destination].map(|end| (end[0], &end[1..]))
    }

    /// The number of elements and, if there are gaps, the distance between chunks and the elements in each.
    pub fn counts(&self) -> List<Value> {
        [self.count].into_iter().chain(self.stride.iter().copied()).collect()
    }

    fn of(ir: &Ir, op: Op) -> Result<Self, Diagnostic> {
        let mut rest = op.iter_operands(ir);
        let source = take_element(ir, op, &mut rest, "source")?;
        let destination = take_element(ir, op, &mut rest, "destination")?;
        let count = rest.next().filter(|count| count.ty(ir).is_index());
        let count = count.ok_or_else(|| op.error(ir, "expected an index as the number of elements"))?;
        let tag = take_element(ir, op, &mut rest, "tag")?;
        let stride: List<Value> = rest.collect();
        let is_stride = matches!(stride.len(), 0 | 2) && stride.iter().all(|value| value.ty(ir).is_index());
        require!(op, ir, is_stride, "expected nothing after the tag, or two indices that describe the stride");
        Ok(Self { source, destination, count, tag, stride })
    }
}

/// Takes a buffer, and an index for each of its dimensions.
fn take_element(
    ir: &Ir,
    op: Op,
    rest: &mut impl Iterator<Item = Value>,
    role: &str,
) -> Result<List<Value>, Diagnostic> {
    let buffer = rest.next().filter(|buffer| buffer.ty(ir).is_ranked_memref());
    let buffer = buffer.ok_or_else(|| op.error(ir, format!("expected a ranked memref as the {role}")))?;
    let rank = buffer.ty(ir).rank().unwrap_or(0);
    let indices = rest.take(rank).filter(|index| index.ty(ir).is_index());
    let element: List<Value> = [buffer].into_iter().chain(indices).collect();
    require!(op, ir, element.len() == rank + 1, "expected {rank} indices into the {role}");
    Ok(element)
}

/// `%source[%i], %destination[%j], %count, %tag[%k], %stride, %run : memref<…>, memref<…>, memref<…>`
struct DmaStartSyntax;

impl OpSyntax for DmaStartSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let source = Element::parse(parser)?;
        parser.expect(Token::Comma)?;
        let destination = Element::parse(parser)?;
        parser.expect(Token::Comma)?;
        let count = parser.parse_operand()?;
        parser.expect(Token::Comma)?;
        let tag = Element::parse(parser)?;
        let stride = parser.parse_trailing_operand_list()?;
        parser.parse_attr_dict(state)?;
        let position = parser.position();
        let [source_type, destination_type, tag_type] = parser.parse_colon_type_list()?[..] else {
            return Err(parser.error_at(position, "expected the types of the source, the destination and the tag"));
        };
        source.resolve(parser, source_type, state)?;
        destination.resolve(parser, destination_type, state)?;
        state.operands_mut().push(parser.resolve(count, Type::index())?);
        tag.resolve(parser, tag_type, state)?;
        parser.resolve_all(&stride, Type::index(), state.operands_mut())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let Transfer { source, destination, count, tag, stride } =
            Transfer::of(printer.ir(), op).expect("the op is verified");
        Element::print(printer, &source);
        printer.text(",");
        Element::print(printer, &destination);
        printer.text(", ");
        printer.value(count);
        printer.text(",");
        Element::print(printer, &tag);
        for value in stride {
            printer.text(", ");
            printer.value(value);
        }
        printer.attr_dict(op, &[]);
        printer.text(" : ");
        printer.types_of([source[0], destination[0], tag[0]]);
    }
}
