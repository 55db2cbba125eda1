//! Named ops, whose loops, body and custom form all follow from a `Formula` in their definition.

mod accesses;
mod body;
mod scalar;

use std::ops::Range;
use std::sync::OnceLock;

use terrace_interfaces::{
    ConditionallySpeculatable, DestinationStyle, Effect, FoldInPlace, Folded, IndexingMap, IteratorType, MemoryEffects,
    ReifyRankedShapedType, RequireAtRuntime, RuntimeVerifiable, Structured, indexed_shape,
};
use terrace_interpreter::{Interpret, Machine, Outcome};
use terrace_ir::{
    AffineMap, Attribute, Context, Diagnostic, InsertionPoint, Ir, List, Model, Op, OpDef, OpState, Rewriter,
    Rewritten, Type, Value, interface,
};
use terrace_irdl::{Datum, ListedArgument, Natives};
use terrace_text::{AttrParser, OpParser, OpPrinter, OpSyntax, ParseResult, Source};

use self::accesses::Accesses;
use self::body::Body;
pub use self::scalar::convert_scalar;
use super::build::{add_body, result_types};
use super::dimensions::iterators_for;
use super::models::{NestEffects, map_attributes, maps_in};
use super::{Yield, fold, sizes, syntax};

/// The property that replaces the maps of the formula.
pub(crate) const INDEXING_MAPS: &str = "indexing_maps";

/// Where upstream caches the maps of a named op. It is written for the sake of the generic form, and never read.
pub(crate) const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

/// Lets a dialect's ops list the interface `Formula<maps, body, properties…>`, which makes them named structured ops.
pub fn define_formulas(natives: &mut Natives) {
    natives.define_interface("Formula", &["RecursiveMemoryEffects"], |arguments| {
        let formula = Formula::new(arguments)?;
        formula.compile()?;
        Ok(Model::owned::<dyn Named>(Box::new(formula)))
    });
}

/// The built-in formulas are compiled at their first use.
pub(super) fn bind(natives: &mut Natives) {
    natives.define_interface("Formula", &[], |arguments| {
        Ok(Model::owned::<dyn Named>(Box::new(Formula::new(arguments)?)))
    });
    natives.predicate("Steps", |subject, arguments| {
        let ty = subject.as_attribute().and_then(Attribute::as_dense).map(|steps| steps.ty());
        let &[Datum::Int(count)] = arguments else { return false };
        ty.is_some_and(|ty| ty.element_or_self() == Type::int(64) && ty.shape() == Some(&[count]))
    });
}

/// All that a formula gives an op.
pub(crate) trait Named:
    Structured
    + MemoryEffects
    + ConditionallySpeculatable
    + FoldInPlace
    + Interpret
    + OpSyntax
    + ReifyRankedShapedType
    + RuntimeVerifiable
{
    fn formula(&self) -> &Formula;
}
interface!(
    Named,
    extends = [
        Structured,
        MemoryEffects,
        ConditionallySpeculatable,
        FoldInPlace,
        Interpret,
        OpSyntax,
        ReifyRankedShapedType,
        RuntimeVerifiable
    ],
    verify = verify_operand_counts
);

impl Interpret for Formula {
    fn interpret(&self, machine: &mut Machine, op: Op) -> Outcome<List<terrace_interpreter::Datum>> {
        super::interpret::Loops.interpret(machine, op)
    }
}

fn verify_operand_counts(model: &dyn Named, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let (inits, kind) = (model.init_range(ir, op), op.attribute(ir, body::KIND));
    model.formula().compiled().1.check_counts(inits.start, inits.len(), kind).map_err(|reason| op.error(ir, reason))
}

pub(crate) struct Formula {
    accesses: &'static str,
    body: &'static str,
    /// The slots of the properties whose elements are the symbols of the maps.
    symbol_slots: List<usize>,
    compiled: OnceLock<(Accesses, Body)>,
}

/// Reads all of `text` by `parse`.
fn parse_text<T>(text: &str, parse: fn(&mut AttrParser) -> ParseResult<T>) -> Result<T, String> {
    AttrParser::parse_all(&Context::new(), &Default::default(), Source::new(text, "formula"), parse)
        .map_err(|error| format!("in \"{text}\": {}", error.message()))
}

impl Formula {
    fn new(arguments: &[ListedArgument]) -> Result<Self, String> {
        let text = |position: usize| match arguments.get(position)? {
            ListedArgument::Value(text) => text.as_attribute()?.as_str(),
            _ => None,
        };
        let slot =
            |argument: &ListedArgument| if let ListedArgument::Property(slot) = *argument { Some(slot) } else { None };
        let symbol_slots = arguments.iter().skip(2).map(slot).collect();
        let (Some(accesses), Some(body), Some(symbol_slots)) = (text(0), text(1), symbol_slots) else {
            return Err("expected a string of maps, a string with the body, and then only properties".into());
        };
        Ok(Self { accesses, body, symbol_slots, compiled: OnceLock::new() })
    }

    fn compile(&self) -> Result<(Accesses, Body), String> {
        Ok((parse_text(self.accesses, Accesses::parse)?, parse_text(self.body, Body::parse)?))
    }

    fn compiled(&self) -> &(Accesses, Body) {
        self.compiled.get_or_init(|| self.compile().expect("a formula is checked when it is loaded, or else by tests"))
    }

    /// The maps of an op that lists none of its own.
    pub fn default_maps(&self, ir: &Ir, operands: &[Value], properties: &[Option<Attribute>]) -> List<AffineMap> {
        match &self.compiled().0 {
            Accesses::Listed => List::new(),
            Accesses::Written(maps) => {
                let values: List<_> = self.symbol_slots.iter().map(|&slot| properties[slot]).collect();
                accesses::bind_symbols(maps, &values)
            }
            Accesses::Pointwise => {
                let rank = |operand: &Value| indexed_shape(operand.ty(ir)).len() as u32;
                let loops = operands.last().map_or(0, rank);
                // `linalg.elementwise` broadcasts only by the maps that it lists.
                let is_broadcast = |operand| rank(operand) == 0 && !matches!(self.compiled().1, Body::ByKind);
                let map = |operand| AffineMap::minor_identity(loops, if is_broadcast(operand) { 0 } else { loops });
                operands.iter().map(map).collect()
            }
        }
    }

    /// Gives `state`, whose first `input_count` operands are inputs, the body and the maps that follow from the rest.
    pub fn complete(&self, rw: &mut Rewriter, state: &mut OpState, input_count: usize) -> Result<(), String> {
        let ((accesses, body), output_count) = (self.compiled(), state.operands().len() - input_count);
        body.check_counts(input_count, output_count, state.attribute(body::KIND))?;
        state.set_operand_segments(&[input_count, output_count]);
        let holder = if state.def().property_slot(INDEXING_MAPS).is_some() { INDEXING_MAPS } else { MEMOIZED_MAPS };
        let is_needed = match accesses {
            Accesses::Listed => false,
            Accesses::Pointwise => holder == INDEXING_MAPS,
            Accesses::Written(_) => holder == INDEXING_MAPS || state.def().dialect() == "linalg",
        };
        if is_needed && state.attribute(holder).is_none() {
            let maps = self.default_maps(rw, state.operands(), state.properties());
            state.set_attribute(holder, Attribute::array(&map_attributes(&maps)));
        }
        let region = rw.create_region();
        state.regions_mut().push(region);
        let block = add_body(rw, region, state.operands());
        let elements = block.arguments(rw);
        rw.at(InsertionPoint::End(block), |rw| {
            let element = body.emit(rw, state, &elements)?;
            Yield::create(rw, &[element]);
            Ok(())
        })
    }
}

/// Creates the named op `def`, with its body. It fails if the op is not defined for such elements.
#[doc(hidden)]
pub fn build_named(
    rw: &mut Rewriter,
    def: &'static OpDef,
    inputs: &[Value],
    outputs: &[Value],
    attributes: &[(&str, Attribute)],
) -> Result<Op, String> {
    let model = def.models().get::<dyn Named>().ok_or_else(|| format!("'{}' is not a named op", def.name()))?;
    let mut state = OpState::new(def);
    state.set_operands(inputs.iter().chain(outputs).copied().collect());
    state.set_result_types(result_types(rw, outputs));
    attributes.iter().for_each(|&(name, value)| state.set_attribute(name, value));
    let mut outcome = Ok(());
    let op = rw.attempt(|rw| {
        outcome = model.formula().complete(rw, &mut state, inputs.len());
        outcome.is_ok().then(|| rw.create(&state))
    });
    op.ok_or_else(|| outcome.err().unwrap_or_default())
}

/// Whether `def` has a formula.
pub(crate) fn is_named(def: &OpDef) -> bool {
    def.models().get::<dyn Named>().is_some()
}

/// The maps that the named op `op` would have if it listed none.
pub(crate) fn default_maps(ir: &Ir, op: Op) -> List<AffineMap> {
    let of_model = |model: &dyn Named| model.formula().default_maps(ir, &op.operands(ir), op.properties(ir));
    op.interface::<dyn Named>(ir).map(of_model).unwrap_or_default()
}

impl Named for Formula {
    fn formula(&self) -> &Formula {
        self
    }
}

impl DestinationStyle for Formula {
    fn init_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        match op.def(ir).operands().len() {
            0 => 0..0,
            groups => op.operand_range(ir, groups - 1),
        }
    }
}

impl IndexingMap for Formula {
    fn indexing_maps(&self, ir: &Ir, op: Op) -> List<AffineMap> {
        let listed = op.def(ir).property_slot(INDEXING_MAPS).and_then(|slot| op.property(ir, slot)?.as_array());
        listed.map_or_else(|| self.default_maps(ir, &op.operands(ir), op.properties(ir)), maps_in)
    }
}

impl Structured for Formula {
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType> {
        let output = match &self.compiled().0 {
            Accesses::Listed => self.indexing_maps(ir, op).last().copied(),
            Accesses::Written(maps) => maps.last().copied(),
            Accesses::Pointwise => {
                let rank = op.iter_operands(ir).next_back().map_or(0, |output| indexed_shape(output.ty(ir)).len());
                return List::from_elem(IteratorType::Parallel, rank);
            }
        };
        output.map(iterators_for).unwrap_or_default()
    }
}

impl MemoryEffects for Formula {
    fn effects(&self, ir: &Ir, op: Op) -> List<Effect> {
        NestEffects.effects(ir, op)
    }
}

impl ConditionallySpeculatable for Formula {
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool {
        NestEffects.is_speculatable(ir, op)
    }
}

impl FoldInPlace for Formula {
    fn fold_in_place(&self, rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
        fold::drop_memref_casts(op, rw)
    }
}

impl RuntimeVerifiable for Formula {
    fn build_checks(&self, rw: &mut Rewriter, op: Op, require: RequireAtRuntime) {
        super::checks::check_operands(rw, op, require);
    }
}

impl ReifyRankedShapedType for Formula {
    fn reify_size(&self, rw: &mut Rewriter, op: Op, result: Value, dimension: usize) -> Option<Folded> {
        sizes::structured_size(rw, op, result, dimension)
    }
}

impl OpSyntax for Formula {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        syntax::parse_named(parser, state, self)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        syntax::print_named(printer, op);
    }
}
