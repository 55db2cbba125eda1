//! The custom forms of functions, globals and aliases.

use terrace_interfaces::Side;
use terrace_ir::{Attribute, List, Op, OpState, SYMBOL_NAME, Type, TypedOp};
use terrace_irdl::Natives;
use terrace_text::{Argument, Delimiter, OpParser, OpPrinter, OpSyntax, ParseResult, RegionStyle, Token};

use super::calls::{Annotated, parse_result, print_result, side_entries, store_side};
use crate::llvm::types::as_attributes;
use crate::llvm::*;

/// The attributes that the keywords before a symbol's name stand for, and that name.
const HEAD: &[&str] = &["linkage", "visibility_", "thread_local_", "unnamed_addr", "constant", "CConv", SYMBOL_NAME];

pub(super) fn bind(natives: &mut Natives) {
    natives.syntax("function", &Function);
    natives.syntax("global", &GlobalSyntax);
    natives.syntax("alias", &AliasSyntax);
}

/// The case of an enum whose keyword is next, if one is.
pub(super) fn parse_case<T>(parser: &mut OpParser, read: impl Fn(&str) -> Option<T>) -> Option<T> {
    read(parser.peek_keyword()?).inspect(|_| parser.advance())
}

/// The attribute that a keyword before a symbol's name stands for.
fn meaning(keyword: &str) -> Option<(&'static str, Attribute)> {
    match keyword {
        "thread_local" => Some(("thread_local_", Attribute::unit())),
        "constant" => Some(("constant", Attribute::unit())),
        "default" => None,
        _ => (Linkage::from_keyword(keyword).map(|case| ("linkage", LinkageAttr::get(case))))
            .or_else(|| Visibility::from_keyword(keyword).map(|case| ("visibility_", case.to_attribute())))
            .or_else(|| UnnamedAddr::from_keyword(keyword).map(|case| ("unnamed_addr", case.to_attribute())))
            .or_else(|| CConv::from_keyword(keyword).map(|case| ("CConv", CconvAttr::get(case)))),
    }
}

/// `internal hidden unnamed_addr @name`
fn parse_head(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    state.set_attribute("linkage", LinkageAttr::get(Linkage::External));
    state.set_attribute("unnamed_addr", UnnamedAddr::Default.to_attribute());
    let def = state.def();
    let of_this_op = |keyword: &str| meaning(keyword).filter(|(name, _)| def.property_slot(name).is_some());
    while let Some((name, value)) = parse_case(parser, of_this_op) {
        state.set_attribute(name, value);
    }
    state.set_attribute(SYMBOL_NAME, parser.parse_symbol_name()?.into());
    Ok(())
}

/// Prints the head and the attributes of `op`, which are all but those of the head and `elided`, with `between` them.
fn print_head_and_attributes(printer: &mut OpPrinter, op: Op, elided: &[&str], between: impl FnOnce(&mut OpPrinter)) {
    let (ir, is_function) = (printer.ir(), op.is::<Func>(printer.ir()));
    let property = |name: &str| op.property(ir, op.def(ir).property_slot(name)?);
    let keywords = [
        property("linkage").and_then(LinkageAttr::cast).map(|linkage| linkage.value().keyword()),
        property("visibility_").and_then(Visibility::from_attribute).map(Visibility::keyword),
        property("thread_local_").map(|_| "thread_local"),
        property("unnamed_addr").and_then(UnnamedAddr::from_attribute).map(UnnamedAddr::keyword),
        property("constant").map(|_| "constant"),
        property("CConv").and_then(CconvAttr::cast).map(|convention| convention.value().keyword()),
    ];
    for keyword in keywords.into_iter().flatten() {
        if !(matches!(keyword, "default" | "ccc") || is_function && keyword == "external") {
            printer.text(" ");
            printer.text(keyword);
        }
    }
    printer.text(" ");
    printer.symbol_name(op.symbol_name(ir).map_or("", |name| name.as_str()));
    between(printer);
    if let Some(group) = property("comdat") {
        printer.text(" comdat(");
        printer.attr(group);
        printer.text(")");
    }
    printer.attr_dict_where(op, is_function, |name, _| {
        property(&name).is_none() || ![HEAD, elided, &["comdat"]].iter().any(|names| names.contains(&name.as_str()))
    });
}

fn parse_comdat(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    if parser.eat_keyword("comdat") {
        state.set_attribute("comdat", parser.in_parens(|parser| parser.parse_symbol_ref())?);
    }
    Ok(())
}

/// Gives `state` a region, which is empty if no brace is next.
fn parse_body(parser: &mut OpParser, state: &mut OpState, arguments: &[Argument]) -> ParseResult {
    let body = parser.parse_optional_region(arguments)?;
    state.regions_mut().push(body.unwrap_or_else(|| parser.rewriter().create_region()));
    Ok(())
}

fn print_body(printer: &mut OpPrinter, op: Op) {
    let body = op.region(printer.ir(), 0);
    if !body.is_empty(printer.ir()) {
        printer.text(" ");
        printer.region(body, RegionStyle::WITHOUT_ARGUMENTS);
    }
}

/// `internal @name(%a: i32, ...) -> f32 vscale_range(1, 16) comdat(@groups::@one) attributes {…} { body }`
struct Function;

impl OpSyntax for Function {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        parse_head(parser, state)?;
        let (position, mut arguments, mut is_variadic) = (parser.position(), Vec::<Argument>::new(), false);
        parser.comma_list(Delimiter::Paren, |parser| {
            if is_variadic {
                return Err(parser.error("nothing can follow '...'"));
            }
            is_variadic = parser.eat(Token::Ellipsis);
            if !is_variadic {
                if arguments.first().is_some_and(|first| first.name().is_some() != parser.at(Token::ValueName)) {
                    return Err(parser.error("either all arguments have a name or none has"));
                }
                arguments.push(parser.parse_signature_argument()?);
            }
            Ok(())
        })?;
        let result = if parser.eat(Token::Arrow) { parse_result(parser)? } else { None };
        let inputs: List<Annotated> = arguments.iter().map(|argument| (argument.ty(), argument.attributes())).collect();
        let types: List<Type> = inputs.iter().map(|input| input.0).collect();
        let returned = result.map_or_else(VoidType::get, |result| result.0);
        let ty = FuncType::get(returned, &as_attributes(&types), is_variadic);
        ty.verify().map_err(|problem| parser.error_at(position, problem))?;
        state.set_attribute("function_type", Attribute::of_type(ty));
        store_side(state, Side::Arguments, &inputs);
        store_side(state, Side::Results, result.as_slice());
        if parser.eat_keyword("vscale_range") {
            let range = parser.in_parens(|parser| {
                let least = Attribute::i32(parser.parse_integer()?);
                parser.expect(Token::Comma)?;
                Ok(VscaleRangeAttr::get(least, Attribute::i32(parser.parse_integer()?)))
            })?;
            state.set_attribute("vscale_range", range);
        }
        parse_comdat(parser, state)?;
        parser.parse_attr_dict_with_keyword(state)?;
        parse_body(parser, state, &arguments)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, function) = (printer.ir(), Func::wrap(op));
        let (signature, entry) = (function.signature(ir), function.body(ir).entry_block(ir));
        print_head_and_attributes(
            printer,
            op,
            &["function_type", "arg_attrs", "res_attrs", "vscale_range"],
            |printer| {
                printer.text("(");
                printer.comma_separated(signature.input_types().into_iter().enumerate(), |printer, (position, ty)| {
                    let entries = side_entries(printer, op, Side::Arguments, position);
                    match entry {
                        Some(entry) => printer.signature_argument(entry.argument(ir, position), entries),
                        None => {
                            printer.ty(ty);
                            printer.optional_dictionary(entries);
                        }
                    }
                });
                if signature.var_arg() {
                    printer.text(if signature.inputs().is_empty() { "..." } else { ", ..." });
                }
                printer.text(")");
                signature.result().inspect(|&ty| print_result(printer, op, ty));
                if let Some(range) = function.vscale_range(ir).and_then(VscaleRangeAttr::cast) {
                    printer.text(" vscale_range(");
                    printer.comma_separated([range.min_range(), range.max_range()], |printer, limit| {
                        printer.attr_without_type(limit)
                    });
                    printer.text(")");
                }
            },
        );
        print_body(printer, op);
    }
}

/// `private constant @name(value) comdat(…) {…} : type { initializer }`, where a string implies the type.
struct GlobalSyntax;

impl OpSyntax for GlobalSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        parse_head(parser, state)?;
        let value = parser.in_parens(|parser| parser.parse_optional_attribute())?;
        value.inspect(|&value| state.set_attribute("value", value));
        parse_comdat(parser, state)?;
        parser.parse_attr_dict(state)?;
        let ty = match value.and_then(Attribute::as_bytes) {
            Some(text) if !parser.at(Token::Colon) => ArrayType::get(text.len() as i64, Type::int(8)),
            _ => parser.parse_colon_type()?,
        };
        state.set_attribute("global_type", Attribute::of_type(ty));
        parse_body(parser, state, &[])
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, global) = (printer.ir(), Global::wrap(op));
        print_head_and_attributes(printer, op, &["global_type", "value"], |printer| {
            printer.text("(");
            global.value(ir).inspect(|&value| printer.attr(value));
            printer.text(")");
        });
        if global.value(ir).and_then(Attribute::as_bytes).is_none() {
            printer.text(" : ");
            printer.ty(global.global_type(ir));
        }
        print_body(printer, op);
    }
}

/// `external @name {…} : type { initializer }`
struct AliasSyntax;

impl OpSyntax for AliasSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        parse_head(parser, state)?;
        parser.parse_attr_dict(state)?;
        state.set_attribute("alias_type", Attribute::of_type(parser.parse_colon_type()?));
        parse_body(parser, state, &[])
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        print_head_and_attributes(printer, op, &["alias_type"], |_| {});
        printer.text(" : ");
        let ty = Alias::wrap(op).alias_type(printer.ir());
        printer.ty(ty);
        print_body(printer, op);
    }
}
