//! The IR: its storage, the definitions of its ops, the rewriter that changes it and the verifier that checks it.
//!
//! An [`Ir`] owns ops, values, blocks and regions and hands out `Copy` handles to them. Reading takes `&Ir`; every
//! change goes through a [`Rewriter`], which dereferences to the `Ir` and tells its [`Listener`]s.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod context;
mod definition;
mod diagnostic;
mod dominance;
mod entities;
mod foreign_resource;
mod interface;
mod ir;
mod rewriter;
mod storage;
mod suggest;
mod symbols;
mod verifier;

pub use context::Context;
pub use definition::{
    Arity, DialectDef, DialectSchema, DialectSource, Docs, Group, OPERAND_SEGMENTS, OpDef, OpSchema, ParametricEntry,
    Presence, PropertyDef, RESULT_SEGMENTS, Trait, op_tag,
};
pub use diagnostic::{Diagnostic, Severity};
pub use dominance::{Dominance, DominatorTree};
pub use entities::{Block, IntoValues, Op, Ops, PatternRoot, Region, TypedOp, Use, Value, ValueOwner, Walk};
pub use foreign_resource::{ForeignResource, ResourceValue};
pub use interface::{Interface, InterfaceId, Model, Models};
pub use ir::Ir;
pub use rewriter::{
    Absorbed, Event, InsertionPoint, Listener, Mapping, Mergeable, OpPart, OpState, Reviewer, Rewriter, Rewritten,
    Transaction,
};
pub use suggest::did_you_mean;
pub use symbols::{SYMBOL_NAME, SYMBOL_VISIBILITY, Visibility};
pub use terrace_attributes::*;
pub use verifier::{Invariant, Memo, SymbolUser, Verify, VerifyDiscardable, VerifyError, VerifyWithMemo, verify};
