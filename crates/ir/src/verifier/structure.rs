//! The shape of one op: its counts, its place in its block, its regions, and what its definition declares.

use crate::{Arity, Block, Diagnostic, Group, Ir, Op, OpDef, Presence, Region, SYMBOL_NAME, SYMBOL_VISIBILITY, Trait};

#[inline]
pub(super) fn check(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let def = op.def(ir);
    if def.is_registered() {
        check_counts(ir, op, def).map_err(|message| op.error(ir, message))?;
    }
    let has_successors = op.successor_count(ir) > 0;
    if (has_successors || def.has_trait(Trait::Terminator)) && op.next(ir).is_some() {
        return Err(op.error(ir, "must be the last operation in the parent block"));
    }
    if has_successors && op.successors(ir).iter().any(|block| block.parent_region(ir) != op.parent_region(ir)) {
        return Err(op.error(ir, "branches to a block of a different region"));
    }
    if op.region_count(ir) > 0 {
        op.regions(ir).into_iter().try_for_each(|region| check_region(ir, op, region))?;
    }
    if def.has_trait(Trait::Symbol) {
        check_symbol(ir, op)?;
    }
    def.invariants().iter().try_for_each(|invariant| invariant.check(ir, op))
}

#[inline]
fn check_counts(ir: &Ir, op: Op, def: &OpDef) -> Result<(), String> {
    for (property, value) in def.properties().iter().zip(op.properties(ir)) {
        if value.is_none() && property.presence == Presence::Required {
            return Err(format!("requires attribute '{}'", property.name));
        }
    }
    check_groups("operand", def.operands(), op.operand_count(ir), op.segments(ir, def.operand_segments_slot()))?;
    check_groups("result", def.results(), op.result_count(ir), op.segments(ir, def.result_segments_slot()))?;
    check_groups("region", def.regions(), op.region_count(ir), None)?;
    check_groups("successor", def.successors(), op.successor_count(ir), None)
}

#[inline]
fn check_groups(noun: &str, groups: &[Group], total: usize, sizes: Option<&[i32]>) -> Result<(), String> {
    if let Some(sizes) = sizes {
        return check_segments(noun, groups, total, sizes);
    }
    let fixed = groups.iter().filter(|group| group.arity == Arity::One).count();
    if total == fixed {
        return Ok(());
    }
    let varying = groups.len() - fixed;
    let has_optional = groups.iter().any(|group| group.arity == Arity::Optional);
    let expected = match varying {
        0 => format!("{fixed}"),
        _ if total < fixed => format!("at least {fixed}"),
        _ if has_optional && total != groups.len() => format!("{fixed} or {}", groups.len()),
        _ if !(total - fixed).is_multiple_of(varying) => format!("{fixed} and a multiple of {varying} more"),
        _ => return Ok(()),
    };
    Err(format!("expected {expected} {noun}{}, but found {total}", if expected == "1" { "" } else { "s" }))
}

fn check_segments(noun: &str, groups: &[Group], total: usize, sizes: &[i32]) -> Result<(), String> {
    if sizes.len() != groups.len() {
        return Err(format!("'{noun}SegmentSizes' must be an array<i32> of {} sizes", groups.len()));
    }
    for (group, &size) in groups.iter().zip(sizes) {
        let allowed = match group.arity {
            Arity::One => 1..=1,
            Arity::Optional => 0..=1,
            Arity::Variadic => 0..=i32::MAX,
        };
        if !allowed.contains(&size) {
            return Err(format!("{noun} group '{}' cannot have {size} members", group.name));
        }
    }
    let sum: usize = sizes.iter().map(|&size| size as usize).sum();
    if sum == total { Ok(()) } else { Err(format!("has {total} {noun}s, but '{noun}SegmentSizes' adds up to {sum}")) }
}

fn check_region(ir: &Ir, op: Op, region: Region) -> Result<(), Diagnostic> {
    let (def, position) = (op.def(ir), region.position(ir));
    let Some(entry) = region.entry_block(ir) else { return Ok(()) };
    let is_single = region.single_block(ir).is_some();
    if !is_single && (def.has_trait(Trait::SingleBlock) || def.has_trait(Trait::GraphRegions)) {
        return Err(op.error(ir, format_args!("expects region #{position} to have 0 or 1 blocks")));
    }
    if def.has_trait(Trait::NoRegionArguments) && entry.argument_count(ir) > 0 {
        return Err(op.error(ir, format_args!("region #{position} should have no arguments")));
    }
    if let Some(branch) = entry.uses(ir).next() {
        let error = op.error(ir, "entry block of region may not have predecessors");
        return Err(error.with_note(branch.op().location(ir), "the branch to it is here"));
    }
    if is_single && def.might_have_trait(Trait::NoTerminator) {
        return Ok(());
    }
    region.blocks(ir).try_for_each(|block| check_terminator(ir, op, block))
}

fn check_terminator(ir: &Ir, op: Op, block: Block) -> Result<(), Diagnostic> {
    let Some(last) = block.last_op(ir) else {
        return Err(op.error(ir, "has an empty block: expected at least a terminator"));
    };
    if let Some(expected) = op.def(ir).implicit_terminator().filter(|&expected| expected != last.name(ir)) {
        return Err(op.error(ir, format_args!("expects regions to end with '{expected}', found '{}'", last.name(ir))));
    }
    match block.terminator(ir) {
        Some(_) => Ok(()),
        None => Err(Diagnostic::error(
            last.location(ir),
            format_args!("block with no terminator, ends in '{}'", last.name(ir)),
        )),
    }
}

fn check_symbol(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let Some(name) = op.attribute(ir, SYMBOL_NAME) else { return Ok(()) };
    if op.symbol_name(ir).is_none() {
        return Err(op.error(ir, format_args!("requires '{SYMBOL_NAME}' to be a UTF-8 string, but got {name}")));
    }
    if let Some(visibility) = op.attribute(ir, SYMBOL_VISIBILITY)
        && !matches!(visibility.as_str(), Some("public" | "private" | "nested"))
    {
        return Err(
            op.error(ir, format_args!(r#"visibility must be "public", "private" or "nested", but got {visibility}"#))
        );
    }
    match op.parent_op(ir) {
        Some(parent) if !parent.def(ir).might_have_trait(Trait::SymbolTable) => {
            Err(op.error(ir, format_args!("is a symbol, but its parent '{}' is not a symbol table", parent.name(ir))))
        }
        _ => Ok(()),
    }
}
