//! The records of a TableGen dump. What is missing or of the wrong kind reads as empty.

use serde_json::{Map, Value};

#[derive(Clone, Copy)]
pub(super) struct Records<'a>(pub &'a Map<String, Value>);

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    all: Records<'a>,
    fields: &'a Value,
}

impl<'a> Records<'a> {
    fn named(self, name: &Value) -> Option<Record<'a>> {
        Some(Record { all: self, fields: self.0.get(name.as_str()?)? })
    }

    /// The records that derive from `class`, in the order of their names.
    pub fn instances(self, class: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        let names = self.0.get("!instanceof").and_then(|classes| classes[class].as_array());
        names.into_iter().flatten().filter_map(move |name| self.named(name))
    }
}

impl<'a> Record<'a> {
    pub fn name(self) -> &'a str {
        self.text("!name")
    }

    pub fn is_anonymous(self) -> bool {
        self.fields["!anonymous"] == true
    }

    pub fn is(self, class: &str) -> bool {
        self.texts("!superclasses").any(|own| own == class)
    }

    pub fn text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or_default().trim()
    }

    /// Unlike [`Record::text`], this tells an empty string from none, and keeps its spaces.
    pub fn exact_text(self, field: &str) -> Option<&'a str> {
        self.fields[field].as_str()
    }

    pub fn number(self, field: &str) -> Option<i64> {
        self.fields[field].as_i64()
    }

    pub fn flag(self, field: &str) -> bool {
        self.number(field) == Some(1)
    }

    pub fn record(self, field: &str) -> Option<Self> {
        self.all.named(&self.fields[field]["def"])
    }

    /// Whether `field` refers to `other`.
    pub fn refers_to(self, field: &str, other: Self) -> bool {
        self.fields[field]["def"] == other.name()
    }

    fn items(self, field: &str) -> std::slice::Iter<'a, Value> {
        self.fields[field].as_array().map_or(&[][..], Vec::as_slice).iter()
    }

    pub fn texts(self, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.items(field).filter_map(Value::as_str)
    }

    pub fn records(self, field: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.items(field).filter_map(move |item| self.all.named(&item["def"]))
    }

    /// The arguments of a dag: each with its name, and as a record or else as a string.
    pub fn arguments(self, field: &str) -> impl Iterator<Item = (Option<&'a str>, Result<Self, &'a str>)> + use<'a> {
        self.fields[field]["args"].as_array().into_iter().flatten().map(move |pair| {
            (pair[1].as_str(), self.all.named(&pair[0]["def"]).ok_or(pair[0].as_str().unwrap_or_default()))
        })
    }

    /// The record, what its `field` refers to, and so on.
    pub fn chain(self, field: &'static str) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |record| record.record(field)).take(super::MAX_DEPTH)
    }
}
