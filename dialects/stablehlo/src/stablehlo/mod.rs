//! The `stablehlo` dialect.

mod attributes;
mod bytecode;
mod directives;
mod region_syntax;
pub(crate) mod verify;

use terrace_interfaces::{InlineAnywhere, Inliner};
use terrace_ir::{Ir, Op, Region};
use terrace_irdl::{Natives, StaticDialect};
use terrace_text::{AsmNames, Namer};

include!(concat!(env!("OUT_DIR"), "/stablehlo.rs"));

/// The `stablehlo` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

fn bind(natives: &mut Natives) {
    attributes::bind(natives);
    bytecode::bind(natives);
    directives::bind(natives);
    region_syntax::bind(natives);
    verify::bind(natives);
    natives.model::<dyn AsmNames>("stablehlo.constant", &Names);
    natives.model::<dyn AsmNames>("stablehlo.while", &Names);
    natives.model::<dyn Inliner>("stablehlo", &InlineAnywhere);
}

/// `%c` and `%cst` for constants, and `%iterArg` for what a loop carries.
struct Names;

impl AsmNames for Names {
    fn name_results(&self, ir: &Ir, op: Op, namer: &mut Namer) {
        if op.is::<Constant>(ir) {
            let result = op.result(ir, 0);
            namer.value(result, if result.ty(ir).element_or_self().is_integer() { "c" } else { "cst" });
        }
    }

    fn name_region(&self, ir: &Ir, _: Op, region: Region, namer: &mut Namer) {
        region.arguments(ir).into_iter().for_each(|argument| namer.value(argument, "iterArg"));
    }
}
