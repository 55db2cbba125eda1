//! Values, blocks and regions.

use pyo3::prelude::*;
use terrace::ir::{Block, Op, Value};

use crate::attributes::{PyIrType, TypeLike};
use crate::create::{Definition, converting, find_op};
use crate::failure::{Fallible, refusal};
use crate::op::PyOp;
use crate::store::Handle;

/// The result of an op, or the argument of a block.
#[pyclass(name = "Value", module = "terrace", frozen, eq, hash, from_py_object)]
#[derive(Clone, PartialEq, Hash)]
pub(crate) struct PyValue(pub(crate) Handle<Value>);

#[pymethods]
impl PyValue {
    /// Its type, which can be set.
    #[getter]
    fn r#type(&self) -> Fallible<PyIrType> {
        self.0.read(|ir, value| PyIrType(value.ty(ir)))
    }

    #[setter]
    fn set_type(&self, py: Python, ty: TypeLike) -> PyResult<()> {
        let ty = converting(&self.0.store, |converter| converter.ty(py, &ty))?;
        Ok(self.0.change(|rw, value| Ok(_ = rw.set_type(value, ty)))?)
    }

    /// The op whose result it is; `None` for an argument.
    #[getter]
    fn op(&self) -> Fallible<Option<PyOp>> {
        self.0.read(|ir, value| value.defining_op(ir).map(|op| PyOp(self.0.to(op))))
    }

    /// The block in which it is defined.
    #[getter]
    fn block(&self) -> Fallible<Option<PyBlock>> {
        self.0.read(|ir, value| value.parent_block(ir).map(|block| PyBlock(self.0.to(block))))
    }

    /// Its position among the results or the arguments.
    #[getter]
    fn position(&self) -> Fallible<usize> {
        self.0.read(|ir, value| value.position(ir))
    }

    /// The ops that use it, once for each use.
    #[getter]
    fn users(&self) -> Fallible<Vec<PyOp>> {
        self.0.read(|ir, value| value.users(ir).map(|op| PyOp(self.0.to(op))).collect())
    }

    /// Makes every use of it read `other`.
    fn replace_uses(&self, other: &Self) -> Fallible {
        self.0.change(|rw, value| self.0.resolve(rw, &other.0).map(|other| _ = rw.replace_all_uses(value, other)))
    }

    fn __repr__(&self) -> String {
        let describe = |ir: &_, value: Value| match value.defining_op(ir) {
            Some(op) => format!("<result {} of {}>", value.position(ir), op.name(ir)),
            None => format!("<argument {}>", value.position(ir)),
        };
        self.0.read(describe).unwrap_or_else(|_| "<unreadable value>".into())
    }
}

/// A list of ops, with arguments.
#[pyclass(name = "Block", module = "terrace", frozen, eq, hash, from_py_object)]
#[derive(Clone, PartialEq, Hash)]
pub(crate) struct PyBlock(pub(crate) Handle<Block>);

#[pymethods]
impl PyBlock {
    /// Its arguments.
    #[getter]
    fn arguments(&self) -> Fallible<Vec<PyValue>> {
        self.0.read(|ir, block| block.arguments(ir).into_iter().map(|value| PyValue(self.0.to(value))).collect())
    }

    /// The ops that it has now, in order.
    #[getter]
    fn ops(&self) -> Fallible<Vec<PyOp>> {
        self.0.read(|ir, block| block.ops(ir).map(|op| PyOp(self.0.to(op))).collect())
    }

    /// The op that holds it.
    #[getter]
    fn parent(&self) -> Fallible<Option<PyOp>> {
        self.0.read(|ir, block| block.parent_op(ir).map(|op| PyOp(self.0.to(op))))
    }

    /// Gives it one more argument.
    fn add_argument(&self, py: Python, r#type: TypeLike) -> Fallible<PyValue> {
        let ty = converting(&self.0.store, |converter| converter.ty(py, &r#type))?;
        self.0.change(|rw, block| {
            let location = block.parent_op(rw).map_or(rw.current_location(), |op| op.location(rw));
            Ok(PyValue(self.0.to(rw.add_argument(block, ty, location))))
        })
    }

    /// Erases it and its ops. Nothing else may use them.
    fn erase(&self) -> Fallible {
        self.0.change(|rw, block| {
            rw.erase_block(block);
            Ok(())
        })
    }

    fn _definition(&self, name: &str) -> Fallible<Definition> {
        self.0.try_read(|ir, _| find_op(ir.context(), name).map(Definition))
    }

    fn _op_names(&self, dialect: &str) -> Fallible<Option<Vec<&'static str>>> {
        self.0.read(|ir, _| Some(ir.context().dialect(dialect)?.ops().iter().map(|op| op.name().as_str()).collect()))
    }
}

/// The blocks that an op holds in one place.
#[pyclass(name = "Region", module = "terrace", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub(crate) struct PyRegion {
    pub(crate) op: Handle<Op>,
    pub(crate) position: usize,
}

#[pymethods]
impl PyRegion {
    /// The blocks that it has now, in order.
    #[getter]
    fn blocks(&self) -> Fallible<Vec<PyBlock>> {
        self.op.read(|ir, op| op.region(ir, self.position).blocks(ir).map(|block| PyBlock(self.op.to(block))).collect())
    }

    /// Adds a block, with arguments of the given types, at its end.
    #[pyo3(signature = (*types))]
    fn add_block(&self, py: Python, types: Vec<TypeLike>) -> Fallible<PyBlock> {
        let types = converting(&self.op.store, |converter| converter.types(py, &types))?;
        self.op.change(|rw, op| {
            if op.ancestors(rw).count() >= terrace::text::MAX_REGION_DEPTH as usize {
                return Err(refusal("regions would nest deeper than the limit"));
            }
            rw.set_current_location(op.location(rw));
            Ok(PyBlock(self.op.to(rw.append_block(op.region(rw, self.position), &types))))
        })
    }
}
