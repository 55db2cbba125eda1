//! The `index` dialect.

mod bounds;
mod canonicalize;
mod eval;
mod fold;
mod names;
mod ranges;

use terrace_interfaces::{Canonicalize, InlineAnywhere, Inliner, MaterializeConstant};
use terrace_ir::{Attribute, Op, Rewriter, Type};
use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/index.rs"));

/// The `index` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

fn bind(natives: &mut Natives) {
    natives.verifier("verify_index_conversion", crate::arith::verify_one_side_is_index);
    names::bind(natives);
    crate::scalar::semantics::bind(natives, eval::SEMANTICS);
    fold::bind(natives);
    ranges::bind(natives);
    crate::scalar::bounds::bind(natives, bounds::FUNCTIONS);
    natives.model::<dyn Canonicalize>("index", &canonicalize::populate);
    natives.model::<dyn MaterializeConstant>("index", &Constants);
    natives.model::<dyn Inliner>("index", &InlineAnywhere);
}

struct Constants;

impl MaterializeConstant for Constants {
    fn materialize(&self, rw: &mut Rewriter, value: Attribute, ty: Type) -> Option<Op> {
        if value.ty() != Some(ty) {
            None
        } else if ty.is_index() {
            Some(Constant::create(rw, value.as_i64()?).into())
        } else {
            Some(BoolConstant::create(rw, value.as_bool()?).into())
        }
    }
}
