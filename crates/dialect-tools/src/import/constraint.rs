//! Constraints as they are written out, simplified while they are put together.

use std::fmt;

/// `head` or `head<arguments>`.
#[derive(Clone, PartialEq)]
pub(super) struct Constraint {
    head: String,
    arguments: Vec<Constraint>,
}

/// The constraints whose argument is about the element type, and which so imply `ShapedOf`.
const CONTAINERS: &str = "TensorOf RankedTensorOf UnrankedTensorOf MemRefOf UnrankedMemRefOf BaseMemRefOf VectorOf";
/// The others whose arguments each constrain one part of the subject.
const COMPOSITES: &str =
    "ShapedOf builtin.complex IntegerAttr FloatAttr TypeAttr TypedAttr ElementsAttr DenseElementsAttr ArrayOf";

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}

/// Whether an alias or enum called `name` would hide a standard constraint.
pub(super) fn is_reserved(name: &str) -> bool {
    is_among("Optional Variadic Default", name) || terrace_irdl::standard_constraints().any(|known| known == name)
}

impl Constraint {
    pub fn word(head: impl ToString) -> Self {
        Self { head: head.to_string(), arguments: Vec::new() }
    }

    pub fn any() -> Self {
        Self::word("Any")
    }

    /// `head<arguments>`, without the `Any`s at the end.
    pub fn of(head: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let mut arguments: Vec<_> = arguments.into_iter().collect();
        while arguments.pop_if(|last| last.is_any()).is_some() {}
        Self { head: head.into(), arguments }
    }

    pub fn numeric(head: &str, numbers: impl IntoIterator<Item = i64>) -> Self {
        Self::of(head, numbers.into_iter().map(Self::word))
    }

    pub fn is_any(&self) -> bool {
        self.head == "Any"
    }

    /// Whether it is too short for an alias to help the reader.
    pub fn is_word(&self) -> bool {
        self.arguments.is_empty() && !self.head.starts_with("custom<")
    }

    pub fn negated(self) -> Self {
        Self { head: "Not".into(), arguments: vec![self] }
    }

    fn flattened(head: &str, parts: impl IntoIterator<Item = Self>) -> impl Iterator<Item = Self> {
        parts.into_iter().flat_map(move |part| if part.head == head { part.arguments } else { vec![part] })
    }

    /// Joins `parts` under `head`, where `merge` may make one of two.
    fn joined(head: &str, parts: impl IntoIterator<Item = Self>, merge: fn(&Self, &Self) -> Option<Self>) -> Self {
        let mut kept: Vec<Self> = Vec::new();
        for part in Self::flattened(head, parts) {
            let merged = |(position, earlier): (usize, &Self)| {
                let same = (*earlier == part).then(|| part.clone());
                Some((position, same.or_else(|| merge(earlier, &part)).or_else(|| merge(&part, earlier))?))
            };
            match kept.iter().enumerate().find_map(merged) {
                Some((position, merged)) => kept[position] = merged,
                None => kept.push(part),
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Self { head: head.into(), arguments: kept } }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined("And", parts.into_iter().chain([Self::any()]), Self::intersection)
    }

    pub fn any_of(choices: Vec<Self>) -> Self {
        if choices.is_empty() { Self::any().negated() } else { Self::joined("AnyOf", choices, Self::union) }
    }

    fn intersection(&self, other: &Self) -> Option<Self> {
        let is_container = is_among(CONTAINERS, &self.head);
        let is_rank = |constraint: &Self| *constraint == Self::numeric("MinRank", [0]);
        match (self.head.as_str(), other.head.as_str()) {
            (_, "Any") => Some(self.clone()),
            ("TensorOf", _) if is_rank(other) => Some(Self::of("RankedTensorOf", self.arguments.clone())),
            ("RankedTensorOf" | "MemRefOf" | "VectorOf" | "Rank" | "MinRank", _) if is_rank(other) => {
                Some(self.clone())
            }
            ("Rank", "MinRank") if self.arguments == other.arguments => Some(self.clone()),
            (_, "AnyOf") if other.arguments.contains(self) => Some(self.clone()),
            (own, theirs)
                if (is_container && theirs == "ShapedOf")
                    || (own == theirs && (is_container || is_among(COMPOSITES, own))) =>
            {
                let both = |position| [self, other].map(|side| side.arguments.get(position).cloned());
                let count = self.arguments.len().max(other.arguments.len());
                Some(Self::of(own, (0..count).map(|position| Self::all(both(position).into_iter().flatten()))))
            }
            _ => None,
        }
    }

    fn union(&self, other: &Self) -> Option<Self> {
        let lists_choices = self.head == other.head && is_among("Rank Width ElementCount Count", &self.head);
        let listed = || Self::of(&self.head, self.arguments.iter().chain(&other.arguments).cloned());
        self.is_any().then(Self::any).or_else(|| lists_choices.then(listed))
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.head)?;
        for (position, argument) in self.arguments.iter().enumerate() {
            write!(f, "{}{argument}", if position == 0 { "<" } else { ", " })?;
        }
        f.write_str(if self.arguments.is_empty() { "" } else { ">" })
    }
}
