//! Canonical forms of `tensor.extract`.

use terrace_dialects_base::arith;
use terrace_interfaces::{PatternSet, is_memory_effect_free};
use terrace_ir::{List, Mapping, Rewriter, Rewritten};

use super::{Cast, Extract, Generate};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(extract_of_cast);
    patterns.add(extract_of_index_cast);
    patterns.add(extract_of_generate);
}

/// extract(cast(x), i) => extract(x, i), if x is ranked.
fn extract_of_cast(op: Extract, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = op.tensor(rw).defined_by::<Cast>(rw)?.source(rw);
    let applies = source.ty(rw).is_ranked_tensor() && source != op.tensor(rw);
    let element = applies.then(|| Extract::create(rw, source, &op.indices(rw)))?;
    Some(rw.replace(op, element))
}

/// extract(index_cast(x), i) => index_cast(extract(x, i))
fn extract_of_index_cast(op: Extract, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = op.tensor(rw).defined_by::<arith::IndexCast>(rw)?.operand(rw, 0);
    let element = source.ty(rw).is_ranked_tensor().then(|| Extract::create(rw, source, &op.indices(rw)))?;
    let cast = arith::IndexCast::create(rw, op.result(rw).ty(rw), element.result(rw));
    Some(rw.replace(op, cast))
}

/// extract(generate(body), i) => body(i), unless the body touches memory, which may have changed in between.
fn extract_of_generate(op: Extract, rw: &mut Rewriter) -> Option<Rewritten> {
    let generate = op.tensor(rw).defined_by::<Generate>(rw).filter(|generate| !generate.contains(rw, op.into()))?;
    let body = generate.body(rw).single_block(rw).filter(|_| is_memory_effect_free(rw, generate.into()))?;
    let (element, mut mapping) = (body.terminator(rw)?.operand(rw, 0), Mapping::new());
    mapping.map_all(&body.arguments(rw), &op.indices(rw));
    for nested in body.ops_without_terminator(rw).collect::<List<_>>() {
        rw.clone_op(nested, &mut mapping);
    }
    Some(rw.replace(op, mapping.value(element)))
}
