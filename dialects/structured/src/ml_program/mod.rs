//! The `ml_program` dialect.

use terrace_dialects_base::func::FunctionSyntax;
use terrace_interfaces::{InlineAnywhere, Inliner};
use terrace_ir::{Attribute, Diagnostic, Ir, Op, SymbolUser, TypedOp, Value};
use terrace_irdl::{Directive, DirectiveArgument, Natives, StaticDialect};
use terrace_text::{AsmNames, Namer, OpParser, OpPrinter, Operand, ParseResult};

include!(concat!(env!("OUT_DIR"), "/ml_program.rs"));

/// The `ml_program` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

fn bind(natives: &mut Natives) {
    natives.syntax("function", &FunctionSyntax);
    natives.directive("Visibility", &Visibility);
    natives.verifier("verify_global", verify_global);
    for name in
        [GlobalLoad::NAME, GlobalLoadConst::NAME, GlobalLoadGraph::NAME, GlobalStore::NAME, GlobalStoreGraph::NAME]
    {
        natives.model::<dyn SymbolUser>(name, &Access);
    }
    for name in [GlobalLoad::NAME, GlobalLoadConst::NAME] {
        natives.model::<dyn AsmNames>(name, &Access);
    }
    natives.model::<dyn Inliner>("ml_program", &InlineAnywhere);
}

fn verify_global(op: Global, ir: &Ir) -> Result<(), Diagnostic> {
    if op.is_mutable(ir) || op.value(ir).is_some() {
        Ok(())
    } else {
        Err(op.error(ir, "is immutable, so it needs a value"))
    }
}

/// A load or a store.
struct Access;

impl SymbolUser for Access {
    fn verify_symbol_uses(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        let Some(reference) = op.attribute(ir, "global") else { return Ok(()) };
        let global =
            op.self_and_ancestors(ir).find_map(|scope| scope.resolve_symbol(ir, reference)?.cast::<Global>(ir));
        let global = global.ok_or_else(|| op.error(ir, format!("refers to {reference}, which is not a global")))?;
        let is_store = op.is::<GlobalStore>(ir) || op.is::<GlobalStoreGraph>(ir);
        let (used, declared) = (if is_store { op.operand(ir, 0) } else { op.result(ir, 0) }.ty(ir), global.type_(ir));
        let problem = match global.is_mutable(ir) {
            false if is_store => format!("stores to {reference}, which is immutable"),
            true if op.is::<GlobalLoadConst>(ir) => format!("takes {reference} for a constant, but it is mutable"),
            _ if used != declared => format!("uses {reference} as '{used}', but its type is '{declared}'"),
            _ => return Ok(()),
        };
        Err(op.error(ir, problem).with_note(global.location(ir), "the global is defined here"))
    }
}

impl AsmNames for Access {
    fn name_results(&self, ir: &Ir, op: Op, namer: &mut Namer) {
        if let Some(name) = op.attribute(ir, "global").and_then(|reference| reference.as_symbol_ref()?.last()) {
            namer.value(op.result(ir, 0), name);
        }
    }
}

/// `public`, `private` or `nested`.
struct Visibility;

impl Directive for Visibility {
    fn parse(&self, parser: &mut OpParser, arguments: &mut [DirectiveArgument<Operand>]) -> ParseResult {
        const KEYWORDS: [&str; 3] = ["public", "private", "nested"];
        let chosen = parser.eat_one_of(&KEYWORDS).ok_or_else(|| parser.expected("'public', 'private' or 'nested'"))?;
        arguments[0].set_attribute(Attribute::string(KEYWORDS[chosen]));
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: &[DirectiveArgument<Value>]) {
        printer.text(arguments[0].attribute().and_then(Attribute::as_str).unwrap_or("public"));
    }
}
