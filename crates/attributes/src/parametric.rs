//! Definitions of the types and attributes that dialects add.

use std::any::Any;
use std::fmt;
use std::sync::OnceLock;

use crate::storage::identified_by_address;
use crate::{AttrPrinter, Attribute, Name, Role, Type};

/// What the instances of a [`ParametricDef`] look like and must satisfy.
pub trait ParametricBehavior: Any + Send + Sync {
    /// Prints what follows the mnemonic.
    fn print(&self, parameters: &[Attribute], printer: &mut AttrPrinter);

    /// Says what is wrong with the parameters, if anything.
    fn verify(&self, parameters: &[Attribute]) -> Result<(), String>;

    /// The type of the value that an attribute stands for.
    fn value_type(&self, _parameters: &[Attribute]) -> Option<Type> {
        None
    }

    /// The builtin kind that an instance acts as.
    fn role(&self, _parameters: &[Attribute]) -> Option<Role> {
        None
    }

    /// Whether the definition lists the interface called `name`.
    fn declares(&self, _name: &str) -> bool {
        false
    }

    /// The name of the alias under which an instance would like to be printed.
    fn alias(&self, _parameters: &[Attribute]) -> Option<String> {
        None
    }
}

/// A dialect's type or attribute, whose instances differ by their parameters. Definitions compare by address.
pub struct ParametricDef {
    is_type: bool,
    dialect: Name,
    mnemonic: Name,
    full_name: Name,
    parameter_names: Vec<Name>,
    behavior: OnceLock<Box<dyn ParametricBehavior>>,
}

identified_by_address!(ParametricDef, def => def);

impl ParametricDef {
    /// A new definition, which lives as long as the process.
    #[doc(hidden)]
    pub fn define(is_type: bool, dialect: Name, mnemonic: Name, parameter_names: Vec<Name>) -> &'static Self {
        let full_name = Name::new(&format!("{dialect}.{mnemonic}"));
        Box::leak(Box::new(Self { is_type, dialect, mnemonic, full_name, parameter_names, behavior: OnceLock::new() }))
    }

    /// Whether it defines a type rather than an attribute.
    pub fn is_type(&self) -> bool {
        self.is_type
    }

    /// `geo`, for `!geo.point`.
    pub fn dialect(&self) -> Name {
        self.dialect
    }

    /// `point`, for `!geo.point`.
    pub fn mnemonic(&self) -> Name {
        self.mnemonic
    }

    /// `geo.point`, for `!geo.point`.
    pub fn full_name(&self) -> Name {
        self.full_name
    }

    /// The names of the parameters, in order.
    pub fn parameter_names(&self) -> &[Name] {
        &self.parameter_names
    }

    /// Gives it its syntax and invariants. Until then, parameters print as a list in angle brackets.
    ///
    /// # Panics
    /// If it already has a behavior.
    #[doc(hidden)]
    pub fn set_behavior(&self, behavior: Box<dyn ParametricBehavior>) {
        assert!(self.behavior.set(behavior).is_ok(), "the behavior of {self:?} is set twice");
    }

    /// Its syntax and invariants, once they are set.
    #[inline]
    #[doc(hidden)]
    pub fn behavior(&self) -> Option<&dyn ParametricBehavior> {
        self.behavior.get().map(Box::as_ref)
    }
}

impl fmt::Debug for ParametricDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_type { '!' } else { '#' }, self.full_name)
    }
}
