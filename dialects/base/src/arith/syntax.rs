//! The custom form of `arith.select`, and the names of results.

use terrace_interfaces::constant_int;
use terrace_ir::{Ir, Op, OpState, Type, TypedOp, Value};
use terrace_irdl::Natives;
use terrace_text::{AsmNames, Delimiter, Namer, OpParser, OpPrinter, OpSyntax, ParseResult, Token};

use super::{Constant, MulI};

pub(super) fn bind(natives: &mut Natives) {
    natives.syntax("select", &SelectSyntax);
    natives.model::<dyn AsmNames>(Constant::NAME, &ConstantName);
    natives.model::<dyn AsmNames>(MulI::NAME, &ScalableLengthName);
}

/// `%c, %a, %b : type`, with the type of the condition before that if it is shaped.
struct SelectSyntax;

impl OpSyntax for SelectSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let start = parser.position();
        let operands = parser.parse_operand_list(Delimiter::None)?;
        if operands.len() != 3 {
            return Err(parser.error_at(start, "expected a condition and two values"));
        }
        parser.parse_attr_dict(state)?;
        parser.expect(Token::Colon)?;
        let first = parser.parse_type()?;
        let (condition, ty) =
            if parser.eat(Token::Comma) { (first, parser.parse_type()?) } else { (Type::i1(), first) };
        state.result_types_mut().push(ty);
        parser.resolve_each(&operands, &[condition, ty, ty], state.operands_mut())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        let condition = Some(op.operand(ir, 0)).filter(|condition| condition.ty(ir).is_shaped());
        printer.text(" ");
        printer.values(op.iter_operands(ir));
        printer.attr_dict(op, &[]);
        printer.text(" : ");
        printer.types_of(condition.into_iter().chain(op.iter_results(ir)));
    }
}

/// `%true`, `%c4` for an index, `%c4_i32`, or else `%cst`.
struct ConstantName;

impl AsmNames for ConstantName {
    fn name_results(&self, ir: &Ir, op: Op, namer: &mut Namer) {
        let result = op.result(ir, 0);
        match (Constant::wrap(op).value(ir).as_int(), result.ty(ir).int_width()) {
            (None, _) => namer.value(result, "cst"),
            (Some(int), Some(1)) => namer.value(result, int.is_one()),
            (Some(int), Some(width)) => namer.value(result, format_args!("c{}_i{width}", int.display(true))),
            (Some(int), None) => namer.value(result, format_args!("c{}", int.display(true))),
        }
    }
}

/// `%c4_vscale` for a constant multiple of `vector.vscale`.
struct ScalableLengthName;

impl AsmNames for ScalableLengthName {
    fn name_results(&self, ir: &Ir, op: Op, namer: &mut Namer) {
        let is_vscale = |value: Value| value.defining_op(ir).is_some_and(|op| op.name(ir).as_str() == "vector.vscale");
        let multiple = |factor, other| if is_vscale(other) { constant_int(ir, factor) } else { None };
        let (lhs, rhs, result) = (op.operand(ir, 0), op.operand(ir, 1), op.result(ir, 0));
        if result.ty(ir).is_index()
            && let Some(factor) = multiple(lhs, rhs).or_else(|| multiple(rhs, lhs))
        {
            namer.value(result, format_args!("c{factor}_vscale"));
        }
    }
}
