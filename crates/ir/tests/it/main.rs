//! The IR, built and changed through the rewriter with ops that have no dialect.

mod dominance;
mod interfaces;
mod parallel;
mod rewriting;

use terrace_ir::{Arity, Block, Context, Group, Ir, Name, Op, OpDef, OpSchema, OpState, Rewriter, Type, Value};

fn new_ir() -> Ir {
    Ir::new(Context::new())
}

/// An op with one result, at the insertion point.
fn op(rw: &mut Rewriter, name: &str, operands: &[Value]) -> Op {
    let mut state = OpState::new(OpDef::unregistered(Name::new(name)));
    state.set_operands(operands.into());
    state.result_types_mut().push(Type::i32());
    rw.create(&state)
}

fn value(rw: &mut Rewriter, name: &str, operands: &[Value]) -> Value {
    op(rw, name, operands).result(rw, 0)
}

/// An isolated op with one empty block, at whose end the rewriter is left.
fn holder(rw: &mut Rewriter) -> (Op, Block) {
    let traits = ["IsolatedFromAbove", "NoTerminator"].map(Name::new).into();
    let regions = vec![Group::new("body".into(), Arity::One)];
    let def = OpDef::define("t.holder".into(), OpSchema { traits, regions, ..OpSchema::default() });
    let holder = rw.create(&OpState::new(def));
    let region = rw.add_region(holder);
    let block = rw.append_block(region, &[]);
    rw.position_at_end(block);
    (holder, block)
}

/// Each op inside `root`, with the ops that define its operands and those that use it.
fn outline(ir: &Ir, root: Op) -> String {
    let names = |ops: &mut dyn Iterator<Item = Op>| ops.map(|op| op.name(ir).as_str()).collect::<Vec<_>>().join(",");
    let describe = |op: Op| {
        let operands = names(&mut op.iter_operands(ir).filter_map(|operand| operand.defining_op(ir)));
        format!("{}({operands})[{}]", op.name(ir), names(&mut op.users(ir)))
    };
    root.walk(ir).skip(1).map(describe).collect::<Vec<_>>().join(" ")
}
