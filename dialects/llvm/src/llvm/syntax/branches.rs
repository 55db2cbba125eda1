//! The custom forms of the ops that list successors or clauses.

use terrace_interfaces::Branch;
use terrace_ir::{Attribute, OPERAND_SEGMENTS, Op, OpState, Type, TypedOp};
use terrace_irdl::Natives;
use terrace_text::{Delimiter, OpParser, OpPrinter, OpSyntax, ParseResult, Token};

use crate::llvm::models::{INDIRECT, SWITCH, flatten};
use crate::llvm::{ArrayType, Indirectbr, Landingpad, Switch};

pub(super) fn bind(natives: &mut Natives) {
    natives.syntax("switch", &SwitchSyntax);
    natives.syntax("indirect_branch", &IndirectBranch);
    natives.syntax("landing_pad", &LandingPad);
}

/// `%a : i32`
pub(super) fn parse_typed_value(parser: &mut OpParser) -> ParseResult<(terrace_ir::Value, Type)> {
    let (operand, ty) = (parser.parse_operand()?, parser.parse_colon_type()?);
    Ok((parser.resolve(operand, ty)?, ty))
}

fn print_typed_value(printer: &mut OpPrinter, value: terrace_ir::Value) {
    printer.text(" ");
    printer.value(value);
    printer.text(" : ");
    printer.type_of(value);
}

pub(super) fn print_edge(printer: &mut OpPrinter, op: Op, successor: usize) {
    let ir = printer.ir();
    let operands = op.interface::<dyn Branch>(ir).map(|branch| branch.forwarded(ir, op, successor));
    printer.successor_with_operands(op.successor(ir, successor), &operands.unwrap_or_default());
}

/// `%value : i32, ^default [0: ^a(%x : f32), 1: ^b]`
struct SwitchSyntax;

impl OpSyntax for SwitchSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (position, (value, ty)) = (parser.position(), parse_typed_value(parser)?);
        if !ty.is_signless_integer() {
            return Err(parser.error_at(position, "the value must be a signless integer"));
        }
        parser.expect(Token::Comma)?;
        let (default, mut cases) = (parser.parse_successor_with_operands()?, Vec::new());
        let edges: Vec<_> = parser.collect_list(Delimiter::Square, |parser| {
            cases.push(parser.parse_integer_of(ty)?);
            parser.expect(Token::Colon)?;
            parser.parse_successor_with_operands()
        })?;
        let location = state.location();
        *state = Switch::with_cases((value, ty), &default, cases, &edges, parser.blobs());
        state.set_location(location);
        parser.parse_attr_dict(state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, switch) = (printer.ir(), Switch::wrap(op));
        print_typed_value(printer, switch.value(ir));
        printer.text(", ");
        print_edge(printer, op, 0);
        printer.text(" [");
        printer.indented(|printer| {
            for (number, case) in switch.cases(ir).iter().enumerate() {
                printer.text(if number > 0 { "," } else { "" });
                printer.newline();
                printer.wide_int(case, true);
                printer.text(": ");
                print_edge(printer, op, 1 + number);
            }
        });
        printer.newline();
        printer.text("]");
        printer.attr_dict(op, &["case_values", SWITCH.counts, OPERAND_SEGMENTS]);
    }
}

/// `%address : !llvm.ptr, [^a(%x : f32), ^b]`
struct IndirectBranch;

impl OpSyntax for IndirectBranch {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (address, _) = parse_typed_value(parser)?;
        parser.expect(Token::Comma)?;
        let edges: Vec<_> = parser.collect_list(Delimiter::Square, OpParser::parse_successor_with_operands)?;
        let ((operands, counts, targets), location) = (flatten(&edges), state.location());
        *state = Indirectbr::state(address, &operands, &counts, &targets);
        state.set_location(location);
        parser.parse_attr_dict(state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        print_typed_value(printer, op.operand(ir, 0));
        printer.text(", [");
        for successor in 0..op.successor_count(ir) {
            printer.text(if successor > 0 { "," } else { "" });
            printer.newline();
            print_edge(printer, op, successor);
        }
        if op.successor_count(ir) > 0 {
            printer.newline();
        }
        printer.text("]");
        printer.attr_dict(op, &[INDIRECT.counts]);
    }
}

/// `cleanup (catch %a : !llvm.ptr) (filter %b : !llvm.array<1 x ptr>) : type`
struct LandingPad;

impl OpSyntax for LandingPad {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        if parser.eat_keyword("cleanup") {
            state.set_attribute("cleanup", Attribute::unit());
        }
        while parser.eat(Token::LParen) {
            parser.eat_one_of(&["catch", "filter"]).ok_or_else(|| parser.expected("'catch' or 'filter'"))?;
            state.operands_mut().push(parse_typed_value(parser)?.0);
            parser.expect(Token::RParen)?;
        }
        parser.parse_attr_dict(state)?;
        state.result_types_mut().push(parser.parse_colon_type()?);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, pad) = (printer.ir(), Landingpad::wrap(op));
        printer.text(if pad.cleanup(ir) { " cleanup" } else { "" });
        for clause in op.operands(ir) {
            printer.text(if ArrayType::cast(clause.ty(ir)).is_some() { " (filter" } else { " (catch" });
            print_typed_value(printer, clause);
            printer.text(")");
        }
        printer.attr_dict(op, &["cleanup"]);
        printer.text(" : ");
        printer.type_of(pad.res(ir));
    }
}
