//! The text of attributes.

use super::AttrPrinter;
use crate::{Attribute, AttributeKind, Child, DistinctId, Name, Signedness, Type};

/// When ` : type` follows a typed attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypeSuffix {
    Always,
    /// Not where the parser would choose that type anyway.
    UnlessDefault,
    Never,
}

impl AttrPrinter<'_> {
    /// Prints an attribute with its type, or its alias.
    pub fn attr(&mut self, attr: Attribute) {
        self.attr_with(attr, TypeSuffix::Always);
    }

    /// Prints an attribute whose type the reader already knows.
    pub fn attr_without_type(&mut self, attr: Attribute) {
        self.attr_with(attr, TypeSuffix::Never);
    }

    /// Prints an attribute as in an array: a number of type `i64` or `f64` goes without its type.
    pub fn attr_without_default_type(&mut self, attr: Attribute) {
        self.attr_with(attr, TypeSuffix::UnlessDefault);
    }

    /// Prints a dialect's attribute without dialect and mnemonic, unless nothing would be left, and `array<i64: 1, 2>`
    /// as `[1, 2]`. Other attributes print as usual.
    pub fn attr_stripped(&mut self, attr: Attribute) {
        self.aliased(Child::Attribute(attr), |p| {
            if let Some(array) = attr.as_dense_array() {
                p.enclosed("[", "]", |p| p.array_numbers(array));
            } else if !attr.as_dialect().is_some_and(|instance| p.stripped_instance(instance)) {
                p.spell_attribute(attr, TypeSuffix::Always);
            }
        });
    }

    /// Prints `name = value`, or just the name of a unit attribute.
    pub fn dictionary_entry(&mut self, name: &str, value: Attribute) {
        self.keyword_or_string(name);
        if !value.is_unit() {
            self.text(" = ");
            self.attr(value);
        }
    }

    /// Prints `{name = value, flag}`, in the order given.
    pub fn dictionary(&mut self, entries: &[(Name, Attribute)]) {
        self.enclosed("{", "}", |p| p.comma_separated(entries, |p, (name, value)| p.dictionary_entry(name, *value)));
    }

    fn attr_with(&mut self, attr: Attribute, suffix: TypeSuffix) {
        match attr.as_location() {
            Some(location) => self.aliased(Child::Location(location), |p| p.spell_attribute(attr, suffix)),
            None => self.aliased(Child::Attribute(attr), |p| p.spell_attribute(attr, suffix)),
        }
    }

    pub(super) fn spell_attribute(&mut self, attr: Attribute, suffix: TypeSuffix) {
        let start = self.buffer.len();
        self.attribute_value(attr);
        let Some(ty) = attr.ty().filter(|ty| suffix != TypeSuffix::Never && !ty.is_none()) else { return };
        let may_omit = suffix == TypeSuffix::UnlessDefault;
        let is_implied = match attr.kind() {
            AttributeKind::Integer { .. } => ty.is_int(1) || may_omit && ty.is_int(64),
            // A float in hex would read back as an integer.
            AttributeKind::Float { .. } => may_omit && ty == Type::f64() && !self.buffer[start..].starts_with(b"0x"),
            _ => false,
        };
        if !is_implied {
            self.text(" : ");
            self.ty(ty);
        }
    }

    fn attribute_value(&mut self, attr: Attribute) {
        match *attr.kind() {
            AttributeKind::Unit => self.text("unit"),
            AttributeKind::Integer { ty, value } if ty.is_int(1) => self.bool(!value.is_zero()),
            AttributeKind::Integer { ty, value } => self.wide_int(value, ty.signedness() != Some(Signedness::Unsigned)),
            AttributeKind::Float { value, .. } => self.float(*value),
            AttributeKind::String { value, .. } => self.string_literal(value.as_str()),
            AttributeKind::Bytes { value, .. } => self.string_literal(value),
            AttributeKind::Type(ty) => self.ty(ty),
            AttributeKind::Array(items) => {
                self.enclosed("[", "]", |p| p.comma_separated(items, |p, &item| p.attr_without_default_type(item)));
            }
            AttributeKind::Dictionary(dictionary) => self.dictionary(dictionary.entries()),
            AttributeKind::SymbolRef(path) => self.separated("::", path, |p, name| p.symbol_name(name)),
            AttributeKind::AffineMap(map) => self.enclosed("affine_map<", ">", |p| p.display(map)),
            AttributeKind::IntegerSet(set) => self.enclosed("affine_set<", ">", |p| p.display(set)),
            AttributeKind::Strided { offset, strides } => self.strided(offset, strides),
            AttributeKind::DenseArray(array) => self.dense_array(array),
            AttributeKind::Dense(elements) => self.dense(elements),
            AttributeKind::Sparse { indices, values, .. } => self.sparse(indices, values),
            AttributeKind::DenseResource { resource, .. } => {
                let key = self.hooks.as_mut().map_or(resource.key(), |hooks| hooks.resource_key(resource));
                self.enclosed("dense_resource<", ">", |p| p.keyword_or_string(&key));
            }
            AttributeKind::Distinct { id, referenced } => self.distinct(id, referenced),
            AttributeKind::Location(location) => self.alias_definition(Child::Location(location)),
            AttributeKind::Opaque { dialect, text, .. } => self.dialect_item("#", dialect, |p| p.text(&text)),
            AttributeKind::Dialect { def, parameters } => self.instance(def, parameters),
        }
    }

    fn strided(&mut self, offset: i64, strides: &[i64]) {
        self.enclosed("strided<[", "]", |p| p.comma_separated(strides, |p, &stride| p.size(stride)));
        if offset != 0 {
            self.text(", offset: ");
            self.size(offset);
        }
        self.text(">");
    }

    fn distinct(&mut self, id: DistinctId, referenced: Attribute) {
        let next = self.distinct_numbers.len();
        let given = self.hooks.as_mut().and_then(|hooks| hooks.distinct_number(id));
        let number = given.unwrap_or_else(|| *self.distinct_numbers.entry(id).or_insert(next));
        self.enclosed("distinct[", "]<", |p| p.unsigned(number as u64));
        if !referenced.is_unit() {
            self.attr(referenced);
        }
        self.text(">");
    }
}
