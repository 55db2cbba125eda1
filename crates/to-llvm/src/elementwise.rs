//! Ops that treat all elements alike. LLVM has vectors of one dimension, so the others are done a row at a time.

use terrace_dialects_base::arith::{FastMathAttr, FastMathFlags, OverflowAttr};
use terrace_dialects_llvm::llvm::{self, FastmathAttr, FastmathFlags};
use terrace_ir::{Attribute, List, Op, Type, Value};
use terrace_passes::{Converted, Refusal};

use crate::emitter::Emitter;
use crate::formula::{Term, evaluate};
use crate::patterns::Patterns;

/// One row of an op: its operands, and the types of its results.
pub struct Row<'a> {
    pub op: Op,
    pub operands: &'a [Value],
    pub types: &'a [Type],
}

pub type Computed = Result<List<Value>, Refusal>;

/// The result of an op that has one.
pub fn single(value: Value) -> Computed {
    Ok(List::from_slice(&[value]))
}

impl Patterns {
    /// Adds a pattern that computes each row of the results from that row of the operands.
    pub fn add_rows(
        &mut self,
        root: &'static str,
        compute: impl Fn(&Row, &mut Emitter) -> Computed + Send + Sync + 'static,
    ) {
        self.add_for(root, move |op, operands, b| {
            require_native_floats(op, b)?;
            by_rows(op, operands, b, &compute)
        });
    }

    /// Adds patterns for the ops that are one op of LLVM, which gets their flags.
    pub fn add_counterparts(&mut self, pairs: &[(&'static str, &'static str)]) {
        for &(root, mnemonic) in pairs {
            self.add_rows(root, move |row, b| single(row.counterpart(mnemonic, &[], b)));
        }
    }

    pub fn add_formula(&mut self, root: &'static str, formula: for<'w> fn(&[Term<'w>]) -> Term<'w>) {
        self.add_rows(root, move |row, b| single(evaluate(b, row.operands, formula)));
    }
}

/// The floats that LLVM lacks are integers there, with which it cannot compute.
pub fn require_native_floats(op: Op, b: &Emitter) -> Result<(), Refusal> {
    let types = op.iter_operands(b).chain(op.iter_results(b)).map(|value| value.ty(b).element_or_self());
    match types.map(|ty| ty.complex_element().unwrap_or(ty)).find(|&ty| ty.is_float() && !llvm::is_compatible(ty)) {
        Some(ty) => Err(format!("LLVM cannot compute with '{ty}'").into()),
        None => Ok(()),
    }
}

pub fn by_rows(
    op: Op,
    operands: &[Value],
    b: &mut Emitter,
    compute: &dyn Fn(&Row, &mut Emitter) -> Computed,
) -> Converted {
    let ty = op.result(b, 0).ty(b);
    if ty.is_memref() {
        return Err("it would have to convert a buffer's elements".into());
    }
    let whole: List<Type> = op.iter_results(b).map(|result| b.convert(result.ty(b))).collect();
    let Some((_, outer @ [_, ..])) = ty.shape().and_then(<[i64]>::split_last) else {
        let results = compute(&Row { op, operands, types: &whole }, b)?;
        return Ok(b.replace(op, results));
    };
    let mut results: List<Value> = whole.iter().map(|&ty| b.poison(ty)).collect();
    for position in positions(outer) {
        let types: List<Type> = whole.iter().filter_map(|&ty| llvm::member_type(ty, &position)).collect();
        let rows: List<Value> = operands.iter().map(|&operand| b.member(operand, &position)).collect();
        for (result, row) in results.iter_mut().zip(compute(&Row { op, operands: &rows, types: &types }, b)?) {
            *result = b.with_member(*result, &position, row);
        }
    }
    Ok(b.replace(op, results))
}

/// Each position within `sizes`, in row-major order.
pub fn positions(sizes: &[i64]) -> impl Iterator<Item = List<i64>> {
    (0..sizes.iter().product()).map(|mut number: i64| {
        let mut position = List::from_slice(sizes);
        for place in position.iter_mut().rev() {
            (*place, number) = (number % *place, number / *place);
        }
        position
    })
}

/// What `op` may assume about floats, as LLVM says it.
pub fn fastmath_of(op: Op, b: &Emitter, reassociates: bool) -> Attribute {
    let given =
        op.attribute(b, "fastmath").and_then(FastMathAttr::cast).map_or(FastMathFlags::NONE, |flags| flags.value());
    let pairs = [
        (given.contains(FastMathFlags::REASSOC) || reassociates, FastmathFlags::REASSOC),
        (given.contains(FastMathFlags::NNAN), FastmathFlags::NNAN),
        (given.contains(FastMathFlags::NINF), FastmathFlags::NINF),
        (given.contains(FastMathFlags::NSZ), FastmathFlags::NSZ),
        (given.contains(FastMathFlags::ARCP), FastmathFlags::ARCP),
        (given.contains(FastMathFlags::CONTRACT), FastmathFlags::CONTRACT),
        (given.contains(FastMathFlags::AFN), FastmathFlags::AFN),
    ];
    FastmathAttr::get(pairs.into_iter().filter(|pair| pair.0).fold(FastmathFlags::NONE, |all, pair| all | pair.1))
}

impl Row<'_> {
    /// The op `mnemonic` of these operands, with `attributes` and those flags of the original that it can have.
    pub fn counterpart(&self, mnemonic: &str, attributes: &[(&str, Attribute)], b: &mut Emitter) -> Value {
        let overflow = self.op.attribute(b, "overflowFlags").and_then(OverflowAttr::cast);
        let flags = [
            ("fastmathFlags", Some(fastmath_of(self.op, b, false))),
            ("overflowFlags", overflow.map(|flags| flags.value().to_attribute())),
            ("isExact", self.op.attribute(b, "isExact")),
        ];
        let def = llvm::definition(mnemonic);
        let flags = flags.into_iter().filter_map(|(name, value)| def.property_slot(name).and(Some((name, value?))));
        let all: List<_> = flags.chain(attributes.iter().copied()).collect();
        b.emit_with(mnemonic, self.types[0], self.operands, &all)
    }
}
