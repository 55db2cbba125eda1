//! The custom forms of calls, and of the bundles of operands that they carry.

use terrace_interfaces::Side;
use terrace_ir::{Attribute, Dictionary, List, Name, OPERAND_SEGMENTS, Op, OpState, Type, TypedOp, Value};
use terrace_irdl::Natives;
use terrace_text::{Delimiter, OpParser, OpPrinter, OpSyntax, ParseResult, Token};

use super::branches::print_edge;
use super::symbols::parse_case;
use crate::llvm::{CConv, Call, CallIntrinsic, CconvAttr, Invoke, TailCallKind, TailcallkindAttr};

const BUNDLE_SIZES: &str = "op_bundle_sizes";
const BUNDLE_TAGS: &str = "op_bundle_tags";
const VARIADIC_TYPE: &str = "var_callee_type";
/// The attributes that have a place of their own in the form of a call.
const SPELT_OUT: &[&str] = &[
    "callee",
    "intrin",
    "CConv",
    "TailCallKind",
    "arg_attrs",
    "res_attrs",
    VARIADIC_TYPE,
    BUNDLE_SIZES,
    BUNDLE_TAGS,
    OPERAND_SEGMENTS,
];

pub(super) fn bind(natives: &mut Natives) {
    natives.syntax("call", &CallSyntax);
    natives.syntax("assume", &Assume);
}

/// The type of an argument or a result, and its attributes.
pub(super) type Annotated = (Type, Dictionary);

fn parse_annotated(parser: &mut OpParser) -> ParseResult<Annotated> {
    Ok((parser.parse_type()?, parser.parse_optional_dictionary()?))
}

/// What follows the arrow of a signature: a type, or at most one in parentheses, with attributes.
pub(super) fn parse_result(parser: &mut OpParser) -> ParseResult<Option<Annotated>> {
    if !parser.at(Token::LParen) {
        return Ok(Some((parser.parse_type()?, Dictionary::empty())));
    }
    let position = parser.position();
    match parser.collect_list::<_, Vec<_>>(Delimiter::Paren, parse_annotated)?[..] {
        [] => Ok(None),
        [result] => Ok(Some(result)),
        _ => Err(parser.error_at(position, "a function of the llvm dialect has at most one result")),
    }
}

/// Sets the attributes of the arguments, or of the results, if there are any.
pub(super) fn store_side(state: &mut OpState, side: Side, annotated: &[Annotated]) {
    if annotated.iter().any(|(_, attributes)| !attributes.is_empty()) {
        let all: List<Attribute> = annotated.iter().map(|&(_, attributes)| attributes.into()).collect();
        state.set_attribute(side.attribute_name(), Attribute::array(&all));
    }
}

/// The attributes of an argument or a result of `op`.
pub(super) fn side_entries(printer: &OpPrinter, op: Op, side: Side, position: usize) -> &'static [(Name, Attribute)] {
    let stored = || op.attribute(printer.ir(), side.attribute_name())?.as_array()?.get(position)?.as_dictionary();
    stored().unwrap_or_default().entries()
}

/// ` -> type`, in parentheses if it has attributes.
pub(super) fn print_result(printer: &mut OpPrinter, op: Op, ty: Type) {
    let entries = side_entries(printer, op, Side::Results, 0);
    printer.text(if entries.is_empty() { " -> " } else { " -> (" });
    printer.ty(ty);
    printer.optional_dictionary(entries);
    printer.text(if entries.is_empty() { "" } else { ")" });
}

/// `["tag"(%a : i32), "other"()]`, if it is next. Sets the sizes and tags, and gives the operands.
fn parse_bundles(parser: &mut OpParser, state: &mut OpState) -> ParseResult<List<Value>> {
    let (mut values, mut sizes, mut tags) = (List::new(), Vec::new(), Vec::new());
    parser.comma_list(Delimiter::OptionalSquare, |parser| {
        tags.push(Attribute::string(&parser.parse_string()?));
        parser.expect(Token::LParen)?;
        let operands = parser.parse_operand_list(Delimiter::None)?;
        let types = if operands.is_empty() { List::new() } else { parser.parse_colon_type_list()? };
        sizes.push(operands.len() as i32);
        parser.resolve_each(&operands, &types, &mut values)?;
        parser.expect(Token::RParen)
    })?;
    state.set_attribute(BUNDLE_SIZES, Attribute::i32_array(&sizes));
    if !tags.is_empty() {
        state.set_attribute(BUNDLE_TAGS, Attribute::array(&tags));
    }
    Ok(values)
}

fn print_bundles(printer: &mut OpPrinter, op: Op) {
    let ir = printer.ir();
    let Some(tags @ [_, ..]) = op.attribute(ir, BUNDLE_TAGS).and_then(Attribute::as_array) else { return };
    let sizes = op.attribute(ir, BUNDLE_SIZES).and_then(Attribute::as_i32_array).unwrap_or_default();
    let mut operands = op.operand_group(ir, op.def(ir).operands().len() - 1).into_iter();
    printer.text(" [");
    printer.comma_separated(tags.iter().zip(sizes), |printer, (&tag, &size)| {
        let values: List<Value> = operands.by_ref().take(size as usize).collect();
        printer.attr(tag);
        printer.text("(");
        printer.values(values.iter().copied());
        printer.text(if values.is_empty() { "" } else { " : " });
        printer.types_of(values);
        printer.text(")");
    });
    printer.text("]");
}

/// `fastcc tail @f(%a) to ^ok unwind ^pad vararg(type) [bundles] {…} : (i32) -> f32`, for `call`, `invoke` and
/// `call_intrinsic`, each with the parts that it has.
struct CallSyntax;

impl OpSyntax for CallSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (tag, mut address) = (state.def().tag(), None);
        if tag == CallIntrinsic::TAG {
            state.set_attribute("intrin", Attribute::string(&parser.parse_string()?));
        } else {
            if let Some(convention) = parse_case(parser, CConv::from_keyword) {
                state.set_attribute("CConv", CconvAttr::get(convention));
            }
            if let Some(kind) = parse_case(parser, |word| TailCallKind::from_keyword(word).filter(|_| tag == Call::TAG))
            {
                state.set_attribute("TailCallKind", TailcallkindAttr::get(kind));
            }
            address = parser.parse_optional_operand()?;
            if address.is_none() {
                state.set_attribute("callee", Attribute::symbol_ref(parser.parse_symbol_name()?));
            }
        }
        let operands = parser.parse_operand_list(Delimiter::Paren)?;
        let mut groups = vec![List::new()];
        for keyword in if tag == Invoke::TAG { &["to", "unwind"][..] } else { &[] } {
            parser.expect_keyword(keyword)?;
            let (target, values) = parser.parse_successor_with_operands()?;
            state.successors_mut().push(target);
            groups.push(values);
        }
        if tag != CallIntrinsic::TAG && parser.eat_keyword("vararg") {
            state.set_attribute(VARIADIC_TYPE, Attribute::of_type(parser.in_parens(|parser| parser.parse_type())?));
        }
        groups.push(parse_bundles(parser, state)?);
        parser.parse_attr_dict(state)?;

        parser.expect(Token::Colon)?;
        if let Some(address) = address {
            let ty = parser.parse_type()?;
            groups[0].push(parser.resolve(address, ty)?);
            parser.expect(Token::Comma)?;
        }
        let inputs: Vec<Annotated> = parser.collect_list(Delimiter::Paren, parse_annotated)?;
        parser.resolve_each(&operands, &inputs.iter().map(|input| input.0).collect::<List<_>>(), &mut groups[0])?;
        parser.expect(Token::Arrow)?;
        let result = parse_result(parser)?;
        store_side(state, Side::Arguments, &inputs);
        store_side(state, Side::Results, result.as_slice());
        state.result_types_mut().extend(result.map(|result| result.0));
        state.set_operand_groups(&groups.iter().map(|group| &group[..]).collect::<List<_>>());
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        let convention = op.attribute(ir, "CConv").and_then(CconvAttr::cast).map(|given| given.value().keyword());
        let tail = op.cast::<Call>(ir).map(|call| call.tail_call_kind(ir).keyword());
        for keyword in [convention, tail].into_iter().flatten().filter(|keyword| !matches!(*keyword, "ccc" | "none")) {
            printer.text(" ");
            printer.text(keyword);
        }
        printer.text(" ");
        let mut arguments = op.operand_group(ir, 0);
        let callee = op.attribute(ir, if op.is::<CallIntrinsic>(ir) { "intrin" } else { "callee" });
        let address = (callee.is_none() && !arguments.is_empty()).then(|| arguments.remove(0));
        callee.inspect(|&callee| printer.attr(callee));
        printer.values(address);
        printer.text("(");
        printer.values(arguments.iter().copied());
        printer.text(")");
        for (successor, keyword) in (0..op.successor_count(ir)).zip([" to ", " unwind "]) {
            printer.text(keyword);
            print_edge(printer, op, successor);
        }
        if let Some(ty) = op.attribute(ir, VARIADIC_TYPE) {
            printer.text(" vararg(");
            printer.attr(ty);
            printer.text(")");
        }
        print_bundles(printer, op);
        let properties = op.def(ir).properties();
        printer.attr_dict_where(op, false, |name, value| {
            !SPELT_OUT.contains(&name.as_str())
                && !properties.iter().any(|property| property.name() == name && property.default() == Some(value))
        });

        printer.text(" : ");
        printer.types_of(address);
        printer.text(if address.is_some() { ", (" } else { "(" });
        printer.comma_separated(arguments.into_iter().enumerate(), |printer, (position, argument)| {
            printer.type_of(argument);
            printer.optional_dictionary(side_entries(printer, op, Side::Arguments, position));
        });
        printer.text(")");
        match op.iter_results(ir).next() {
            Some(result) => print_result(printer, op, result.ty(ir)),
            None => printer.text(" -> ()"),
        }
    }
}

/// `%condition [bundles] : i1`
struct Assume;

impl OpSyntax for Assume {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (condition, bundled) = (parser.parse_operand()?, parse_bundles(parser, state)?);
        let ty = parser.parse_colon_type()?;
        state.operands_mut().push(parser.resolve(condition, ty)?);
        state.operands_mut().extend(bundled);
        parser.parse_attr_dict(state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        printer.text(" ");
        printer.value(op.operand(printer.ir(), 0));
        print_bundles(printer, op);
        printer.text(" : i1");
        printer.attr_dict(op, &[BUNDLE_SIZES, BUNDLE_TAGS]);
    }
}
