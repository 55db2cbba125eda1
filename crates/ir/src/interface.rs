//! Interfaces: Rust traits that ops, types, attributes and dialects implement through stateless models.

use std::any::Any;
use std::sync::{Mutex, PoisonError};

use crate::{Diagnostic, Ir, Name, Op};

type InterfaceVerifier<I> = fn(&I, &Ir, Op) -> Result<(), Diagnostic>;

/// A trait object type that can be looked up on an op, a type, an attribute or a dialect.
/// Implement it with [`interface!`](crate::interface).
pub trait Interface: Send + Sync + 'static {
    /// The name by which definitions declare and promise it.
    const NAME: &'static str;

    /// Its number in the tables.
    fn id() -> InterfaceId;

    /// Checks what the interface demands of every op that implements it.
    const VERIFY: Option<InterfaceVerifier<Self>> = None;

    /// The models that `model` also is, for the interfaces that this one extends.
    fn inherited(_model: &'static Self) -> Vec<Model> {
        Vec::new()
    }
}

/// Makes a trait an [`Interface`]. The trait needs `Send + Sync` as supertraits.
///
/// ```ignore
/// interface!(LoopLike);
/// interface!(Function, extends = [Callable], verify = verify_function);
/// ```
///
/// `verify` names a `fn(&dyn Function, &Ir, Op) -> Result<(), Diagnostic>`, which the verifier runs on each op that
/// implements the interface, after the op's own verifier and those of its nested ops.
#[macro_export]
macro_rules! interface {
    ($name:ident $(, extends = [$($parent:path),*])? $(, verify = $verify:expr)?) => {
        impl $crate::Interface for dyn $name {
            const NAME: &'static str = stringify!($name);

            #[inline]
            fn id() -> $crate::InterfaceId {
                static ID: ::std::sync::LazyLock<$crate::InterfaceId> =
                    ::std::sync::LazyLock::new(|| $crate::InterfaceId::named(stringify!($name)));
                *ID
            }

            $(const VERIFY: Option<fn(&Self, &$crate::Ir, $crate::Op) -> Result<(), $crate::Diagnostic>> =
                Some(|model, ir, op| $verify(model, ir, op));)?

            $(fn inherited(model: &'static Self) -> Vec<$crate::Model> {
                vec![$($crate::Model::new::<dyn $parent>(model)),*]
            })?
        }
    };
}

static INTERFACE_NAMES: Mutex<Vec<Name>> = Mutex::new(Vec::new());

/// The number of an interface, which follows from its name alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InterfaceId(usize);

impl InterfaceId {
    /// The number of the interface called `name`, whether or not its trait is linked in.
    pub fn named(name: &str) -> Self {
        let (name, mut names) = (Name::new(name), INTERFACE_NAMES.lock().unwrap_or_else(PoisonError::into_inner));
        Self(names.iter().position(|&known| known == name).unwrap_or_else(|| {
            names.push(name);
            names.len() - 1
        }))
    }

    /// The interface's name.
    pub fn name(self) -> Name {
        INTERFACE_NAMES.lock().unwrap_or_else(PoisonError::into_inner)[self.0]
    }
}

type Erased = &'static (dyn Any + Send + Sync);
type ErasedVerifier = fn(Erased, &Ir, Op) -> Result<(), Diagnostic>;

/// An implementation of some interface.
#[derive(Clone)]
pub struct Model {
    id: InterfaceId,
    /// Holds a `&'static dyn TheInterface`.
    object: Erased,
    verify: Option<ErasedVerifier>,
    inherited: Vec<Model>,
}

impl Model {
    /// `model` as an implementation of `I`, and of the interfaces that `I` extends.
    #[inline(never)]
    pub fn new<I: Interface + ?Sized>(model: &'static I) -> Self {
        let verify: ErasedVerifier = |object, ir, op| I::VERIFY.map_or(Ok(()), |check| check(unerase(object), ir, op));
        Self {
            id: I::id(),
            object: Box::leak(Box::new(model)),
            verify: I::VERIFY.map(|_| verify),
            inherited: I::inherited(model),
        }
    }

    /// Like [`Model::new`], for a model with data. It lives as long as the process.
    pub fn owned<I: Interface + ?Sized>(model: Box<I>) -> Self {
        Self::new::<I>(Box::leak(model))
    }

    /// The interface that it implements.
    pub fn interface(&self) -> InterfaceId {
        self.id
    }
}

#[inline]
fn unerase<I: Interface + ?Sized>(object: Erased) -> &'static I {
    object.downcast_ref::<&'static I>().unwrap_or_else(|| panic!("two different interfaces are named {}", I::NAME))
}

#[derive(Clone, Copy, Default)]
enum Slot {
    #[default]
    Unset,
    Removed,
    Promised,
    Implemented(Erased),
}

/// The models of one op, type, attribute or dialect, in a dense table by interface.
#[derive(Clone, Default)]
pub struct Models {
    slots: Vec<Slot>,
    /// In the order they were added, which, unlike that of `slots`, is the same in every run.
    verifiers: Vec<(InterfaceId, Erased, ErasedVerifier)>,
}

impl Models {
    /// Adds a model, in place of any earlier one for its interface.
    pub fn attach(&mut self, model: &Model) {
        model.inherited.iter().for_each(|inherited| self.attach(inherited));
        self.set(model.id, Slot::Implemented(model.object));
        self.verifiers.extend(model.verify.map(|verify| (model.id, model.object, verify)));
    }

    /// Declares that a model will be attached before the interface is used. An attached model stays.
    pub fn promise(&mut self, interface: InterfaceId) {
        if !matches!(self.slot(interface), Slot::Implemented(_)) {
            self.set(interface, Slot::Promised);
        }
    }

    /// Whether a model for `interface` is attached, rather than promised or absent.
    pub fn implements(&self, interface: InterfaceId) -> bool {
        matches!(self.slot(interface), Slot::Implemented(_))
    }

    /// The attached model of `I`.
    #[inline]
    pub fn get<I: Interface + ?Sized>(&self) -> Option<&'static I> {
        match self.slot(I::id()) {
            Slot::Implemented(object) => Some(unerase(object)),
            _ => None,
        }
    }

    pub(crate) fn remove(&mut self, interface: InterfaceId) {
        self.set(interface, Slot::Removed);
    }

    fn set(&mut self, interface: InterfaceId, slot: Slot) {
        if self.slots.len() <= interface.0 {
            self.slots.resize(interface.0 + 1, Slot::Unset);
        }
        self.slots[interface.0] = slot;
        self.verifiers.retain(|verifier| verifier.0 != interface);
    }

    #[inline]
    fn slot(&self, interface: InterfaceId) -> Slot {
        self.slots.get(interface.0).copied().unwrap_or_default()
    }
}

/// A definition's own models under what a context has attached, promised or removed.
#[derive(Clone, Copy)]
pub(crate) struct Layered<'a> {
    pub subject: Name,
    pub defined: &'a Models,
    pub attached: &'a Models,
}

pub(crate) static NO_MODELS: Models = Models { slots: Vec::new(), verifiers: Vec::new() };

impl Layered<'_> {
    #[inline]
    fn slot(self, interface: InterfaceId) -> Slot {
        match (self.attached.slot(interface), self.defined.slot(interface)) {
            (Slot::Unset, defined) | (Slot::Promised, defined @ Slot::Implemented(_)) => defined,
            (attached, _) => attached,
        }
    }

    /// Panics on a broken promise, since the answer "no" would silently turn a transformation off.
    #[inline]
    pub fn get<I: Interface + ?Sized>(self) -> Option<&'static I> {
        match self.slot(I::id()) {
            Slot::Implemented(object) => Some(unerase(object)),
            Slot::Promised => broken_promise(self.subject, I::NAME),
            Slot::Unset | Slot::Removed => None,
        }
    }

    /// The interfaces that are implemented, or else those that are only promised, sorted by name.
    pub fn names(self, promised: bool) -> Vec<Name> {
        let wanted = |id: &InterfaceId| match self.slot(*id) {
            Slot::Implemented(_) => !promised,
            Slot::Promised => promised,
            Slot::Unset | Slot::Removed => false,
        };
        let ids = (0..self.defined.slots.len().max(self.attached.slots.len())).map(InterfaceId);
        let mut names: Vec<Name> = ids.filter(wanted).map(InterfaceId::name).collect();
        names.sort();
        names
    }

    #[inline]
    pub fn verify(self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        let kept = |id| matches!(self.attached.slot(id), Slot::Unset | Slot::Promised);
        let defined = self.defined.verifiers.iter().filter(|verifier| kept(verifier.0));
        defined.chain(&self.attached.verifiers).try_for_each(|&(_, object, verify)| verify(object, ir, op))
    }
}

#[cold]
fn broken_promise(subject: Name, interface: &str) -> ! {
    panic!("'{subject}' promises the interface {interface}, but no model of it was attached")
}
