//! Bytes that are being written, among which large ones are shared rather than copied.

use std::io;

use terrace_ir::Blob;

use crate::format::{PADDING, section};

/// Fewer bytes than this are copied.
const SMALLEST_SHARED: usize = 1 << 12;

/// A place in a [`Buffer`].
#[derive(Clone, Copy)]
pub(super) struct Mark {
    own: usize,
    shared_count: usize,
    length: usize,
}

#[derive(Default)]
pub(super) struct Buffer {
    own: Vec<u8>,
    /// Each with the number of own bytes before it.
    shared: Vec<(usize, Blob)>,
    shared_length: usize,
}

impl Buffer {
    pub fn len(&self) -> usize {
        self.own.len() + self.shared_length
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.own.push(byte);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.own.extend_from_slice(bytes);
    }

    pub fn share(&mut self, blob: Blob) {
        if blob.len() < SMALLEST_SHARED {
            return self.bytes(&blob);
        }
        self.shared_length += blob.len();
        self.shared.push((self.own.len(), blob));
    }

    #[inline]
    pub fn varint(&mut self, value: u64) {
        if value < 0x80 { self.byte((value as u8) << 1 | 1) } else { self.long_varint(value) }
    }

    fn long_varint(&mut self, value: u64) {
        let size = (u64::BITS - value.leading_zeros()).div_ceil(7) as usize;
        if size > 8 {
            self.byte(0);
            return self.bytes(&value.to_le_bytes());
        }
        let end = self.own.len() + size;
        self.bytes(&((value << 1 | 1) << (size - 1)).to_le_bytes());
        self.own.truncate(end);
    }

    #[inline]
    pub fn count(&mut self, count: usize) {
        self.varint(count as u64);
    }

    #[inline]
    pub fn flagged(&mut self, value: u64, flag: bool) {
        self.varint(value << 1 | u64::from(flag));
    }

    /// A number, with a flag if the version has one here.
    pub fn flagged_if(&mut self, has_flag: bool, value: u64, flag: bool) {
        if has_flag { self.flagged(value, flag) } else { self.varint(value) }
    }

    pub fn align(&mut self, alignment: usize) {
        let padding = self.len().next_multiple_of(alignment) - self.len();
        self.own.resize(self.own.len() + padding, PADDING);
    }

    /// Changes a byte that was written at `mark`.
    pub fn patch(&mut self, mark: Mark, byte: u8) {
        self.own[mark.own] = byte;
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { own: self.own.len(), shared_count: self.shared.len(), length: self.len() }
    }

    pub fn length_since(&self, mark: Mark) -> usize {
        self.len() - mark.length
    }

    /// What was written since `mark`, unless some of it is shared.
    pub fn own_since(&self, mark: Mark) -> Option<&[u8]> {
        (self.shared.len() == mark.shared_count).then(|| &self.own[mark.own..])
    }

    #[inline]
    pub fn truncate(&mut self, mark: Mark) {
        self.own.truncate(mark.own);
        self.shared.truncate(mark.shared_count);
        self.shared_length = mark.length - mark.own;
    }

    /// Moves what was written since `mark` to the end of `target`.
    #[inline]
    pub fn move_since(&mut self, mark: Mark, target: &mut Buffer) {
        for (position, blob) in self.shared.drain(mark.shared_count..) {
            target.shared_length += blob.len();
            target.shared.push((target.own.len() + position - mark.own, blob));
        }
        target.bytes(&self.own[mark.own..]);
        self.truncate(mark);
    }

    pub fn append(&mut self, mut other: Buffer) {
        other.move_since(Mark { own: 0, shared_count: 0, length: 0 }, self);
    }

    /// Makes a section of what was written since `mark`.
    pub fn enclose(&mut self, mark: Mark, kind: u8) {
        let (length, end) = (self.length_since(mark), self.own.len());
        self.byte(kind);
        self.count(length);
        let header = self.own.len() - end;
        self.own[mark.own..].rotate_right(header);
        self.shared[mark.shared_count..].iter_mut().for_each(|shared| shared.0 += header);
    }

    /// Adds a section, whose content starts at a multiple of `alignment`.
    pub fn section(&mut self, kind: u8, content: Buffer, alignment: usize) {
        self.byte(if alignment > 1 { kind | section::ALIGNED } else { kind });
        self.count(content.len());
        if alignment > 1 {
            self.count(alignment);
            self.align(alignment);
        }
        self.append(content);
    }

    pub fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut written = 0;
        for (position, blob) in &self.shared {
            out.write_all(&self.own[written..*position])?;
            out.write_all(blob)?;
            written = *position;
        }
        out.write_all(&self.own[written..])
    }
}
