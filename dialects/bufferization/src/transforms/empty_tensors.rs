//! What becomes of `tensor.empty` before bufferization.

use terrace_dialects_core::shaped::cast_to;
use terrace_dialects_core::tensor;
use terrace_interfaces::{Cast, DestinationStyle, PatternSet, SubsetInsertion};
use terrace_ir::{Attribute, Dominance, Ir, List, Op, Rewriter, Rewritten, Use, Value, shapes_compatible};

use crate::bufferization::{AllocTensor, MaterializeInDestination, ToTensor};

pub(super) fn allocate(patterns: &mut PatternSet) {
    patterns.add(empty_to_alloc_tensor);
}

/// tensor.empty => alloc_tensor
fn empty_to_alloc_tensor(op: tensor::Empty, rw: &mut Rewriter) -> Option<Rewritten> {
    let allocation = AllocTensor::create(rw, op.result(rw).ty(rw), &op.dynamic_sizes(rw), None, None);
    Some(rw.replace(op, allocation))
}

/// Where a tensor starts as `tensor.empty`, is updated and is then inserted somewhere, starts it as that place instead.
/// The elements of an empty tensor are undefined, so any will do.
pub fn eliminate_empty_tensors(rw: &mut Rewriter, root: Op) {
    let dominance = Dominance::new();
    for op in root.post_order(rw) {
        if op.is_alive(rw) {
            rw.step("start_in_destination", |rw| start_in_destination(rw, &dominance, op));
        }
    }
}

fn start_in_destination(rw: &mut Rewriter, dominance: &Dominance, op: Op) -> Option<Rewritten> {
    let insertion = op.interface::<dyn SubsetInsertion>(rw);
    let (inserted, needed): (Use, List<Value>) = match (insertion, op.cast::<MaterializeInDestination>(rw)) {
        (_, Some(op)) => (Use::new(*op, 0), List::from_slice(&[op.dest(rw)])),
        (Some(model), _) => (model.inserted(rw, op), model.extraction_operands(rw, op)),
        _ => return None,
    };
    let start = use_of_empty(rw, inserted)?;
    let (empty, user) = (start.value(rw), start.op());
    let place_type = if insertion.is_some() { inserted.value(rw).ty(rw) } else { needed[0].ty(rw) };
    let is_ready = |point: Op| needed.iter().all(|&value| dominance.value_dominates(rw, value, point));
    let early = empty.defining_op(rw).filter(|&empty| is_ready(empty));
    let point = early.or(Some(user).filter(|&user| user != op && is_ready(user)))?;
    if !shapes_compatible(place_type, empty.ty(rw)) {
        return None;
    }
    rw.focus(point);
    let place = match insertion {
        Some(model) => model.build_extraction(rw, op)?,
        None => destination_tensor(rw, op.cast(rw)?)?,
    };
    let place = cast_to(rw, place, empty.ty(rw));
    Some(rw.set_operand(user, start.position(), place))
}

/// The operand through which the tensor of `operand` starts as an empty one.
fn use_of_empty(ir: &Ir, operand: Use) -> Option<Use> {
    let previous = |operand: &Use| {
        let value = Some(operand.value(ir)).filter(|value| value.ty(ir).is_tensor())?;
        let op = value.defining_op(ir)?;
        let cast = op.interface::<dyn Cast>(ir).filter(|_| op.is::<tensor::Cast>(ir)).map(|_| Use::new(op, 0));
        cast.or_else(|| Some(op.interface::<dyn DestinationStyle>(ir)?.tied_init(ir, op, value)))
    };
    let first = std::iter::successors(Some(operand), previous).take(ir.op_indices().len()).last()?;
    first.value(ir).defined_by::<tensor::Empty>(ir).map(|_| first)
}

/// The destination of `op` as a tensor. A buffer can only become one if it is `restrict`, which then moves to that.
fn destination_tensor(rw: &mut Rewriter, op: MaterializeInDestination) -> Option<Value> {
    let dest = op.dest(rw);
    if dest.ty(rw).is_tensor() {
        return Some(dest);
    }
    let shape = dest.ty(rw).shape().filter(|_| op.restrict(rw))?;
    let conversion = ToTensor::create(rw, terrace_ir::Type::tensor(shape, dest.ty(rw).element_or_self()), dest);
    rw.set_attribute(conversion, "restrict", Attribute::unit());
    rw.set_attribute(conversion, "writable", Attribute::unit());
    rw.set_attribute(op, "restrict", None);
    Some(conversion.result(rw))
}
