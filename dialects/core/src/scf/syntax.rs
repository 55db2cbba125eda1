//! The custom forms of the ops that have regions.

use terrace_interfaces::{Folded, LoopBounds};
use terrace_ir::{
    Attribute, InsertionPoint, List, OPERAND_SEGMENTS, Op, OpState, Region, Rewriter, Trait, Type, TypedOp, Value,
};
use terrace_irdl::Natives;
use terrace_text::{Argument, Delimiter, OpParser, OpPrinter, OpSyntax, Operand, ParseResult, RegionStyle, Token};

use super::build::columns;
use super::{ExecuteRegion, For, Forall, If, InParallel, IndexSwitch, Parallel, Reduce, While, Yield};

const UNSIGNED: &str = "unsignedCmp";
const NO_INLINE: &str = "no_inline";
const STATIC_BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

pub(super) fn bind(natives: &mut Natives) {
    natives.syntax("for", &Form(parse_for, print_for));
    natives.syntax("if", &Form(parse_if, print_if));
    natives.syntax("while", &Form(parse_while, print_while));
    natives.syntax("execute_region", &Form(parse_execute_region, print_execute_region));
    natives.syntax("index_switch", &Form(parse_index_switch, print_index_switch));
    natives.syntax("parallel", &Form(parse_parallel, print_parallel));
    natives.syntax("forall", &Form(parse_forall, print_forall));
    natives.syntax("in_parallel", &Form(parse_in_parallel, print_in_parallel));
}

struct Form<T>(fn(&mut OpParser, &mut OpState) -> ParseResult, fn(&mut OpPrinter, T));

impl<T: TypedOp> OpSyntax for Form<T> {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        self.0(parser, state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        self.1(printer, T::wrap(op));
    }
}

/// Reads a region into `state`, and gives it a block if it has none.
fn parse_block(parser: &mut OpParser, state: &mut OpState, arguments: &[Argument]) -> ParseResult<terrace_ir::Block> {
    let region = parser.parse_region(arguments)?;
    state.regions_mut().push(region);
    let rw = parser.rewriter();
    Ok(region.last_block(rw).unwrap_or_else(|| rw.append_block(region, &[])))
}

/// Reads a region into `state`. If it ends without a terminator, it gets the one that `terminate` creates.
fn parse_body<T>(
    parser: &mut OpParser,
    state: &mut OpState,
    arguments: &[Argument],
    terminate: fn(&mut Rewriter) -> T,
) -> ParseResult {
    let block = parse_block(parser, state, arguments)?;
    let rw = parser.rewriter();
    if !block.last_op(rw).is_some_and(|last| last.has_trait(rw, Trait::Terminator)) {
        rw.at(InsertionPoint::End(block), terminate);
    }
    Ok(())
}

fn empty_yield(rw: &mut Rewriter) -> Yield {
    Yield::create(rw, &[])
}

fn print_body(printer: &mut OpPrinter, region: Region, with_terminator: bool) {
    printer.text(" ");
    printer.region(region, RegionStyle::WITHOUT_ARGUMENTS.with_terminator(with_terminator));
}

/// Gives `arguments` their `types`, and appends to the operands of `state` the values that they start with.
fn bind_initial_values(
    parser: &mut OpParser,
    state: &mut OpState,
    arguments: &mut [Argument],
    inits: &[Operand],
    types: &[Type],
) -> ParseResult {
    arguments.iter_mut().zip(types).for_each(|(argument, &ty)| argument.set_ty(ty));
    parser.resolve_each(inits, types, state.operands_mut())
}

/// `prefix(%a = %x, %b = %y)`, unless there are none.
fn print_assignments(printer: &mut OpPrinter, prefix: &str, arguments: &[Value], inits: &[Value]) {
    if !inits.is_empty() {
        printer.text(prefix);
        printer.text("(");
        printer.comma_separated(arguments.iter().zip(inits), |printer, (&argument, &init)| {
            printer.value(argument);
            printer.text(" = ");
            printer.value(init);
        });
        printer.text(")");
    }
}

/// ` -> (types)`, unless `op` has no results.
fn print_result_list(printer: &mut OpPrinter, op: Op) {
    let ir = printer.ir();
    if op.result_count(ir) > 0 {
        printer.text(" -> (");
        printer.types_of(op.iter_results(ir));
        printer.text(")");
    }
}

fn print_value_list(printer: &mut OpPrinter, prefix: &str, values: List<Value>) {
    printer.text(prefix);
    printer.text("(");
    printer.values(values);
    printer.text(")");
}

/// `keyword(%a = %x) -> (types)`, if that keyword is next. The types are those of the results.
fn parse_carried(parser: &mut OpParser, state: &mut OpState, keyword: &str) -> ParseResult<List<Argument>> {
    if !parser.eat_keyword(keyword) {
        return Ok(List::new());
    }
    let (mut arguments, inits) = parser.parse_assignment_list()?;
    let types = parser.parse_optional_arrow_type_list()?;
    bind_initial_values(parser, state, &mut arguments, &inits, &types)?;
    state.set_result_types(types);
    Ok(arguments)
}

fn parse_for(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    if parser.eat_keyword("unsigned") {
        state.set_attribute(UNSIGNED, Attribute::unit());
    }
    let mut counter = parser.parse_untyped_argument()?;
    parser.expect(Token::Equal)?;
    let lower = parser.parse_operand()?;
    parser.expect_keyword("to")?;
    let upper = parser.parse_operand()?;
    parser.expect_keyword("step")?;
    let step = parser.parse_operand()?;
    let mut arguments = parse_carried(parser, state, "iter_args")?;
    counter.set_ty(parser.parse_optional_colon_type()?.unwrap_or_else(Type::index));
    let inits = std::mem::take(state.operands_mut());
    parser.resolve_all(&[lower, upper, step], counter.ty(), state.operands_mut())?;
    state.operands_mut().extend(inits);
    arguments.insert(0, counter);
    parse_body(parser, state, &arguments, empty_yield)?;
    parser.parse_attr_dict(state)
}

fn print_for(printer: &mut OpPrinter, op: For) {
    let ir = printer.ir();
    let counter = op.induction_variable(ir);
    printer.text(if op.unsigned_cmp(ir) { " unsigned " } else { " " });
    printer.value(counter);
    for (word, operand) in [" = ", " to ", " step "].into_iter().zip(op.iter_operands(ir)) {
        printer.text(word);
        printer.value(operand);
    }
    print_assignments(printer, " iter_args", &op.iter_args(ir), &op.init_args(ir));
    print_result_list(printer, *op);
    if !counter.ty(ir).is_index() {
        printer.text("  : ");
        printer.type_of(counter);
    }
    print_body(printer, op.region(ir), op.result_count(ir) > 0);
    printer.attr_dict(*op, &[UNSIGNED]);
}

/// The only operand, which has type `ty`.
fn parse_selector(parser: &mut OpParser, state: &mut OpState, ty: Type) -> ParseResult {
    let operand = parser.parse_operand()?;
    parser.resolve_all(&[operand], ty, state.operands_mut())
}

fn parse_if(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    parse_selector(parser, state, Type::i1())?;
    state.set_result_types(parser.parse_optional_arrow_type_list()?);
    parse_body(parser, state, &[], empty_yield)?;
    if parser.eat_keyword("else") {
        parse_body(parser, state, &[], empty_yield)?;
    } else {
        state.regions_mut().push(parser.rewriter().create_region());
    }
    parser.parse_attr_dict(state)
}

fn print_if(printer: &mut OpPrinter, op: If) {
    let ir = printer.ir();
    let has_results = op.result_count(ir) > 0;
    printer.text(" ");
    printer.value(op.condition(ir));
    print_result_list(printer, *op);
    print_body(printer, op.then_region(ir), has_results);
    if !op.else_region(ir).is_empty(ir) {
        printer.text(" else");
        print_body(printer, op.else_region(ir), has_results);
    }
    printer.attr_dict(*op, &[]);
}

fn parse_while(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    let (mut arguments, inits) = parser.parse_optional_assignment_list()?;
    parser.expect(Token::Colon)?;
    let signature = parser.parse_function_type()?;
    bind_initial_values(parser, state, &mut arguments, &inits, signature.inputs())?;
    state.set_result_types(signature.results().into());
    state.regions_mut().push(parser.parse_region(&arguments)?);
    parser.expect_keyword("do")?;
    state.regions_mut().push(parser.parse_region(&[])?);
    parser.parse_attr_dict_with_keyword(state)
}

fn print_while(printer: &mut OpPrinter, op: While) {
    let ir = printer.ir();
    print_assignments(printer, " ", &op.before(ir).arguments(ir), &op.inits(ir));
    printer.text(" : ");
    printer.functional_type(*op);
    print_body(printer, op.before(ir), true);
    printer.text(" do ");
    printer.region(op.after(ir), RegionStyle::FULL);
    printer.attr_dict_with_keyword(*op, &[]);
}

fn parse_execute_region(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    state.set_result_types(parser.parse_optional_arrow_type_list()?);
    if parser.eat_keyword(NO_INLINE) {
        state.set_attribute(NO_INLINE, Attribute::unit());
    }
    state.regions_mut().push(parser.parse_region(&[])?);
    parser.parse_attr_dict(state)
}

fn print_execute_region(printer: &mut OpPrinter, op: ExecuteRegion) {
    let ir = printer.ir();
    printer.optional_arrow_types(&op.result_types(ir));
    if op.no_inline(ir) {
        printer.text(" no_inline");
    }
    print_body(printer, op.region(ir), true);
    printer.attr_dict(*op, &[NO_INLINE]);
}

fn parse_index_switch(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    parse_selector(parser, state, Type::index())?;
    parser.parse_attr_dict(state)?;
    if parser.eat(Token::Arrow) {
        state.set_result_types(parser.parse_type_list(Delimiter::None)?);
    }
    let mut cases = List::new();
    while parser.eat_keyword("case") {
        cases.push(parser.parse_integer::<i64>()?);
        state.regions_mut().push(parser.parse_region(&[])?);
    }
    parser.expect_keyword("default")?;
    parse_body(parser, state, &[], empty_yield)?;
    state.regions_mut().rotate_right(1);
    state.set_attribute("cases", Attribute::i64_array(&cases));
    Ok(())
}

fn print_index_switch(printer: &mut OpPrinter, op: IndexSwitch) {
    let ir = printer.ir();
    printer.text(" ");
    printer.value(op.arg(ir));
    printer.attr_dict(*op, &["cases"]);
    if op.result_count(ir) > 0 {
        printer.text(" -> ");
        printer.types_of(op.iter_results(ir));
    }
    printer.text(" ");
    for (&case, region) in op.cases(ir).iter().zip(op.case_regions(ir)) {
        printer.newline();
        printer.text("case ");
        printer.int(case);
        print_body(printer, region, true);
    }
    printer.newline();
    printer.text("default ");
    let end = super::access::terminator_of(ir, op.default_region(ir));
    let is_implied = end.operand_count(ir) == 0 && end.discardable(ir).is_empty();
    printer.region(op.default_region(ir), RegionStyle::FULL.with_terminator(!is_implied));
}

/// `(%i, %j)`
fn parse_counters(parser: &mut OpParser) -> ParseResult<List<Argument>> {
    parser.collect_list(Delimiter::Paren, |parser| {
        let mut counter = parser.parse_untyped_argument()?;
        counter.set_ty(Type::index());
        Ok(counter)
    })
}

/// `(a, b)`, with one `entry` for each of `rank` dimensions.
fn parse_column<T>(
    parser: &mut OpParser,
    rank: usize,
    entry: fn(&mut OpParser) -> ParseResult<T>,
) -> ParseResult<List<T>> {
    let position = parser.position();
    let column: List<T> = parser.collect_list(Delimiter::Paren, entry)?;
    if column.len() != rank {
        let message =
            format!("expected one entry for each of the {rank} induction variables, but found {}", column.len());
        return Err(parser.error_at(position, message));
    }
    Ok(column)
}

/// `= (lower bounds) to (upper bounds) step (steps)`
fn parse_grid<T>(
    parser: &mut OpParser,
    rank: usize,
    entry: fn(&mut OpParser) -> ParseResult<T>,
) -> ParseResult<[List<T>; 3]> {
    parser.expect(Token::Equal)?;
    let lower = parse_column(parser, rank, entry)?;
    parser.expect_keyword("to")?;
    let upper = parse_column(parser, rank, entry)?;
    parser.expect_keyword("step")?;
    Ok([lower, upper, parse_column(parser, rank, entry)?])
}

fn parse_index(parser: &mut OpParser) -> ParseResult<Value> {
    let operand = parser.parse_operand()?;
    parser.resolve(operand, Type::index())
}

fn parse_index_or_number(parser: &mut OpParser) -> ParseResult<Folded> {
    if parser.at(Token::ValueName) {
        parse_index(parser).map(Folded::Value)
    } else {
        parser.parse_integer().map(Folded::index)
    }
}

fn print_column(printer: &mut OpPrinter, word: &str, column: List<Folded>) {
    printer.text(word);
    printer.text("(");
    printer.comma_separated(column, |printer, entry| match entry {
        Folded::Value(value) => printer.value(value),
        Folded::Constant(constant) => printer.attr_without_type(constant),
    });
    printer.text(")");
}

fn print_grid(printer: &mut OpPrinter, bounds: &[LoopBounds]) {
    for (word, column) in [" = ", " to ", " step "].into_iter().zip(columns(bounds)) {
        print_column(printer, word, column);
    }
}

fn parse_parallel(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    let counters = parse_counters(parser)?;
    let [lower, upper, step] = parse_grid(parser, counters.len(), parse_index)?;
    let written =
        if parser.eat_keyword("init") { parser.parse_operand_list(Delimiter::Paren)? } else { Default::default() };
    state.set_result_types(parser.parse_optional_arrow_type_list()?);
    let mut inits = List::new();
    parser.resolve_each(&written, state.result_types(), &mut inits)?;
    state.set_operand_groups(&[&lower, &upper, &step, &inits]);
    parse_body(parser, state, &counters, |rw| Reduce::create(rw, &[]))?;
    parser.parse_attr_dict(state)
}

fn print_parallel(printer: &mut OpPrinter, op: Parallel) {
    let ir = printer.ir();
    print_value_list(printer, " ", op.body(ir).arguments(ir));
    print_grid(printer, &op.bounds(ir));
    if op.result_count(ir) > 0 {
        print_value_list(printer, " init ", op.init_vals(ir));
    }
    printer.optional_arrow_types(&op.result_types(ir));
    print_body(printer, op.region(ir), true);
    printer.attr_dict(*op, &[OPERAND_SEGMENTS]);
}

fn parse_forall(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    let mut arguments = parse_counters(parser)?;
    let rank = arguments.len();
    let grid = if parser.eat_keyword("in") {
        let upper = parse_column(parser, rank, parse_index_or_number)?;
        [List::from_elem(Folded::index(0), rank), upper, List::from_elem(Folded::index(1), rank)]
    } else {
        parse_grid(parser, rank, parse_index_or_number)?
    };
    arguments.extend(parse_carried(parser, state, "shared_outs")?);
    let outputs = List::from_slice(state.operands());
    let [lower, upper, step] = grid.map(|column| Folded::split(&column));
    state.set_operand_groups(&[&lower.1, &upper.1, &step.1, &outputs]);
    for (name, statics) in STATIC_BOUNDS.into_iter().zip([lower.0, upper.0, step.0]) {
        state.set_attribute(name, Attribute::i64_array(&statics));
    }
    parse_body(parser, state, &arguments, InParallel::build)?;
    parser.parse_attr_dict(state)
}

fn print_forall(printer: &mut OpPrinter, op: Forall) {
    let ir = printer.ir();
    let bounds = op.bounds(ir);
    print_value_list(printer, " ", op.induction_variables(ir));
    if op.is_normalized(ir) {
        print_column(printer, " in ", bounds.iter().map(|bounds| bounds.upper()).collect());
    } else {
        print_grid(printer, &bounds);
    }
    print_assignments(printer, " shared_outs", &op.shared_outputs(ir), &op.outputs(ir));
    print_result_list(printer, *op);
    print_body(printer, op.region(ir), op.result_count(ir) > 0);
    printer.attr_dict_where(*op, false, |name, _| name != OPERAND_SEGMENTS && !STATIC_BOUNDS.contains(&name.as_str()));
}

fn parse_in_parallel(parser: &mut OpParser, state: &mut OpState) -> ParseResult {
    parse_block(parser, state, &[])?;
    parser.parse_attr_dict(state)
}

fn print_in_parallel(printer: &mut OpPrinter, op: InParallel) {
    print_body(printer, op.region(printer.ir()), true);
    printer.attr_dict(*op, &[]);
}
