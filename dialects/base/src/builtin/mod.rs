//! The `builtin` dialect.

use terrace_interfaces::{Folded, Inliner};
use terrace_ir::{Attribute, Block, Diagnostic, Ir, List, Op, Region, Rewriter};
use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

/// The `builtin` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

fn bind(natives: &mut Natives) {
    natives.verifier("verify_module", verify_module);
    natives.fold(fold_conversion_cast);
    natives.model::<dyn Inliner>("builtin", &InlineCasts);
}

impl Module {
    /// Creates a module with an empty body, at the insertion point if there is one.
    pub fn build(rw: &mut Rewriter) -> Self {
        let module = Self::create(rw);
        rw.append_block(module.body_region(rw), &[]);
        module
    }

    /// The block that holds its ops.
    pub fn body(self, ir: &Ir) -> Block {
        self.body_region(ir).entry_block(ir).expect("a module has one block")
    }
}

fn verify_module(op: Module, ir: &Ir) -> Result<(), Diagnostic> {
    match op.discardable(ir).entries().iter().find(|(name, _)| !name.contains('.')) {
        Some((name, _)) => {
            Err(op.error(ir, format!("may only have attributes with a dialect prefix, but has '{name}'")))
        }
        None => Ok(()),
    }
}

/// cast(x) => x and cast(cast(x)) => x, if the types end up as they were.
fn fold_conversion_cast(op: UnrealizedConversionCast, ir: &Ir, _: &[Option<Attribute>]) -> Option<List<Folded>> {
    let (inputs, types) = (op.inputs(ir), op.result_types(ir));
    if op.operand_types(ir) == types {
        return Some(inputs.into_iter().map(Folded::Value).collect());
    }
    let inner = inputs.first()?.defined_by::<UnrealizedConversionCast>(ir)?;
    let is_round_trip = inner.outputs(ir) == inputs && inner.operand_types(ir) == types;
    is_round_trip.then(|| inner.iter_operands(ir).map(Folded::Value).collect())
}

/// A module is a scope of its own, so it is not copied, and nothing is inlined straight into it.
struct InlineCasts;

impl Inliner for InlineCasts {
    fn can_inline_into(&self, _: &Ir, _: Region, _: Region) -> bool {
        false
    }

    fn can_inline_op(&self, ir: &Ir, op: Op, _call: Op) -> bool {
        op.is::<UnrealizedConversionCast>(ir)
    }
}
