//! What `arith`, `math` and `index` share: one meaning for each op, which the interpreter and constant folding both run.

pub(crate) mod bounds;
pub(crate) mod emitter;
pub(crate) mod folding;
pub(crate) mod identities;
pub(crate) mod integer;
pub(crate) mod ranges;
pub(crate) mod semantics;
