//! Reading operands of a known kind. Each of these is a [`Fault::poison`] if the operand is poison.

use std::sync::Arc;

use terrace_interfaces::{Folded, OffsetSizeAndStride, Scalar};
use terrace_ir::{ApInt, DYNAMIC, List, Op, Type, Value};

use crate::{Datum, Extents, Fault, Machine, MemRef, Outcome, Shaped};

impl Machine<'_> {
    /// [`Machine::take`] of each of `values`.
    pub fn take_all(&mut self, values: &[Value]) -> List<Datum> {
        values.iter().map(|&value| self.take(value)).collect()
    }

    /// An integer or an index.
    #[inline]
    pub fn int(&self, value: Value) -> Outcome<&ApInt> {
        match self.get(value) {
            Datum::Scalar(Scalar::Int(int)) => Ok(int),
            _ => Err(self.unusable(value)),
        }
    }

    /// An `i1` that decides where control goes.
    pub fn condition(&self, value: Value) -> Outcome<bool> {
        self.int(value).map(|holds| !holds.is_zero()).map_err(|_| Fault::poison("branches on poison"))
    }

    /// An index.
    #[inline]
    pub fn index(&self, value: Value) -> Outcome<i64> {
        self.int(value).map(|index| index.low_u64() as i64)
    }

    /// Several indices.
    pub fn indices(&self, values: &[Value]) -> Outcome<Extents> {
        values.iter().map(|&value| self.index(value)).collect()
    }

    /// A mixed index list, in which each [`DYNAMIC`] stands for the next of `values`.
    pub fn mixed(&self, statics: &[i64], values: &[Value]) -> Outcome<Extents> {
        let mut values = values.iter();
        let entry = |&entry: &i64| match entry {
            DYNAMIC => values.next().map_or(Ok(entry), |&value| self.index(value)),
            _ => Ok(entry),
        };
        statics.iter().map(entry).collect()
    }

    /// The offsets, sizes and strides of an op that works on a slice.
    pub fn slice(&self, op: Op) -> Outcome<[Extents; 3]> {
        let model =
            op.interface::<dyn OffsetSizeAndStride>(self.ir).ok_or_else(|| Fault::unsupported("has no slice"))?;
        let slice = model.slice(self.ir, op);
        let read = |list: &[Folded]| {
            let (statics, values) = Folded::split(list);
            self.mixed(&statics, &values)
        };
        Ok([read(slice.offsets())?, read(slice.sizes())?, read(slice.strides())?])
    }

    /// A memref.
    pub fn memref(&self, value: Value) -> Outcome<Arc<MemRef>> {
        match self.get(value) {
            Datum::MemRef(memref) => Ok(memref.clone()),
            _ => Err(self.unusable(value)),
        }
    }

    /// The element of a memref at `indices`.
    pub fn load(&self, memref: Value, indices: &[i64]) -> Outcome<Datum> {
        let Datum::MemRef(memref) = self.get(memref) else { return Err(self.unusable(memref)) };
        self.memory.load(memref, memref.position(indices)?)
    }

    /// Sets the element of a memref at `indices`.
    pub fn store(&mut self, memref: Value, indices: &[i64], element: &Datum) -> Outcome {
        let memref = self.memref(memref)?;
        self.memory.store(&memref, memref.position(indices)?, element)
    }

    /// A vector or a tensor, moved as by [`Machine::take`]: an op reads each such operand once.
    pub fn shaped(&mut self, value: Value) -> Outcome<Arc<Shaped>> {
        match self.take(value) {
            Datum::Shaped(shaped) => Ok(shaped),
            _ => Shaped::splat(self.shape(value)?, Scalar::Poison).map(Arc::new),
        }
    }

    /// The size of each dimension of a memref, a tensor or a vector.
    pub fn shape(&self, value: Value) -> Outcome<&[i64]> {
        match self.get(value) {
            Datum::MemRef(memref) => Ok(&memref.layout().sizes),
            Datum::Shaped(shaped) => Ok(shaped.shape()),
            _ => {
                let ty = value.ty(self.ir);
                ty.shape().filter(|_| ty.has_static_shape()).ok_or_else(|| self.unusable(value))
            }
        }
    }

    /// Checks that something of the given sizes can be `value`.
    pub fn expect_shape(&self, sizes: &[i64], value: Value) -> Outcome {
        let ty = value.ty(self.ir);
        if fits_shape(sizes, ty) {
            Ok(())
        } else {
            Err(Fault::poison(format!("gives the shape {sizes:?} the type '{ty}'")))
        }
    }

    /// A function.
    pub fn function(&self, value: Value) -> Outcome<Op> {
        match self.get(value) {
            Datum::Function(function) => Ok(*function),
            _ => Err(self.unusable(value)),
        }
    }

    #[cold]
    fn unusable(&self, value: Value) -> Fault {
        let ty = value.ty(self.ir);
        match self.get(value) {
            Datum::Scalar(Scalar::Poison) if ty.is_memref() => Fault::poison_operand("uses a memref that is poison"),
            Datum::Scalar(Scalar::Poison) => {
                Fault::poison_operand(format!("uses a value of type '{ty}' that is poison"))
            }
            _ => Fault::unsupported(format!("cannot be interpreted on this value of type '{ty}'")),
        }
    }
}

pub(crate) fn fits_shape(sizes: &[i64], ty: Type) -> bool {
    let fits = |(&size, &wanted): (&i64, &i64)| wanted == DYNAMIC || wanted == size;
    ty.shape().is_none_or(|shape| shape.len() == sizes.len() && sizes.iter().zip(shape).all(fits))
}
