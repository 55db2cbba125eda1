//! What is known, and who has read it.

use std::any::Any;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use terrace_ir::List;

/// Something that is known of a value, a block or any other anchor. Facts only ever grow, by [`Fact::join`]; an anchor
/// without one has not been reached.
pub trait Fact: Clone + PartialEq + Send + Sync + 'static {
    /// What the fact is about.
    type Anchor: Copy + Eq + Hash + Send + Sync + 'static;

    /// What holds if either `self` or `other` does.
    fn join(&self, other: &Self) -> Self;

    /// Like [`Fact::join`], for a fact that keeps changing. Repeating it must come to an end, so a lattice with long
    /// chains has to jump ahead here.
    fn widen(&self, other: &Self) -> Self {
        self.join(other)
    }

    /// Whether no join can change it, so that its readers need not be remembered.
    fn is_final(&self) -> bool {
        false
    }
}

/// The number of one analysis' visit to one op or edge.
pub(super) type Task = u32;

pub(super) struct Cell<F> {
    pub fact: Option<F>,
    pub readers: List<Task>,
    /// How often a change of the fact made visits repeat.
    pub upsets: u32,
}

type Table<F> = FxHashMap<<F as Fact>::Anchor, Cell<F>>;

/// The facts that a solver has found, by their type and their anchor.
#[derive(Default)]
pub struct Facts {
    tables: Vec<Box<dyn Any + Send + Sync>>,
}

impl Facts {
    /// The fact of type `F` about `anchor`; `None` if nothing reaches it.
    pub fn get<F: Fact>(&self, anchor: F::Anchor) -> Option<&F> {
        self.table::<F>()?.get(&anchor)?.fact.as_ref()
    }

    fn table<F: Fact>(&self) -> Option<&Table<F>> {
        self.tables.iter().find_map(|table| table.downcast_ref())
    }

    pub(super) fn cell<F: Fact>(&mut self, anchor: F::Anchor) -> &mut Cell<F> {
        let index = self.tables.iter().position(|table| table.is::<Table<F>>()).unwrap_or_else(|| {
            self.tables.push(Box::<Table<F>>::default());
            self.tables.len() - 1
        });
        let table: &mut Table<F> = self.tables[index].downcast_mut().expect("the table was chosen by its type");
        table.entry(anchor).or_insert_with(|| Cell { fact: None, readers: List::new(), upsets: 0 })
    }
}
