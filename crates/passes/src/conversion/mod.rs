//! Dialect conversion: rewriting ops until all are legal, while their types change. See docs/conversion.md.
//!
//! A pattern changes the IR at once. Wherever a converted value meets one that is not converted yet, a cast stands
//! between them; the casts that have not cancelled out by the end are materialized.

mod casts;
mod converter;
mod legalize;
mod pattern;
mod structural;
mod target;
mod types;

use rustc_hash::FxHashMap;
use terrace_interfaces::function_name;
use terrace_ir::{Diagnostic, Ir, Name, Op, PatternRoot, Rewriter};

pub(crate) use casts::is_conversion_cast;
pub use converter::Converter;
use legalize::{Completeness, legalize_all};
pub use pattern::{ConversionPattern, Converted, Operands, Refusal};
use target::{Legality, Target};
pub use types::TypeConverter;

/// What is legal, how types change, and the patterns that get there.
///
/// A *subject* is the name of an op, such as `arith.addi`, the name of a dialect, or `*` for all other ops.
#[derive(Default)]
pub struct Conversion {
    types: TypeConverter,
    target: Target,
    /// By the name of their root; under `None`, those for any op.
    patterns: FxHashMap<Option<Name>, Vec<ConversionPattern>>,
}

impl Conversion {
    /// A conversion with no patterns, in which nothing is known to be legal or illegal.
    pub fn new(types: TypeConverter) -> Self {
        Self { types, ..Self::default() }
    }

    /// The ops of these subjects may stay.
    pub fn legal(&mut self, subjects: &[&str]) -> &mut Self {
        subjects.iter().for_each(|subject| self.target.set(subject, Legality::Legal));
        self
    }

    /// The ops of these subjects must go.
    pub fn illegal(&mut self, subjects: &[&str]) -> &mut Self {
        subjects.iter().for_each(|subject| self.target.set(subject, Legality::Illegal));
        self
    }

    /// An op of `subject` may stay if `is_legal` says so, and must go or change otherwise.
    pub fn legal_if(
        &mut self,
        subject: &str,
        is_legal: impl Fn(&Ir, Op, &TypeConverter) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.target.set(subject, Legality::Dynamic(Box::new(is_legal)));
        self
    }

    /// The ops called `name` may stay, with all that they hold.
    pub fn legal_with_contents(&mut self, name: &str) -> &mut Self {
        self.target.set(name, Legality::WithContents);
        self
    }

    /// Adds a function as a pattern. Its first parameter gives the root op, and its name the pattern's.
    pub fn add<T: PatternRoot, F>(&mut self, convert: F) -> &mut ConversionPattern
    where
        F: Fn(T, &Operands, &mut Converter) -> Converted + Send + Sync + 'static,
    {
        let name = function_name(std::any::type_name::<F>());
        let pattern = ConversionPattern::new(name, move |op, operands, rw| convert(T::from_root(op), operands, rw));
        self.patterns.entry(T::ROOT.map(Name::new)).or_default().push_mut(pattern)
    }

    /// Adds a function of any op as a pattern for the ops called `root`.
    pub fn add_for<F>(&mut self, root: &str, convert: F) -> &mut ConversionPattern
    where
        F: Fn(Op, &Operands, &mut Converter) -> Converted + Send + Sync + 'static,
    {
        let pattern = ConversionPattern::new(function_name(std::any::type_name::<F>()), convert);
        self.patterns.entry(Some(root.into())).or_default().push_mut(pattern)
    }

    /// Converts the types that functions, calls, branches, ops with control flow in their regions and the terminators
    /// of those pass along. Such an op is illegal until that is done, unless there is a rule for its very name.
    pub fn convert_structure(&mut self) -> &mut Self {
        self.target.converts_structure = true;
        self
    }

    /// Converts what `root` holds, and `root` itself if that can be done in place. Fails, with nothing changed, if an
    /// illegal op remains. An op that is neither legal nor illegal is converted if it can be.
    pub fn apply_partially(&self, rw: &mut Rewriter, root: Op) -> Result<(), Diagnostic> {
        legalize_all(self, rw, root, Completeness::Partial)
    }

    /// Like [`Conversion::apply_partially`], but each op inside `root` must end up legal.
    pub fn apply_fully(&self, rw: &mut Rewriter, root: Op) -> Result<(), Diagnostic> {
        legalize_all(self, rw, root, Completeness::Full)
    }
}
