//! The op under verification or inference, and the relations between types that many constraints share.

use terrace_interfaces::constant_value;
use terrace_ir::{Attribute, DYNAMIC, Ir, List, Op, OpState, ParametricDef, Type, Value};

use crate::record::numbers;
use crate::stablehlo::directives::parameters;
use crate::stablehlo::{BoundsAttr, Return, TypeExtensionsAttr};

/// A value, or what is wrong with the op.
pub(super) type Check<T = ()> = Result<T, String>;

/// Fails with a formatted message unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err(format!($($message)+)),
        }
    };
}
pub(super) use ensure;

/// An op, or the parts of one. Under verification, it meets all that its definition declares.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) ir: &'a Ir,
    pub(super) state: &'a OpState,
}

/// Asks `question` about `op`.
pub(super) fn examine<T>(ir: &Ir, op: Op, question: impl FnOnce(Subject) -> T) -> T {
    let mut state = OpState::like(ir, op);
    state.set_regions(op.regions(ir));
    question(Subject { ir, state: &state })
}

impl Subject<'_> {
    pub(super) fn operand(self, position: usize) -> Type {
        self.state.operands()[position].ty(self.ir)
    }

    pub(super) fn shape(self, operand: usize) -> &'static [i64] {
        shape(self.operand(operand))
    }

    pub(super) fn operands(self) -> List<Type> {
        self.state.operands().iter().map(|operand| operand.ty(self.ir)).collect()
    }

    pub(super) fn result(self) -> Type {
        self.state.result_types()[0]
    }

    pub(super) fn results(self) -> List<Type> {
        self.state.result_types().into()
    }

    pub(super) fn attribute(self, name: &str) -> Option<Attribute> {
        self.state.attribute(name)
    }

    pub(super) fn int(self, name: &str) -> Option<i64> {
        self.attribute(name)?.as_i64()
    }

    pub(super) fn list(self, name: &str) -> &'static [i64] {
        numbers(self.attribute(name))
    }

    /// The list `name`, which must have `count` entries.
    pub(super) fn list_of(self, name: &str, count: usize) -> Check<&'static [i64]> {
        let list = self.list(name);
        ensure!(list.len() == count, "needs {count} entries in '{name}', not {}", list.len());
        Ok(list)
    }

    /// The parameters of the attribute `name`.
    pub(super) fn fields(self, name: &str) -> &'static [Attribute] {
        parameters(self.attribute(name))
    }

    /// The parameters of the attribute `name`, which must be of the kind `def`.
    pub(super) fn record(self, name: &str, def: &ParametricDef) -> Check<&'static [Attribute]> {
        let record = self.attribute(name).and_then(Attribute::as_dialect).filter(|found| std::ptr::eq(found.0, def));
        Ok(record.ok_or_else(|| format!("needs a #{} as '{name}'", def.full_name()))?.1)
    }

    /// The case of the enum attribute `name`.
    pub(super) fn choice<T>(self, name: &str, decode: fn(Attribute) -> Option<T>) -> Option<T> {
        decode(*self.fields(name).first()?)
    }

    /// The elements of an operand that is a short constant list.
    pub(super) fn constant(self, operand: usize) -> Option<Vec<i64>> {
        constant_list(self.ir, self.state.operands()[operand])
    }

    /// The types that a region takes and returns.
    pub(super) fn signature(self, region: usize) -> Check<(List<Type>, List<Type>)> {
        let block = self.state.regions().get(region).and_then(|region| region.entry_block(self.ir));
        let end = block.and_then(|block| block.last_op(self.ir)).filter(|end| end.is::<Return>(self.ir));
        let (block, end) = block.zip(end).ok_or(format!("needs region #{region} to end in 'stablehlo.return'"))?;
        Ok((block.argument_types(self.ir), end.operand_types(self.ir)))
    }

    /// Checks the shape of every result.
    pub(super) fn gives(self, expected: &[i64]) -> Check {
        self.results().iter().try_for_each(|&result| has_shape("a result", result, expected))
    }
}

/// The elements of `value`, if it is a short constant list.
pub(crate) fn constant_list(ir: &Ir, value: Value) -> Option<Vec<i64>> {
    const LONGEST: usize = 1 << 10;
    constant_value(ir, value)?.as_dense().filter(|all| all.len() <= LONGEST)?.iter().map(Attribute::as_i64).collect()
}

pub(super) fn shape(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}

pub(super) fn scalar(ty: Type) -> Type {
    Type::tensor(&[], ty.element_or_self())
}

pub(super) fn sizes_agree(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

pub(super) fn shapes_agree(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| sizes_agree(a, b))
}

/// Whether `size` is at most `limit`, as far as both are known.
pub(super) fn fits(size: i64, limit: i64) -> bool {
    size == DYNAMIC || (size >= 0 && (limit == DYNAMIC || size <= limit))
}

/// A computed size, which must be representable.
pub(super) fn size(computed: i128) -> Check<i64> {
    i64::try_from(computed).ok().filter(|&size| size >= 0).ok_or(format!("would give a dimension the size {computed}"))
}

pub(super) fn has_shape(what: &str, ty: Type, expected: &[i64]) -> Check {
    let spell = |&size: &i64| if size == DYNAMIC { "?".into() } else { size.to_string() };
    ensure!(
        ty.shape().is_none_or(|shape| shapes_agree(shape, expected)),
        "needs {what} of shape [{}], not {ty:?}",
        expected.iter().map(spell).collect::<Vec<_>>().join(", ")
    );
    Ok(())
}

fn respects_bounds(bounded: Type, other: Type) -> bool {
    let encoding =
        bounded.encoding().filter(|&it| BoundsAttr::cast(it).is_some() || TypeExtensionsAttr::cast(it).is_some());
    numbers(parameters(encoding).first().copied()).iter().zip(shape(other)).all(|(&bound, &size)| fits(size, bound))
}

/// Whether one value could have both types.
pub(crate) fn compatible(a: Type, b: Type) -> bool {
    if let Some((a, b)) = a.as_tuple().zip(b.as_tuple()) {
        return all_compatible("", a, b).is_ok();
    }
    let are_alike = a.is_tensor() && b.is_tensor() && a.element_type() == b.element_type();
    a == b || (are_alike && terrace_ir::shapes_compatible(a, b) && respects_bounds(a, b) && respects_bounds(b, a))
}

pub(super) fn all_compatible(what: &str, found: &[Type], expected: &[Type]) -> Check {
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(|(&a, &b)| compatible(a, b));
    ensure!(agree, "needs {what} of types {expected:?}, not {found:?}");
    Ok(())
}

/// The shape that all of `types` have, of which there must be one.
pub(super) fn common_shape(types: &[Type]) -> Check<Vec<i64>> {
    let mut common = shape(*types.first().ok_or("needs at least one input")?).to_vec();
    for &ty in types {
        has_shape("inputs", ty, &common)?;
        common.iter_mut().zip(shape(ty)).for_each(|(known, &size)| *known = size.max(*known));
    }
    Ok(common)
}

/// The shape of the inputs of an op that takes them and then as many other operands, or one more.
pub(super) fn first_half_shape(op: Subject) -> Check<Vec<i64>> {
    common_shape(&op.operands()[..op.state.operands().len() / 2])
}

/// Checks that `lists` name dimensions below `rank`, none twice, and gives the other dimensions.
pub(super) fn other_dims(what: &str, lists: &[&[i64]], rank: usize) -> Check<Vec<i64>> {
    let mut is_named = vec![false; rank];
    for &dim in lists.iter().copied().flatten() {
        let slot = usize::try_from(dim).ok().and_then(|dim| is_named.get_mut(dim));
        let slot = slot.ok_or_else(|| format!("has {dim} among its {what}, but the rank is {rank}"))?;
        ensure!(!std::mem::replace(slot, true), "has {dim} twice among its {what}");
    }
    Ok((0..rank as i64).filter(|&dim| !is_named[dim as usize]).collect())
}

/// The sizes of `dims`, which are known to be in range.
pub(super) fn pick(shape: &[i64], dims: &[i64]) -> Vec<i64> {
    dims.iter().map(|&dim| shape[dim as usize]).collect()
}
