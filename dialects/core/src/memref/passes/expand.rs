//! `--memref-expand` and `--expand-realloc`

use terrace_dialects_base::arith::{self, CmpIPredicate, index_value};
use terrace_interfaces::{Folded, Slice};
use terrace_ir::{DYNAMIC, IntoValues, List, Op, Rewriter, Rewritten, Value, list};
use terrace_passes::{FrozenPatterns, PassContext, PassRegistry, WalkOrder, apply_patterns_once};

use crate::memref::{Alloc, Copy, Dealloc, Load, Realloc, ReinterpretCast, Reshape, SubView};
use crate::scf;
use crate::shaped::{self, multiply_sizes, whole_slice};

pub(super) fn register(registry: &mut PassRegistry) {
    registry.add_with_options(
        "memref-expand",
        "Turn each memref.reshape of known rank into a reinterpret_cast",
        |_| once(FrozenPatterns::from_fn(|patterns| _ = patterns.add(reshape_as_reinterpret_cast))),
    );
    registry.add_with_options("expand-realloc", "Turn memref.realloc into an allocation and a copy", |options| {
        let frees = options.get("emit-deallocs", true, "Free the old buffer");
        once(FrozenPatterns::from_fn(|patterns| {
            patterns
                .add(move |op: Realloc, rw: &mut Rewriter| expand_realloc(op, rw, frees))
                .set_name("expand_realloc");
        }))
    });
}

fn once(patterns: FrozenPatterns) -> impl terrace_passes::Pass {
    move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
        apply_patterns_once(rw, op, &patterns, WalkOrder::InnerFirst).map(drop)
    }
}

/// reshape(x, shape) => reinterpret_cast(x), with the sizes loaded from the shape.
fn reshape_as_reinterpret_cast(op: Reshape, rw: &mut Rewriter) -> Option<Rewritten> {
    let ty = op.result(rw).ty(rw);
    let (mut view, mut stride) = (Slice::default().with_offsets(list![Folded::index(0)]), Folded::index(1));
    for (dimension, &size) in ty.shape()?.iter().enumerate().rev() {
        let size = if size == DYNAMIC { load_size(rw, op.shape(rw), dimension).into() } else { Folded::index(size) };
        view.sizes_mut().push(size);
        view.strides_mut().push(stride);
        if dimension > 0 {
            stride = multiply(rw, stride, size);
        }
    }
    view.sizes_mut().reverse();
    view.strides_mut().reverse();
    let cast = ReinterpretCast::build_as(rw, ty, op.source(rw), &view);
    Some(rw.replace(op, cast))
}

fn load_size(rw: &mut Rewriter, shape: Value, dimension: usize) -> Value {
    let index = arith::constant_index(rw, dimension as i64);
    let size = Load::create(rw, shape, &[index]).result(rw);
    shaped::cast_to_index(rw, size)
}

fn multiply(rw: &mut Rewriter, a: Folded, b: Folded) -> Folded {
    match shaped::static_sizes(&[a, b]).into_iter().fold(1, multiply_sizes) {
        DYNAMIC => {
            let (a, b) = (index_value(rw, a), index_value(rw, b));
            arith::MulI::create(rw, a, b).into_values(rw)[0].into()
        }
        product => Folded::index(product),
    }
}

/// A buffer that grows is copied to a new one, and one that doesn't is viewed under its new size.
fn expand_realloc(op: Realloc, rw: &mut Rewriter, frees: bool) -> Option<Rewritten> {
    let (old, ty) = (op.source(rw), op.result(rw).ty(rw));
    let dynamic_size = op.dynamic_result_size(rw);
    let (old_size, new_size) = (shaped::dim_size(rw, old, 0), Folded::merge(ty.shape()?, dynamic_size.as_slice())[0]);
    let (lhs, rhs) = (index_value(rw, old_size), index_value(rw, new_size));
    let grows = arith::CmpI::create(rw, lhs, rhs, CmpIPredicate::Ult).into_values(rw)[0];
    let copied = |rw: &mut Rewriter| -> List<Value> {
        let new = Alloc::create(rw, ty, dynamic_size.as_slice(), &[]);
        new.set_alignment(rw, op.alignment(rw));
        let (new, start) = (new.memref(rw), whole_slice(&[old_size]));
        // The branch is dead if a static size shrinks, but must still be valid.
        if shaped::is_in_bounds(&start, shaped::shape_of(rw, new)) {
            let start = SubView::build(rw, new, &start).result(rw);
            Copy::create(rw, old, start);
        }
        if frees {
            Dealloc::create(rw, old);
        }
        list![new]
    };
    let viewed = |rw: &mut Rewriter| ReinterpretCast::build_as(rw, ty, old, &whole_slice(&[new_size])).into_values(rw);
    let resized = scf::If::build(rw, &[ty], grows, copied, viewed);
    Some(rw.replace(op, resized))
}
