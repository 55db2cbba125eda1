//! The text of a document, and the protocol's positions in it, which count UTF-16 code units.

use std::ops::Range;

use serde_json::{Value, json};

/// Bytes of a text.
pub(crate) type Span = Range<usize>;

pub(crate) struct Text {
    content: String,
    line_starts: Vec<usize>,
    is_ascii: bool,
}

impl Text {
    pub fn new(content: String) -> Self {
        let line_starts = std::iter::once(0).chain(content.match_indices('\n').map(|found| found.0 + 1)).collect();
        Self { is_ascii: content.is_ascii(), content, line_starts }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// The number of the line that holds `offset`, from 0.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// The offset of a line and a byte in it, both from 1, as diagnostics count them.
    pub fn offset_of_location(&self, line: u32, column: u32) -> usize {
        let start = self.line_starts.get(line.saturating_sub(1) as usize).map_or(self.content.len(), |&start| start);
        self.content.floor_char_boundary(start + column.saturating_sub(1) as usize)
    }

    /// A position beyond the end of its line, or of the text, is at that end.
    pub fn offset(&self, position: &Value) -> Option<usize> {
        let (line, mut units) = (position["line"].as_u64()?, position["character"].as_u64()?);
        let Some(&start) = self.line_starts.get(line as usize) else { return Some(self.content.len()) };
        let line = self.content[start..].lines().next().unwrap_or_default();
        let is_reached = |&(_, character): &(usize, char)| {
            units.checked_sub(character.len_utf16() as u64).map(|left| units = left).is_none()
        };
        Some(start + line.char_indices().find(is_reached).map_or(line.len(), |found| found.0))
    }

    fn position(&self, offset: usize) -> Value {
        let line = self.line_of(offset);
        let before = &self.content[self.line_starts[line]..offset];
        json!({ "line": line, "character": if self.is_ascii { before.len() } else { before.encode_utf16().count() } })
    }

    pub fn range(&self, span: &Span) -> Value {
        json!({ "start": self.position(span.start), "end": self.position(span.end) })
    }

    /// Applies one of the `contentChanges` of a notification. `None` if it is malformed.
    pub fn edit(&mut self, change: &Value) -> Option<()> {
        let (range, inserted) = (&change["range"], change["text"].as_str()?);
        let (start, end) = match range {
            Value::Null => (0, self.content.len()),
            _ => (self.offset(&range["start"])?, self.offset(&range["end"])?),
        };
        *self = Self::new([&self.content[..start], inserted, &self.content[end.max(start)..]].concat());
        Some(())
    }
}
