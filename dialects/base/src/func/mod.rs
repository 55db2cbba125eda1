//! The `func` dialect.

mod models;
mod syntax;
mod verify;

use terrace_interfaces::{Canonicalize, Inliner, MaterializeConstant};
use terrace_ir::{Block, FunctionType, Ir, Rewriter, SymbolUser, TypedOp};
use terrace_irdl::{Natives, StaticDialect};

pub use syntax::{FunctionSyntax, Signature};

include!(concat!(env!("OUT_DIR"), "/func.rs"));

/// The `func` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&crate::cf::DIALECT], bind);

fn bind(natives: &mut Natives) {
    natives.syntax("function", &FunctionSyntax);
    natives.verifier("verify_return", verify::verify_return);
    natives.model::<dyn SymbolUser>(Call::NAME, &verify::CallsFunction);
    natives.model::<dyn SymbolUser>(Constant::NAME, &verify::NamesFunction);
    natives.model::<dyn MaterializeConstant>("func", &models::FunctionConstants);
    natives.model::<dyn Inliner>("func", &models::InlineUnlessMarked);
    natives.model::<dyn Canonicalize>("func", &models::populate);
}

impl Func {
    /// Creates a public function whose entry block has its arguments and no ops.
    pub fn build(rw: &mut Rewriter, name: &str, signature: FunctionType) -> Self {
        let function = Self::create(rw, name, signature);
        rw.append_block(function.body(rw), signature.inputs());
        function
    }

    /// Creates a private function without a body.
    pub fn declare(rw: &mut Rewriter, name: &str, signature: FunctionType) -> Self {
        let function = Self::create(rw, name, signature);
        function.set_sym_visibility(rw, Some("private"));
        function
    }

    /// The block that a call enters, unless it is only a declaration.
    pub fn entry_block(self, ir: &Ir) -> Option<Block> {
        self.body(ir).entry_block(ir)
    }
}
