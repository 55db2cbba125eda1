//! Bringing a program to the ops that the code generator takes.

use std::collections::HashSet;

use terrace_ir::{Diagnostic, Ir, Op, Rewriter};
use terrace_passes::{PassManager, Pipeline};

use crate::default_passes;

const PIPELINE: &str = "any(any(strip-assumptions,lower-affine))";

/// Erases all in the module of `entry` that it does not reach, and lowers the rest. Gives the entry as it is afterwards.
pub fn lower_for_execution(ir: &mut Ir, entry: Op) -> Result<Op, Diagnostic> {
    let place = entry.parent_op(ir).zip(entry.symbol_name(ir));
    let (module, name) = place.ok_or_else(|| entry.error(ir, "cannot be the entry: it is not a symbol of a module"))?;
    let unreached = unreached_siblings(ir, entry);
    Rewriter::new(ir).erase_all(&unreached);
    PassManager::new().run(
        &Pipeline::parse(PIPELINE, &default_passes()).expect("these passes are built in"),
        ir,
        module,
    )?;
    Ok(module.find_symbol(ir, name).expect("lowering keeps the functions"))
}

fn unreached_siblings(ir: &Ir, entry: Op) -> Vec<Op> {
    let Some(block) = entry.parent_block(ir) else { return Vec::new() };
    let (mut reached, mut pending) = (HashSet::from([entry]), vec![entry]);
    while let Some(symbol) = pending.pop() {
        let references = symbol
            .walk(ir)
            .flat_map(|op| op.attributes(ir))
            .filter_map(|(_, attribute)| attribute.as_symbol_ref()?.first());
        pending.extend(
            references.filter_map(|&name| block.find_symbol(ir, name)).filter(|&target| reached.insert(target)),
        );
    }
    block.ops(ir).filter(|op| !reached.contains(op)).collect()
}
