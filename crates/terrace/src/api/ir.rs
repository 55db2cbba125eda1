//! Ops, values, blocks and regions; types, attributes and locations; the rewriter and the verifier.
//!
//! An [`Ir`] owns the ops, and each handle takes it to answer. A [`Rewriter`] makes every change, and reads as its `Ir` does.
//!
//! ```
//! use terrace::dialects::{arith, builtin};
//! use terrace::ir::{Ir, Rewriter, Type, verify};
//!
//! let mut ir = Ir::new(terrace::default_context());
//! let rw = &mut Rewriter::new(&mut ir);
//! let module = builtin::Module::build(rw);
//! rw.position_at_end(module.body(rw));
//!
//! let two = arith::constant_int(rw, Type::i32(), 2);
//! let sum = arith::AddI::create(rw, two, two);
//! assert_eq!(two.users(rw).collect::<Vec<_>>(), [*sum, *sum]);
//! assert!(verify(rw, *module).is_ok());
//! ```

pub use terrace_ir::{
    AffineExpr, AffineExprKind, AffineMap, AffineOp, ApFloat, ApInt, Arity, AttrPrinter, Attribute, AttributeKind,
    Blob, BlobOwner, Block, Child, Context, DYNAMIC, DenseArray, DenseElements, Diagnostic, DialectDef, DialectSource,
    Dictionary, DistinctId, Docs, Dominance, DominatorTree, Event, FloatFormat, FunctionType, Group, InsertionPoint,
    IntegerSet, Interface, InterfaceId, IntoValues, Invariant, Ir, List, Listener, Location, LocationKind, Malformed,
    Mapping, Model, Name, OPERAND_SEGMENTS, Op, OpDef, OpPart, OpState, Ops, ParametricDef, ParametricEntry,
    PatternRoot, Presence, PropertyDef, RESULT_SEGMENTS, Region, Replacer, Resource, Rewriter, Rewritten, Rounding,
    SYMBOL_NAME, SYMBOL_VISIBILITY, Severity, Signedness, Specials, Status, SymbolUser, Trait, Transaction, Type,
    TypeKind, TypedOp, Use, Value, ValueOwner, Verify, VerifyDiscardable, VerifyError, Visibility, Walk, did_you_mean,
    interface, list, shapes_compatible, verify,
};
