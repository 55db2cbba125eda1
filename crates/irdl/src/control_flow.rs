//! Loops, references and inlining, for definitions that have no native code.

use std::ops::Range;

use terrace_interfaces::{
    Call, Callable, Inliner, LoopBounds, LoopLike, RegionBranch, RegionPoint, constant_int, region_terminator,
};
use terrace_ir::{
    Block, Diagnostic, Ir, List, Model, Models, Op, OpState, Rewriter, SymbolUser, Trait, Use, Value, Verify, list,
};

/// `LoopLike<lower, upper, step, inits>`: the numbers of those operand groups, of which the last may be missing.
#[derive(Clone)]
pub(crate) struct DeclaredLoop(Vec<usize>);

impl DeclaredLoop {
    /// Attaches the models that go with the loop's, and returns that.
    pub fn attach(groups: Vec<usize>, models: &mut Models) -> Model {
        let model: &'static Self = Box::leak(Box::new(Self(groups)));
        models.attach(&Model::new::<dyn RegionBranch>(model));
        models.attach(&Model::new::<dyn Verify>(model));
        Model::new::<dyn LoopLike>(model)
    }

    fn bound(&self, ir: &Ir, op: Op, which: usize) -> Option<Value> {
        op.operand_group(ir, self.0[which]).first().copied()
    }
}

fn body(ir: &Ir, op: Op) -> Option<Block> {
    op.regions(ir).first()?.single_block(ir)
}

fn body_arguments(ir: &Ir, op: Op) -> List<Value> {
    body(ir, op).map(|block| block.arguments(ir)).unwrap_or_default()
}

impl Verify for DeclaredLoop {
    fn verify(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        let counter = body_arguments(ir, op).first().map(|counter| counter.ty(ir));
        let is_counted =
            counter.is_some() && (0..3).all(|which| self.bound(ir, op, which).map(|bound| bound.ty(ir)) == counter);
        if is_counted {
            Ok(())
        } else {
            Err(op.error(ir, "needs one block whose first argument has the type of the bounds"))
        }
    }
}

impl LoopLike for DeclaredLoop {
    fn induction_variables(&self, ir: &Ir, op: Op) -> List<Value> {
        body_arguments(ir, op).into_iter().take(1).collect()
    }

    fn bounds(&self, ir: &Ir, op: Op) -> Option<List<LoopBounds>> {
        let [lower, upper, step] = [0, 1, 2].map(|which| self.bound(ir, op, which));
        Some(list![LoopBounds::new(lower?.into(), upper?.into(), step?.into())])
    }

    fn trip_count(&self, ir: &Ir, op: Op) -> Option<u64> {
        let [lower, upper, step] = [0, 1, 2].map(|which| constant_int(ir, self.bound(ir, op, which)?));
        let step = u64::try_from(step?).ok().filter(|&step| step > 0)?;
        Some(if upper? > lower? { upper?.abs_diff(lower?).div_ceil(step) } else { 0 })
    }

    fn init_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        self.0.get(3).map_or(0..0, |&group| op.operand_range(ir, group))
    }

    fn iter_args(&self, ir: &Ir, op: Op) -> List<Value> {
        body_arguments(ir, op).into_iter().skip(1).collect()
    }

    fn yielded(&self, ir: &Ir, op: Op) -> Option<List<Use>> {
        let last = body(ir, op)?.last_op(ir)?;
        let positions = region_terminator(ir, last)?.forwarded_range(ir, last, RegionPoint::Parent);
        Some(positions.map(|position| Use::new(last, position)).collect())
    }

    fn loop_results(&self, ir: &Ir, op: Op) -> Option<List<Value>> {
        Some(op.results(ir))
    }
}

impl RegionBranch for DeclaredLoop {
    fn successors(&self, ir: &Ir, op: Op, _: RegionPoint) -> List<RegionPoint> {
        op.regions(ir).into_iter().take(1).map(RegionPoint::Region).chain([RegionPoint::Parent]).collect()
    }

    fn entry_operands(&self, ir: &Ir, op: Op, _: RegionPoint) -> Range<usize> {
        self.init_range(ir, op)
    }

    fn successor_inputs(&self, ir: &Ir, op: Op, target: RegionPoint) -> List<Value> {
        if target == RegionPoint::Parent { op.results(ir) } else { self.iter_args(ir, op) }
    }
}

/// `SymbolUser<property>`: the slot of the reference.
pub(crate) struct DeclaredReference(pub usize);

impl SymbolUser for DeclaredReference {
    fn verify_symbol_uses(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        let Some(reference) = op.property(ir, self.0) else { return Ok(()) };
        let target = op
            .resolve_symbol(ir, reference)
            .ok_or_else(|| op.error(ir, format!("refers to {reference}, which is not defined")))?;
        let Some(call) = op.interface::<dyn Call>(ir) else { return Ok(()) };
        let callable = target
            .interface::<dyn Callable>(ir)
            .ok_or_else(|| op.error(ir, format!("calls {reference}, which cannot be called")))?;
        let arguments: List<_> = call.arguments(ir, op).iter().map(|argument| argument.ty(ir)).collect();
        let (used, declared) =
            (terrace_ir::FunctionType::new(&arguments, &op.result_types(ir)), callable.signature(ir, target));
        if used == declared {
            return Ok(());
        }
        let error = op.error(ir, format!("calls {reference} as '{used}', but its type is '{declared}'"));
        Err(error.with_note(target.location(ir), "it is defined here"))
    }
}

/// The [`Inliner`] of a dialect that has no native code: an op may move unless its definition ties it to its parent.
pub struct InlineUnlessBound;

impl Inliner for InlineUnlessBound {
    fn can_inline_op(&self, ir: &Ir, op: Op, _: Op) -> bool {
        let is_in_callable = op.parent_op(ir).is_some_and(|parent| parent.interface::<dyn Callable>(ir).is_some());
        !is_in_callable || op.has_trait(ir, Trait::ReturnLike) || !op.def(ir).has_trait_named("HasParent")
    }

    fn create_branch(&self, rw: &mut Rewriter, target: Block, operands: &[Value]) -> Option<Op> {
        let mut state = OpState::new(rw.context().op_def("cf.br")?);
        state.set_operands(operands.into());
        state.successors_mut().push(target);
        Some(rw.create(&state))
    }
}
