//! Checking that IR keeps its invariants.
//!
//! There are two phases. The first checks each op's shape and declared constraints. Only when all ops have passed
//! it does the second run native verifiers, so that those can read any op through its typed accessors.

mod error;
mod references;
mod structure;

use rayon::prelude::*;

pub use error::VerifyError;

use crate::interface::Layered;
use crate::{Attribute, Diagnostic, Dominance, Ir, Name, Op, Trait, interface};

/// Below this many ops, starting threads costs more than it saves.
const PARALLEL_OPS: usize = 20_000;

/// Something that a definition declares about each of its ops. It may rely on the op having the operands, results,
/// regions and required properties that are declared, and on the invariants before it, but on nothing about other ops.
pub trait Invariant: Send + Sync {
    /// Fails if `op` breaks the invariant.
    fn check(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic>;
}

/// An op's native verifier. It runs once every op has met its declared invariants, and after the native verifiers
/// of the ops around it.
pub trait Verify: Send + Sync {
    /// Fails if `op` is malformed.
    fn verify(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic>;
}
interface!(Verify);

/// A check of an op that shares work with the checks of other ops. It runs after the op's native verifier.
pub trait VerifyWithMemo: Send + Sync {
    /// Fails if `op` is malformed.
    fn verify(&self, ir: &Ir, op: Op, memo: &mut Memo) -> Result<(), Diagnostic>;
}
interface!(VerifyWithMemo);

/// What checks have found out so far in one run of the verifier.
#[derive(Default)]
pub struct Memo(Vec<Box<dyn std::any::Any>>);

impl Memo {
    /// The entry of type `T`, which starts as its default.
    pub fn get<T: Default + 'static>(&mut self) -> &mut T {
        if !self.0.iter().any(|entry| entry.is::<T>()) {
            self.0.push(Box::new(T::default()));
        }
        self.0.iter_mut().find_map(|entry| entry.downcast_mut()).expect("the entry exists by now")
    }
}

/// An op that refers to symbols.
pub trait SymbolUser: Send + Sync {
    /// Fails if a symbol is missing or does not suit `op`.
    fn verify_symbol_uses(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic>;
}
interface!(SymbolUser, verify = <dyn SymbolUser>::verify_symbol_uses);

/// A dialect that checks the discardable attributes that carry its prefix.
pub trait VerifyDiscardable: Send + Sync {
    /// Fails if `op` must not carry `value` under `name`.
    fn verify(&self, ir: &Ir, op: Op, name: Name, value: Attribute) -> Result<(), Diagnostic>;

    /// Fails if an argument or a result of the function `op` must not carry `value` under `name`.
    fn verify_in_signature(&self, _ir: &Ir, _op: Op, _name: Name, _value: Attribute) -> Result<(), Diagnostic> {
        Ok(())
    }
}
interface!(VerifyDiscardable);

/// Checks `root` and all that it holds. Where it holds isolated ops, such as functions, the first error of each is
/// reported; otherwise the first error.
pub fn verify(ir: &Ir, root: Op) -> Result<(), VerifyError> {
    let children: Vec<Op> = root.regions(ir).into_iter().flat_map(|region| region.ops(ir)).collect();
    let units: Vec<&[Op]> = children.split_inclusive(|op| op.has_trait(ir, Trait::IsolatedFromAbove)).collect();
    let is_large =
        units.len() > 1 && ir.op_indices().len() >= PARALLEL_OPS && root.walk(ir).nth(PARALLEL_OPS).is_some();
    let pool = if is_large { ir.context().thread_pool() } else { None };
    let each_unit = |phase: fn(&Ir, &[Op], &Dominance) -> Result<(), Diagnostic>| {
        let errors: Vec<Diagnostic> = if let Some(pool) = pool {
            let results = units.par_iter().map_init(Dominance::new, |dominance, unit| phase(ir, unit, dominance).err());
            pool.install(|| results.flatten_iter().collect())
        } else {
            let dominance = Dominance::new();
            units.iter().filter_map(|unit| phase(ir, unit, &dominance).err()).collect()
        };
        if errors.is_empty() { Ok(()) } else { Err(VerifyError(errors)) }
    };
    structure::check(ir, root)?;
    each_unit(|ir, ops, _| ops.iter().try_for_each(|op| op.walk(ir).try_for_each(|op| structure::check(ir, op))))?;
    let models = ir.context().models_of(root.def(ir));
    check_natively(ir, root, models)?;
    each_unit(check_meaning)?;
    models.verify(ir, root).map_err(VerifyError::from)
}

fn check_meaning(ir: &Ir, ops: &[Op], dominance: &Dominance) -> Result<(), Diagnostic> {
    let (mut holders, mut memo) = (Vec::new(), Memo::default());
    let mut check = |op: Op| {
        let models = ir.context().models_of(op.def(ir));
        references::check_operands(ir, op, dominance)?;
        check_natively(ir, op, models)?;
        if let Some(check) = models.get::<dyn VerifyWithMemo>() {
            check.verify(ir, op, &mut memo)?;
        }
        if op.region_count(ir) > 0 {
            holders.push((op, models));
            return Ok(());
        }
        models.verify(ir, op)
    };
    ops.iter().try_for_each(|op| op.walk(ir).try_for_each(&mut check))?;
    holders.into_iter().rev().try_for_each(|(op, models)| models.verify(ir, op))
}

#[inline]
fn check_natively(ir: &Ir, op: Op, models: Layered) -> Result<(), Diagnostic> {
    if op.has_trait(ir, Trait::SymbolTable) {
        references::check_symbol_table(ir, op)?;
    }
    if let Some(native) = models.get::<dyn Verify>() {
        native.verify(ir, op)?;
    }
    for &(name, value) in op.discardable_if_any(ir).map_or(&[][..], |attributes| attributes.entries()) {
        if let Some((dialect, _)) = name.split_once('.')
            && let Some(owner) = ir.context().dialect_interface::<dyn VerifyDiscardable>(dialect.into())
        {
            owner.verify(ir, op, name, value)?;
        }
    }
    Ok(())
}
