//! The native parts of the ops' formats.

use terrace_ir::{Attribute, DenseElements, List, Op, Type, Value};
use terrace_irdl::{Directive, DirectiveArgument, Natives};
use terrace_text::{Delimiter, OpParser, OpPrinter, Operand, ParseResult, Token};

use super::attributes::{parse_layouts, print_layouts};
use super::{ConvAttr, DotAlgorithmAttr, DotAttr, PrecisionAttr};
use crate::record::{numbers, parse_list, print_list};

type Parsed = [DirectiveArgument<Operand>];
type Printed = [DirectiveArgument<Value>];

pub(super) fn bind(natives: &mut Natives) {
    natives.directive("SameType", &Form(parse_same_type, print_same_type));
    natives.directive("ComplexType", &Form(parse_complex_type, print_complex_type));
    natives.directive("SelectType", &Form(parse_select_type, print_select_type));
    natives.directive("TupleType", &Form(parse_tuple_type, |printer, _, all| printer.types(all[1].types())));
    natives.directive("TokenTypes", &Form(parse_token_types, |printer, _, all| printer.types(all[2].types())));
    natives.directive("Passed", &Form(parse_passed, print_passed));
    natives.directive("OperandsAndComma", &Form(parse_operands_and_comma, print_operands_and_comma));
    natives.directive("FloatFormat", &Form(parse_float_format, print_float_format));
    natives.directive("Ranges", &Form(parse_ranges, print_ranges));
    natives.directive("Target", &Form(parse_target, print_target));
    natives.directive(
        "Layouts",
        &Form(parse_conv, |printer, _, all| print_layouts(printer, parameters(all[0].attribute()))),
    );
    natives.directive("Window", &Form(parse_window, print_window));
    natives.directive("DotDimensions", &Form(parse_dot_dimensions, print_dot_dimensions));
    natives.directive("Accuracy", &Form(parse_accuracy, print_accuracy));
}

struct Form(fn(&mut OpParser, &mut Parsed) -> ParseResult, fn(&mut OpPrinter, Op, &Printed));

impl Directive for Form {
    fn parse(&self, parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
        self.0(parser, arguments)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op, arguments: &Printed) {
        self.1(printer, op, arguments);
    }
}

/// The parameters of an attribute of a dialect.
pub(super) fn parameters(attribute: Option<Attribute>) -> &'static [Attribute] {
    attribute.and_then(Attribute::as_dialect).map_or(&[], |found| found.1)
}

/// Reads a signature, or a short form from whose first type `expand` finds the types of operands and result.
fn parse_types(
    parser: &mut OpParser,
    arguments: &mut Parsed,
    expand: impl FnOnce(&mut OpParser, Type) -> ParseResult<Vec<Type>>,
) -> ParseResult {
    let (position, first) = (parser.position(), parser.parse_type()?);
    let types = match first.as_function() {
        None => expand(parser, first)?,
        Some(function) if function.inputs().len() + 1 == arguments.len() && function.results().len() == 1 => {
            [function.inputs(), function.results()].concat()
        }
        Some(_) => return Err(parser.error_at(position, "expected a type for each operand, and one result type")),
    };
    arguments.iter_mut().zip(types).for_each(|(argument, ty)| argument.types_mut().push(ty));
    Ok(())
}

/// Prints `short` if it is enough, and else the signature.
fn print_types(printer: &mut OpPrinter, op: Op, is_enough: bool, short: &[Type]) {
    if is_enough { printer.types(short) } else { printer.functional_type(op) }
}

fn all_same(arguments: &Printed) -> bool {
    arguments.iter().all(|argument| argument.types() == arguments[0].types())
}

fn parse_same_type(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    let count = arguments.len();
    parse_types(parser, arguments, |_, ty| Ok(vec![ty; count]))
}

fn print_same_type(printer: &mut OpPrinter, op: Op, arguments: &Printed) {
    print_types(printer, op, all_same(arguments), arguments[0].types());
}

fn part_type(complex: Type) -> Option<Type> {
    Some(complex.with_element_type(complex.element_type()?.complex_element()?))
}

fn parse_complex_type(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    let position = parser.position();
    parse_types(parser, arguments, |parser, ty| {
        let part = part_type(ty).ok_or_else(|| parser.error_at(position, "expected a tensor of complex numbers"))?;
        Ok(vec![part, part, ty])
    })
}

fn print_complex_type(printer: &mut OpPrinter, op: Op, arguments: &Printed) {
    let is_enough = all_same(&arguments[..2]) && part_type(arguments[2].types()[0]) == Some(arguments[0].types()[0]);
    print_types(printer, op, is_enough, arguments[2].types());
}

fn parse_select_type(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    parse_types(parser, arguments, |parser, mask| {
        parser.expect(Token::Comma)?;
        parser.parse_type().map(|ty| vec![mask, ty, ty, ty])
    })
}

fn print_select_type(printer: &mut OpPrinter, op: Op, arguments: &Printed) {
    print_types(printer, op, all_same(&arguments[1..]), &[arguments[0].types()[0], arguments[1].types()[0]]);
}

fn parse_tuple_type(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    let (position, ty) = (parser.position(), parser.parse_type()?);
    arguments[0].set_types(ty.as_tuple().ok_or_else(|| parser.error_at(position, "expected a tuple type"))?.into());
    arguments[1].types_mut().push(ty);
    Ok(())
}

fn parse_token_types(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    let ty = parser.parse_type()?;
    let (inputs, results) = match ty.as_function() {
        Some(function) => (function.inputs().into(), function.results().into()),
        None => (List::from_elem(ty, arguments[0].operands().len()), List::from_elem(ty, 1)),
    };
    arguments[1].set_types(inputs);
    arguments[2].set_types(results);
    Ok(())
}

/// `%a, %b : types`, which the results have too, or `()`.
fn parse_passed(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    if parser.eat(Token::LParen) {
        return parser.expect(Token::RParen);
    }
    arguments[0].operands_mut().extend(parser.parse_operand_list(Delimiter::None)?);
    arguments[1].set_types(parser.parse_colon_type_list()?);
    arguments[2].set_types(arguments[1].types().into());
    Ok(())
}

fn print_passed(printer: &mut OpPrinter, _: Op, arguments: &Printed) {
    printer.values(arguments[0].operands().iter().copied());
    printer.text(if arguments[0].operands().is_empty() { "()" } else { " : " });
    printer.types(arguments[1].types());
}

fn parse_operands_and_comma(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    while let Some(operand) = parser.parse_optional_operand()? {
        arguments[0].operands_mut().push(operand);
        parser.expect(Token::Comma)?;
    }
    Ok(())
}

fn print_operands_and_comma(printer: &mut OpPrinter, _: Op, arguments: &Printed) {
    printer.values(arguments[0].operands().iter().copied());
    printer.text(if arguments[0].operands().is_empty() { "" } else { "," });
}

fn parse_float_format(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    let bits = parser.peek_keyword().and_then(|word| word.strip_prefix('e')?.split_once('m'));
    let bits = bits.and_then(|(exponent, mantissa)| Some([exponent.parse().ok()?, mantissa.parse().ok()?]));
    let bits = bits.ok_or_else(|| parser.expected("a format such as 'e5m10'"))?;
    parser.advance();
    arguments.iter_mut().zip(bits).for_each(|(argument, count)| argument.set_attribute(Attribute::i32(count)));
    Ok(())
}

fn print_float_format(printer: &mut OpPrinter, _: Op, arguments: &Printed) {
    for (letter, argument) in ["e", "m"].into_iter().zip(arguments) {
        printer.text(letter);
        printer.int(argument.attribute().and_then(Attribute::as_i64).unwrap_or_default());
    }
}

/// `[start:limit:stride, …]`, where a stride of 1 may be left out.
fn parse_ranges(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    let ranges: Vec<[i64; 3]> = parser.collect_list(Delimiter::Square, |parser| {
        let start = parser.parse_integer()?;
        parser.expect(Token::Colon)?;
        Ok([start, parser.parse_integer()?, if parser.eat(Token::Colon) { parser.parse_integer()? } else { 1 }])
    })?;
    for (part, argument) in arguments.iter_mut().enumerate() {
        argument.set_attribute(Attribute::i64_array(&ranges.iter().map(|range| range[part]).collect::<Vec<_>>()));
    }
    Ok(())
}

fn print_ranges(printer: &mut OpPrinter, _: Op, arguments: &Printed) {
    let [starts, limits, strides] = [0, 1, 2].map(|part| numbers(arguments[part].attribute()));
    printer.text("[");
    printer.comma_separated(starts.iter().zip(limits).zip(strides), |printer, ((start, limit), &stride)| {
        printer.text(&if stride == 1 { format!("{start}:{limit}") } else { format!("{start}:{limit}:{stride}") });
    });
    printer.text("]");
}

fn parse_target(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    arguments[0].set_attribute(Attribute::string(&parser.parse_symbol_name()?));
    Ok(())
}

fn print_target(printer: &mut OpPrinter, _: Op, arguments: &Printed) {
    printer.symbol_name(arguments[0].attribute().and_then(Attribute::as_str).unwrap_or_default());
}

fn parse_conv(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    arguments[0].set_attribute(Attribute::dialect(ConvAttr::definition(), &parse_layouts(parser)?));
    Ok(())
}

const WINDOW_KEYS: [&str; 5] = ["stride", "pad", "lhs_dilate", "rhs_dilate", "reverse"];

fn parse_window(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    while !parser.at(Token::RBrace) {
        let position = parser.position();
        let key = parser.eat_one_of(&WINDOW_KEYS).filter(|&key| arguments[key].attribute().is_none());
        let key =
            key.ok_or_else(|| parser.error_at(position, format!("expected each of {WINDOW_KEYS:?} at most once")))?;
        parser.expect(Token::Equal)?;
        arguments[key].set_attribute(match WINDOW_KEYS[key] {
            "pad" => parse_padding(parser)?,
            "reverse" => parse_flags(parser)?,
            _ => parse_list(parser)?,
        });
        if !parser.eat(Token::Comma) {
            break;
        }
    }
    Ok(())
}

fn parse_padding(parser: &mut OpParser) -> ParseResult<Attribute> {
    let pairs: Vec<[i64; 2]> = parser.collect_list(Delimiter::Square, |parser| {
        let position = parser.position();
        <[i64; 2]>::try_from(numbers(parse_list(parser)?))
            .map_err(|_| parser.error_at(position, "expected a low and a high padding"))
    })?;
    let ty = Type::tensor(&[pairs.len() as i64, 2], Type::i64());
    Ok(DenseElements::from_attributes(ty, pairs.into_iter().flatten().map(Attribute::i64), parser.blobs()).into())
}

fn parse_flags(parser: &mut OpParser) -> ParseResult<Attribute> {
    let flags: Vec<bool> =
        parser.collect_list(Delimiter::Square, |parser| match parser.eat_one_of(&["false", "true"]) {
            Some(flag) => Ok(flag == 1),
            None => parser.parse_integer().map(|flag: i64| flag != 0),
        })?;
    Ok(Attribute::bool_array(&flags))
}

fn print_window(printer: &mut OpPrinter, _: Op, arguments: &Printed) {
    let given = WINDOW_KEYS.iter().zip(arguments).filter_map(|(key, argument)| Some((key, argument.attribute()?)));
    printer.comma_separated(given, |printer, (key, value)| {
        let list = match (value.as_dense(), value.as_bool_array()) {
            (Some(table), _) => {
                let padding: Vec<i64> = table.iter().filter_map(Attribute::as_i64).collect();
                format!("{:?}", padding.chunks(2).collect::<Vec<_>>())
            }
            (_, Some(flags)) => format!("{flags:?}"),
            _ => format!("{:?}", numbers(value)),
        };
        printer.text(&format!("{key} = {list}"));
    });
}

fn parse_dimension_pair(parser: &mut OpParser, key: &str) -> ParseResult<[Attribute; 2]> {
    parser.expect_keyword(key)?;
    parser.expect(Token::Equal)?;
    let lhs = parse_list(parser)?;
    parser.expect_keyword("x")?;
    Ok([lhs, parse_list(parser)?])
}

fn parse_dot_dimensions(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    let mut batching = [Attribute::i64_array(&[]); 2];
    if parser.at_keyword("batching_dims") {
        batching = parse_dimension_pair(parser, "batching_dims")?;
        parser.expect(Token::Comma)?;
    }
    let contracting = parse_dimension_pair(parser, "contracting_dims")?;
    arguments[0].set_attribute(Attribute::dialect(DotAttr::definition(), &[batching, contracting].concat()));
    Ok(())
}

fn print_dot_dimensions(printer: &mut OpPrinter, _: Op, arguments: &Printed) {
    let lists = parameters(arguments[0].attribute());
    let pairs = ["batching_dims = ", "contracting_dims = "].into_iter().zip(lists.chunks(2));
    printer.comma_separated(pairs.skip(usize::from(numbers(lists[0]).is_empty())), |printer, (key, pair)| {
        printer.text(key);
        print_list(printer, numbers(pair[0]));
        printer.text(" x ");
        print_list(printer, numbers(pair[1]));
    });
}

/// `, precision = […]` and, if the op has one, `, algorithm = <…>`. Both are optional.
fn parse_accuracy(parser: &mut OpParser, arguments: &mut Parsed) -> ParseResult {
    while parser.eat(Token::Comma) {
        let key = parser.eat_one_of(&["precision", "algorithm"][..arguments.len()]);
        let key = key
            .filter(|&key| arguments[key].attribute().is_none())
            .ok_or_else(|| parser.expected("a precision or an algorithm, once each"))?;
        parser.expect(Token::Equal)?;
        arguments[key].set_attribute(if key == 0 {
            let cases: Vec<_> = parser.collect_list(Delimiter::Square, |parser| {
                parser.parse_stripped_attribute(PrecisionAttr::definition())
            })?;
            Attribute::array(&cases)
        } else {
            parser.parse_stripped_attribute(DotAlgorithmAttr::definition())?
        });
    }
    Ok(())
}

fn print_accuracy(printer: &mut OpPrinter, _: Op, arguments: &Printed) {
    if let Some(cases) = arguments[0].attribute().and_then(Attribute::as_array) {
        printer.text(", precision = [");
        let cases = cases.iter().filter_map(|&case| PrecisionAttr::cast(case));
        printer.comma_separated(cases, |printer, case| printer.text(case.value().keyword()));
        printer.text("]");
    }
    if let Some(algorithm) = arguments.get(1).and_then(|argument| argument.attribute()) {
        printer.text(", algorithm = ");
        printer.attr_stripped(algorithm);
    }
}
