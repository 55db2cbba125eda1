//! The pass that comes before all lowering.

use std::collections::HashSet;

use terrace_dialects_bufferization::bufferization;
use terrace_interfaces::{Function, Side};
use terrace_ir::{AffineMap, Attribute, Diagnostic, Ir, Name, Op, Rewriter};
use terrace_passes::{PassContext, PassRegistry, symbol_paths};

use super::entry::signature;
use super::find_entry;

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    super::specialize::register_pass(registry);
    let summary = "Keep only what an entry function reaches, and protect its inputs";
    registry.add_with_options("prepare-entry", summary, |given| {
        let name: Option<String> = given.optional("entry", "The function's name (default: as 'terrace run' chooses)");
        move |rw: &mut Rewriter, module: Op, _: &mut PassContext| prepare(rw, find_entry(rw, module, name.as_deref())?)
    });
}

/// Erases all in the module of `entry` that it does not reach, and makes its tensor arguments read-only and contiguous.
pub(super) fn prepare(rw: &mut Rewriter, entry: Op) -> Result<(), Diagnostic> {
    let module = entry.parent_op(rw).ok_or_else(|| entry.error(rw, "cannot be the entry: it is not in a module"))?;
    let unreached = unreached_siblings(rw, entry);
    rw.erase_all(&unreached);
    hide_siblings(rw, entry);
    isolate_snapshots(rw, module);
    protect_inputs(rw, entry);
    rw.set_attribute(entry, terrace_ir::SYMBOL_VISIBILITY, None);
    Ok(())
}

/// Leaves `entry` as the only public symbol, so that passes know all uses of the others.
fn hide_siblings(rw: &mut Rewriter, entry: Op) {
    let siblings = entry.parent_block(rw).into_iter().flat_map(|block| block.ops(rw));
    for symbol in siblings.filter(|op| op.symbol_name(rw).is_some()).collect::<Vec<_>>() {
        rw.set_attribute(symbol, "sym_visibility", (symbol != entry).then(|| Attribute::string("private")));
    }
}

fn protect_inputs(rw: &mut Rewriter, entry: Op) {
    let Some(function) = entry.interface::<dyn Function>(rw) else { return };
    let protected = signature(rw, entry).inputs().iter().enumerate().map(|(position, ty)| {
        let attributes = function.attrs_at(rw, entry, Side::Arguments, position);
        let Some(rank) = ty.rank().filter(|_| ty.is_tensor()) else { return attributes };
        let contiguous = Attribute::affine_map(AffineMap::identity(rank as u32));
        attributes
            .with(Name::new(bufferization::WRITABLE), Attribute::bool(false))
            .with(Name::new(bufferization::BUFFER_LAYOUT), contiguous)
    });
    let protected: Vec<_> = protected.collect();
    function.set_all_attrs(rw, entry, Side::Arguments, &protected);
}

/// Gives each `to_tensor` that does not promise to be the only user of its buffer a copy, of which that is true.
fn isolate_snapshots(rw: &mut Rewriter, module: Op) {
    let conversions = module.walk(rw).filter_map(|op| op.cast::<bufferization::ToTensor>(rw));
    for conversion in conversions.filter(|op| !op.restrict(rw)).collect::<Vec<_>>() {
        rw.focus(conversion);
        let (buffer, ty) = (conversion.buffer(rw), conversion.result(rw).ty(rw));
        rw.set_attribute(conversion, "restrict", Attribute::unit());
        rw.position_after(conversion);
        if buffer.ty(rw).is_ranked_memref() {
            let snapshot = conversion.result(rw);
            let copy = bufferization::AllocTensor::create(rw, ty, &[], Some(snapshot), None);
            rw.replace_uses_if(snapshot, copy.result(rw), |_, used| used.op() != *copy);
        }
    }
}

fn unreached_siblings(ir: &Ir, entry: Op) -> Vec<Op> {
    let Some(block) = entry.parent_block(ir) else { return Vec::new() };
    let (mut reached, mut pending) = (HashSet::from([entry]), vec![entry]);
    while let Some(symbol) = pending.pop() {
        let references = symbol.walk(ir).flat_map(|op| symbol_paths(ir, op)).filter_map(<[_]>::first);
        pending.extend(
            references.filter_map(|&name| block.find_symbol(ir, name)).filter(|&target| reached.insert(target)),
        );
    }
    block.ops(ir).filter(|op| !reached.contains(op)).collect()
}
