//! The owner of a module's ops, values, blocks and regions.

use std::sync::{Arc, Mutex, PoisonError};

use crate::storage::Storage;
use crate::symbols::SymbolIndex;
use crate::{BlobOwner, Context, Diagnostic, ForeignResource};

/// One handle space: a module, and whatever is being built for it.
///
/// Handles are read through their own methods, which take `&Ir`, and changed through a [`Rewriter`](crate::Rewriter).
/// Using a handle whose entity was erased, or that belongs to another `Ir`, panics with a message that says so.
pub struct Ir {
    pub(crate) storage: Storage,
    pub(crate) symbols: SymbolIndex,
    pub(crate) revision: u64,
    pub(crate) mergeable: Option<crate::Mergeable>,
    context: Arc<Context>,
    blobs: BlobOwner,
    foreign_resources: Vec<ForeignResource>,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

impl Ir {
    /// An empty IR that knows the dialects of `context`.
    pub fn new(context: impl Into<Arc<Context>>) -> Self {
        Self::with_parts(Storage::default(), SymbolIndex::default(), context.into(), BlobOwner::default())
    }

    /// An empty IR that can read this one, which must be frozen.
    pub(crate) fn overlay(&self) -> Self {
        Self::with_parts(self.storage.overlay(), self.symbols.overlay(), self.context.clone(), self.blobs.clone())
    }

    fn with_parts(storage: Storage, symbols: SymbolIndex, context: Arc<Context>, blobs: BlobOwner) -> Self {
        Self {
            storage,
            symbols,
            revision: 0,
            mergeable: None,
            context,
            blobs,
            foreign_resources: Vec::new(),
            diagnostics: Mutex::default(),
        }
    }

    /// The dialects, interface models and settings in force.
    #[inline]
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// What keeps the large element data of this IR's attributes alive.
    pub fn blobs(&self) -> &BlobOwner {
        &self.blobs
    }

    /// The resources that were read along with the IR and that it does not refer to.
    #[doc(hidden)]
    pub fn foreign_resources(&self) -> &[ForeignResource] {
        &self.foreign_resources
    }

    /// Keeps `resources`, to be written along with the IR.
    #[doc(hidden)]
    pub fn add_foreign_resources(&mut self, resources: impl IntoIterator<Item = ForeignResource>) {
        self.foreign_resources.extend(resources);
    }

    /// Grows with every change, and goes back when a transaction is rolled back.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The range in which [`Op::index`](crate::Op::index) lies for every op that can be changed.
    #[doc(hidden)]
    pub fn op_indices(&self) -> std::ops::Range<usize> {
        self.storage.ops.floor() as usize..self.storage.ops.bound()
    }

    /// Every op that can be changed, whether or not a module holds it, in no particular order.
    pub fn all_ops(&self) -> impl Iterator<Item = crate::Op> {
        self.op_indices().map(|index| crate::Op::at(self, index as u32)).filter(|op| op.is_alive(self))
    }

    /// The range in which [`Value::index`](crate::Value::index) lies for every value that can be changed.
    #[doc(hidden)]
    pub fn value_indices(&self) -> std::ops::Range<usize> {
        self.storage.values.floor() as usize..self.storage.values.bound()
    }

    /// The range in which [`Block::index`](crate::Block::index) lies for every block that can be changed.
    #[doc(hidden)]
    pub fn block_indices(&self) -> std::ops::Range<usize> {
        self.storage.blocks.floor() as usize..self.storage.blocks.bound()
    }

    /// Records a warning or a remark, or an error after which work goes on, for the front end to show.
    pub fn emit(&self, diagnostic: Diagnostic) {
        self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner).push(diagnostic);
    }

    /// What was emitted since the last call, oldest first.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
