//! `--split-input-file`

use std::ops::Range;

/// A stretch of the input that is a program of its own.
pub(super) struct Part {
    pub bytes: Range<usize>,
    pub first_line: u32,
}

/// The parts of `text` between the occurrences of `marker`; with none, all of it.
pub(super) fn split(text: &[u8], marker: Option<&str>) -> Vec<Part> {
    let (mut parts, mut start, mut first_line) = (Vec::new(), 0, 1);
    while let Some(marker) = marker
        && let Some(length) = memchr::memmem::find(&text[start..], marker.as_bytes())
    {
        parts.push(Part { bytes: start..start + length, first_line });
        let end = start + length + marker.len();
        first_line += memchr::memchr_iter(b'\n', &text[start..end]).count() as u32;
        start = end + text[end..].iter().take_while(|&&byte| byte == b'-').count();
    }
    parts.push(Part { bytes: start..text.len(), first_line });
    parts
}
