//! What is checked at run time.

use terrace_interfaces::RuntimeVerifiable;
use terrace_ir::TypedOp;
use terrace_irdl::Natives;

use super::{Cast, Dim, ExpandShape, Extract, ExtractSlice, Insert, InsertSlice};
use crate::shaped::checks::{check_access, check_cast, check_dim, check_expansion, check_slice};

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn RuntimeVerifiable>(Cast::NAME, &check_cast);
    natives.model::<dyn RuntimeVerifiable>(Dim::NAME, &check_dim);
    natives.model::<dyn RuntimeVerifiable>(ExpandShape::NAME, &check_expansion);
    natives.model::<dyn RuntimeVerifiable>(Extract::NAME, &check_access::<0>);
    natives.model::<dyn RuntimeVerifiable>(Insert::NAME, &check_access::<1>);
    natives.model::<dyn RuntimeVerifiable>(ExtractSlice::NAME, &check_slice::<0>);
    natives.model::<dyn RuntimeVerifiable>(InsertSlice::NAME, &check_slice::<1>);
}
