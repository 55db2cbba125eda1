//! The bytes of an input.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use terrace_runtime::MappedFile;

use super::{Stop, print_to_stderr};

/// A smaller file is read faster than it is mapped.
const SMALLEST_MAPPED: u64 = 1 << 20;
const STDIN: &str = "<stdin>";

enum Contents {
    Read(Vec<u8>),
    Mapped(MappedFile),
}

/// A file, or standard input. A large file takes memory only for the part that is being read.
pub struct SourceFile {
    name: String,
    contents: Contents,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// Opens `path`, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self, Stop> {
        if path != Path::new("-") {
            return Self::open_file(path).map_err(|error| Stop::io("read", &path.to_string_lossy(), &error));
        }
        let contents = open_stdin().map_err(|error| Stop::io("read", STDIN, &error))?;
        Ok(Self { name: STDIN.into(), contents, line_starts: OnceLock::new() })
    }

    pub(crate) fn open_file(path: &Path) -> io::Result<Self> {
        let contents = map_or_read(File::open(path)?)?;
        Ok(Self { name: path.display().to_string(), contents, line_starts: OnceLock::new() })
    }

    pub(crate) fn of_text(name: &str, text: &str) -> Self {
        Self { name: name.into(), contents: Contents::Read(text.into()), line_starts: OnceLock::new() }
    }

    /// What its locations call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// All of it.
    pub fn bytes(&self) -> &[u8] {
        match &self.contents {
            Contents::Read(bytes) => bytes,
            Contents::Mapped(mapped) => mapped.bytes(),
        }
    }

    /// Whether it is bytecode rather than text.
    pub fn is_bytecode(&self) -> bool {
        terrace_bytecode::is_bytecode(self.bytes())
    }

    /// Its contents, which must be UTF-8.
    pub fn text(&self) -> Result<&str, Stop> {
        str::from_utf8(self.bytes()).map_err(|error| {
            let line = 1 + self.bytes()[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            Stop::Error(format!("line {line} of '{}' is not UTF-8 text", self.name()))
        })
    }

    /// Lets the bytes in `range` leave memory. They are read again if they are needed.
    pub(super) fn release(&self, range: Range<usize>) {
        if let Contents::Mapped(mapped) = &self.contents {
            mapped.release(range);
        }
    }

    /// The line of this number, counted from 1, without its ending.
    pub(super) fn line(&self, number: u32) -> Option<&[u8]> {
        let bytes = (!self.is_bytecode()).then(|| self.bytes())?;
        let find_starts = || std::iter::once(0).chain(memchr::memchr_iter(b'\n', bytes).map(|end| end + 1)).collect();
        let starts: &Vec<usize> = self.line_starts.get_or_init(find_starts);
        let start = *starts.get((number as usize).checked_sub(1)?)?;
        let line = &bytes[start..starts.get(number as usize).copied().unwrap_or(bytes.len())];
        Some(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end())
    }
}

impl AsRef<[u8]> for SourceFile {
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

fn open_stdin() -> io::Result<Contents> {
    if io::stdin().is_terminal() {
        print_to_stderr("(reading standard input, since no file was named)\n");
    }
    #[cfg(unix)]
    if let Ok(descriptor) = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned() {
        return map_or_read(descriptor.into());
    }
    read_all(io::stdin())
}

fn map_or_read(mut file: File) -> io::Result<Contents> {
    let is_large = file.metadata()?.len() >= SMALLEST_MAPPED;
    match (is_large && file.stream_position().is_ok_and(|position| position == 0)).then(|| MappedFile::new(&file)) {
        Some(Ok(mapped)) => Ok(Contents::Mapped(mapped)),
        _ => read_all(file),
    }
}

fn read_all(mut reader: impl Read) -> io::Result<Contents> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(Contents::Read(bytes))
}
