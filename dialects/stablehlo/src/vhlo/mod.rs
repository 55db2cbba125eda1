//! Portable artifacts. Their dialect, `vhlo`, never reaches the IR: each of its types, attributes and ops is read as
//! the one of `builtin`, `func` or `stablehlo` that it stands for.

mod entries;
mod ops;

use terrace_bytecode::{Decoder, DialectBytecode, DialectVersion, Origin, Result, RetiredOp};
use terrace_dialects_base::{builtin, func};
use terrace_ir::{Attribute, Diagnostic, Op, Rewriter, Type};
use terrace_irdl::{Natives, Source, StaticDialect};

use crate::stablehlo;

const SOURCE: Source = Source::new("vhlo", "vhlo.irdl", include_str!("vhlo.irdl"));

pub(crate) static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&func::DIALECT, &stablehlo::DIALECT], bind);

/// The newest version of StableHLO whose artifacts are understood, whatever its patch number.
const NEWEST: [u64; 2] = [1, 17];

fn bind(natives: &mut Natives) {
    natives.model::<dyn DialectBytecode>("vhlo", &Artifact);
}

struct Artifact;

impl DialectBytecode for Artifact {
    /// An artifact tells its version as its producer, such as `StableHLO_v1.7.0`.
    fn refusal(&self, origin: Origin) -> Option<String> {
        let numbers = origin.producer().strip_prefix("StableHLO_v")?.split('.').map(|number| number.parse().ok());
        let (written, newest) =
            (DialectVersion::new(numbers.collect::<Option<Vec<_>>>()?), DialectVersion::new(NEWEST));
        written.numbers().iter().take(NEWEST.len()).gt(&NEWEST).then(|| {
            format!("version {written} is newer than {newest}, the newest that is known; export for an older version")
        })
    }

    fn retired_op(&self, name: &str) -> Option<Box<dyn RetiredOp>> {
        Some(Box::new(ops::Versioned::find(name)?))
    }

    fn read_attribute(&self, decoder: &mut Decoder) -> Result<Option<Attribute>> {
        entries::attribute(decoder)
    }

    fn read_type(&self, decoder: &mut Decoder) -> Result<Option<Type>> {
        entries::ty(decoder)
    }

    /// An artifact has one op for both kinds of return, and casts between its types and those of other dialects.
    fn upgrade(&self, rw: &mut Rewriter, module: Op, _: Origin) -> Result<(), Diagnostic> {
        for op in module.post_order(rw) {
            let operands = op.operands(rw);
            if op.is::<stablehlo::Return>(rw)
                && op.is_unused(rw)
                && op.parent_op(rw).is_some_and(|parent| parent.is::<func::Func>(rw))
            {
                rw.focus(op);
                let new = func::Return::create(rw, &operands);
                rw.set_discardable(new, op.discardable(rw));
                rw.erase(op);
            } else {
                erase_if_identity(rw, op);
            }
        }
        Ok(())
    }
}

/// Erases `op` if it is a conversion cast to the types that it is given.
pub(crate) fn erase_if_identity(rw: &mut Rewriter, op: Op) {
    if op.is::<builtin::UnrealizedConversionCast>(rw)
        && op.region_count(rw) == 0
        && op.operand_types(rw) == op.result_types(rw)
        && op.iter_operands(rw).all(|operand| operand.defining_op(rw) != Some(op))
    {
        rw.replace(op, op.operands(rw));
    }
}
