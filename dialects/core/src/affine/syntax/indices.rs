//! The custom forms of the ops that compute indices.

use terrace_interfaces::Folded;
use terrace_ir::{Attribute, DYNAMIC, List, Op, OpState, Type, TypedOp, Value};
use terrace_text::{Delimiter, OpParser, OpPrinter, OpSyntax, ParseResult, Token};

use super::{parse_attribute_as, parse_index, parse_index_list, parse_map_operands, print_applied};
use crate::affine::maps::sole_map;
use crate::affine::{Basis, DelinearizeIndex, LinearizeIndex};

/// `#map(%d0)[%s0]`
pub(super) struct AppliedMapSyntax;

impl OpSyntax for AppliedMapSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let map = parse_attribute_as(parser, "an affine map", Attribute::as_affine_map)?;
        state.set_operands(if state.def().tag() == crate::affine::Apply::TAG {
            parse_map_operands(parser, map)?.operands
        } else {
            let dims = parse_index_list(parser, Delimiter::Paren)?;
            dims.into_iter().chain(parse_index_list(parser, Delimiter::OptionalSquare)?).collect()
        });
        state.set_attribute("map", Attribute::affine_map(map));
        state.result_types_mut().push(Type::index());
        parser.parse_attr_dict(state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let applied = sole_map(printer.ir(), op);
        printer.text(" ");
        print_applied(printer, Attribute::affine_map(applied.map()), &applied);
        printer.attr_dict(op, &["map"]);
    }
}

/// `(4, %n) {attributes} : index, index`. Returns the sizes that are values.
fn parse_basis(parser: &mut OpParser, state: &mut OpState) -> ParseResult<List<Value>> {
    let mut dynamic = List::new();
    let sizes: List<i64> = parser.collect_list(Delimiter::Paren, |parser| {
        if !parser.at(Token::ValueName) {
            return parser.parse_integer();
        }
        dynamic.push(parse_index(parser)?);
        Ok(DYNAMIC)
    })?;
    state.set_attribute("static_basis", Attribute::i64_array(&sizes));
    parser.parse_attr_dict(state)?;
    parser.expect(Token::Colon)?;
    if parser.at_type() {
        state.set_result_types(parser.parse_type_list(Delimiter::None)?);
    }
    Ok(dynamic)
}

fn print_basis(printer: &mut OpPrinter, op: Op, basis: Basis, elided: &[&str]) {
    printer.text("(");
    printer.comma_separated(basis.into_iter().flatten(), |printer, size| match size {
        Folded::Value(value) => printer.value(value),
        Folded::Constant(constant) => printer.attr_without_type(constant),
    });
    printer.text(")");
    printer.attr_dict(op, elided);
    printer.text(" : ");
    printer.types_of(op.results(printer.ir()));
}

/// `%flat into (4, %n) : index, index`
pub(super) struct DelinearizeSyntax;

impl OpSyntax for DelinearizeSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        state.operands_mut().push(parse_index(parser)?);
        parser.expect_keyword("into")?;
        let dynamic = parse_basis(parser, state)?;
        state.operands_mut().extend(dynamic);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, split) = (printer.ir(), DelinearizeIndex::wrap(op));
        printer.text(" ");
        printer.value(split.linear_index(ir));
        printer.text(" into ");
        print_basis(printer, op, split.basis(ir), &["static_basis"]);
    }
}

/// `disjoint [%a, %b] by (4, %n) : index`
pub(super) struct LinearizeSyntax;

impl OpSyntax for LinearizeSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        if parser.eat_keyword("disjoint") {
            state.set_attribute("disjoint", Attribute::unit());
        }
        let digits = parse_index_list(parser, Delimiter::Square)?;
        parser.expect_keyword("by")?;
        let dynamic = parse_basis(parser, state)?;
        state.set_operand_groups(&[&digits, &dynamic]);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, join) = (printer.ir(), LinearizeIndex::wrap(op));
        printer.text(if join.is_disjoint(ir) { " disjoint [" } else { " [" });
        printer.values(join.multi_index(ir));
        printer.text("] by ");
        print_basis(printer, op, join.basis(ir), &["static_basis", "disjoint", terrace_ir::OPERAND_SEGMENTS]);
    }
}
