//! What one spelling means all through a file, whichever thread meets it first.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use terrace_ir::{Attribute, Name, Resource};

/// The distinct attributes and the resources of a file.
#[derive(Default)]
pub(super) struct Identities {
    /// By the referenced attribute too, so that text which is read ahead cannot spoil what comes before it.
    distinct: Mutex<FxHashMap<(u64, Attribute), Attribute>>,
    resources: Mutex<FxHashMap<Name, Resource>>,
}

impl Identities {
    /// `distinct[id]<referenced>`
    pub(super) fn distinct(&self, id: u64, referenced: Attribute) -> Attribute {
        let mut known = self.distinct.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry((id, referenced)).or_insert_with(|| Attribute::distinct(referenced))
    }

    /// `dense_resource<key>`
    pub(super) fn resource(&self, key: Name) -> Resource {
        let mut known = self.resources.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(key).or_insert_with(|| Resource::new(key))
    }
}
