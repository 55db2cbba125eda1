//! The definition of a dialect.

use std::any::Any;

use rustc_hash::FxHashMap;

use super::{Docs, OpDef};
use crate::{Models, Name, ParametricDef};

/// A dialect that a [`Context`](crate::Context) can load when it is first needed.
pub trait DialectSource: Sync {
    /// The dialect's name, without loading it.
    fn name(&self) -> &str;

    /// The dialects whose definitions this one's refer to.
    fn dependencies(&self) -> Vec<&'static dyn DialectSource> {
        Vec::new()
    }

    /// The dialect. Every call gives the same one.
    fn definition(&'static self) -> &'static DialectDef;

    /// The dialect, unless that would take loading it.
    fn loaded(&'static self) -> Option<&'static DialectDef> {
        Some(self.definition())
    }
}

/// A type or an attribute of a dialect.
pub struct ParametricEntry {
    def: &'static ParametricDef,
    models: Models,
    docs: Docs,
}

impl ParametricEntry {
    /// Bundles a definition with its models and docs.
    #[doc(hidden)]
    pub fn new(def: &'static ParametricDef, models: Models, docs: Docs) -> Self {
        Self { def, models, docs }
    }

    /// What its instances point to.
    pub fn def(&self) -> &'static ParametricDef {
        self.def
    }

    /// The models that the definition itself gives.
    #[doc(hidden)]
    pub fn models(&self) -> &Models {
        &self.models
    }

    /// Its summary, description and examples.
    pub fn docs(&self) -> &Docs {
        &self.docs
    }
}

/// The parts of a [`DialectDef`].
#[derive(Default)]
pub struct DialectSchema {
    /// In the order they were defined.
    pub ops: Vec<&'static OpDef>,
    /// Types and attributes, in the order they were defined.
    pub parametrics: Vec<ParametricEntry>,
    /// Whether the dialect has ops, types or attributes besides these, which pass through as unregistered ones do.
    pub allows_unknown: bool,
    /// The version that bytecode records, most significant number first; empty if it has none.
    pub version: Vec<u64>,
    /// The dialect interfaces that it implements.
    pub models: Models,
    /// For readers.
    pub docs: Docs,
    /// What the definition was made from, for the loader of dialects that refer to this one, and for tools.
    pub origin: Option<Box<dyn Any + Send + Sync>>,
}

/// A named set of ops, types and attributes.
pub struct DialectDef {
    name: Name,
    ops_by_name: FxHashMap<&'static str, &'static OpDef>,
    schema: DialectSchema,
}

impl DialectDef {
    /// Defines the dialect called `name`.
    #[doc(hidden)]
    pub fn define(name: Name, schema: DialectSchema) -> &'static Self {
        let ops_by_name = schema.ops.iter().map(|&op| (op.name().as_str(), op)).collect();
        Box::leak(Box::new(Self { name, ops_by_name, schema }))
    }

    /// The prefix of its ops, types and attributes.
    pub fn name(&self) -> Name {
        self.name
    }

    /// Its ops, in the order they were defined.
    #[inline]
    pub fn ops(&self) -> &[&'static OpDef] {
        &self.schema.ops
    }

    /// The op with this full name, such as `arith.addi`.
    pub fn op(&self, name: &str) -> Option<&'static OpDef> {
        self.ops_by_name.get(name).copied()
    }

    /// Its types and attributes, in the order they were defined.
    pub fn parametrics(&self) -> &[ParametricEntry] {
        &self.schema.parametrics
    }

    /// The type, or else the attribute, with this mnemonic.
    pub fn parametric(&self, is_type: bool, mnemonic: &str) -> Option<&ParametricEntry> {
        self.parametrics().iter().find(|entry| entry.def.is_type() == is_type && entry.def.mnemonic() == mnemonic)
    }

    /// Whether it has ops, types or attributes that are not defined here. Those pass through where unregistered
    /// dialects do.
    pub fn allows_unknown(&self) -> bool {
        self.schema.allows_unknown
    }

    /// The version that bytecode records, most significant number first; empty if it has none.
    pub fn version(&self) -> &[u64] {
        &self.schema.version
    }

    /// The models that the definition itself gives.
    #[doc(hidden)]
    pub fn models(&self) -> &Models {
        &self.schema.models
    }

    /// Its summary, description and examples.
    pub fn docs(&self) -> &Docs {
        &self.schema.docs
    }

    /// What the definition was made from, if that is a `T`.
    #[doc(hidden)]
    pub fn origin<T: Any>(&self) -> Option<&T> {
        self.schema.origin.as_ref()?.downcast_ref()
    }
}

impl DialectSource for DialectDef {
    fn name(&self) -> &str {
        &self.name
    }

    fn definition(&'static self) -> &'static DialectDef {
        self
    }
}
