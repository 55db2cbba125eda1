//! Comments beside the IR.

use terrace_ir::{Block, Ir, Op, Value};

use super::OpPrinter;

/// One remark in the comment at the end of a line.
#[derive(Clone, Debug)]
pub struct Note {
    value: Option<Value>,
    text: String,
}

impl Note {
    /// `text`, after the name of `value` if there is one.
    pub fn new(value: impl Into<Option<Value>>, text: impl ToString) -> Self {
        Self { value: value.into(), text: text.to_string().replace(char::is_control, " ") }
    }
}

/// Something that has remarks to make on the IR while it is printed.
pub trait Annotator: Sync {
    /// What to say at the end of `op`.
    fn op_notes(&self, ir: &Ir, op: Op) -> Vec<Note>;

    /// What to say at the start of `block`.
    fn block_notes(&self, _ir: &Ir, _block: Block) -> Vec<Note> {
        Vec::new()
    }
}

impl OpPrinter<'_> {
    #[inline]
    pub(super) fn annotate(&mut self, notes: impl FnOnce(&dyn Annotator) -> Vec<Note>) {
        if let Some(annotator) = self.plan.annotator {
            self.notes(notes(annotator));
        }
    }

    fn notes(&mut self, notes: Vec<Note>) {
        for (position, note) in notes.into_iter().enumerate() {
            self.text(if position == 0 { "  // " } else { "; " });
            if let Some(value) = note.value {
                self.value(value);
                self.text(": ");
            }
            self.text(&note.text);
        }
    }
}
