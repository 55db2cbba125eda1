//! From the scalar ops of a loop body to an expression.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use terrace_dialects_base::{arith, math};
use terrace_dialects_core::{affine, tensor};
use terrace_interfaces::{constant_int, constant_value};
use terrace_ir::{AffineExpr, ApFloat, Ir, Op, Type, Value};
use terrace_nest::{Body, Function, Id, Linear, Node, Scalar};

use super::element;
use crate::kernel::{Buffers, affine_expr, element_span, function_of, linear, scalar, strides};

const WORD: Scalar = Scalar::Int(32);

/// An expression in the making. An `index` or an `i64` is computed with 32 bits, where all its values are known to fit.
pub struct Expression<'a> {
    ir: &'a Ir,
    /// The op that has the loops.
    scope: Op,
    sizes: &'a [i64],
    pub buffers: &'a mut Buffers,
    pub body: Body,
    ids: FxHashMap<Value, Id>,
    /// The signed values of integer nodes, where more is known than their type tells.
    ranges: FxHashMap<Id, RangeInclusive<i64>>,
}

fn is_wide(ty: Type) -> bool {
    ty.is_index() || ty.is_int(64)
}

impl<'a> Expression<'a> {
    pub fn new(ir: &'a Ir, scope: Op, sizes: &'a [i64], buffers: &'a mut Buffers) -> Self {
        Self {
            ir,
            scope,
            sizes,
            buffers,
            body: Body::default(),
            ids: FxHashMap::default(),
            ranges: FxHashMap::default(),
        }
    }

    /// Lets `value` stand for the element of `array` at `indices`, which must be in bounds.
    pub fn define_element(&mut self, value: Value, array: Value, indices: &[Linear]) -> Option<()> {
        let position = self.position(array, indices)?;
        let node = element(self.ir, self.buffers, array, position);
        self.ids.insert(value, self.body.add(node, scalar(value.ty(self.ir))?));
        Some(())
    }

    pub fn position(&self, array: Value, indices: &[Linear]) -> Option<Linear> {
        let ty = array.ty(self.ir);
        let is_inside =
            indices.iter().zip(ty.shape().unwrap_or_default()).all(|(index, &size)| index.is_below(size, self.sizes));
        strides(ty).filter(|_| is_inside).map(|strides| strides.substitute(indices, self.sizes.len()))
    }

    pub fn define(&mut self, value: Value, id: Id) {
        self.ids.insert(value, id);
    }

    pub fn forget(&mut self, value: Value) {
        self.ids.remove(&value);
    }

    pub fn counter(&mut self, value: Linear) -> Id {
        let (range, is_constant) = (value.range(self.sizes), value.loops() == 0);
        let id = self
            .body
            .add(if is_constant { Node::Constant((value.offset as u32).into()) } else { Node::Counter(value) }, WORD);
        self.ranges.insert(id, range);
        id
    }

    /// The node of a value that was defined, or that comes from outside the loops.
    pub fn id(&mut self, value: Value) -> Option<Id> {
        let (ir, loops) = (self.ir, self.sizes.len());
        if let Some(&id) = self.ids.get(&value) {
            return Some(id);
        }
        if is_wide(value.ty(ir)) || value.ty(ir).is_int(32) && constant_int(ir, value).is_some() {
            let constant = i32::try_from(constant_int(ir, value)?).ok()?;
            return Some(self.counter(Linear::constant(loops, constant.into())));
        }
        let ty = scalar(value.ty(ir))
            .filter(|_| constant_value(ir, value).is_some() || !value.is_defined_inside(ir, self.scope))?;
        let node = element(ir, self.buffers, value, Linear::constant(loops, 0));
        Some(self.body.add(node, ty))
    }

    /// `expr` of `operands`, if those are functions of the loop counters and it is linear.
    pub fn linear(&mut self, expr: AffineExpr, dims: usize, operands: &[Value]) -> Option<Linear> {
        let mut operand = |&value: &Value| {
            let id = self.id(value)?;
            match *self.body.node(id) {
                Node::Counter(ref value) => Some(affine_expr(value)),
                Node::Constant(bits) => Some(AffineExpr::constant((bits as i32).into())),
                _ => None,
            }
        };
        let operands = operands.iter().map(&mut operand).collect::<Option<Vec<_>>>()?;
        linear(expr.replace(&operands[..dims], &operands[dims..]), self.sizes)
    }

    /// Defines the result of `op`, if it can be. One that cannot be spoils only the expressions that use it.
    pub fn add(&mut self, op: Op) {
        if let Some(id) = (op.result_count(self.ir) == 1).then(|| self.node(op)).flatten() {
            self.ids.insert(op.result(self.ir, 0), id);
        }
    }

    fn node(&mut self, op: Op) -> Option<Id> {
        let (ir, ty) = (self.ir, op.result(self.ir, 0).ty(self.ir));
        if let Some(apply) = op.cast::<affine::Apply>(ir) {
            let value =
                self.linear(apply.map(ir).results()[0], apply.map(ir).dim_count() as usize, &op.operands(ir))?;
            return Some(self.counter(value));
        }
        if let Some(product) = op.cast::<math::PowF>(ir).and_then(|power| self.power(power)) {
            return Some(product);
        }
        if let Some(extract) = op.cast::<tensor::Extract>(ir) {
            return self.gather(extract.tensor(ir), &extract.indices(ir));
        }
        let operands = op.iter_operands(ir).map(|operand| self.id(operand)).collect::<Option<Vec<_>>>()?;
        let has_wide = is_wide(ty) || op.operand_types(ir).into_iter().any(is_wide);
        if has_wide && let Some(is_signed) = resizes(ir, op) {
            return self.resize(operands[0], is_signed, ty);
        }
        let function = function_of(ir, op)?;
        if let Some(value) = self.linear_function(op, function).filter(|_| is_wide(ty)) {
            return Some(self.counter(value));
        }
        let range = self.range_of(function, &operands);
        let keeps_meaning = match function {
            Function::CmpI(_) | Function::SIToFP => true,
            _ => range.is_some(),
        };
        (keeps_meaning || !has_wide).then_some(())?;
        let id = self.body.add(Node::Apply(function, operands.into()), if is_wide(ty) { WORD } else { scalar(ty)? });
        self.ranges.extend(range.filter(|_| self.body.ty(id) == WORD).map(|range| (id, range)));
        Some(id)
    }

    /// What `op` gives, if that is a linear function of the loop counters.
    fn linear_function(&mut self, op: Op, function: Function) -> Option<Linear> {
        let (a, b) = (AffineExpr::dim(0), AffineExpr::dim(1));
        let expr = match function {
            Function::AddI => a + b,
            Function::SubI => a - b,
            Function::MulI => a * b,
            _ => return None,
        };
        self.linear(expr, 2, &op.operands(self.ir))
    }

    /// A small whole power, as products.
    fn power(&mut self, power: math::PowF) -> Option<Id> {
        let exponent = self.id(power.rhs(self.ir))?;
        let &Node::Constant(bits) = self.body.node(exponent) else { return None };
        let exponent = ApFloat::from_bits(power.rhs(self.ir).ty(self.ir).float_format()?, bits.into());
        let (base, factors) =
            (self.id(power.lhs(self.ir))?, (1..=3).find(|&factors| f64::from(factors) == exponent.to_f64())?);
        Some((1..factors).fold(base, |product, _| self.body.binary(Function::MulF, product, base)))
    }

    fn range(&self, id: Id) -> RangeInclusive<i64> {
        let width = if let Scalar::Int(width) = self.body.ty(id) { width } else { 32 };
        self.ranges.get(&id).cloned().unwrap_or(-(1 << (width - 1))..=(1 << (width - 1)) - 1)
    }

    /// The values of a function of integers, if those have 32 bits.
    fn range_of(&self, function: Function, operands: &[Id]) -> Option<RangeInclusive<i64>> {
        let &[.., a, b] = operands else { return None };
        let ([a, b], [c, d]) = [a, b].map(|id| self.range(id).into_inner().into()).into();
        let ends: [i64; 4] = match function {
            Function::AddI => [a + c, b + d, a + c, b + d],
            Function::SubI => [a - d, b - c, a - d, b - c],
            Function::MulI => [a * c, a * d, b * c, b * d],
            Function::MaxSI => [a.max(c), b.max(d), a.max(c), b.max(d)],
            Function::MinSI => [a.min(c), b.min(d), a.min(c), b.min(d)],
            Function::MinUI | Function::AndI if c >= 0 => [0, d, 0, d],
            Function::Select | Function::MinUI | Function::MaxUI => [a, b, c, d],
            _ => return None,
        };
        let (low, high) = (*ends.iter().min()?, *ends.iter().max()?);
        (i32::try_from(low).is_ok() && i32::try_from(high).is_ok()).then_some(low..=high)
    }

    /// An integer as one of the type `ty`, where either is wide.
    fn resize(&mut self, id: Id, is_signed: bool, ty: Type) -> Option<Id> {
        let (from, to, range) = (self.body.ty(id), if is_wide(ty) { WORD } else { scalar(ty)? }, self.range(id));
        let (function, range) = match from {
            _ if to != WORD => return Some(self.body.add(Node::Apply(Function::TruncI, [id][..].into()), to)),
            WORD => return (is_signed || !is_wide(ty) || *range.start() >= 0).then_some(id),
            _ if is_signed => (Function::ExtSI, range),
            _ => (Function::ExtUI, 0..=range.end() - range.start()),
        };
        let id = self.body.add(Node::Apply(function, [id][..].into()), WORD);
        self.ranges.insert(id, range);
        Some(id)
    }

    /// An index that is out of bounds gives poison, for which any element will do.
    fn gather(&mut self, array: Value, indices: &[Value]) -> Option<Id> {
        let (ty, loops) = (array.ty(self.ir), self.sizes.len());
        let (layout, element_type) = (strides(ty)?, scalar(ty.element_or_self())?);
        (!array.is_defined_inside(self.ir, self.scope)).then_some(())?;
        let (mut linear_indices, mut terms) = (Vec::new(), Vec::new());
        for ((&index, &stride), &size) in indices.iter().zip(&layout.strides).zip(ty.shape()?) {
            let known = self.linear(AffineExpr::dim(0), 1, &[index]).filter(|index| index.is_below(size, self.sizes));
            if known.is_none() {
                let (index, factor) = (self.id(index)?, self.counter(Linear::constant(loops, stride)));
                terms.push(if stride == 1 { index } else { self.body.binary(Function::MulI, index, factor) });
            }
            linear_indices.push(known.unwrap_or(Linear::constant(loops, 0)));
        }
        let node = match element(self.ir, self.buffers, array, layout.substitute(&linear_indices, loops)) {
            Node::Load(buffer, start) if !terms.is_empty() => {
                let start = self.counter(start);
                let position = terms.into_iter().fold(start, |sum, term| self.body.binary(Function::AddI, sum, term));
                (element_type.size() >= 4).then_some(Node::Gather {
                    buffer,
                    position,
                    last: *element_span(ty)?.end() as u32,
                })?
            }
            node => node,
        };
        Some(self.body.add(node, element_type))
    }
}

/// If `op` changes the width of an integer, whether it reads that as signed.
fn resizes(ir: &Ir, op: Op) -> Option<bool> {
    let is_signed = op.is::<arith::IndexCast>(ir) || op.is::<arith::ExtSI>(ir) || op.is::<arith::TruncI>(ir);
    (is_signed || op.is::<arith::IndexCastUI>(ir) || op.is::<arith::ExtUI>(ir)).then_some(is_signed)
}
