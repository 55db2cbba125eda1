//! The custom forms of `reduce` and `while`.

use terrace_ir::{InsertionPoint, Ir, List, Op, OpDef, OpState, Trait, Type};
use terrace_irdl::Natives;
use terrace_text::{OpParser, OpPrinter, OpSyntax, ParseResult, RegionStyle, Token};

use super::Return;
use crate::record::{numbers, parse_list, print_list};

pub(super) fn bind(natives: &mut Natives) {
    natives.syntax("reduce", &ReduceSyntax);
    natives.syntax("while", &WhileSyntax);
}

struct ReduceSyntax;

impl OpSyntax for ReduceSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (mut inputs, mut inits) = (Vec::new(), Vec::new());
        while parser.eat(Token::LParen) {
            inputs.push(parser.parse_operand()?);
            parser.expect_keyword("init")?;
            parser.expect(Token::Colon)?;
            inits.push(parser.parse_operand()?);
            parser.expect(Token::RParen)?;
            parser.eat(Token::Comma);
        }
        let position = parser.position();
        let applied = if parser.eat_keyword("applies") { Some(parser.parse_op_name()?) } else { None };
        parser.expect_keyword("across")?;
        parser.expect_keyword("dimensions")?;
        parser.expect(Token::Equal)?;
        state.set_attribute("dimensions", parse_list(parser)?);
        parser.parse_attr_dict(state)?;
        parser.expect(Token::Colon)?;
        let (types, results) = parser.parse_signature()?;
        parser.resolve_each(&[inputs, inits].concat(), &types, state.operands_mut())?;
        state.set_result_types(results);
        let Some(applied) = applied else { return parse_reducer(parser, state) };
        if !can_be_applied(applied) {
            return Err(parser.error_at(position, "'applies' needs a commutative op of stablehlo"));
        }
        let [input, _] = types[..] else { return Err(parser.error_at(position, "'applies' needs exactly one input")) };
        if !input.is_tensor() {
            return Err(parser.error_at(position, "'applies' needs a tensor as the input"));
        }
        let (rw, scalar) = (parser.rewriter(), Type::tensor(&[], input.element_or_self()));
        let body = rw.create_region();
        let block = rw.append_block(body, &[scalar, scalar]);
        rw.at(InsertionPoint::End(block), |rw| {
            let mut inner = OpState::new(applied);
            inner.set_operands(block.arguments(rw));
            inner.result_types_mut().push(scalar);
            let result = rw.create(&inner).result(rw, 0);
            Return::create(rw, &[result])
        });
        state.regions_mut().push(body);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        let (operands, count, applied) = (op.operands(ir), op.result_count(ir), applied_op(ir, op));
        printer.comma_separated(0..count, |printer, input| {
            printer.text("(");
            printer.value(operands[input]);
            printer.text(" init: ");
            printer.value(operands[count + input]);
            printer.text(")");
        });
        if let Some(applied) = applied {
            printer.text(" applies ");
            printer.text(&applied.name(ir));
        }
        printer.text(" across dimensions = ");
        print_list(printer, numbers(op.attribute(ir, "dimensions")));
        printer.attr_dict(op, &["dimensions"]);
        printer.text(" : ");
        printer.functional_type(op);
        if applied.is_none() {
            print_reducer(printer, op);
        }
    }
}

/// `reducer(%a, %b) (%c, %d) {…}`, whose block takes the first of each pair and then the second of each.
fn parse_reducer(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    parser.expect_keyword("reducer")?;
    let (mut arguments, mut seconds) = (Vec::new(), Vec::new());
    while parser.eat(Token::LParen) {
        arguments.push(parser.parse_argument()?);
        parser.expect(Token::Comma)?;
        seconds.push(parser.parse_argument()?);
        parser.expect(Token::RParen)?;
    }
    arguments.extend(seconds);
    state.regions_mut().push(parser.parse_region(&arguments)?);
    Ok(())
}

fn print_reducer(printer: &mut OpPrinter, op: Op) {
    let body = op.region(printer.ir(), 0);
    let arguments = body.arguments(printer.ir());
    printer.newline();
    printer.text(" reducer");
    for (&first, &second) in arguments.iter().zip(&arguments[arguments.len() / 2..]) {
        printer.text("(");
        printer.comma_separated([first, second], |printer, argument| printer.argument(argument));
        printer.text(") ");
    }
    printer.text(" ");
    printer.region(body, RegionStyle::WITHOUT_ARGUMENTS);
}

fn can_be_applied(def: &OpDef) -> bool {
    def.name().starts_with("stablehlo.") && def.has_trait(Trait::Commutative)
}

/// The op of the body of `reduce`, if its name says all about that body.
fn applied_op(ir: &Ir, reduce: Op) -> Option<Op> {
    let block = reduce.region(ir, 0).single_block(ir)?;
    let (inner, end) = (block.first_op(ir)?, block.last_op(ir)?);
    let scalar = Type::tensor(&[], reduce.operand(ir, 0).ty(ir).element_or_self());
    let is_plain = can_be_applied(inner.def(ir)) && inner.attributes(ir).is_empty();
    let is_all = inner.next(ir) == Some(end)
        && inner.operands(ir) == block.arguments(ir)
        && end.operands(ir) == inner.results(ir);
    let is_scalar = block.argument_types(ir)[..] == [scalar; 2] && inner.result_types(ir)[..] == [scalar];
    (is_plain && is_all && is_scalar).then_some(inner)
}

struct WhileSyntax;

impl OpSyntax for WhileSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (mut arguments, inits) = parser.parse_assignment_list()?;
        state.set_result_types(parser.parse_optional_colon_type_list()?);
        let types = List::from_slice(state.result_types());
        parser.resolve_each(&inits, &types, state.operands_mut())?;
        arguments.iter_mut().zip(state.result_types()).for_each(|(argument, &ty)| argument.set_ty(ty));
        parser.parse_attr_dict_with_keyword(state)?;
        for keyword in ["cond", "do"] {
            parser.expect_keyword(keyword)?;
            state.regions_mut().push(parser.parse_region(&arguments)?);
        }
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        printer.text("(");
        printer.comma_separated(
            op.region(ir, 1).arguments(ir).into_iter().zip(op.operands(ir)),
            |printer, (argument, init)| {
                printer.value(argument);
                printer.text(" = ");
                printer.value(init);
            },
        );
        printer.text(if op.operand_count(ir) == 0 { ")" } else { ") : " });
        printer.types_of(op.iter_operands(ir));
        printer.attr_dict_with_keyword(op, &[]);
        printer.newline();
        for (keyword, region) in ["cond ", " do "].into_iter().zip(op.regions(ir)) {
            printer.text(keyword);
            printer.region(region, RegionStyle::WITHOUT_ARGUMENTS);
        }
    }
}
