//! Writing a result, so that an existing file is replaced only by a complete one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Stop;

const MOST_LINKS: usize = 40;

enum Sink {
    Stdout(io::Stdout),
    /// A device or a pipe.
    Direct(File),
    /// A new file beside `target`, which will take its place.
    Temporary {
        file: File,
        path: PathBuf,
        target: PathBuf,
    },
    /// For a file in a directory where no other can be created.
    Deferred(Vec<u8>),
}

/// Standard output, or a file that stays as it was unless [`Output::commit`] is reached.
pub struct Output {
    path: PathBuf,
    /// Opened by the first write, so that a command that is interrupted before then leaves nothing behind.
    sink: Option<Sink>,
}

impl Output {
    /// Output to `path`, or to standard output for `-`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), sink: None }
    }

    /// Lets `write` add to the output, which is not buffered.
    pub fn write_with(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Stop> {
        let written = self.writer().and_then(|writer| write(writer).and_then(|()| writer.flush()));
        written.map_err(|error| self.failure(&error))
    }

    /// Puts what was written in place.
    pub fn commit(mut self) -> Result<(), Stop> {
        self.write_with(|_| Ok(()))?;
        match &self.sink {
            Some(Sink::Temporary { path, target, .. }) => fs::rename(path, target),
            Some(Sink::Deferred(bytes)) => fs::write(&self.path, bytes),
            _ => Ok(()),
        }
        .map_err(|error| self.failure(&error))?;
        self.sink = None;
        Ok(())
    }

    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        let sink = self.sink.take().map_or_else(|| open(&self.path), Ok)?;
        Ok(match self.sink.insert(sink) {
            Sink::Stdout(stdout) => stdout,
            Sink::Direct(file) | Sink::Temporary { file, .. } => file,
            Sink::Deferred(bytes) => bytes,
        })
    }

    fn failure(&self, error: &io::Error) -> Stop {
        let name = if self.path == Path::new("-") { "<stdout>".into() } else { self.path.to_string_lossy() };
        Stop::io("write", &name, error)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Some(Sink::Temporary { path, .. }) = &self.sink {
            _ = fs::remove_file(path);
        }
    }
}

fn open(path: &Path) -> io::Result<Sink> {
    if path == Path::new("-") {
        return Ok(Sink::Stdout(io::stdout()));
    }
    let existing = match File::options().append(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        opened => Some(opened?),
    };
    let metadata = existing.as_ref().map(File::metadata).transpose()?;
    let links: Vec<PathBuf> =
        std::iter::successors(Some(path.into()), |link: &PathBuf| follow(link)).take(MOST_LINKS).collect();
    let names_descriptor = links.iter().any(|link| link.starts_with("/proc") || link.starts_with("/dev/fd"));
    if let Some(file) = existing.filter(|_| names_descriptor || metadata.as_ref().is_some_and(|found| !found.is_file()))
    {
        return Ok(Sink::Direct(file));
    }
    let target = links.last().map_or(path, PathBuf::as_path).to_owned();
    match (create_beside(&target), metadata) {
        (Ok((file, path)), metadata) => {
            // Some file systems have no permissions to keep.
            _ = metadata.map(|old| file.set_permissions(old.permissions()));
            Ok(Sink::Temporary { file, path, target })
        }
        (Err(error), Some(_)) if error.kind() == io::ErrorKind::PermissionDenied => Ok(Sink::Deferred(Vec::new())),
        (Err(error), _) => Err(error),
    }
}

fn follow(link: &Path) -> Option<PathBuf> {
    Some(link.parent()?.join(fs::read_link(link).ok()?))
}

fn create_beside(target: &Path) -> io::Result<(File, PathBuf)> {
    let mut attempt = 0;
    loop {
        let path = target.with_file_name(format!(".terrace-{}-{attempt}.tmp", std::process::id()));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            created => return Ok((created?, path)),
        }
    }
}
