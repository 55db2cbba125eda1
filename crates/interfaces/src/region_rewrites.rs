//! Rewrites that hold for any op with regions, and the canonical forms of [`RegionBranch`] ops.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{
    Attribute, InsertionPoint, Ir, List, Op, OpState, Region, Rewriter, Rewritten, Use, Value, ValueOwner,
};

use crate::{PatternSet, RegionBranch, RegionPoint, constant_operands, region_edges, region_terminator};

/// Creates an op from `state`, just before `op`, and moves the blocks of `op`'s regions into it. The caller replaces
/// `op`. This is how an op gets other results.
pub fn rebuild_op(rw: &mut Rewriter, op: Op, mut state: OpState) -> Op {
    state.set_regions((0..op.region_count(rw)).map(|_| rw.create_region()).collect());
    let new = rw.at(InsertionPoint::Before(op), |rw| rw.create(&state));
    for (from, &to) in op.regions(rw).into_iter().zip(state.regions()) {
        rw.move_blocks(from, to, None);
    }
    new
}

/// Moves the ops of a region of one block to `point`, with `arguments` in place of its arguments. Erases the
/// terminator, and returns its operands.
#[track_caller]
pub fn inline_region(rw: &mut Rewriter, region: Region, point: InsertionPoint, arguments: &[Value]) -> List<Value> {
    let block = region.single_block(rw).expect("the region has one block");
    let terminator = block.last_op(rw).expect("the block has a terminator");
    rw.inline_block(block, point, arguments);
    let operands = terminator.operands(rw);
    rw.erase(terminator);
    operands
}

/// Replaces a [`RegionBranch`] op with the one block that it is known to run, once; or with nothing if it runs none.
pub fn inline_only_region(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let model = op.interface::<dyn RegionBranch>(rw)?;
    let [target] = model.entry_successors(rw, op, &constant_operands(rw, op))[..] else { return None };
    let passed: List<Value> = model.entry_operands(rw, op, target).map(|position| op.operand(rw, position)).collect();
    let RegionPoint::Region(region) = target else {
        return (passed.len() == op.result_count(rw)).then(|| rw.replace(op, passed));
    };
    let end = region.single_block(rw)?.last_op(rw)?;
    let returned = region_terminator(rw, end)?.forwarded_range(rw, end, RegionPoint::Parent);
    let is_last = model.successors(rw, op, target)[..] == [RegionPoint::Parent];
    if !is_last || passed.len() != region.arguments(rw).len() || returned.len() != op.result_count(rw) {
        return None;
    }
    let operands = inline_region(rw, region, InsertionPoint::Before(op), &passed);
    Some(rw.replace(op, &operands[returned]))
}

/// Adds the patterns that drop needless forwarded values from the [`RegionBranch`] ops called `name`. Each such op must
/// stay valid when it loses a forwarded operand together with the arguments and results that receive it.
pub fn add_forwarding_patterns(patterns: &mut PatternSet, name: &str) {
    patterns.add_for(name, bypass_invariant_inputs);
    patterns.add_for(name, merge_duplicate_inputs);
    patterns.add_for(name, erase_unused_inputs);
}

/// The region arguments and results of an op that receive forwarded operands.
struct Inputs {
    /// Each with the operands that may reach it, in the order of the edges.
    all: Vec<(Value, List<Use>)>,
    index: FxHashMap<Value, usize>,
}

impl Inputs {
    /// `None` unless the inputs of some region, or the results, are `promising`, or if a terminator's meaning is unknown.
    fn of(ir: &Ir, op: Op, promising: fn(&Ir, &[Value]) -> bool) -> Option<Self> {
        let (model, regions) = (op.interface::<dyn RegionBranch>(ir)?, op.regions(ir));
        let mut points = regions.iter().copied().map(RegionPoint::Region).chain([RegionPoint::Parent]);
        if !points.any(|point| promising(ir, &model.successor_inputs(ir, op, point))) {
            return None;
        }
        let mut ends = regions.iter().flat_map(|region| region.blocks(ir)).filter_map(|block| block.last_op(ir));
        if ends.any(|end| end.successor_count(ir) == 0 && !end.def(ir).is_registered()) {
            return None;
        }
        let mut inputs = Self { all: Vec::new(), index: FxHashMap::default() };
        for edge in region_edges(ir, op, model) {
            for (position, &input) in edge.operands.zip(&edge.inputs) {
                let index = *inputs.index.entry(input).or_insert(inputs.all.len());
                if index == inputs.all.len() {
                    inputs.all.push((input, List::new()));
                }
                inputs.all[index].1.push(Use::new(edge.source, position));
            }
        }
        Some(inputs)
    }

    /// For each input, what it can hold, seen through the other inputs.
    fn origins(&self, ir: &Ir) -> Vec<Origin> {
        let mut readers = vec![List::new(); self.all.len()];
        let mut pending = Vec::new();
        for (index, (_, sources)) in self.all.iter().enumerate() {
            for value in sources.iter().map(|source| source.value(ir)) {
                match self.index.get(&value) {
                    Some(&earlier) => readers[earlier].push(index),
                    None => pending.push((index, Origin::Only(value))),
                }
            }
        }
        let mut origins = vec![Origin::None; self.all.len()];
        while let Some((index, origin)) = pending.pop() {
            let joined = if [Origin::None, origin].contains(&origins[index]) { origin } else { Origin::Several };
            if std::mem::replace(&mut origins[index], joined) != joined {
                pending.extend(readers[index].iter().map(|&reader| (reader, joined)));
            }
        }
        origins
    }

    /// The inputs that are unused, and that share no operand with one that has to stay.
    fn removable(&self, ir: &Ir) -> Vec<&(Value, List<Use>)> {
        let mut stays: Vec<bool> = self.all.iter().map(|(input, _)| !input.is_unused(ir)).collect();
        let mut pending: Vec<usize> = (0..stays.len()).filter(|&index| stays[index]).collect();
        if pending.len() == stays.len() {
            return Vec::new();
        }
        let mut receivers = FxHashMap::<Use, List<usize>>::default();
        for (index, (_, sources)) in self.all.iter().enumerate() {
            sources.iter().for_each(|&source| receivers.entry(source).or_default().push(index));
        }
        while let Some(index) = pending.pop() {
            let tied = self.all[index].1.iter().flat_map(|source| &receivers[source]);
            pending.extend(tied.filter(|&&other| !std::mem::replace(&mut stays[other], true)));
        }
        self.all.iter().zip(stays).filter_map(|(input, stays)| (!stays).then_some(input)).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    None,
    Only(Value),
    Several,
}

/// An input that only ever holds one value from outside the op => that value.
fn bypass_invariant_inputs(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (inputs, mut changed) = (Inputs::of(rw, op, |_, inputs| !inputs.is_empty())?, None);
    for (&(input, _), origin) in inputs.all.iter().zip(inputs.origins(rw)) {
        if let Origin::Only(value) = origin
            && !input.is_unused(rw)
            && !value.is_defined_inside(rw, op)
            && value.ty(rw) == input.ty(rw)
        {
            changed = Some(rw.replace_all_uses(input, value));
        }
    }
    changed
}

/// Two arguments of a block, or two results, that get the same value along each edge => the first of them.
fn merge_duplicate_inputs(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let inputs = Inputs::of(rw, op, |_, inputs| inputs.len() > 1)?;
    let (mut first_with, mut changed) = (FxHashMap::default(), None);
    for (input, sources) in &inputs.all {
        let values: List<Value> = sources.iter().map(|source| source.value(rw)).collect();
        let first = *first_with.entry((input.defining_block(rw), input.ty(rw), values)).or_insert(*input);
        if first != *input && !input.is_unused(rw) {
            changed = Some(rw.replace_all_uses(*input, first));
        }
    }
    changed
}

/// Unused inputs go, and with them the operands that are forwarded to them.
fn erase_unused_inputs(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let inputs = Inputs::of(rw, op, |ir, inputs| inputs.iter().any(|input| input.is_unused(ir)))?;
    let removable = Some(inputs.removable(rw)).filter(|removable| !removable.is_empty())?;
    let values: FxHashSet<Value> = removable.iter().map(|(input, _)| *input).collect();
    let sources: FxHashSet<Use> = removable.iter().flat_map(|(_, sources)| sources).copied().collect();
    let (mut seen_ops, mut seen_blocks) = (FxHashSet::default(), FxHashSet::default());
    for (input, own_sources) in removable {
        for source in own_sources.iter().map(|source| source.op()).filter(|&source| seen_ops.insert(source)) {
            erase_operands(rw, source, |position| sources.contains(&Use::new(source, position)));
        }
        if input.is_alive(rw)
            && let ValueOwner::Block(block) = input.owner(rw)
            && seen_blocks.insert(block)
        {
            let arguments = block.arguments(rw);
            rw.erase_arguments(block, |position| values.contains(&arguments[position]));
        }
    }
    if op.iter_results(rw).any(|result| values.contains(&result)) {
        erase_results(rw, op, &op.iter_results(rw).map(|result| values.contains(&result)).collect::<List<_>>());
    }
    Some(Rewritten)
}

/// Takes from `op` the operands whose position `is_erased` accepts.
pub fn erase_operands(rw: &mut Rewriter, op: Op, is_erased: impl Fn(usize) -> bool) {
    let def = op.def(rw);
    let kept_in = |group| op.operand_range(rw, group).filter(|&position| !is_erased(position)).count() as i32;
    let segments =
        def.operand_segments_slot().map(|slot| (slot, (0..def.operands().len()).map(kept_in).collect::<List<_>>()));
    let kept = op.iter_operands(rw).enumerate().filter_map(|(position, value)| (!is_erased(position)).then_some(value));
    rw.set_operands(op, &kept.collect::<List<_>>());
    if let Some((slot, sizes)) = segments {
        rw.set_property(op, slot, Attribute::i32_array(&sizes));
    }
}

/// Replaces `op` with one that lacks the results that `erased` marks, which must be unused.
pub fn erase_results(rw: &mut Rewriter, op: Op, erased: &[bool]) {
    let mut state = OpState::like(rw, op);
    let mut marks = erased.iter();
    state.result_types_mut().retain(|_| marks.next() == Some(&false));
    let kept_in = |group| op.result_range(rw, group).filter(|&position| !erased[position]).count();
    state.set_result_segments(&(0..state.def().results().len()).map(kept_in).collect::<List<_>>());
    let mut results = rebuild_op(rw, op, state).results(rw).into_iter();
    let with: List<Option<Value>> = erased.iter().map(|&erased| if erased { None } else { results.next() }).collect();
    rw.replace_partly(op, &with);
}
