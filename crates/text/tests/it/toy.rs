//! A dialect that uses the hooks.

use std::sync::LazyLock;

use terrace_ir::{
    AttrPrinter, Attribute, DialectDef, DialectSchema, Docs, Ir, Model, Models, Name, Op, OpDef, OpSchema, OpState,
    ParametricBehavior, ParametricDef, ParametricEntry, Presence, PropertyDef, Region, Type,
};
use terrace_text::{
    AsmNames, AttrParser, Delimiter, Namer, OpParser, OpPrinter, OpSyntax, ParametricSyntax, ParseResult, RegionStyle,
};

/// `toy.named {names = ["a", ""]} : i1, i1`, whose results are called as `names` says; `unit` joins the group before.
struct Named;

impl OpSyntax for Named {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        parser.parse_attr_dict(state)?;
        parser.parse_attr_dict_with_keyword(state)?;
        state.set_result_types(parser.parse_colon_type_list()?);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        printer.attr_dict(op, &["hidden"]);
        printer.text(" : ");
        printer.types_of(op.results(printer.ir()));
    }
}

impl AsmNames for Named {
    fn name_results(&self, ir: &Ir, op: Op, namer: &mut Namer) {
        let names = op.attribute(ir, "names").and_then(Attribute::as_array).unwrap_or_default();
        for (result, name) in op.iter_results(ir).zip(names) {
            name.as_str().inspect(|name| namer.value(result, name));
        }
    }
}

/// `toy.let (%a = %x) { … }` over indices, with an implicit `toy.end`.
struct Let;

impl OpSyntax for Let {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (mut arguments, operands) = parser.parse_assignment_list()?;
        arguments.iter_mut().for_each(|argument| argument.set_ty(Type::index()));
        parser.resolve_all(&operands, Type::index(), state.operands_mut())?;
        let region = parser.parse_region(&arguments)?;
        parser.ensure_terminator(region, dialect().op("toy.end").unwrap());
        state.regions_mut().push(region);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        printer.text(" (");
        printer.comma_separated(op.region(ir, 0).arguments(ir).into_iter().zip(op.operands(ir)), |printer, pair| {
            printer.untyped_argument(pair.0);
            printer.text(" = ");
            printer.value(pair.1);
        });
        printer.text(") ");
        printer.region(op.region(ir, 0), RegionStyle::WITHOUT_ARGUMENTS.with_terminator(false));
    }
}

/// `toy.capture %x { … }`, in whose region `%x` is an argument.
struct Capture;

impl OpSyntax for Capture {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let name = parser.parse_value_name()?;
        state.operands_mut().push(parser.resolve(name, Type::index())?);
        state.regions_mut().push(parser.parse_shadowing_region(&[terrace_text::Argument::new(name, Type::index())])?);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        printer.text(" ");
        printer.value(op.operand(ir, 0));
        printer.text(" ");
        printer.shadow_arguments(op.region(ir, 0), op.operands(ir));
        printer.region(op.region(ir, 0), RegionStyle::WITHOUT_ARGUMENTS);
    }
}

impl AsmNames for Capture {
    fn name_region(&self, ir: &Ir, _op: Op, region: Region, namer: &mut Namer) {
        region.blocks(ir).skip(1).take(1).for_each(|block| namer.block(block, "next one"));
    }
}

/// `toy.at[%i + symbol(%n)]`
struct At;

impl OpSyntax for At {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (map, operands) = parser.parse_affine_map_of_operands(Delimiter::Square)?;
        state.set_attribute("map", map.into());
        parser.resolve_all(&operands, Type::index(), state.operands_mut())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        printer.text("[");
        printer.affine_map_of_operands(op.attribute(ir, "map").unwrap().as_affine_map().unwrap(), &op.operands(ir));
        printer.text("]");
    }
}

/// `!toy.grid<2x3>` and `#toy.grid<2x3>`. The attribute has an alias.
struct Grid {
    alias: Option<&'static str>,
}

impl ParametricSyntax for Grid {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        Ok(vec![Attribute::i64_array(&parser.in_angles(AttrParser::parse_dimensions)?)])
    }
}

impl ParametricBehavior for Grid {
    fn print(&self, parameters: &[Attribute], printer: &mut AttrPrinter) {
        printer.text("<");
        printer.dimensions(parameters[0].as_i64_array().unwrap());
        printer.text(">");
    }

    fn verify(&self, parameters: &[Attribute]) -> Result<(), String> {
        if parameters[0].as_i64_array().unwrap().len() == 2 { Ok(()) } else { Err("a grid has two sides".into()) }
    }

    fn alias(&self, _parameters: &[Attribute]) -> Option<String> {
        self.alias.map(String::from)
    }
}

fn models(models: &[Model]) -> Models {
    let mut table = Models::default();
    models.iter().for_each(|model| table.attach(model));
    table
}

fn grid(is_type: bool) -> ParametricEntry {
    let def = ParametricDef::define(is_type, "toy".into(), "grid".into(), vec!["sides".into()]);
    def.set_behavior(Box::new(Grid { alias: (!is_type).then_some("grid2") }));
    ParametricEntry::new(def, models(&[Model::new::<dyn ParametricSyntax>(&Grid { alias: None })]), Docs::default())
}

pub fn dialect() -> &'static DialectDef {
    static DIALECT: LazyLock<&DialectDef> = LazyLock::new(|| {
        let (syntax, names) = (Model::new::<dyn OpSyntax>, Model::new::<dyn AsmNames>);
        let op = |name: &str, schema: OpSchema, hooks: &[Model]| {
            OpDef::define(Name::new(name), OpSchema { models: models(hooks), ..schema })
        };
        let properties = vec![PropertyDef::new("names".into(), Presence::Optional, None)];
        let ops = vec![
            op("toy.named", OpSchema { properties, ..OpSchema::default() }, &[syntax(&Named), names(&Named)]),
            op("toy.let", OpSchema { default_dialect: Some("toy".into()), ..OpSchema::default() }, &[syntax(&Let)]),
            op("toy.end", OpSchema { traits: vec!["Terminator".into()], ..OpSchema::default() }, &[]),
            op("toy.capture", OpSchema::default(), &[syntax(&Capture), names(&Capture)]),
            op("toy.at", OpSchema::default(), &[syntax(&At)]),
        ];
        let parametrics = vec![grid(true), grid(false)];
        DialectDef::define("toy".into(), DialectSchema { ops, parametrics, ..DialectSchema::default() })
    });
    &DIALECT
}
