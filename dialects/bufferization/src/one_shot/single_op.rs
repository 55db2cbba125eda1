//! Bufferizing one op, whose caller has decided on its buffers.

use terrace_ir::{Diagnostic, Ir, Op, Rewriter, Trait, Use};

use super::{Bufferizer, Facts, OneShotOptions};

/// An operand whose buffer a result of the same op may share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResultSource {
    /// The operand.
    pub operand: Use,
    /// Whether anything has given its elements values.
    pub is_defined: bool,
}

/// The operands that the tensor results of `op` get their buffers from. `None` if it has no model, or if some result
/// has no such operand.
pub fn result_sources(ir: &Ir, op: Op) -> Option<Vec<ResultSource>> {
    let options = OneShotOptions::default();
    let (facts, mut sources) = (Facts::new(ir, &options), Vec::new());
    facts.model(op)?;
    for result in op.iter_results(ir).filter(|result| result.ty(ir).is_tensor()) {
        let mut operands = facts.sources(result).into_iter().map(|(operand, _)| operand).collect::<Vec<_>>();
        operands.retain(|operand| operand.op() == op);
        operands.first()?;
        for operand in operands {
            let is_defined = facts.origins(operand.value(ir)).iter().any(|origin| origin.is_defined);
            let source = ResultSource { operand, is_defined };
            sources.extend((!sources.contains(&source)).then_some(source));
        }
    }
    Some(sources)
}

/// Bufferizes `op` and all that it holds without an analysis: it writes to the buffers of its operands.
pub fn bufferize_in_place(rw: &mut Rewriter, op: Op) -> Result<(), Diagnostic> {
    let options = OneShotOptions::default();
    let mut bufferizer = Bufferizer::new(&options);
    let scope = op.ancestors(rw).find(|outer| outer.has_trait(rw, Trait::IsolatedFromAbove)).unwrap_or(op);
    bufferizer.types.infer(rw, &scope.walk(rw).collect::<Vec<_>>());
    bufferizer.bufferize_all(rw, &op.walk(rw).collect::<Vec<_>>())
}
