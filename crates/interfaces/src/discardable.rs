//! What becomes of a discardable attribute when its op is rewritten.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use terrace_ir::{ApInt, Attribute, Ir, Name, Op, Signedness, interface};

/// A dialect with rules for the discardable attributes that carry its prefix.
pub trait AttributeRules: Send + Sync {
    /// The rule for the attribute with this full name.
    fn rule(&self, name: Name) -> Option<AttributeRule>;
}
interface!(AttributeRules);

/// Computes an attribute for an op that inherits it, or gives `None` to leave that op without.
pub type AttributeConverter = Arc<dyn Fn(&Ir, &Inheritance) -> Option<Attribute> + Send + Sync>;

/// What is done when an op that carries an attribute is replaced, erased or changed in place.
#[derive(Clone)]
#[non_exhaustive]
pub enum AttributeRule {
    /// The attribute goes, even if the rewrite copied it.
    Drop,
    /// The ops that inherit get it. Where one has it already, the two values are merged.
    Propagate(Merge),
    /// The ops that inherit get what the function makes of it.
    Convert(AttributeConverter),
    /// The rewrite is undone.
    Block,
    /// The rewrite is undone, and the pass fails.
    Error,
}

impl AttributeRule {
    /// [`AttributeRule::Convert`] by this function.
    pub fn convert(convert: impl Fn(&Ir, &Inheritance) -> Option<Attribute> + Send + Sync + 'static) -> Self {
        Self::Convert(Arc::new(convert))
    }

    /// The rule that is spelt `keyword`, followed by `merge` if it is `propagate`. `convert` needs a function.
    #[doc(hidden)]
    pub fn named(keyword: &str, merge: Option<&str>) -> Result<Self, String> {
        match (keyword, merge) {
            ("drop", None) => Ok(Self::Drop),
            ("block", None) => Ok(Self::Block),
            ("error", None) => Ok(Self::Error),
            ("propagate", None | Some("equal")) => Ok(Self::Propagate(Merge::KeepIfEqual)),
            ("propagate", Some("min")) => Ok(Self::Propagate(Merge::Min)),
            ("propagate", Some("max")) => Ok(Self::Propagate(Merge::Max)),
            ("propagate", Some("gcd")) => Ok(Self::Propagate(Merge::Gcd)),
            ("propagate", Some("union")) => Ok(Self::Propagate(Merge::Union)),
            ("propagate", Some(other)) => {
                Err(format!("'{other}' is no way to merge: use equal, min, max, gcd or union"))
            }
            ("drop" | "block" | "error", Some(_)) => Err(format!("the rule '{keyword}' takes no argument")),
            ("convert", _) => Err("the rule 'convert' needs a native function".into()),
            _ => Err(format!("'{keyword}' is not a rule: use drop, propagate, convert, block or error")),
        }
    }
}

/// What an [`AttributeConverter`] is asked about.
#[derive(Clone, Copy, Debug)]
pub struct Inheritance<'a> {
    pub(crate) name: Name,
    pub(crate) value: Attribute,
    pub(crate) old: Op,
    pub(crate) new: Op,
    pub(crate) present: Option<Attribute>,
    pub(crate) created: &'a [Op],
}

impl<'a> Inheritance<'a> {
    /// From all its parts, for the pass manager.
    #[doc(hidden)]
    pub const fn new(
        name: Name,
        value: Attribute,
        old: Op,
        new: Op,
        present: Option<Attribute>,
        created: &'a [Op],
    ) -> Self {
        Self { name, value, old, new, present, created }
    }

    /// The attribute's name.
    pub fn name(&self) -> Name {
        self.name
    }

    /// Its value before the rewrite.
    pub fn value(&self) -> Attribute {
        self.value
    }

    /// The op that carried it. If it is gone it can still be read, though its regions may have moved.
    pub fn old_op(&self) -> Op {
        self.old
    }

    /// The op that inherits; the old one itself if that was changed in place.
    pub fn new_op(&self) -> Op {
        self.new
    }

    /// What the new op has under that name at present.
    pub fn present(&self) -> Option<Attribute> {
        self.present
    }

    /// Each op that the rewrite created and that is still there.
    pub fn created(&self) -> &'a [Op] {
        self.created
    }
}

/// How two values of an attribute become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Merge {
    /// The value if both are the same, and otherwise none.
    KeepIfEqual,
    /// The smaller number.
    Min,
    /// The larger number.
    Max,
    /// The greatest common divisor.
    Gcd,
    /// The members of both arrays, or the entries of both dictionaries.
    Union,
}

impl Merge {
    /// The merged value, if there is one. Numbers in arrays and dense elements are merged position by position.
    pub fn apply(self, ir: &Ir, a: Attribute, b: Attribute) -> Option<Attribute> {
        match self {
            _ if a == b => Some(a),
            Self::KeepIfEqual => None,
            Self::Union => union(a, b),
            _ if a.ty() != b.ty() => None,
            _ => self.of_numbers(a, b).or_else(|| self.of_members(ir, a, b)),
        }
    }

    fn of_numbers(self, a: Attribute, b: Attribute) -> Option<Attribute> {
        let ty = a.ty()?;
        if let (Some(x), Some(y)) = (a.as_float(), b.as_float()) {
            return (self != Self::Gcd).then_some(self.pick(a, b, x.partial_cmp(y)?.is_lt()));
        }
        let (x, y) = (a.as_int()?, b.as_int()?);
        let is_unsigned = ty.signedness() == Some(Signedness::Unsigned) || ty.is_int(1);
        Some(match self {
            Self::Gcd if is_unsigned => Attribute::integer(ty, gcd(x.clone(), y.clone())),
            Self::Gcd => Attribute::integer(ty, gcd(x.abs(), y.abs())),
            _ => self.pick(a, b, if is_unsigned { x.ucmp(y) } else { x.scmp(y) }.is_lt()),
        })
    }

    fn pick(self, a: Attribute, b: Attribute, a_is_less: bool) -> Attribute {
        if a_is_less == (self == Self::Min) { a } else { b }
    }

    fn of_members(self, ir: &Ir, a: Attribute, b: Attribute) -> Option<Attribute> {
        let (left, right) = (members(a)?, members(b)?);
        if left.len() != right.len() || a.kind_name() != b.kind_name() {
            return None;
        }
        let merged: Vec<_> = left.into_iter().zip(right).map(|(a, b)| self.apply(ir, a, b)).collect::<Option<_>>()?;
        match a.as_dense() {
            Some(dense) => Some(terrace_ir::DenseElements::from_attributes(dense.ty(), merged, ir.blobs()).into()),
            None => array_like(a, &merged),
        }
    }
}

fn gcd(mut a: ApInt, mut b: ApInt) -> ApInt {
    while let Some(remainder) = a.urem(&b) {
        (a, b) = (b, remainder);
    }
    a
}

/// The members of an array of any kind. A splat may stand for more elements than are worth listing.
fn members(list: Attribute) -> Option<Vec<Attribute>> {
    const MOST_ELEMENTS: usize = 1 << 16;
    let of_dense = || Some(list.as_dense().filter(|dense| dense.len() <= MOST_ELEMENTS)?.iter().collect());
    let of_dense_array = || Some(list.as_dense_array()?.iter().collect());
    list.as_array().map(<[Attribute]>::to_vec).or_else(of_dense_array).or_else(of_dense)
}

/// An array of the same kind as `model`.
fn array_like(model: Attribute, members: &[Attribute]) -> Option<Attribute> {
    let numbers = || members.iter().map(|member| member.as_i64());
    if model.as_i64_array().is_some() {
        Some(Attribute::i64_array(&numbers().collect::<Option<Vec<_>>>()?))
    } else if model.as_i32_array().is_some() {
        Some(Attribute::i32_array(&numbers().map(|number| number?.try_into().ok()).collect::<Option<Vec<_>>>()?))
    } else {
        model.as_array().map(|_| Attribute::array(members))
    }
}

fn union(a: Attribute, b: Attribute) -> Option<Attribute> {
    if let (Some(a), Some(b)) = (a.as_dictionary(), b.as_dictionary()) {
        let agree = b.entries().iter().all(|&(name, value)| a.get(&name).is_none_or(|own| own == value));
        let added = b.entries().iter().filter(|(name, _)| a.get(name).is_none());
        return agree.then(|| terrace_ir::Dictionary::new(a.entries().iter().chain(added).copied()).into());
    }
    let (mut all, mut seen) = ([members(a)?, members(b)?].concat(), FxHashSet::default());
    all.retain(|&member| seen.insert(member));
    array_like(a, &all).filter(|_| a.kind_name() == b.kind_name())
}
