//! Making ops, for `terrace.Builder`.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use terrace::interfaces::InferType;
use terrace::ir::{
    Arity, Block, Context, Diagnostic, Group, InsertionPoint, Ir, Location, Mapping, Name, Op, OpDef, OpState,
    Presence, Rewriter, did_you_mean,
};

use crate::attributes::{Converter, TypeLike};
use crate::failure::{Fallible, Position, refusal};
use crate::op::PyOp;
use crate::store::{Handle, Store, at_length};
use crate::structure::{PyBlock, PyValue};

/// An op takes no more regions from a number.
const MOST_REGIONS: usize = 1 << 16;

/// Converts values for the IR of `store`, which is not locked meanwhile, since converting runs Python code.
pub(crate) fn converting<T>(store: &Store, convert: impl FnOnce(&Converter) -> Fallible<T>) -> Fallible<T> {
    let (context, blobs) = store.read(|ir| Ok((ir.context().clone(), ir.blobs().clone())))?;
    convert(&Converter { context: &context, blobs: &blobs, raised: &store.raised })
}

pub(crate) fn find_op(context: &Context, name: &str) -> Fallible<&'static OpDef> {
    let dialect = name.split_once('.').and_then(|(dialect, _)| context.dialect(dialect));
    let may_be_unknown = context.allows_unregistered() && dialect.is_none_or(|dialect| dialect.allows_unknown());
    match (context.op_def(name), dialect) {
        (Some(def), _) => Ok(def),
        _ if may_be_unknown && !name.is_empty() => Ok(OpDef::unregistered(Name::new(name))),
        (None, Some(dialect)) => {
            let suggestion = did_you_mean(name, dialect.ops().iter().map(|op| op.name().as_str()));
            Err(refusal(format!("there is no op '{name}'{suggestion}")))
        }
        (None, None) => Err(refusal(format!("the dialect of '{name}' was not loaded when this module was made"))),
    }
}

/// What a builder needs to know of a kind of op. Each group has a name, and is `one`, `optional` or `variadic`.
#[pyclass(module = "terrace._native", frozen)]
pub(crate) struct Definition(pub(crate) &'static OpDef);

fn groups(groups: &[Group]) -> Vec<(&'static str, &'static str)> {
    let arity = |group: &Group| match group.arity() {
        Arity::One => "one",
        Arity::Optional => "optional",
        Arity::Variadic => "variadic",
    };
    groups.iter().map(|group| (group.name().as_str(), arity(group))).collect()
}

#[pymethods]
impl Definition {
    #[getter]
    fn summary(&self) -> &'static str {
        self.0.docs().summary()
    }

    #[getter]
    fn operands(&self) -> Vec<(&'static str, &'static str)> {
        groups(self.0.operands())
    }

    #[getter]
    fn results(&self) -> Vec<(&'static str, &'static str)> {
        groups(self.0.results())
    }

    #[getter]
    fn regions(&self) -> Vec<(&'static str, &'static str)> {
        groups(self.0.regions())
    }

    #[getter]
    fn successors(&self) -> Vec<(&'static str, &'static str)> {
        groups(self.0.successors())
    }

    /// All but the sizes of groups.
    #[getter]
    fn properties(&self) -> Vec<(&'static str, &'static str)> {
        let sizes = [self.0.operand_segments_slot(), self.0.result_segments_slot()];
        let own = self.0.properties().iter().enumerate().filter(|&(slot, _)| !sizes.contains(&Some(slot)));
        own.map(|(_, it)| (it.name().as_str(), if it.presence() == Presence::Required { "one" } else { "optional" }))
            .collect()
    }
}

/// Before an op, or at the end of a block.
#[derive(FromPyObject)]
pub(crate) struct Place(PyBlock, Option<PyOp>);

impl Place {
    fn point(&self, ir: &Ir, block: Block) -> Fallible<InsertionPoint> {
        let next = self.1.as_ref().map(|op| self.0.0.resolve(ir, &op.0)).transpose()?;
        Ok(next.map_or(InsertionPoint::End(block), InsertionPoint::Before))
    }
}

/// Fails if regions would nest too deeply with `op` at `point`.
pub(crate) fn check_nesting(ir: &Ir, op: Op, point: InsertionPoint) -> Fallible {
    let above = point.block(ir).parent_op(ir).map_or(0, |parent| parent.self_and_ancestors(ir).count());
    let depth_of = |inner: Op| inner.self_and_ancestors(ir).take_while(|&outer| outer != op).count();
    match above + op.walk(ir).map(depth_of).max().unwrap_or(0) <= terrace::text::MAX_REGION_DEPTH as usize {
        true => Ok(()),
        false => Err(refusal("regions would nest deeper than the limit")),
    }
}

#[derive(FromPyObject)]
pub(crate) enum Origin {
    Like(PyOp),
    At(Position),
}

/// The parts of an op. Operands and results come in the groups of the definition, or all in one.
#[derive(FromPyObject)]
pub(crate) struct Parts<'py> {
    name: String,
    operands: Vec<Vec<PyValue>>,
    /// Inferred, if absent.
    results: Option<Vec<Vec<TypeLike>>>,
    attributes: BTreeMap<String, Bound<'py, PyAny>>,
    regions: usize,
    successors: Vec<PyBlock>,
    origin: Origin,
}

fn slices<T>(groups: &[Vec<T>]) -> Vec<&[T]> {
    groups.iter().map(Vec::as_slice).collect()
}

/// All of the op that does not refer to the IR.
fn start_state(py: Python, converter: &Converter, parts: &Parts) -> Fallible<OpState> {
    let mut state = OpState::new(find_op(converter.context, &parts.name)?);
    let results = parts.results.iter().flatten().map(|group| converter.types(py, group));
    match results.collect::<Fallible<Vec<_>>>()? {
        groups if groups.len() == state.def().results().len() => state.set_result_groups(&slices(&groups)),
        groups => state.set_result_types(groups.concat().into()),
    }
    for (name, value) in &parts.attributes {
        converter.property(state.def(), name, value)?.into_iter().for_each(|value| state.set_attribute(name, value));
    }
    Ok(state)
}

fn infer_results(ir: &Ir, state: &mut OpState, location: Location) -> Fallible {
    let failed = |reason: String| {
        Diagnostic::error(location, format!("cannot infer the result types of '{}': {reason}", state.def().name()))
    };
    state.set_result_types(match ir.context().op_interface::<dyn InferType>(state.def()) {
        Some(model) => model.infer(ir, state).map_err(failed)?,
        None if state.def().results().iter().all(|group| group.arity() != Arity::One) => return Ok(()),
        None => return Err(failed("they must be given".into()).into()),
    });
    Ok(())
}

/// Creates an op, which is not verified.
#[pyfunction]
pub(crate) fn create(py: Python, place: Place, parts: Parts) -> Fallible<PyOp> {
    let handle = &place.0.0;
    let mut state = converting(&handle.store, |converter| start_state(py, converter, &parts))?;
    if parts.regions > MOST_REGIONS {
        return Err(refusal(format!("an op may be given at most {MOST_REGIONS} regions")));
    }
    let location = match &parts.origin {
        Origin::Like(op) => op.0.read(|ir, op| op.location(ir))?,
        Origin::At((file, line, column)) => Location::file(Name::new(file), *line, *column),
    };
    handle.change(|rw, block| {
        let group = |values: &Vec<PyValue>| values.iter().map(|value| handle.resolve(rw, &value.0)).collect();
        match parts.operands.iter().map(group).collect::<Fallible<Vec<Vec<_>>>>()? {
            groups if groups.len() == state.def().operands().len() => state.set_operand_groups(&slices(&groups)),
            groups => state.set_operands(groups.concat().into()),
        }
        state.set_successors(
            parts.successors.iter().map(|block| handle.resolve(rw, &block.0)).collect::<Fallible<_>>()?,
        );
        state.set_regions((0..parts.regions).map(|_| rw.create_region()).collect());
        state.set_location(location);
        if parts.results.is_none() {
            infer_results(rw, &mut state, location)?;
        }
        rw.set_insertion_point(place.point(rw, block)?);
        Ok(PyOp(handle.to(rw.create(&state))))
    })
}

/// Copies `op` from the same module, with each value of `mapping` in place of the one before it.
#[pyfunction]
pub(crate) fn insert_copy(py: Python, place: Place, op: PyOp, mapping: Vec<(PyValue, PyValue)>) -> Fallible<PyOp> {
    let handle: &Handle<Block> = &place.0.0;
    let copy = |rw: &mut Rewriter, block: Block| {
        let (op, point, mut values) = (handle.resolve(rw, &op.0)?, place.point(rw, block)?, Mapping::new());
        for (old, new) in &mapping {
            values.map(handle.resolve(rw, &old.0)?, handle.resolve(rw, &new.0)?);
        }
        check_nesting(rw, op, point)?;
        rw.set_insertion_point(point);
        Ok(PyOp(handle.to(rw.clone_op(op, &mut values))))
    };
    at_length(py, || handle.change(copy))
}
