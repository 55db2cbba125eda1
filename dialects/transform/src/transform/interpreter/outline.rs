//! `transform.loop.outline`

use terrace_dialects_base::func;
use terrace_dialects_core::scf;
use terrace_ir::{FunctionType, InsertionPoint, List, Mapping, Name, Op, Rewriter, Type, Value};
use terrace_irdl::Natives;

use super::{Outcome, State, define_transform};
use crate::transform::Outline;

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, outline);
}

/// Makes a function of `op` before `neighbour`, and puts a region with a call in the place of `op`.
fn outline_op(rw: &mut Rewriter, op: Op, neighbour: Op, name: &str) -> [Vec<Op>; 2] {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut inputs: Vec<Value> = op.post_order(rw).into_iter().flat_map(|user| user.operands(rw)).collect();
    inputs.retain(|&used| used.defining_op(rw) != Some(op) && !used.is_defined_inside(rw, op) && seen.insert(used));
    let (types, results): (List<Type>, _) = (inputs.iter().map(|input| input.ty(rw)).collect(), op.result_types(rw));
    rw.position_before(neighbour);
    let function = func::Func::build(rw, name, FunctionType::new(&types, &results));
    let (body, mut mapping) = (function.entry_block(rw).expect("it was built with one"), Mapping::new());
    rw.set_insertion_point(InsertionPoint::start(rw, body));
    mapping.map_all(&inputs, &body.arguments(rw));
    let returned = rw.clone_op(op, &mut mapping).results(rw);
    func::Return::create(rw, &returned);
    rw.position_before(op);
    let wrapper = *scf::ExecuteRegion::create(rw, &results);
    let block = rw.append_block(wrapper.region(rw, 0), &[]);
    rw.position_at_end(block);
    let call = func::Call::create(rw, &results, &inputs, Name::new(name));
    scf::Yield::create(rw, &call.results(rw));
    rw.replace(op, wrapper);
    [vec![*function], vec![*call]]
}

fn outline(op: Outline, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let base = op.func_name(state.script());
    let mut names = std::iter::once(base.to_owned()).chain((0..).map(|number: u64| format!("{base}_{number}")));
    state.apply_to_each(rw, |state, rw, target| {
        let around = target.enclosing::<func::Func>(rw).filter(|&around| *around != target);
        let around = around.filter(|_| !target.has_trait(rw, terrace_ir::Trait::Terminator));
        let around = around.ok_or_else(|| state.failure_on(rw, target, "needs a loop inside a 'func.func'"))?;
        let name = names.find(|name| around.resolve_name(rw, Name::new(name)).is_none()).unwrap_or_default();
        Ok(outline_op(rw, target, *around, &name))
    })
}
