//! Named data that is kept outside the text of the IR.

use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use crate::blob::{lock, read_held};
use crate::storage::identified_by_address;
use crate::{Blob, BlobOwner, Name};

struct Content {
    blob: Weak<Blob>,
    alignment: u32,
}

struct Slot {
    key: Name,
    content: Mutex<Option<Content>>,
}

/// What a `dense_resource` attribute refers to. Its data may come after the attribute is made, or never. Resources
/// compare by identity, not by key.
#[derive(Clone, Copy)]
pub struct Resource(&'static Slot);
identified_by_address!(Resource, resource => resource.0);

impl Resource {
    /// A new resource with no data.
    pub fn new(key: Name) -> Self {
        Self(Box::leak(Box::new(Slot { key, content: Mutex::new(None) })))
    }

    /// The name that it was given.
    pub fn key(self) -> Name {
        self.0.key
    }

    /// Gives it data, which lives as long as `owner`, and the alignment to record for that data.
    pub fn set_blob(self, blob: Blob, alignment: u32, owner: &BlobOwner) {
        *lock(&self.0.content) = Some(Content { blob: owner.hold(Arc::new(blob)), alignment });
    }

    /// Its data, if it has any.
    ///
    /// # Panics
    /// If the data's last owner is gone.
    pub fn blob(self) -> Option<Blob> {
        lock(&self.0.content).as_ref().map(|content| read_held(&content.blob))
    }

    /// The alignment in bytes that its data asks for, if it has any data.
    pub fn alignment(self) -> Option<u32> {
        lock(&self.0.content).as_ref().map(|content| content.alignment)
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Resource").field(&self.key()).finish()
    }
}
