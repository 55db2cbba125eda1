//! The definition of an op.

use std::ops::Range;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Docs, Trait};
use crate::{Attribute, Invariant, Models, Name, SYMBOL_NAME};

/// The property that holds the length of each operand group, where the lengths don't follow from the total.
pub const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
/// The property that holds the length of each result group, where the lengths don't follow from the total.
pub const RESULT_SEGMENTS: &str = "resultSegmentSizes";

/// How many members a [`Group`] has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
}

/// A named run of an op's operands, results, regions or successors.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub(crate) name: Name,
    pub(crate) arity: Arity,
}

/// Whether an op must carry a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It must.
    Required,
    /// It may lack it. Readers then assume the default, if there is one.
    Optional,
    /// It is given the default when it is created without it.
    Defaulted,
}

/// An inherent attribute of an op.
#[derive(Clone, Copy, Debug)]
pub struct PropertyDef {
    pub(crate) name: Name,
    pub(crate) presence: Presence,
    pub(crate) default: Option<Attribute>,
}

impl PropertyDef {
    /// A property as a definition declares it.
    #[doc(hidden)]
    pub const fn new(name: Name, presence: Presence, default: Option<Attribute>) -> Self {
        Self { name, presence, default }
    }

    /// Its name in the generic form.
    pub fn name(&self) -> Name {
        self.name
    }

    /// Whether the op must carry it.
    pub fn presence(&self) -> Presence {
        self.presence
    }

    /// Its value where none is given.
    pub fn default(&self) -> Option<Attribute> {
        self.default
    }
}

/// The parts of an [`OpDef`].
#[derive(Default)]
pub struct OpSchema {
    /// In order.
    pub operands: Vec<Group>,
    /// In order.
    pub results: Vec<Group>,
    /// In order.
    pub regions: Vec<Group>,
    /// In order.
    pub successors: Vec<Group>,
    /// Sorted by name, which is the order of the slots. Includes [`OPERAND_SEGMENTS`] and [`RESULT_SEGMENTS`].
    pub properties: Vec<PropertyDef>,
    /// Every trait by name, with the implied ones.
    pub traits: Vec<Name>,
    /// The dialect whose prefix ops in its regions may leave out.
    pub default_dialect: Option<Name>,
    /// The terminator that the custom form of its regions may leave out.
    pub implicit_terminator: Option<Name>,
    /// What the definition declares about each op, in the order it is checked.
    pub invariants: Vec<Box<dyn Invariant>>,
    /// The interfaces that it implements or promises.
    pub models: Models,
    /// For readers.
    pub docs: Docs,
}

/// What is known about all ops of one name.
pub struct OpDef {
    name: Name,
    dialect: Name,
    tag: u64,
    key: usize,
    registered: bool,
    trait_bits: u32,
    operand_segments: Option<usize>,
    result_segments: Option<usize>,
    symbol_name: Option<usize>,
    /// How many leading operand groups, and result groups, have exactly one member.
    fixed_groups: (usize, usize),
    schema: OpSchema,
}

/// A hash of an op's name that generated code can compute at compile time.
pub const fn op_tag(name: &str) -> u64 {
    let (bytes, mut hash, mut at) = (name.as_bytes(), 0xcbf2_9ce4_8422_2325_u64, 0);
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u64).wrapping_mul(0x100_0000_01b3);
        at += 1;
    }
    hash
}

/// A small number for an op's name, the same throughout the process.
pub(crate) fn op_key(name: Name) -> usize {
    static KEYS: LazyLock<Mutex<FxHashMap<Name, usize>>> = LazyLock::new(Mutex::default);
    let mut keys = KEYS.lock().unwrap_or_else(PoisonError::into_inner);
    let next = keys.len();
    *keys.entry(name).or_insert(next)
}

impl OpDef {
    /// Defines the op called `name`, such as `arith.addi`.
    #[doc(hidden)]
    pub fn define(name: Name, schema: OpSchema) -> &'static Self {
        assert!(schema.properties.is_sorted_by_key(|property| property.name), "properties are sorted by name");
        Self::leak(name, schema, true)
    }

    /// The definition of an op of which only the name is known. Its one property slot holds whatever stood
    /// between `<` and `>` in the generic form.
    pub fn unregistered(name: Name) -> &'static Self {
        static DEFS: LazyLock<Mutex<FxHashMap<Name, &'static OpDef>>> = LazyLock::new(Mutex::default);
        DEFS.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_insert_with(|| {
            let properties = vec![PropertyDef { name: Name::new(""), presence: Presence::Optional, default: None }];
            Self::leak(name, OpSchema { properties, ..OpSchema::default() }, false)
        })
    }

    fn leak(name: Name, schema: OpSchema, registered: bool) -> &'static Self {
        let slot = |wanted: &str| schema.properties.iter().position(|property| property.name == wanted);
        let fixed = |groups: &[Group]| groups.iter().take_while(|group| group.arity == Arity::One).count();
        let known_traits = schema.traits.iter().filter_map(|name| Trait::from_name(name));
        Box::leak(Box::new(Self {
            name,
            dialect: name.split_once('.').map_or(name, |(dialect, _)| dialect.into()),
            tag: if registered { op_tag(&name) } else { 0 },
            key: op_key(name),
            registered,
            trait_bits: known_traits.fold(0, |bits, known| bits | known.bit()),
            operand_segments: slot(OPERAND_SEGMENTS),
            result_segments: slot(RESULT_SEGMENTS),
            symbol_name: slot(SYMBOL_NAME),
            fixed_groups: (fixed(&schema.operands), fixed(&schema.results)),
            schema,
        }))
    }

    /// The full name, such as `arith.addi`.
    #[inline]
    pub fn name(&self) -> Name {
        self.name
    }

    /// The name up to the first dot.
    #[inline]
    pub fn dialect(&self) -> Name {
        self.dialect
    }

    /// [`op_tag`] of the name, or 0 if the op is not registered.
    #[inline]
    #[doc(hidden)]
    pub fn tag(&self) -> u64 {
        self.tag
    }

    /// A small number that is the same for all definitions of this name, to index side tables with.
    #[inline]
    #[doc(hidden)]
    pub fn key(&self) -> usize {
        self.key
    }

    /// Whether a dialect defines it.
    #[inline]
    pub fn is_registered(&self) -> bool {
        self.registered
    }

    /// Whether it is known to have a trait.
    #[inline]
    pub fn has_trait(&self, wanted: Trait) -> bool {
        self.trait_bits & wanted.bit() != 0
    }

    /// Whether it has a trait or, being unregistered, could have it.
    #[inline]
    pub fn might_have_trait(&self, wanted: Trait) -> bool {
        !self.registered || self.has_trait(wanted)
    }

    /// Whether its definition lists, or implies, the trait called `name`.
    pub fn has_trait_named(&self, name: &str) -> bool {
        self.schema.traits.iter().any(|known| *known == name)
    }

    /// The names of all its traits.
    pub fn traits(&self) -> &[Name] {
        &self.schema.traits
    }

    /// Its operand groups.
    #[inline]
    pub fn operands(&self) -> &[Group] {
        &self.schema.operands
    }

    /// Its result groups.
    #[inline]
    pub fn results(&self) -> &[Group] {
        &self.schema.results
    }

    /// Its region groups. Only the last can be variadic.
    pub fn regions(&self) -> &[Group] {
        &self.schema.regions
    }

    /// Its successor groups. Only the last can be variadic.
    pub fn successors(&self) -> &[Group] {
        &self.schema.successors
    }

    /// Its properties by slot, which is in name order.
    #[inline]
    pub fn properties(&self) -> &[PropertyDef] {
        &self.schema.properties
    }

    /// The slot of the property called `name`.
    pub fn property_slot(&self, name: &str) -> Option<usize> {
        self.schema.properties.iter().position(|property| property.name == name).filter(|_| self.registered)
    }

    /// The slot of [`OPERAND_SEGMENTS`].
    #[inline]
    #[doc(hidden)]
    pub fn operand_segments_slot(&self) -> Option<usize> {
        self.operand_segments
    }

    /// The slot of [`RESULT_SEGMENTS`].
    #[inline]
    #[doc(hidden)]
    pub fn result_segments_slot(&self) -> Option<usize> {
        self.result_segments
    }

    #[inline]
    pub(crate) fn fixed_groups(&self) -> (usize, usize) {
        self.fixed_groups
    }

    #[inline]
    pub(crate) fn symbol_name_slot(&self) -> Option<usize> {
        self.symbol_name
    }

    /// The dialect whose prefix ops in its regions may leave out.
    #[inline]
    pub fn default_dialect(&self) -> Option<Name> {
        self.schema.default_dialect
    }

    /// The terminator that the custom form of its regions may leave out.
    pub fn implicit_terminator(&self) -> Option<Name> {
        self.schema.implicit_terminator
    }

    /// The models that the definition itself gives. A context may add to them: ask it, or the op.
    #[inline]
    #[doc(hidden)]
    pub fn models(&self) -> &Models {
        &self.schema.models
    }

    /// Its summary, description and examples.
    pub fn docs(&self) -> &Docs {
        &self.schema.docs
    }

    #[inline]
    pub(crate) fn invariants(&self) -> &[Box<dyn Invariant>] {
        &self.schema.invariants
    }
}

impl PartialEq for OpDef {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for OpDef {}

impl std::fmt::Debug for OpDef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name.fmt(f)
    }
}

impl Group {
    /// Where group `index` lies among `total` members. With no `sizes`, the groups of varying length share what the
    /// others leave, equally. The range stays within `total` even for an op that does not verify.
    #[doc(hidden)]
    pub fn range(groups: &[Group], index: usize, total: usize, sizes: Option<&[i32]>) -> Range<usize> {
        let (start, len) = if let Some(sizes) = sizes {
            let size = |&size: &i32| size.max(0) as usize;
            (sizes.iter().take(index).map(size).sum(), sizes.get(index).map_or(0, size))
        } else {
            let varying = |groups: &[Group]| groups.iter().filter(|group| group.arity != Arity::One).count();
            let (all, before) = (varying(groups), varying(&groups[..index]));
            let share = match all {
                0 => 0,
                1 => (total + 1).saturating_sub(groups.len()),
                _ => (total + all).saturating_sub(groups.len()) / all,
            };
            (index - before + before * share, if groups[index].arity == Arity::One { 1 } else { share })
        };
        start.min(total)..(start + len).min(total)
    }

    /// A group as a definition declares it.
    #[doc(hidden)]
    pub const fn new(name: Name, arity: Arity) -> Self {
        Self { name, arity }
    }

    /// Its name in the definition.
    pub fn name(&self) -> Name {
        self.name
    }

    /// How many members it has.
    pub fn arity(&self) -> Arity {
        self.arity
    }
}
