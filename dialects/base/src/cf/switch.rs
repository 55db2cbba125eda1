//! `cf.switch`: its cases, syntax, verifier and branches.

use std::ops::Range;

use terrace_interfaces::Branch as BranchModel;
use terrace_ir::{
    ApInt, Attribute, BlobOwner, DenseElements, Diagnostic, Ir, List, Op, OpState, Rewriter, Type, TypedOp, Value,
};
use terrace_text::{OpParser, OpPrinter, OpSyntax, ParseResult, Token};

use super::{Edge, Switch};

const CASE_VALUES: &str = "case_values";
const DEFAULT_GROUP: usize = 1;
const CASE_GROUP: usize = 2;

impl Switch {
    /// Creates a switch on `flag`. The values of `cases` must be as wide as it.
    pub fn build(rw: &mut Rewriter, flag: Value, default: &Edge, cases: &[(ApInt, Edge)]) -> Self {
        let state = state_with_cases(flag, flag.ty(rw), default, cases, rw.blobs());
        Self::wrap(rw.create(&state))
    }

    /// Where it goes if no case matches.
    pub fn default_edge(self, ir: &Ir) -> Edge {
        Edge { target: self.default_destination(ir), operands: self.default_operands(ir) }
    }

    /// The value of each case, and where it goes.
    pub fn cases(self, ir: &Ir) -> Vec<(ApInt, Edge)> {
        let mut operands = self.case_operands(ir).into_iter();
        let edges = self.case_destinations(ir).into_iter().zip(self.case_operand_segments(ir));
        let edges =
            edges.map(|(target, &count)| Edge { target, operands: operands.by_ref().take(count as usize).collect() });
        self.values(ir).zip(edges).collect()
    }

    fn values(self, ir: &Ir) -> impl Iterator<Item = ApInt> {
        self.case_values(ir).and_then(|values| values.as_dense()?.ints()).into_iter().flatten()
    }
}

fn state_with_cases(flag: Value, ty: Type, default: &Edge, cases: &[(ApInt, Edge)], blobs: &BlobOwner) -> OpState {
    let edges = || cases.iter().map(|(_, edge)| edge);
    let operands: List<Value> = edges().flat_map(|edge| edge.operands.iter().copied()).collect();
    let counts: List<i32> = edges().map(|edge| edge.operands.len() as i32).collect();
    let targets: List<_> = edges().map(|edge| edge.target).collect();
    let mut state = Switch::state(flag, &default.operands, &operands, &counts, default.target, &targets);
    if !cases.is_empty() {
        let values = cases.iter().map(|(value, _)| value.clone());
        let values = DenseElements::from_ints(Type::vector(&[cases.len() as i64], ty), values, blobs);
        state.set_attribute(CASE_VALUES, values.into());
    }
    state
}

pub(super) fn verify(op: Switch, ir: &Ir) -> Result<(), Diagnostic> {
    let (counts, case_count) = (op.case_operand_segments(ir), op.successor_count(ir) - 1);
    let total = counts.iter().try_fold(0, |sum, &count| Some(sum + usize::try_from(count).ok()?));
    if counts.len() != case_count || total != Some(op.operand_range(ir, CASE_GROUP).len()) {
        return Err(
            op.error(ir, format!("'case_operand_segments' must divide the case operands among {case_count} cases"))
        );
    }
    let values = op.case_values(ir).and_then(Attribute::as_dense);
    let (flag, value_count) = (op.flag(ir).ty(ir), values.map_or(0, DenseElements::len));
    if let Some(ty) = values.map(DenseElements::element_type).filter(|&ty| ty != flag) {
        return Err(op.error(ir, format!("has a flag of type '{flag}', but case values of type '{ty}'")));
    }
    if value_count != case_count {
        return Err(op.error(ir, format!("has {value_count} case values, but {case_count} case destinations")));
    }
    Ok(())
}

pub(super) struct SwitchSyntax;

impl OpSyntax for SwitchSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (flag, ty) = (parser.parse_operand()?, parser.parse_colon_type()?);
        let width = ty.int_width().ok_or_else(|| parser.error_at(flag.position(), "the flag must be an integer"))?;
        let flag = parser.resolve(flag, ty)?;
        parser.expect(Token::Comma)?;
        parser.expect(Token::LSquare)?;
        parser.expect_keyword("default")?;
        let (default, mut cases) = (parse_edge(parser)?, Vec::new());
        while parser.eat(Token::Comma) {
            // A case may be spelt signed or unsigned, whatever the flag's type.
            cases.push((parser.parse_integer_of(Type::int(width))?, parse_edge(parser)?));
        }
        parser.expect(Token::RSquare)?;
        let location = state.location();
        *state = state_with_cases(flag, ty, &default, &cases, parser.blobs());
        state.set_location(location);
        parser.parse_attr_dict(state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, switch) = (printer.ir(), Switch::wrap(op));
        printer.text(" ");
        printer.value(switch.flag(ir));
        printer.text(" : ");
        printer.type_of(switch.flag(ir));
        printer.text(", [");
        printer.indented(|printer| {
            printer.newline();
            printer.text("default");
            print_edge(printer, &switch.default_edge(ir));
            for (value, edge) in switch.cases(ir) {
                printer.text(",");
                printer.newline();
                printer.wide_int(&value, false);
                print_edge(printer, &edge);
            }
        });
        if switch.case_values(ir).is_some() {
            printer.newline();
        }
        printer.text("]");
        printer.attr_dict(op, &[CASE_VALUES, "case_operand_segments", terrace_ir::OPERAND_SEGMENTS]);
    }
}

fn parse_edge(parser: &mut OpParser) -> ParseResult<Edge> {
    parser.expect(Token::Colon)?;
    let (target, operands) = parser.parse_successor_with_operands()?;
    Ok(Edge { target, operands })
}

fn print_edge(printer: &mut OpPrinter, edge: &Edge) {
    printer.text(": ");
    printer.successor_with_operands(edge.target, &edge.operands);
}

pub(super) struct ManyWays;

impl BranchModel for ManyWays {
    fn forwarded_range(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize> {
        let Some(case) = successor.checked_sub(1) else { return op.operand_range(ir, DEFAULT_GROUP) };
        let counts = Switch::wrap(op).case_operand_segments(ir);
        if counts[case] == 0 {
            return 0..0;
        }
        let start = op.operand_range(ir, CASE_GROUP).start + counts[..case].iter().sum::<i32>() as usize;
        start..start + counts[case] as usize
    }

    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, successor: usize, values: &[Value]) {
        let Some(case) = successor.checked_sub(1) else {
            rw.set_operand_group(op, DEFAULT_GROUP, values);
            return;
        };
        let switch = Switch::wrap(op);
        let (mut operands, mut counts) = (switch.case_operands(rw).to_vec(), switch.case_operand_segments(rw).to_vec());
        let start = counts[..case].iter().sum::<i32>() as usize;
        operands.splice(start..start + counts[case] as usize, values.iter().copied());
        counts[case] = values.len() as i32;
        switch.set_case_operands(rw, &operands);
        switch.set_case_operand_segments(rw, &counts);
    }

    fn taken_successor(&self, ir: &Ir, op: Op, constants: &[Option<Attribute>]) -> Option<usize> {
        if op.successor_count(ir) == 1 {
            return Some(0);
        }
        let flag = (*constants.first()?)?.as_int()?;
        Some(Switch::wrap(op).values(ir).position(|value| value == *flag).map_or(0, |case| case + 1))
    }
}
