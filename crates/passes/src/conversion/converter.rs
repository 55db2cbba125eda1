//! The rewriter that conversion patterns get.

use std::ops::{Deref, DerefMut};

use terrace_interfaces::rebuild_op;
use terrace_ir::{
    Arity, Block, Group, InsertionPoint, IntoValues, List, Op, OpState, Region, Rewriter, Rewritten, Type, Value,
};

use super::casts::Casts;
use super::{Converted, Operands, Refusal, TypeConverter};

/// A [`Rewriter`] whose replacements may have other types than what they replace.
pub struct Converter<'a, 'ir> {
    pub(super) rw: &'a mut Rewriter<'ir>,
    pub(super) types: &'a TypeConverter,
    pub(super) casts: &'a mut Casts,
}

impl<'a> Converter<'a, '_> {
    /// How types are converted.
    pub fn types(&self) -> &'a TypeConverter {
        self.types
    }

    /// The values of converted type that stand for `value`, for use at the insertion point.
    pub fn converted(&mut self, value: Value) -> List<Value> {
        let types = self.types.convert(value.ty(self));
        self.casts.as_target(self.rw, value, &types)
    }

    /// Replaces each result of `op` with one value, of any type.
    #[track_caller]
    pub fn replace(&mut self, op: impl Into<Op>, with: impl IntoValues) -> Rewritten {
        let values = with.into_values(self);
        self.replace_with_parts(op, &values.chunks(1).collect::<List<_>>())
    }

    /// Replaces each result of `op` with any number of values.
    #[track_caller]
    pub fn replace_with_parts(&mut self, op: impl Into<Op>, parts: &[impl AsRef<[Value]>]) -> Rewritten {
        let (op, casts) = (op.into(), &mut *self.casts);
        let types = op.result_types(self.rw);
        assert!(parts.len() == types.len(), "{} has {} results, not {}", op.name(self.rw), types.len(), parts.len());
        let values: List<Value> = self.rw.at(InsertionPoint::Before(op), |rw| {
            parts.iter().zip(types).map(|(parts, ty)| casts.as_source(rw, parts.as_ref(), ty)).collect()
        });
        self.rw.replace(op, values)
    }

    /// Erases `op`. Its results may still have users, as long as those go too.
    pub fn erase(&mut self, op: impl Into<Op>) -> Rewritten {
        let op = op.into();
        if op.is_unused(self) {
            return self.rw.erase(op);
        }
        self.replace_with_parts(op, &vec![[]; op.result_count(self)])
    }

    /// Replaces `op` with one like it that has `operands`, and results and block arguments of the converted types.
    pub fn retype(&mut self, op: impl Into<Op>, operands: &Operands) -> Converted {
        let op = op.into();
        let results: List<_> = op.iter_results(self).map(|result| self.types.convert(result.ty(self))).collect();
        let new = self.rebuild(op, &operands.0, &results)?;
        new.regions(self).into_iter().for_each(|region| self.convert_region(region));
        Ok(Rewritten)
    }

    /// Converts the types of the arguments of each block of `region`.
    pub fn convert_region(&mut self, region: Region) {
        for block in region.blocks(self).collect::<List<_>>() {
            self.convert_arguments(block, |_| true);
        }
    }

    /// Converts the types of the arguments of `block` that `is_chosen` accepts.
    pub fn convert_arguments(&mut self, block: Block, is_chosen: impl Fn(Value) -> bool) {
        let wanted = |argument: Value| match is_chosen(argument) {
            true => self.types.convert(argument.ty(self)),
            false => List::from_slice(&[argument.ty(self)]),
        };
        let types: List<_> = block.arguments(self).into_iter().map(wanted).collect();
        self.set_argument_types(block, &types);
    }

    /// Makes each argument of `block` any number of arguments, of the given types.
    #[track_caller]
    pub fn set_argument_types(&mut self, block: Block, types: &[impl AsRef<[Type]>]) {
        let (old, casts) = (block.arguments(self.rw), &mut *self.casts);
        assert!(old.len() == types.len(), "the block has {} arguments, not {}", old.len(), types.len());
        if old.iter().zip(types).all(|(argument, types)| types.as_ref() == [argument.ty(self.rw)]) {
            return;
        }
        self.rw.at(InsertionPoint::start(self.rw, block), |rw| {
            for (&argument, types) in old.iter().zip(types) {
                let location = argument.location(rw);
                let parts: List<Value> =
                    types.as_ref().iter().map(|&ty| rw.add_argument(block, ty, location)).collect();
                rw.set_current_location(location);
                let stand_in = casts.as_source(rw, &parts, argument.ty(rw));
                rw.replace_all_uses(argument, stand_in);
            }
            rw.erase_arguments(block, |position| position < old.len());
        });
    }

    /// Replaces `op` with one that has several operands and results in the place of each, and its regions.
    pub(super) fn rebuild(&mut self, op: Op, operands: &[List<Value>], results: &[List<Type>]) -> Result<Op, Refusal> {
        let (def, mut state) = (op.def(self), OpState::like(self, op));
        state.set_operands(operands.iter().flatten().copied().collect());
        state.set_result_types(results.iter().flatten().copied().collect());
        if def.is_registered() {
            state.set_operand_segments(&group_sizes(def.operands(), |group| &operands[op.operand_range(self, group)])?);
            state.set_result_segments(&group_sizes(def.results(), |group| &results[op.result_range(self, group)])?);
        }
        let new = rebuild_op(self.rw, op, state);
        let values = new.results(self);
        let mut rest = &values[..];
        let parts: List<&[Value]> = results.iter().filter_map(|types| rest.split_off(..types.len())).collect();
        self.replace_with_parts(op, &parts);
        Ok(new)
    }
}

/// How many members each group will have, if it can have that many.
fn group_sizes<'a, T: 'a>(groups: &[Group], members: impl Fn(usize) -> &'a [List<T>]) -> Result<List<usize>, Refusal> {
    let size = |(position, group): (usize, &Group)| match (group.arity(), members(position).iter().map(List::len).sum())
    {
        (Arity::One, size @ (0 | 2..)) | (Arity::Optional, size @ 2..) => {
            Err(format!("'{}' cannot be {size} values", group.name()).into())
        }
        (_, size) => Ok(size),
    };
    groups.iter().enumerate().map(size).collect()
}

impl<'ir> Deref for Converter<'_, 'ir> {
    type Target = Rewriter<'ir>;

    fn deref(&self) -> &Self::Target {
        self.rw
    }
}

impl DerefMut for Converter<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.rw
    }
}
