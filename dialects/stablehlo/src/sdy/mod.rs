//! The sharding annotations in JAX's bytecode. They change no value, and JAX adds some to programs for one device too, so
//! they are dropped as a file is read.

use terrace_bytecode::{Decoder, DialectBytecode, Origin, Result, RetiredOp};
use terrace_dialects_base::builtin::{self, UnrealizedConversionCast};
use terrace_interfaces::{Function, Side};
use terrace_ir::{Attribute, Diagnostic, Dictionary, Name, Op, OpDef, OpState, Rewriter, TypedOp};
use terrace_irdl::{Natives, Source, StaticDialect};

use crate::vhlo::erase_if_identity;

const SOURCE: Source = Source::new("sdy", "sdy.irdl", include_str!("sdy.irdl"));

pub(crate) static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&builtin::DIALECT], bind);

const SHARDING: &str = "sdy.sharding";

fn bind(natives: &mut Natives) {
    natives.model::<dyn DialectBytecode>("sdy", &Annotations);
}

/// Reads each attribute as `unit`, and each op as a cast that does nothing.
struct Annotations;

impl DialectBytecode for Annotations {
    fn retired_op(&self, name: &str) -> Option<Box<dyn RetiredOp>> {
        let properties: &[&str] = match name {
            "mesh" => &["mesh", "sym_name"],
            "sharding_constraint" | "reshard" => &["sharding"],
            _ => return None,
        };
        Some(Box::new(Identity(properties.iter().copied().map(Name::new).collect())))
    }

    fn read_attribute(&self, decoder: &mut Decoder) -> Result<Option<Attribute>> {
        decoder.skip_rest().map(|()| Some(Attribute::unit()))
    }

    fn upgrade(&self, rw: &mut Rewriter, module: Op, _: Origin) -> Result<(), Diagnostic> {
        let revision = rw.revision();
        for op in module.post_order(rw) {
            drop_shardings(rw, op);
            erase_if_identity(rw, op);
        }
        if rw.revision() != revision {
            rw.emit(Diagnostic::warning(module.location(rw), "the sharding annotations of this module were dropped"));
        }
        Ok(())
    }
}

fn drop_shardings(rw: &mut Rewriter, op: Op) {
    let is_sharded = |attributes: Dictionary| attributes.get(SHARDING).is_some_and(Attribute::is_unit);
    if is_sharded(op.discardable(rw)) {
        rw.set_attribute(op, SHARDING, None);
    }
    let Some(function) = op.interface::<dyn Function>(rw) else { return };
    for side in [Side::Arguments, Side::Results] {
        let stored = op.attribute(rw, side.attribute_name()).and_then(Attribute::as_array).unwrap_or_default();
        let all: Vec<Dictionary> = stored.iter().filter_map(|attributes| attributes.as_dictionary()).collect();
        if all.iter().copied().any(is_sharded) {
            function.set_all_attrs(rw, op, side, &all.iter().map(|one| one.without(SHARDING)).collect::<Vec<_>>());
        }
    }
}

/// An op with these properties, which gives its operands.
struct Identity(Vec<Name>);

impl RetiredOp for Identity {
    fn successor(&self) -> &'static OpDef {
        UnrealizedConversionCast::definition()
    }

    fn property_names(&self) -> &[Name] {
        &self.0
    }

    fn convert(&self, _: &[Attribute], _: &mut OpState) -> Result {
        Ok(())
    }
}
