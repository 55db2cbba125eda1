//! The custom forms of `linalg.generic`, `linalg.yield` and the named ops.

mod implied;

use terrace_ir::{Attribute, Ir, List, Name, OPERAND_SEGMENTS, Op, OpState, Region, TypedOp, Value};
use terrace_irdl::Natives;
use terrace_text::{AsmNames, Delimiter, Namer, OpParser, OpPrinter, OpSyntax, ParseResult, RegionStyle, Token};

use super::models::maps_in;
use super::named::{Formula, INDEXING_MAPS, MEMOIZED_MAPS, default_maps};
use super::{Broadcast, Generic, IteratorKind, IteratorTypeAttr, Map, Reduce, StructuredOp, Transpose};

const ITERATOR_TYPES: &str = "iterator_types";

pub(super) fn bind(natives: &mut Natives) {
    implied::bind(natives);
    natives.syntax("generic", &GenericForm);
    natives.syntax("yield", &YieldForm);
    natives.model::<dyn AsmNames>(Generic::NAME, &Names { result: None, destination: "out" });
    natives.model::<dyn AsmNames>(Map::NAME, &Names { result: Some("mapped"), destination: "init" });
    natives.model::<dyn AsmNames>(Reduce::NAME, &Names { result: Some("reduced"), destination: "init" });
    natives.model::<dyn AsmNames>(Transpose::NAME, &Names { result: Some("transposed"), destination: "init" });
    natives.model::<dyn AsmNames>(Broadcast::NAME, &Names { result: Some("broadcasted"), destination: "init" });
}

struct Names {
    result: Option<&'static str>,
    destination: &'static str,
}

impl AsmNames for Names {
    fn name_results(&self, ir: &Ir, op: Op, namer: &mut Namer) {
        if let Some((result, name)) = op.iter_results(ir).next().zip(self.result) {
            namer.value(result, name);
        }
    }

    fn name_region(&self, ir: &Ir, op: Op, region: Region, namer: &mut Namer) {
        let is_shown = !op.is::<Transpose>(ir) && !op.is::<Broadcast>(ir);
        let Some(nest) = StructuredOp::of(ir, op).filter(|_| is_shown) else { return };
        let input_count = nest.input_count(ir);
        for (position, argument) in region.arguments(ir).into_iter().enumerate() {
            namer.value(argument, if position < input_count { "in" } else { self.destination });
        }
    }
}

/// `<{properties}> {attributes} ins(%a : type) outs(%b : type)`, each optional. Gives the number of inputs.
fn parse_operands(parser: &mut OpParser, state: &mut OpState) -> ParseResult<usize> {
    parser.parse_prop_dict(state)?;
    parser.parse_attr_dict(state)?;
    parse_group(parser, state, "ins")?;
    let input_count = state.operands().len();
    parse_group(parser, state, "outs")?;
    Ok(input_count)
}

fn parse_group(parser: &mut OpParser, state: &mut OpState, keyword: &str) -> ParseResult {
    if parser.eat_keyword(keyword) {
        parser.expect(Token::LParen)?;
        let (operands, types) = (parser.parse_operand_list(Delimiter::None)?, parser.parse_colon_type_list()?);
        parser.resolve_each(&operands, &types, state.operands_mut())?;
        parser.expect(Token::RParen)?;
    }
    Ok(())
}

fn print_operands(printer: &mut OpPrinter, op: Op) {
    let ir = printer.ir();
    let operands = op.operands(ir);
    let (inputs, outputs) = operands.split_at(StructuredOp::of(ir, op).map_or(0, |nest| nest.input_count(ir)));
    for (opening, values) in [(" ins(", inputs), (" outs(", outputs)].into_iter().filter(|group| !group.1.is_empty()) {
        printer.text(opening);
        printer.values(values.iter().copied());
        printer.text(" : ");
        printer.types_of(values.iter().copied());
        printer.text(")");
    }
}

/// `name = attribute`, if the op has such a property and its name is next.
fn parse_leading_property(parser: &mut OpParser, state: &mut OpState, name: &str) -> ParseResult {
    if state.def().property_slot(name).is_some() && parser.eat_keyword(name) {
        parser.expect(Token::Equal)?;
        state.set_attribute(name, parser.parse_attribute()?);
    }
    Ok(())
}

pub(super) fn parse_named(parser: &mut OpParser, state: &mut OpState, formula: &Formula) -> ParseResult {
    parse_leading_property(parser, state, "kind")?;
    parse_leading_property(parser, state, INDEXING_MAPS)?;
    let input_count = parse_operands(parser, state)?;
    parser.parse_attr_dict(state)?;
    state.set_result_types(parser.parse_optional_arrow_type_list()?);
    let completed = formula.complete(parser.rewriter(), state, input_count);
    completed.map_err(|reason| parser.error_at(parser.name_position(), format!("'{}' op {reason}", state.def().name())))
}

pub(super) fn print_named(printer: &mut OpPrinter, op: Op) {
    let ir = printer.ir();
    let property = |name| op.def(ir).property_slot(name).and_then(|slot| op.property(ir, slot));
    let mut elided = List::from_slice(&[OPERAND_SEGMENTS, MEMOIZED_MAPS]);
    if let Some(kind) = property("kind") {
        elided.push("kind");
        printer.text(" kind=");
        printer.attr(kind);
    }
    if let Some(maps) = property(INDEXING_MAPS) {
        elided.push(INDEXING_MAPS);
        if maps.as_array().map(maps_in) != Some(default_maps(ir, op)) {
            printer.text(" indexing_maps = ");
            printer.attr(maps);
        }
    }
    printer.attr_dict(op, &elided);
    print_operands(printer, op);
    printer.optional_arrow_types(&op.result_types(ir));
}

struct GenericForm;

impl OpSyntax for GenericForm {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let position = parser.position();
        let traits = parser.parse_attribute()?.as_dictionary();
        let traits = traits.ok_or_else(|| parser.error_at(position, "expected a dictionary"))?;
        traits.entries().iter().for_each(|&(name, value)| state.set_attribute(&name, value));
        let kind = |word: &Attribute| IteratorKind::from_keyword(word.as_str()?).map(IteratorTypeAttr::get);
        let kinds = traits.get(ITERATOR_TYPES).and_then(|words| words.as_array()?.iter().map(kind).collect());
        let expected = r#"expected 'iterator_types' to be an array of "parallel" and "reduction""#;
        let kinds: List<Attribute> = kinds.ok_or_else(|| parser.error_at(position, expected))?;
        state.set_attribute(ITERATOR_TYPES, Attribute::array(&kinds));
        let input_count = parse_operands(parser, state)?;
        if parser.eat_keyword("attrs") {
            parser.expect(Token::Equal)?;
            parser.parse_attr_dict(state)?;
        }
        state.set_operand_segments(&[input_count, state.operands().len() - input_count]);
        state.regions_mut().push(parser.parse_region(&[])?);
        state.set_result_types(parser.parse_optional_arrow_type_list()?);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        let parallel = IteratorTypeAttr::get(IteratorKind::Parallel);
        let word = |&kind| Attribute::string(if kind == parallel { "parallel" } else { "reduction" });
        let words: List<Attribute> = Generic::wrap(op).iterator_types(ir).iter().map(word).collect();
        let entry = |name: &str| {
            let value = if name == ITERATOR_TYPES { Attribute::array(&words) } else { op.attribute(ir, name)? };
            Some((Name::new(name), value))
        };
        let traits: List<_> =
            ["doc", INDEXING_MAPS, ITERATOR_TYPES, "library_call"].into_iter().filter_map(entry).collect();
        printer.optional_dictionary(&traits);
        print_operands(printer, op);
        if !op.discardable(ir).is_empty() {
            printer.text(" attrs = ");
            printer.optional_dictionary(op.discardable(ir).entries());
        }
        printer.text(" ");
        printer.region(op.region(ir, 0), RegionStyle::FULL);
        printer.optional_arrow_types(&op.result_types(ir));
    }
}

/// `%a, %b {attributes} : types`
struct YieldForm;

impl OpSyntax for YieldForm {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let operands = parser.parse_operand_list(Delimiter::None)?;
        parser.parse_attr_dict(state)?;
        let types = if operands.is_empty() { List::new() } else { parser.parse_colon_type_list()? };
        parser.resolve_each(&operands, &types, state.operands_mut())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let values: List<Value> = op.operands(printer.ir());
        printer.text(if values.is_empty() { "" } else { " " });
        printer.values(values.clone());
        printer.attr_dict(op, &[]);
        printer.text(if values.is_empty() { "" } else { " : " });
        printer.types_of(values);
    }
}
