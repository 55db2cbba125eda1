//! Which dialects exist, and which models implement their interfaces.

use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::definition::op_key;
use crate::interface::{Layered, NO_MODELS};
use crate::{
    Attribute, DialectDef, DialectSource, Interface, InterfaceId, Model, Models, Name, OpDef, ParametricDef, Type,
};

/// Worker threads recurse on nesting as deeply as the main thread does. Untouched stack costs no memory.
const WORKER_STACK_BYTES: usize = 256 << 20;

/// The dialects, external interface models and settings under which IR is read and transformed.
///
/// A context is set up first and then shared. To vary one, clone it: changes to a clone stay there.
///
/// Models are attached to a *subject*, given by name, whose dialect need not be loaded or even registered:
/// `arith.addi` is an op, `!geo.point` a type, `#geo.at` an attribute and `arith` a dialect. The builtin types and
/// attributes go by [`Type::kind_name`] and [`Attribute::kind_name`], as in `!builtin.integer`.
#[derive(Clone, Default)]
pub struct Context {
    dialects: FxHashMap<Name, &'static dyn DialectSource>,
    /// By [`op_key`].
    op_models: Vec<Models>,
    type_models: FxHashMap<Name, Models>,
    attribute_models: FxHashMap<Name, Models>,
    dialect_models: FxHashMap<Name, Models>,
    allows_unregistered: bool,
    threads: Option<NonZeroUsize>,
    pool: Arc<OnceLock<Option<rayon::ThreadPool>>>,
}

impl Context {
    /// A context with no dialects.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a dialect and those that it depends on. Each is loaded at its first use.
    /// Returns false, and changes nothing, if a dialect of that name is already there.
    pub fn register(&mut self, dialect: &'static dyn DialectSource) -> bool {
        let name = Name::new(dialect.name());
        if self.dialects.contains_key(&name) {
            return false;
        }
        self.dialects.insert(name, dialect);
        for dependency in dialect.dependencies() {
            self.register(dependency);
        }
        true
    }

    /// The names of the registered dialects, sorted.
    pub fn dialect_names(&self) -> Vec<Name> {
        let mut names: Vec<Name> = self.dialects.keys().copied().collect();
        names.sort();
        names
    }

    /// The dialect called `name`, loaded if it was not yet.
    pub fn dialect(&self, name: impl Into<Name>) -> Option<&'static DialectDef> {
        self.dialects.get(&name.into()).map(|source| source.definition())
    }

    /// The definition of the op called `name`, such as `arith.addi`.
    pub fn op_def(&self, name: &str) -> Option<&'static OpDef> {
        self.dialect(name.split_once('.')?.0)?.op(name)
    }

    /// The definition of the type called `name`, such as `llvm.ptr`, for [`Type::dialect`].
    pub fn type_def(&self, name: &str) -> Option<&'static ParametricDef> {
        self.parametric_def(true, name)
    }

    /// The definition of the attribute called `name`, such as `arith.fastmath`, for [`Attribute::dialect`].
    pub fn attribute_def(&self, name: &str) -> Option<&'static ParametricDef> {
        self.parametric_def(false, name)
    }

    fn parametric_def(&self, is_type: bool, name: &str) -> Option<&'static ParametricDef> {
        let (dialect, mnemonic) = name.split_once('.')?;
        Some(self.dialect(dialect)?.parametric(is_type, mnemonic)?.def())
    }

    /// Whether ops, types and attributes of unknown dialects pass through.
    pub fn allows_unregistered(&self) -> bool {
        self.allows_unregistered
    }

    /// Lets ops, types and attributes of unknown dialects pass through, or refuses them.
    pub fn set_allows_unregistered(&mut self, allowed: bool) {
        self.allows_unregistered = allowed;
    }

    /// Sets how many threads may work on the IR. The default is one for each core. Results do not depend on it.
    pub fn set_threads(&mut self, threads: NonZeroUsize) {
        self.threads = Some(threads);
        self.pool = Arc::default();
    }

    /// The worker threads, started by the first call, or `None` if work is to stay on the caller's thread.
    #[doc(hidden)]
    pub fn thread_pool(&self) -> Option<&rayon::ThreadPool> {
        let start = || {
            let threads = self.threads.or_else(|| std::thread::available_parallelism().ok())?.get();
            let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(WORKER_STACK_BYTES);
            (threads > 1).then(|| builder.build().ok())?
        };
        self.pool.get_or_init(start).as_ref()
    }

    /// Makes `model` the implementation of `I` for `subject`, in place of any other.
    pub fn attach<I: Interface + ?Sized>(&mut self, subject: &str, model: &'static I) {
        self.attach_model(subject, &Model::new(model));
    }

    /// Like [`Context::attach`], for a model whose interface is known only at run time.
    pub fn attach_model(&mut self, subject: &str, model: &Model) {
        self.models_mut(subject).attach(model);
    }

    /// Declares that `subject` will get a model of the named interface. Asking for it before then is an error.
    pub fn promise(&mut self, subject: &str, interface: &str) {
        self.models_mut(subject).promise(InterfaceId::named(interface));
    }

    /// Takes the named interface away from `subject`, in this context.
    pub fn detach(&mut self, subject: &str, interface: &str) {
        self.models_mut(subject).remove(InterfaceId::named(interface));
    }

    fn models_mut(&mut self, subject: &str) -> &mut Models {
        if let Some(name) = subject.strip_prefix('!') {
            self.type_models.entry(name.into()).or_default()
        } else if let Some(name) = subject.strip_prefix('#') {
            self.attribute_models.entry(name.into()).or_default()
        } else if subject.contains('.') {
            let key = op_key(subject.into());
            if self.op_models.len() <= key {
                self.op_models.resize_with(key + 1, Models::default);
            }
            &mut self.op_models[key]
        } else {
            self.dialect_models.entry(subject.into()).or_default()
        }
    }

    #[inline]
    pub(crate) fn models_of<'a>(&'a self, def: &'a OpDef) -> Layered<'a> {
        Layered {
            subject: def.name(),
            defined: def.models(),
            attached: self.op_models.get(def.key()).unwrap_or(&NO_MODELS),
        }
    }

    /// The model of `I` for ops defined by `def`.
    #[inline]
    pub fn op_interface<I: Interface + ?Sized>(&self, def: &OpDef) -> Option<&'static I> {
        self.models_of(def).get()
    }

    /// The names of the interfaces that ops defined by `def` implement, sorted.
    pub fn implemented_interfaces(&self, def: &OpDef) -> Vec<Name> {
        self.models_of(def).names(false)
    }

    /// The names of the interfaces that are promised for `def` and have no model yet, sorted.
    pub fn promised_interfaces(&self, def: &OpDef) -> Vec<Name> {
        self.models_of(def).names(true)
    }

    /// The model of `I` for a dialect.
    pub fn dialect_interface<I: Interface + ?Sized>(&self, dialect: Name) -> Option<&'static I> {
        let defined = self.dialect(dialect).map_or(&NO_MODELS, DialectDef::models);
        Layered { subject: dialect, defined, attached: self.dialect_models.get(&dialect).unwrap_or(&NO_MODELS) }.get()
    }

    /// Whether any dialect that is loaded by now has a model of `I`.
    pub fn may_implement<I: Interface + ?Sized>(&self) -> bool {
        let loaded = self.dialects.values().filter_map(|source| source.loaded()).map(DialectDef::models);
        loaded.chain(self.dialect_models.values()).any(|models| models.implements(I::id()))
    }

    /// The model of `I` for the types or attributes defined by `def`.
    pub fn parametric_interface<I: Interface + ?Sized>(&self, def: &ParametricDef) -> Option<&'static I> {
        let entry = self.dialect(def.dialect()).and_then(|dialect| dialect.parametric(def.is_type(), &def.mnemonic()));
        let table = if def.is_type() { &self.type_models } else { &self.attribute_models };
        let subject = def.full_name();
        let defined = entry.map_or(&NO_MODELS, |entry| entry.models());
        Layered { subject, defined, attached: table.get(&subject).unwrap_or(&NO_MODELS) }.get()
    }

    /// The model of `I` for a type.
    pub fn type_interface<I: Interface + ?Sized>(&self, ty: Type) -> Option<&'static I> {
        match ty.as_dialect() {
            Some((def, _)) => self.parametric_interface(def),
            None => builtin_interface(&self.type_models, ty.kind_name()),
        }
    }

    /// The model of `I` for an attribute.
    pub fn attribute_interface<I: Interface + ?Sized>(&self, attribute: Attribute) -> Option<&'static I> {
        match attribute.as_dialect() {
            Some((def, _)) => self.parametric_interface(def),
            None => builtin_interface(&self.attribute_models, attribute.kind_name()),
        }
    }
}

fn builtin_interface<I: Interface + ?Sized>(table: &FxHashMap<Name, Models>, kind: &str) -> Option<&'static I> {
    if table.is_empty() {
        return None;
    }
    let subject = Name::new(kind);
    Layered { subject, defined: &NO_MODELS, attached: table.get(&subject)? }.get()
}
