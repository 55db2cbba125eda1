//! The custom forms of the affine ops.

mod control;
mod indices;
mod memory;

use terrace_ir::{AffineMap, Attribute, List, Type, Value};
use terrace_irdl::Natives;
use terrace_text::{Delimiter, OpParser, OpPrinter, ParseResult};

use super::AppliedMap;

pub(super) fn bind(natives: &mut Natives) {
    natives.syntax("applied_map", &indices::AppliedMapSyntax);
    natives.syntax("delinearize", &indices::DelinearizeSyntax);
    natives.syntax("linearize", &indices::LinearizeSyntax);
    natives.syntax("for_loop", &control::ForSyntax);
    natives.syntax("parallel_loop", &control::ParallelSyntax);
    natives.syntax("conditional", &control::IfSyntax);
    natives.syntax("access", &memory::AccessSyntax);
    natives.syntax("prefetch", &memory::PrefetchSyntax);
    natives.syntax("dma", &memory::DmaSyntax);
}

fn parse_index(parser: &mut OpParser) -> ParseResult<Value> {
    let operand = parser.parse_operand()?;
    parser.resolve(operand, Type::index())
}

fn parse_index_list(parser: &mut OpParser, delimiter: Delimiter) -> ParseResult<List<Value>> {
    parser.collect_list(delimiter, parse_index)
}

/// An attribute that `convert` accepts.
fn parse_attribute_as<T>(parser: &mut OpParser, what: &str, convert: fn(Attribute) -> Option<T>) -> ParseResult<T> {
    let position = parser.position();
    convert(parser.parse_attribute()?).ok_or_else(|| parser.error_at(position, format_args!("expected {what}")))
}

/// `(%d0, %d1)[%s0]`, the operands of `map`.
fn parse_map_operands(parser: &mut OpParser, map: AffineMap) -> ParseResult<AppliedMap> {
    let position = parser.position();
    let (dims, symbols) =
        (parse_index_list(parser, Delimiter::Paren)?, parse_index_list(parser, Delimiter::OptionalSquare)?);
    let (given, wanted) = ((dims.len(), symbols.len()), (map.dim_count() as usize, map.symbol_count() as usize));
    if given != wanted {
        let message =
            format!("expected {} dimensions and {} symbols, but got {} and {}", wanted.0, wanted.1, given.0, given.1);
        return Err(parser.error_at(position, message));
    }
    Ok(AppliedMap::new(map, &[dims, symbols].concat()))
}

/// `#map(%d0, %d1)[%s0]`, where `attribute` is the map or the set.
fn print_applied(printer: &mut OpPrinter, attribute: Attribute, applied: &AppliedMap) {
    printer.attr(attribute);
    printer.text("(");
    printer.values(applied.dims().iter().copied());
    printer.text(")");
    if !applied.symbols().is_empty() {
        printer.text("[");
        printer.values(applied.symbols().iter().copied());
        printer.text("]");
    }
}

/// `[%i + 1, symbol(%n)]`
fn parse_inline_map(parser: &mut OpParser, delimiter: Delimiter) -> ParseResult<AppliedMap> {
    let ((map, names), mut operands) = (parser.parse_affine_map_of_operands(delimiter)?, List::new());
    parser.resolve_all(&names, Type::index(), &mut operands)?;
    Ok(AppliedMap { map, operands })
}
