//! From nests on buffers to loops of scalars.

use terrace_dialects_base::{arith, func};
use terrace_dialects_core::{affine, memref, scf};
use terrace_interfaces::{Folded, LoopBounds, Slice};
use terrace_ir::{AffineExpr, Diagnostic, InsertionPoint, List, Mapping, Op, Rewriter, Type, Value};
use terrace_nest::{Id, Linear, Nest, Node};

use crate::kernel::{self, Buffers, INITIALIZER, affine_expr, element_span, emit_node};

/// Replaces the groups and the nests in `root`, and calls each initializer where its function starts.
pub fn to_loops(rw: &mut Rewriter, root: Op) -> Result<(), Diagnostic> {
    for op in root.walk(rw).collect::<Vec<_>>() {
        if !op.is_alive(rw) {
            continue;
        }
        rw.focus(op);
        if let Some(group) = op.cast::<kernel::Group>(rw) {
            lower_group(rw, group);
            rw.erase(op);
        } else if let Some(nest) = op.cast::<kernel::Nest>(rw) {
            if op.operand_types(rw).iter().any(|ty| ty.is_tensor()) {
                return Err(op.error(rw, "needs buffers to become loops: run --one-shot-bufferize first"));
            }
            lower_nest(rw, nest, &[]);
            rw.erase(op);
        } else if let Some(name) = op.attribute(rw, INITIALIZER).and_then(|name| name.as_flat_symbol_ref())
            && let Some(body) = op.cast::<func::Func>(rw).and_then(|function| function.entry_block(rw))
        {
            rw.at(InsertionPoint::start(rw, body), |rw| func::Call::create(rw, &[], &[], name));
            rw.set_attribute(op, INITIALIZER, None);
        }
    }
    Ok(())
}

fn bounds(sizes: &[i64]) -> Vec<LoopBounds> {
    sizes.iter().map(|&size| LoopBounds::new(Folded::index(0), Folded::index(size), Folded::index(1))).collect()
}

fn lower_group(rw: &mut Rewriter, group: kernel::Group) {
    let (tiles, members) = (group.tiles(rw), group.body(rw).ops(rw).collect::<Vec<_>>());
    scf::Parallel::build(rw, &bounds(&[tiles]), |rw, tile| {
        let mut mapping = Mapping::new();
        for &member in &members[..members.len() - 1] {
            let copy = rw.clone_op(member, &mut mapping);
            if let Some(nest) = copy.cast::<kernel::Nest>(rw) {
                let sizes = nest.parallel(rw);
                let shared = &sizes
                    [..(0..).find(|&count| sizes[..count].iter().product::<i64>() == tiles).expect("it was verified")];
                let digit = |(&place, &size): (&i64, &i64)| AffineExpr::dim(0).floor_div(place) % size;
                let digits: Vec<_> = Linear::row_major(shared).strides.iter().zip(shared).map(digit).collect();
                let counters: Vec<_> = digits.into_iter().map(|digit| index(rw, digit, tile)).collect();
                lower_nest(rw, nest, &counters);
                rw.erase(copy);
            }
        }
    });
}

fn index(rw: &mut Rewriter, expr: AffineExpr, counters: &[Value]) -> Value {
    let folded = affine::folded_expr(rw, expr, &counters.iter().map(|&counter| counter.into()).collect::<Vec<_>>());
    arith::index_value(rw, folded)
}

/// A scalar, or a view of all positions of a memref and the position of its first element.
struct Flat(Value, i64);

fn flatten(rw: &mut Rewriter, value: Value) -> Flat {
    let (ty, span) = (value.ty(rw), element_span(value.ty(rw)).expect("it was verified"));
    if !ty.is_memref() {
        return Flat(value, 0);
    }
    let metadata = memref::ExtractStridedMetadata::create(rw, value);
    let offset = affine::folded_expr(rw, AffineExpr::dim(0) + *span.start(), &[metadata.offset(rw).into()]);
    let [sizes, strides] = [span.end() - span.start() + 1, 1].map(|number| List::from_elem(Folded::index(number), 1));
    let view = memref::ReinterpretCast::build(
        rw,
        metadata.base_buffer(rw),
        &Slice::new(List::from_elem(offset, 1), sizes, strides),
    );
    Flat(view.result(rw), *span.start())
}

/// `outer` has the counters of the leading loops, if others run those.
fn lower_nest(rw: &mut Rewriter, op: kernel::Nest, outer: &[Value]) {
    let mut buffers = Buffers::default();
    let nest = op.nest(rw, &mut buffers);
    let arrays: Vec<Flat> = buffers
        .values()
        .chain([op.output(rw)])
        .collect::<Vec<_>>()
        .into_iter()
        .map(|value| flatten(rw, value))
        .collect();
    let point = |rw: &mut Rewriter, counters: &[Value]| {
        let zeros = vec![arith::constant_index(rw, 0); nest.sizes.len() - nest.parallel];
        let counters = [outer, counters, &zeros].concat();
        let (result, Flat(output, first)) =
            (evaluate(rw, &nest, &arrays, nest.result(), &counters), &arrays[arrays.len() - 1]);
        let position = index(rw, affine_expr(&nest.write) - *first, &counters);
        memref::Store::create(rw, result, *output, &[position]);
    };
    match &nest.sizes[outer.len()..nest.parallel] {
        [] => point(rw, &[]),
        sizes => _ = scf::Parallel::build(rw, &bounds(sizes), point),
    }
}

fn evaluate(rw: &mut Rewriter, nest: &Nest, arrays: &[Flat], root: Id, counters: &[Value]) -> Value {
    let mut values: Vec<Option<Value>> = vec![None; root + 1];
    for id in nest.body.outer_cone([root]) {
        let (node, ty) = (nest.body.node(id), nest.body.ty(id));
        let operands: List<Value> = node.operands().iter().map_while(|&operand| values[operand]).collect();
        values[id] = Some(match *node {
            Node::Constant(_) | Node::Apply(..) => emit_node(rw, node, ty, &operands),
            Node::Counter(ref value) => {
                let value = index(rw, affine_expr(value), counters);
                arith::IndexCast::create(rw, Type::int(32), value).out(rw)
            }
            Node::Load(buffer, ref position) => load(rw, &arrays[buffer.0], affine_expr(position), counters),
            Node::Gather { buffer, last, .. } => {
                let last = arith::constant_int(rw, Type::int(32), last.into());
                let position = arith::MinUI::create(rw, operands[0], last).result(rw);
                let position = arith::IndexCast::create(rw, Type::index(), position).out(rw);
                load(rw, &arrays[buffer.0], AffineExpr::dim(0), &[position])
            }
            Node::Reduce(_, [_, term]) => {
                let step = |rw: &mut Rewriter, steps: &[Value], totals: &[Value]| {
                    let term = evaluate(rw, nest, arrays, term, &[&counters[..nest.parallel], steps].concat());
                    List::from_elem(emit_node(rw, node, ty, &[totals[0], term]), 1)
                };
                scf::build_loop_nest(rw, &bounds(&nest.sizes[nest.parallel..]), &operands[..1], step)[0]
            }
        });
    }
    values[root].expect("the root is in its cone")
}

fn load(rw: &mut Rewriter, &Flat(array, first): &Flat, position: AffineExpr, counters: &[Value]) -> Value {
    if !array.ty(rw).is_memref() {
        return array;
    }
    let position = index(rw, position - first, counters);
    memref::Load::create(rw, array, &[position]).result(rw)
}
