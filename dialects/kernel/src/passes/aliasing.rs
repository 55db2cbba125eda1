//! Which buffers are known to be apart, and which functions are called only from outside.

use rustc_hash::FxHashSet;
use terrace_dialects_base::func;
use terrace_dialects_core::memref;
use terrace_interfaces::underlying_buffer;
use terrace_ir::{Ir, Name, Op, Value};
use terrace_nest::Nest;
use terrace_passes::symbol_paths;

use crate::kernel::Buffers;

/// The functions in `module` that nothing in it refers to. None of them can be running twice, unless its caller does that.
pub fn outermost_functions(ir: &Ir, module: Op) -> Vec<Op> {
    let used: FxHashSet<Name> = module.walk(ir).flat_map(|op| symbol_paths(ir, op)).flatten().copied().collect();
    let functions =
        module.symbol_block(ir).into_iter().flat_map(|block| block.ops(ir)).filter_map(|op| op.cast::<func::Func>(ir));
    let is_outermost = |function: &func::Func| {
        function.entry_block(ir).is_some() && function.symbol_name(ir).is_some_and(|name| !used.contains(&name))
    };
    functions.filter(is_outermost).map(|function| *function).collect()
}

/// Memory that no other origin has a part of.
#[derive(PartialEq)]
enum Origin {
    Allocation(Value),
    Global(Name),
    /// An argument of a function, and whether it is promised to be apart from the others and from globals.
    Argument(Value, bool),
}

fn origin(ir: &Ir, buffer: Value, distinct: &[Op]) -> Option<Origin> {
    let root = underlying_buffer(ir, buffer);
    let Some(op) = root.defining_op(ir) else {
        let function =
            root.defining_block(ir).filter(|block| block.is_entry(ir))?.parent_op(ir)?.cast::<func::Func>(ir)?;
        return Some(Origin::Argument(root, distinct.contains(&function)));
    };
    let global = op.cast::<memref::GetGlobal>(ir).map(|global| Origin::Global(global.name(ir)));
    global.or((op.is::<memref::Alloc>(ir) || op.is::<memref::Alloca>(ir)).then_some(Origin::Allocation(root)))
}

pub fn are_apart(ir: &Ir, a: Value, b: Value, distinct: &[Op]) -> bool {
    match (origin(ir, a, distinct), origin(ir, b, distinct)) {
        (Some(a @ Origin::Allocation(_)), Some(b)) | (Some(b), Some(a @ Origin::Allocation(_))) => a != b,
        (Some(Origin::Argument(_, false)) | None, _) | (_, Some(Origin::Argument(_, false)) | None) => false,
        (a, b) => a != b,
    }
}

/// Whether the points of `nest` can write `output` in any order, without changing what another reads.
pub fn can_write_beside(ir: &Ir, nest: &Nest, buffers: &Buffers, output: Value, distinct: &[Op]) -> bool {
    nest.buffers().into_iter().all(|buffer| match buffers.value(buffer) {
        input if input == output => {
            nest.reads_of(buffer).is_some_and(|positions| positions.iter().all(|&at| *at == nest.write))
        }
        input => !input.ty(ir).is_memref() || are_apart(ir, input, output, distinct),
    })
}
