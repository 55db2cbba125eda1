//! The custom forms that a format cannot describe.

use terrace_dialects_base::func::FunctionSyntax;
use terrace_ir::{Attribute, DYNAMIC, Dictionary, List, Name, Op, OpState, TypedOp, Value};
use terrace_irdl::{Directive, DirectiveArgument, Natives, parse_index_list, print_index_list};
use terrace_text::{Delimiter, OpParser, OpPrinter, OpSyntax, Operand, ParseResult, Token};

use super::{ParamOperandAttr, Split};

type Parsed<'a> = &'a mut [DirectiveArgument<Operand>];
type Printed<'a> = &'a [DirectiveArgument<Value>];

pub(super) fn bind(natives: &mut Natives) {
    natives.syntax("function", &FunctionSyntax);
    natives.syntax("split", &SplitSyntax);
    natives.directive("Bindings", &Bindings);
    natives.directive("MatchersAndActions", &MatchersAndActions);
    natives.directive("PackedSizes", &PackedSizes);
    natives.directive("PassOptions", &PassOptions);
    natives.directive("Positions", &Positions);
    natives.directive("ScalableSizes", &ScalableSizes);
}

fn numbers(argument: &DirectiveArgument<Value>) -> &'static [i64] {
    argument.attribute().and_then(Attribute::as_i64_array).unwrap_or_default()
}

/// `%root, %more : (type, type)`, `%root : type`, or nothing.
struct Bindings;

impl Directive for Bindings {
    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        let Some(root) = parser.parse_optional_operand()? else { return Ok(()) };
        arguments[0].operands_mut().push(root);
        arguments[2].operands_mut().extend(parser.parse_trailing_operand_list()?);
        parser.expect(Token::Colon)?;
        let is_enclosed = parser.eat(Token::LParen);
        arguments[1].types_mut().push(parser.parse_type()?);
        while parser.eat(Token::Comma) {
            arguments[3].types_mut().push(parser.parse_type()?);
        }
        if is_enclosed { parser.expect(Token::RParen) } else { Ok(()) }
    }

    fn print(&self, printer: &mut OpPrinter, op: Op, _: Printed) {
        let operands = op.operands(printer.ir());
        if !operands.is_empty() {
            printer.values(operands.iter().copied());
            printer.text(if operands.len() > 1 { " : (" } else { " : " });
            printer.types_of(operands.iter().copied());
            printer.text(if operands.len() > 1 { ")" } else { "" });
        }
    }
}

/// `@matcher -> @action, @matcher -> @action`
struct MatchersAndActions;

impl Directive for MatchersAndActions {
    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        let (mut matchers, mut actions) = (Vec::new(), Vec::new());
        while matchers.is_empty() || parser.eat(Token::Comma) {
            matchers.push(parser.parse_symbol_ref()?);
            parser.expect(Token::Arrow)?;
            actions.push(parser.parse_symbol_ref()?);
        }
        arguments[0].set_attribute(Attribute::array(&matchers));
        arguments[1].set_attribute(Attribute::array(&actions));
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: Printed) {
        let [matchers, actions] = [0, 1].map(|i| arguments[i].attribute().and_then(Attribute::as_array).unwrap_or(&[]));
        let pair = |printer: &mut OpPrinter, (&matcher, &action)| {
            printer.newline();
            printer.attr(matcher);
            printer.text(" -> ");
            printer.attr(action);
        };
        printer.indented(|printer| printer.indented(|lines| lines.comma_separated(matchers.iter().zip(actions), pair)));
    }
}

/// `all`, `except(0, 1)` or `0, 1`
struct Positions;

impl Directive for Positions {
    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        let mut positions = Vec::new();
        if parser.eat_keyword("all") {
            arguments[2].set_attribute(Attribute::unit());
        } else {
            let is_inverted = parser.eat_keyword("except");
            arguments[1].set_attribute(is_inverted.then(Attribute::unit));
            let delimiter = if is_inverted { Delimiter::Paren } else { Delimiter::None };
            positions = parser.collect_list(delimiter, |parser| parser.parse_integer::<i64>())?;
        }
        arguments[0].set_attribute(Attribute::i64_array(&positions));
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: Printed) {
        if arguments[2].attribute().is_some() {
            return printer.text("all");
        }
        let (open, close) = if arguments[1].attribute().is_some() { ("except(", ")") } else { ("", "") };
        printer.text(open);
        printer.comma_separated(numbers(&arguments[0]), |printer, &position| printer.int(position));
        printer.text(close);
    }
}

/// `[4, %a, [8], [%b]]`, where inner brackets make a size scalable.
struct ScalableSizes;

impl Directive for ScalableSizes {
    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        let (mut sizes, mut scalable) = (Vec::new(), Vec::new());
        parser.comma_list(Delimiter::Square, |parser| {
            let is_scalable = parser.eat(Token::LSquare);
            let operand = parser.parse_optional_operand()?;
            sizes.push(if operand.is_some() { DYNAMIC } else { parser.parse_integer_or_dynamic()? });
            scalable.push(is_scalable);
            arguments[0].operands_mut().extend(operand);
            if is_scalable { parser.expect(Token::RSquare) } else { Ok(()) }
        })?;
        arguments[1].set_attribute(Attribute::i64_array(&sizes));
        arguments[2].set_attribute(Attribute::bool_array(&scalable));
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: Printed) {
        let scalable = arguments[2].attribute().and_then(Attribute::as_bool_array).unwrap_or_default();
        let mut operands = arguments[0].operands().iter().copied();
        printer.text("[");
        printer.comma_separated(numbers(&arguments[1]).iter().enumerate(), |printer, (position, &size)| {
            let (open, close) = if scalable.get(position) == Some(&true) { ("[", "]") } else { ("", "") };
            printer.text(open);
            print_index_list(printer, (size == DYNAMIC).then(|| operands.next()).flatten().as_slice(), &[size]);
            printer.text(close);
        });
        printer.text("]");
    }
}

/// `*(%all)` or `[4, %a]`
struct PackedSizes;

impl Directive for PackedSizes {
    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        let mut sizes = List::new();
        if parser.eat(Token::Star) {
            parser.expect(Token::LParen)?;
            arguments[0].operands_mut().push(parser.parse_operand()?);
            parser.expect(Token::RParen)?;
        } else {
            (*arguments[1].operands_mut(), sizes) = parse_index_list(parser, Delimiter::Square)?;
        }
        arguments[2].set_attribute(Attribute::i64_array(&sizes));
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: Printed) {
        if let Some(&packed) = arguments[0].operands().first() {
            printer.text("*(");
            printer.value(packed);
            return printer.text(")");
        }
        printer.text("[");
        print_index_list(printer, arguments[1].operands(), numbers(&arguments[2]));
        printer.text("]");
    }
}

/// The operand that `value` stands for in the options of a pass.
pub(super) fn operand_index(value: Attribute) -> Option<usize> {
    let index = ParamOperandAttr::cast(value)?.index().as_i64();
    Some(index.and_then(|index| usize::try_from(index).ok()).unwrap_or(usize::MAX))
}

/// `{"name" = 4, "other" = [%a, 1]}`
struct PassOptions;

impl PassOptions {
    fn parse_item(parser: &mut OpParser, operands: &mut List<Operand>) -> ParseResult<Attribute> {
        let Some(operand) = parser.parse_optional_operand()? else { return parser.parse_attribute() };
        operands.push(operand);
        Ok(ParamOperandAttr::get(Attribute::i64(operands.len() as i64 - 1)))
    }

    fn print_item(printer: &mut OpPrinter, item: Attribute, operands: &[Value]) {
        match operand_index(item).and_then(|index| operands.get(index)) {
            Some(&operand) => printer.value(operand),
            None => printer.attr(item),
        }
    }
}

impl Directive for PassOptions {
    fn parse(&self, parser: &mut OpParser, arguments: Parsed) -> ParseResult {
        let (mut entries, operands) = (std::collections::BTreeMap::new(), arguments[1].operands_mut());
        parser.comma_list(Delimiter::Brace, |parser| {
            let (position, name) = (parser.position(), Name::new(&parser.parse_keyword_or_string()?));
            parser.expect(Token::Equal)?;
            let mut item = |parser: &mut OpParser| Self::parse_item(parser, operands);
            let value = match parser.at(Token::LSquare) {
                true => Attribute::array(&parser.collect_list::<_, Vec<_>>(Delimiter::Square, item)?),
                false => item(parser)?,
            };
            if name.as_str().is_empty() || entries.insert(name, value).is_some() {
                return Err(parser.error_at(position, "each option needs a name of its own"));
            }
            Ok(())
        })?;
        arguments[0].set_attribute(Attribute::from(Dictionary::new(entries)));
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: Printed) {
        let options = arguments[0].attribute().and_then(Attribute::as_dictionary).unwrap_or_default();
        let item =
            |printer: &mut OpPrinter, &item: &Attribute| Self::print_item(printer, item, arguments[1].operands());
        printer.text("{");
        printer.comma_separated(options.entries(), |printer, (name, value)| {
            printer.attr(Attribute::string(name.as_str()));
            printer.text(" = ");
            let Some(items) = value.as_array() else { return item(printer, value) };
            printer.text("[");
            printer.comma_separated(items, item);
            printer.text("]");
        });
        printer.text("}");
    }
}

/// `%target after 4 {…} : type`, or `%target after %size {…} : type, type`
struct SplitSyntax;

const CHUNK_SIZES: &str = "static_chunk_sizes";

impl OpSyntax for SplitSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let mut operands = vec![parser.parse_operand()?];
        parser.expect_keyword("after")?;
        operands.extend(parser.parse_optional_operand()?);
        let size = if operands.len() > 1 { DYNAMIC } else { parser.parse_integer_or_dynamic()? };
        parser.parse_attr_dict(state)?;
        state.set_attribute(CHUNK_SIZES, Attribute::i64(size));
        let types = parser.parse_colon_type_list()?;
        state.result_types_mut().extend(types.first().copied());
        parser.resolve_each(&operands, &types, state.operands_mut())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, split) = (printer.ir(), Split::wrap(op));
        printer.text(" ");
        printer.value(split.target(ir));
        printer.text(" after ");
        print_index_list(printer, split.dynamic_chunk_sizes(ir).as_slice(), &[split.static_chunk_sizes(ir)]);
        printer.text(" ");
        printer.attr_dict(op, &[CHUNK_SIZES]);
        printer.text(" : ");
        printer.types_of(op.operands(ir));
    }
}
