//! Ops. A module is one too.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use terrace::bytecode::{NEWEST_VERSION, WriteOptions, encode};
use terrace::ir::{InsertionPoint, Ir, List, Mapping, Name, Op, Rewriter, Value, verify};
use terrace::text::{PrintOptions, print_to_string};

use crate::attributes::PyAttribute;
use crate::create::{check_nesting, converting};
use crate::failure::{Fallible, Position, diagnostics_to_python, position, refusal};
use crate::passes::{self, PyPattern, Rule, Step};
use crate::store::{Handle, Store, at_length};
use crate::structure::{PyBlock, PyRegion, PyValue};

/// An operation, such as a module, a function or an addition. Using one that was erased raises `Error`.
///
/// Its lists and dictionaries are copies: it is changed only through its methods.
#[pyclass(name = "Op", module = "terrace", frozen, eq, hash, from_py_object)]
#[derive(Clone, PartialEq, Hash)]
pub(crate) struct PyOp(pub(crate) Handle<Op>);

/// What can take the place of an op's results.
#[derive(FromPyObject)]
pub(crate) enum Replacement {
    #[pyo3(annotation = "Value")]
    Value(PyValue),
    #[pyo3(annotation = "Op")]
    Op(PyOp),
    #[pyo3(annotation = "Sequence[Value]")]
    Values(Vec<PyValue>),
}

/// A copy of `op`, which must use nothing from outside, in an IR of its own.
pub(crate) fn copy_out(ir: &Ir, op: Op) -> Fallible<(Ir, Op)> {
    if op.walk(ir).flat_map(|inner| inner.iter_operands(ir)).any(|operand| !operand.is_defined_inside(ir, op)) {
        return Err(op.error(ir, "cannot be copied by itself, since it uses values from outside").into());
    }
    let mut own = Ir::new(ir.context().clone());
    own.add_foreign_resources(ir.foreign_resources().iter().cloned());
    let copy = Rewriter::new(&mut own).import(ir, op, &mut Mapping::new());
    Ok((own, copy))
}

impl PyOp {
    fn values(&self, values: List<Value>) -> Vec<PyValue> {
        values.into_iter().map(|value| PyValue(self.0.to(value))).collect()
    }

    fn related(&self, find: fn(Op, &Ir) -> Option<Op>) -> Fallible<Option<Self>> {
        self.0.read(|ir, op| find(op, ir).map(|op| Self(self.0.to(op))))
    }

    /// Reads all of it, which may take long and call Python constraints.
    pub(crate) fn survey<T: Send>(&self, py: Python, work: impl FnOnce(&Ir, Op) -> Fallible<T> + Send) -> Fallible<T> {
        self.0.store.raised.or(at_length(py, || self.0.try_read(work)))
    }

    /// Changes it in a way that the outermost op does not allow.
    fn displace(&self, work: impl FnOnce(&mut Rewriter, Op) -> Fallible) -> Fallible {
        self.0.change(|rw, op| match op.parent_block(rw) {
            Some(_) => work(rw, op),
            None => Err(refusal("the outermost op of a module cannot be moved or erased")),
        })
    }

    fn move_to(&self, anchor: &Self, point: fn(&Ir, Op) -> InsertionPoint) -> Fallible {
        self.displace(|rw, op| {
            let point = point(rw, self.0.resolve(rw, &anchor.0)?);
            check_nesting(rw, op, point).map(|()| rw.move_op(op, point))
        })
    }
}

#[pymethods]
impl PyOp {
    /// Its name, such as `arith.addi`.
    #[getter]
    fn name(&self) -> Fallible<&'static str> {
        self.0.read(|ir, op| op.name(ir).as_str())
    }

    /// Whether it has not been erased.
    #[getter]
    fn is_alive(&self) -> Fallible<bool> {
        self.0.is_alive()
    }

    /// The file, line and column that it comes from, if that is known.
    #[getter]
    fn location(&self) -> Fallible<Option<Position>> {
        self.0.read(|ir, op| position(op.location(ir)))
    }

    /// Its operands.
    #[getter]
    fn operands(&self) -> Fallible<Vec<PyValue>> {
        self.0.read(|ir, op| self.values(op.operands(ir)))
    }

    /// Its results.
    #[getter]
    fn results(&self) -> Fallible<Vec<PyValue>> {
        self.0.read(|ir, op| self.values(op.results(ir)))
    }

    /// Its only result.
    #[getter]
    fn result(&self) -> Fallible<PyValue> {
        self.0.try_read(|ir, op| match *op.results(ir) {
            [only] => Ok(PyValue(self.0.to(only))),
            ref all => Err(op.error(ir, format!("has {} results, not one", all.len())).into()),
        })
    }

    /// Its properties and its discardable attributes, by name.
    #[getter]
    fn attributes(&self) -> Fallible<BTreeMap<&'static str, PyAttribute>> {
        self.0.read(|ir, op| {
            let all = op.attributes(ir).into_iter();
            all.map(|(name, value)| (name.as_str(), PyAttribute::owned_by(ir.blobs(), value))).collect()
        })
    }

    /// Its regions.
    #[getter]
    fn regions(&self) -> Fallible<Vec<PyRegion>> {
        self.0
            .read(|ir, op| (0..op.region_count(ir)).map(|position| PyRegion { op: self.0.clone(), position }).collect())
    }

    /// The first block of its first region.
    #[getter]
    fn body(&self) -> Fallible<PyBlock> {
        self.0.try_read(|ir, op| {
            let block = op.regions(ir).first().and_then(|region| region.entry_block(ir));
            Ok(PyBlock(self.0.to(block.ok_or_else(|| op.error(ir, "has no body"))?)))
        })
    }

    /// The blocks that it may branch to.
    #[getter]
    fn successors(&self) -> Fallible<Vec<PyBlock>> {
        self.0.read(|ir, op| op.successors(ir).into_iter().map(|block| PyBlock(self.0.to(block))).collect())
    }

    /// The block that it is in.
    #[getter]
    fn block(&self) -> Fallible<Option<PyBlock>> {
        self.0.read(|ir, op| op.parent_block(ir).map(|block| PyBlock(self.0.to(block))))
    }

    /// The op that holds it.
    #[getter]
    fn parent(&self) -> Fallible<Option<Self>> {
        self.related(Op::parent_op)
    }

    /// The op after it in its block.
    #[getter]
    fn next(&self) -> Fallible<Option<Self>> {
        self.related(Op::next)
    }

    /// The op before it in its block.
    #[getter]
    fn previous(&self) -> Fallible<Option<Self>> {
        self.related(Op::previous)
    }

    /// Itself and all ops inside it, in the order they are printed; with `name`, only those of that name.
    #[pyo3(signature = (name = None))]
    fn walk(&self, name: Option<&str>) -> Fallible<Vec<Self>> {
        self.0.read(|ir, op| {
            let chosen = op.walk(ir).filter(|op| name.is_none_or(|name| op.name(ir) == name));
            chosen.map(|op| Self(self.0.to(op))).collect()
        })
    }

    /// The op called `@symbol` directly inside it, or else in the symbol table around it.
    fn lookup(&self, symbol: &str) -> Fallible<Option<Self>> {
        let name = Name::new(symbol);
        self.0
            .read(|ir, op| op.find_symbol(ir, name).or_else(|| op.resolve_name(ir, name)).map(|op| Self(self.0.to(op))))
    }

    /// Sets a property or a discardable attribute, or with `None` removes it.
    fn set_attribute(&self, name: &str, value: &Bound<PyAny>) -> Fallible {
        let def = self.0.read(|ir, op| op.def(ir))?;
        let value = converting(&self.0.store, |converter| converter.property(def, name, value))?;
        self.0.change(|rw, op| Ok(_ = rw.set_attribute(op, name, value)))
    }

    /// Makes `value` the operand at `position`.
    fn set_operand(&self, position: usize, value: &PyValue) -> Fallible {
        self.0.change(|rw, op| {
            if position >= op.operand_count(rw) {
                return Err(op.error(rw, format!("has no operand #{position}")).into());
            }
            self.0.resolve(rw, &value.0).map(|value| _ = rw.set_operand(op, position, value))
        })
    }

    /// Moves the uses of its results to a value, to several, or to the results of an op, and erases it.
    pub(crate) fn replace(&self, replacement: Replacement) -> Fallible {
        self.displace(|rw, op| {
            let values: List<Value> = match &replacement {
                Replacement::Value(value) => List::from_elem(self.0.resolve(rw, &value.0)?, 1),
                Replacement::Op(other) => self.0.resolve(rw, &other.0)?.results(rw),
                Replacement::Values(all) => {
                    all.iter().map(|one| self.0.resolve(rw, &one.0)).collect::<Fallible<_>>()?
                }
            };
            rw.replace(op, values);
            Ok(())
        })
    }

    /// Erases it and all that it holds. Its results must be unused.
    fn erase(&self) -> Fallible {
        self.displace(|rw, op| Ok(_ = rw.erase(op)))
    }

    /// Moves it to just before `other`.
    fn move_before(&self, other: &Self) -> Fallible {
        self.move_to(other, |_, op| InsertionPoint::Before(op))
    }

    /// Moves it to just after `other`.
    fn move_after(&self, other: &Self) -> Fallible {
        self.move_to(other, InsertionPoint::after)
    }

    /// A copy that is independent of this module. Large constants are shared.
    fn copy(&self, py: Python) -> Fallible<Self> {
        let (ir, copy) = self.survey(py, copy_out)?;
        Ok(Self(Handle::new(&Store::new(ir, self.0.store.raised.clone()), copy)))
    }

    /// Raises `Error` if it, or anything inside it, is invalid.
    fn verify(&self, py: Python) -> Fallible {
        self.survey(py, |ir, op| Ok(verify(ir, op)?))
    }

    /// Its text, which is in the generic form if it is invalid.
    ///
    /// `debuginfo` adds locations, and `elide_above` leaves out the data of constants with more elements than that.
    #[pyo3(signature = (*, generic = false, debuginfo = false, elide_above = None))]
    fn to_text(&self, py: Python, generic: bool, debuginfo: bool, elide_above: Option<usize>) -> Fallible<String> {
        self.survey(py, |ir, op| {
            // The names of values come from all ops up to the nearest that is isolated.
            let is_isolated = |op: &Op| op.has_trait(ir, terrace::ir::Trait::IsolatedFromAbove);
            let scope = op.self_and_ancestors(ir).find(is_isolated).unwrap_or(op);
            let options = PrintOptions::default()
                .with_generic(generic || verify(ir, scope).is_err())
                .with_debuginfo(debuginfo)
                .with_local_scope(op.parent_op(ir).is_some())
                .with_elide_elements_above(elide_above);
            Ok(print_to_string(ir, op, &options).trim_end().to_owned())
        })
    }

    /// Its bytecode, in the given version of the format or else the newest. It must be valid.
    #[pyo3(signature = (*, version = None))]
    fn to_bytecode<'py>(&self, py: Python<'py>, version: Option<u64>) -> Fallible<Bound<'py, PyBytes>> {
        let options = WriteOptions::default().with_version(version.unwrap_or(NEWEST_VERSION));
        let bytes = self.survey(py, |ir, op| {
            verify(ir, op)?;
            Ok(encode(ir, op, &options)?.to_vec())
        })?;
        Ok(PyBytes::new(py, &bytes))
    }

    /// Runs passes on it, and gives their warnings and remarks.
    ///
    /// A step is text such as `"inline,func.func(cse)"`, or a function that is called with this op. The functions of
    /// `passes` can be named in the text. `attribute_rules` says what becomes of discardable attributes: by a rule such
    /// as `"block"` or `"propagate:gcd"`, or by a function `(value, old_op, new_op)` that gives the new value or `None`.
    ///
    /// The IR is verified first, and after each pass. If a pass fails, the IR stays as that pass left it. Handles to
    /// what is inside this op may be stale afterwards.
    #[pyo3(signature = (*steps, passes = None, attribute_rules = None))]
    fn run(
        &self,
        py: Python,
        steps: Vec<Step>,
        passes: Option<BTreeMap<String, Py<PyAny>>>,
        attribute_rules: Option<BTreeMap<String, Rule>>,
    ) -> Fallible<Vec<Py<PyAny>>> {
        let (passes, rules) = (passes.unwrap_or_default(), attribute_rules.unwrap_or_default());
        let remarks = self.0.store.raised.or(at_length(py, || passes::run(&self.0, steps, passes, rules)))?;
        Ok(diagnostics_to_python(py, &remarks)?)
    }

    /// Applies patterns to the ops inside it until none applies, and says whether anything changed.
    ///
    /// Dead ops are erased too and, unless `fold` is false, ops are folded.
    #[pyo3(signature = (*patterns, fold = true))]
    fn apply_patterns(&self, py: Python, patterns: Vec<PyPattern>, fold: bool) -> Fallible<bool> {
        self.0.store.raised.or(at_length(py, || passes::apply_patterns(&self.0, patterns, fold)))
    }

    fn __str__(&self, py: Python) -> Fallible<String> {
        self.to_text(py, false, false, None)
    }

    fn __repr__(&self) -> String {
        self.name().map_or_else(|_| "<unreadable op>".into(), |name| format!("<op {name}>"))
    }
}
