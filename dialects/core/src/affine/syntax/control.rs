//! The custom forms of loops and conditions.

use terrace_dialects_base::arith::AtomicRMWKind;
use terrace_ir::{AffineExpr, Attribute, List, Op, OpState, Region, Type, TypedOp};
use terrace_text::{Argument, Delimiter, OpParser, OpPrinter, OpSyntax, ParseResult, RegionStyle, Token};

use super::{parse_attribute_as, parse_index, parse_inline_map, parse_map_operands, print_applied};
use crate::affine::loops::join_groups;
use crate::affine::{AppliedMap, Extremum, For, If, Parallel, Yield};

fn parse_body(parser: &mut OpParser, arguments: &[Argument]) -> ParseResult<Region> {
    let region = parser.parse_region(arguments)?;
    parser.ensure_terminator(region, Yield::definition());
    Ok(region)
}

fn print_body(printer: &mut OpPrinter, op: Op, region: Region) {
    printer.text(" ");
    printer.region(region, RegionStyle::WITHOUT_ARGUMENTS.with_terminator(op.result_count(printer.ir()) > 0));
}

fn print_result_types(printer: &mut OpPrinter, op: Op) {
    printer.text(") -> (");
    printer.types_of(op.results(printer.ir()));
    printer.text(")");
}

/// Prints the attributes that are not properties, all of which the syntax of these ops spells out.
fn print_discardable(printer: &mut OpPrinter, op: Op) {
    printer.optional_dictionary(op.discardable(printer.ir()).entries());
}

fn parse_induction_variable(parser: &mut OpParser) -> ParseResult<Argument> {
    let mut argument = parser.parse_untyped_argument()?;
    argument.set_ty(Type::index());
    Ok(argument)
}

/// `%i = 0 to min #map(%n) step 2 iter_args(%a = %x) -> (f32) { … }`
pub(super) struct ForSyntax;

fn parse_bound(parser: &mut OpParser, extremum: Extremum) -> ParseResult<AppliedMap> {
    let (has_keyword, position) = (parser.eat_keyword(extremum.keyword()), parser.position());
    if parser.at(Token::ValueName) {
        return Ok(AppliedMap::from_parts(&[AffineExpr::symbol(0)], &[], &[parse_index(parser)?]));
    }
    let bound = parser.parse_attribute_of(Type::index())?;
    match (bound.as_affine_map(), bound.as_i64()) {
        (Some(map), _) if map.result_count() > 1 && !has_keyword => Err(parser
            .error_at(position, format_args!("a bound with several results needs '{}' before it", extremum.keyword()))),
        (Some(map), _) => parse_map_operands(parser, map),
        (_, Some(constant)) => Ok(AppliedMap::constant(constant)),
        _ => Err(parser.error_at(position, "expected a loop bound: a number, a value or an affine map")),
    }
}

fn print_bound(printer: &mut OpPrinter, bound: &AppliedMap, extremum: Extremum) {
    match (bound.results(), bound.operands()) {
        ([only], []) if only.is_constant() => return printer.int(only.as_constant().unwrap_or_default()),
        ([only], &[operand]) if only.as_symbol().is_some() => return printer.value(operand),
        ([_], _) => {}
        _ => printer.text(if extremum == Extremum::Min { "min " } else { "max " }),
    }
    print_applied(printer, Attribute::affine_map(bound.map()), bound);
}

impl OpSyntax for ForSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let mut arguments = List::from_iter([parse_induction_variable(parser)?]);
        parser.expect(Token::Equal)?;
        let lower = parse_bound(parser, Extremum::Max)?;
        parser.expect_keyword("to")?;
        let (upper, mut step, mut inits) = (parse_bound(parser, Extremum::Min)?, 1, List::new());
        if parser.eat_keyword("step") {
            step = parse_step(parser)?;
        }
        if parser.eat_keyword("iter_args") {
            let (carried, names) = parser.parse_assignment_list()?;
            state.set_result_types(parser.parse_arrow_type_list()?);
            parser.resolve_each(&names, state.result_types(), &mut inits)?;
            arguments.extend(carried);
            arguments[1..].iter_mut().zip(state.result_types()).for_each(|(argument, &ty)| argument.set_ty(ty));
        }
        state.set_operand_groups(&[lower.operands(), upper.operands(), &inits]);
        state.set_attribute("lowerBoundMap", Attribute::affine_map(lower.map()));
        state.set_attribute("upperBoundMap", Attribute::affine_map(upper.map()));
        state.set_attribute("step", Attribute::index(step));
        state.regions_mut().push(parse_body(parser, &arguments)?);
        parser.parse_attr_dict(state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, counting) = (printer.ir(), For::wrap(op));
        printer.text(" ");
        printer.untyped_argument(counting.induction_variable(ir));
        printer.text(" = ");
        print_bound(printer, &counting.lower_bound(ir), Extremum::Max);
        printer.text(" to ");
        print_bound(printer, &counting.upper_bound(ir), Extremum::Min);
        if counting.step(ir) != 1 {
            printer.text(" step ");
            printer.int(counting.step(ir));
        }
        if op.result_count(ir) > 0 {
            printer.text(" iter_args(");
            printer.comma_separated(
                counting.iter_args(ir).into_iter().zip(counting.inits(ir)),
                |printer, (argument, init)| {
                    printer.value(argument);
                    printer.text(" = ");
                    printer.value(init);
                },
            );
            print_result_types(printer, op);
        }
        print_body(printer, op, counting.region(ir));
        print_discardable(printer, op);
    }
}

fn parse_step(parser: &mut OpParser) -> ParseResult<i64> {
    let position = parser.position();
    let step = parser.parse_attribute_of(Type::index())?.as_i64().filter(|&step| step >= 0);
    step.ok_or_else(|| parser.error_at(position, "expected step to be representable as a positive signed integer"))
}

/// `#set(%i)[%n] -> f32 { … } else { … }`
pub(super) struct IfSyntax;

impl OpSyntax for IfSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let set = parse_attribute_as(parser, "an integer set", Attribute::as_integer_set)?;
        state.set_attribute("condition", Attribute::integer_set(set));
        state.set_operands(parse_map_operands(parser, set.as_map())?.operands);
        state.set_result_types(parser.parse_optional_arrow_type_list()?);
        state.regions_mut().push(parse_body(parser, &[])?);
        state.regions_mut().push(if parser.eat_keyword("else") {
            parse_body(parser, &[])?
        } else {
            parser.rewriter().create_region()
        });
        parser.parse_attr_dict(state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, conditional) = (printer.ir(), If::wrap(op));
        printer.text(" ");
        print_applied(printer, Attribute::integer_set(conditional.condition(ir)), &conditional.constraints(ir));
        printer.optional_arrow_types(&op.result_types(ir));
        print_body(printer, op, conditional.then_region(ir));
        if !conditional.else_region(ir).is_empty(ir) {
            printer.text(" else");
            print_body(printer, op, conditional.else_region(ir));
        }
        print_discardable(printer, op);
    }
}

/// `(%i, %j) = (0, max(%a, 1)) to (8, 8) step (1, 2) reduce ("addf") -> (f32) { … }`
pub(super) struct ParallelSyntax;

fn parse_group(parser: &mut OpParser, extremum: Extremum) -> ParseResult<AppliedMap> {
    if parser.eat_keyword(extremum.keyword()) {
        return parse_inline_map(parser, Delimiter::Paren);
    }
    let ((expr, dims, symbols), mut operands) = (parser.parse_affine_expr_of_operands()?, List::new());
    parser.resolve_all(&dims, Type::index(), &mut operands)?;
    parser.resolve_all(&symbols, Type::index(), &mut operands)?;
    Ok(AppliedMap::from_parts(&[expr], &operands[..dims.len()], &operands[dims.len()..]))
}

fn parse_groups(parser: &mut OpParser, state: &mut OpState, extremum: Extremum, names: [&str; 2]) -> ParseResult {
    let groups: Vec<_> = parser.collect_list(Delimiter::Paren, |parser| parse_group(parser, extremum))?;
    let (bounds, sizes) = join_groups(parser.ir(), &groups);
    state.operands_mut().extend_from_slice(bounds.operands());
    state.set_attribute(names[0], Attribute::affine_map(bounds.map()));
    state.set_attribute(names[1], sizes);
    Ok(())
}

fn print_group(printer: &mut OpPrinter, group: &AppliedMap, extremum: Extremum) {
    if let &[only] = group.results() {
        return printer.affine_expr_of_operands(only, group.dims(), group.symbols());
    }
    printer.text(extremum.keyword());
    printer.text("(");
    printer.affine_map_of_operands(group.map(), group.operands());
    printer.text(")");
}

fn parse_reduction(parser: &mut OpParser) -> ParseResult<Attribute> {
    let (position, name) = (parser.position(), parser.parse_string()?);
    let kind = AtomicRMWKind::ALL.iter().find(|kind| kind.keyword() == name);
    kind.map(|kind| kind.to_attribute())
        .ok_or_else(|| parser.error_at(position, format_args!("invalid reduction value: \"{name}\"")))
}

impl OpSyntax for ParallelSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let counts: Vec<_> = parser.collect_list(Delimiter::Paren, parse_induction_variable)?;
        parser.expect(Token::Equal)?;
        parse_groups(parser, state, Extremum::Max, ["lowerBoundsMap", "lowerBoundsGroups"])?;
        parser.expect_keyword("to")?;
        parse_groups(parser, state, Extremum::Min, ["upperBoundsMap", "upperBoundsGroups"])?;
        let (mut steps, mut reductions) = (vec![1; counts.len()], Vec::new());
        if parser.eat_keyword("step") {
            let (position, (map, _)) = (parser.position(), parser.parse_affine_map_of_operands(Delimiter::Paren)?);
            steps = map.as_constants().ok_or_else(|| parser.error_at(position, "steps must be constant integers"))?;
        }
        if parser.eat_keyword("reduce") {
            reductions = parser.collect_list(Delimiter::Paren, parse_reduction)?;
        }
        state.set_attribute("steps", Attribute::array(&steps.into_iter().map(Attribute::i64).collect::<List<_>>()));
        state.set_attribute("reductions", Attribute::array(&reductions));
        state.set_result_types(parser.parse_optional_arrow_type_list()?);
        state.regions_mut().push(parse_body(parser, &counts)?);
        parser.parse_attr_dict(state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, parallel) = (printer.ir(), Parallel::wrap(op));
        let ranges = parallel.ranges(ir);
        printer.text(" (");
        printer.values(parallel.body(ir).arguments(ir));
        printer.text(") = (");
        printer.comma_separated(&ranges, |printer, (lower, ..)| print_group(printer, lower, Extremum::Max));
        printer.text(") to (");
        printer.comma_separated(&ranges, |printer, (_, upper, _)| print_group(printer, upper, Extremum::Min));
        if ranges.iter().any(|&(.., step)| step != 1) {
            printer.text(") step (");
            printer.comma_separated(&ranges, |printer, &(.., step)| printer.int(step));
        }
        if op.result_count(ir) > 0 {
            printer.text(") reduce (");
            printer
                .comma_separated(parallel.reduction_kinds(ir), |printer, kind| printer.string_literal(kind.keyword()));
            print_result_types(printer, op);
        } else {
            printer.text(")");
        }
        print_body(printer, op, parallel.region(ir));
        print_discardable(printer, op);
    }
}
