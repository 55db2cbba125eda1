//! The custom forms of `linalg.map`, `linalg.reduce`, `linalg.transpose` and `linalg.broadcast`.

use terrace_dialects_base::arith::{FastMathAttr, FastMathFlags};
use terrace_ir::{Attribute, Block, Ir, List, Op, OpState, Rewriter, Type, Value, is_bare_identifier};
use terrace_irdl::Natives;
use terrace_text::{Argument, Delimiter, OpParser, OpPrinter, OpSyntax, ParseResult, RegionStyle, Token};

use super::{parse_operands, print_operands};
use crate::linalg::build::{add_body, fill_body, forward, result_types};

pub(super) fn bind(natives: &mut Natives) {
    natives.syntax("map", &Form { list: None, body: BodyForm::Mapper });
    natives.syntax("reduce", &Form { list: Some("dimensions"), body: BodyForm::Combiner });
    natives.syntax("transpose", &Form { list: Some("permutation"), body: BodyForm::Hidden });
    natives.syntax("broadcast", &Form { list: Some("dimensions"), body: BodyForm::Hidden });
}

/// `{ payload } ins(…) outs(…) list = [1, 2] {attributes} (arguments) {body}`, with a payload or a body.
struct Form {
    list: Option<&'static str>,
    body: BodyForm,
}

#[derive(Clone, Copy, PartialEq)]
enum BodyForm {
    /// It yields the input's element, and is not written.
    Hidden,
    /// A payload takes the elements of the inputs.
    Mapper,
    /// A payload takes the accumulator, and then the other elements.
    Combiner,
}

impl BodyForm {
    fn payload_operands(self, arguments: &[Value]) -> List<Value> {
        let Some((&last, others)) = arguments.split_last() else { return List::new() };
        (self == Self::Combiner).then_some(last).into_iter().chain(others.iter().copied()).collect()
    }

    /// The only op of `body`, if its name and attributes say all about it.
    fn payload(self, ir: &Ir, body: Block) -> Option<Op> {
        let (payload, end) = (body.first_op(ir)?, body.last_op(ir)?);
        let is_all = payload.next(ir) == Some(end) && payload.region_count(ir) == 0 && payload.operand_count(ir) > 0;
        let is_yielded = payload.result_count(ir) == 1 && end.operands(ir) == payload.results(ir);
        let is_bare = is_bare_identifier(&payload.name(ir));
        (is_all && is_yielded && is_bare && payload.operands(ir) == self.payload_operands(&body.arguments(ir)))
            .then_some(payload)
    }

    fn emit_payload(self, rw: &mut Rewriter, mut payload: OpState, arguments: &[Value]) -> List<Value> {
        payload.set_operands(self.payload_operands(arguments));
        payload.set_result_types(arguments.last().map(|output| output.ty(rw)).into_iter().collect());
        rw.create(&payload).results(rw)
    }
}

/// `{ name {attributes} }`, if a brace is next.
fn parse_payload(parser: &mut OpParser) -> ParseResult<Option<OpState>> {
    if !parser.eat(Token::LBrace) {
        return Ok(None);
    }
    let mut payload = OpState::new(parser.parse_op_name()?);
    parser.parse_attr_dict(&mut payload)?;
    parser.expect(Token::RBrace)?;
    Ok(Some(payload))
}

impl OpSyntax for Form {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let payload = if self.body == BodyForm::Hidden { None } else { parse_payload(parser)? };
        let input_count = parse_operands(parser, state)?;
        if self.body == BodyForm::Combiner && state.operands().len() != 2 * input_count {
            return Err(parser.error_at(parser.name_position(), "expected as many outputs as inputs"));
        }
        state.set_result_types(result_types(parser.ir(), &state.operands()[input_count..]));
        if let Some(name) = self.list {
            parser.expect_keyword(name)?;
            parser.expect(Token::Equal)?;
            state.set_attribute(name, parser.parse_stripped_dense_array(Type::int(64))?);
        }
        parser.parse_attr_dict(state)?;
        if self.body != BodyForm::Hidden && payload.is_none() {
            let arguments: Vec<Argument> =
                parser.collect_list(Delimiter::OptionalParen, OpParser::parse_signature_argument)?;
            state.regions_mut().push(parser.parse_region(&arguments)?);
            return Ok(());
        }
        let rw = parser.rewriter();
        let region = rw.create_region();
        state.regions_mut().push(region);
        let block = add_body(rw, region, state.operands());
        match payload {
            Some(payload) => fill_body(rw, block, |rw, arguments| self.body.emit_payload(rw, payload, arguments)),
            None => fill_body(rw, block, forward),
        }
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        let body = op.region(ir, 0).entry_block(ir).filter(|_| self.body != BodyForm::Hidden);
        let payload = body.and_then(|body| self.body.payload(ir, body));
        if let Some(payload) = payload {
            printer.text(" { ");
            printer.text(&payload.name(ir));
            let no_flags = FastMathAttr::get(FastMathFlags::NONE);
            printer.attr_dict_where(payload, false, |_, value| value != no_flags);
            printer.text(" }");
        }
        print_operands(printer, op);
        if let Some(name) = self.list {
            printer.text(&format!(" {name} = ["));
            let numbers = op.attribute(ir, name).and_then(Attribute::as_i64_array).unwrap_or_default();
            printer.comma_separated(numbers, |printer, &number| printer.int(number));
            printer.text("] ");
        }
        printer.attr_dict(op, self.list.as_slice());
        if let (Some(body), None) = (body, payload) {
            printer.indented(|printer| {
                printer.newline();
                printer.text("(");
                printer.comma_separated(body.arguments(ir), |printer, argument| printer.argument(argument));
                printer.text(") ");
                printer.region(op.region(ir, 0), RegionStyle::WITHOUT_ARGUMENTS);
            });
        }
    }
}
