//! The documents, and the dialects that they define.

use std::collections::BTreeMap;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rustc_hash::FxHashSet;
use terrace::ir::{Context, Diagnostic, Location, Name};

use crate::check::{Checked, check_dialects, check_program};
use crate::index::{Entity, Index, Kind};
use crate::recovery::Finding;
use crate::text::Text;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(crate) struct Document {
    pub uri: String,
    pub text: Text,
    /// `None` for a file of `--irdl-file` that the editor has not opened.
    pub version: Option<i64>,
    pub defines_dialects: bool,
    pub index: Index,
    pub checked: Checked,
    is_stale: bool,
}

impl Document {
    fn new(uri: String, content: String, version: Option<i64>, defines_dialects: bool) -> Self {
        let (text, index, checked) = (Text::new(content), Index::default(), Checked::default());
        Self { uri, text, version, defines_dialects, index, checked, is_stale: true }
    }

    /// Runs `check`, whose panic becomes an error in this document and harms no other.
    fn check(&mut self, check: impl FnOnce(&Self, Name) -> Checked) {
        self.checked = catch_unwind(AssertUnwindSafe(|| check(self, Name::new(&self.uri)))).unwrap_or_else(|_| {
            let diagnostic = Diagnostic::error(Location::unknown(), "internal error: this file could not be checked");
            let mut checked = Checked::default();
            checked.findings.push(Finding { span: 0..0, diagnostic });
            checked
        });
    }

    /// The dialects that it defines, or else those of which it uses a name.
    fn dialects(&self, are_defined: bool) -> impl Iterator<Item = &str> {
        self.index.occurrences.iter().filter_map(move |occurrence| match &occurrence.entity {
            Entity::Global(kind, name) if (*kind == Kind::Dialect) == are_defined => name.split('.').next(),
            _ => None,
        })
    }
}

pub(crate) struct Workspace {
    built_in: Context,
    /// With the dialects of the documents.
    pub context: Context,
    /// By their paths, or by their URIs if they are not files.
    documents: BTreeMap<PathBuf, Document>,
    dialect_files: Vec<PathBuf>,
    are_dialects_stale: bool,
}

/// What tells documents apart, however a client spells their URIs.
fn identity(uri: &str) -> PathBuf {
    let Some(path) = uri.strip_prefix("file://") else { return uri.into() };
    let path = PathBuf::from(&*percent_decode_str(path).decode_utf8_lossy());
    path.canonicalize().unwrap_or(path)
}

impl Workspace {
    pub fn new(context: Context) -> Self {
        let (documents, dialect_files, are_dialects_stale) = Default::default();
        Self { built_in: context.clone(), context, documents, dialect_files, are_dialects_stale }
    }

    /// Reads a file whose dialects are loaded even while it is not open.
    pub fn add_dialect_file(&mut self, path: &Path) -> io::Result<()> {
        let path = path.canonicalize()?;
        let uri = format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), ESCAPED));
        self.documents.insert(path.clone(), Document::new(uri, std::fs::read_to_string(&path)?, None, true));
        if !self.dialect_files.contains(&path) {
            self.dialect_files.push(path);
        }
        self.are_dialects_stale = true;
        Ok(())
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.values()
    }

    pub fn document(&self, uri: &str) -> Option<&Document> {
        self.documents.get(&identity(uri))
    }

    pub fn open(&mut self, uri: &str, content: &str, version: i64, language: &str) {
        let path = identity(uri);
        let defines_dialects = language == "irdl" || uri.ends_with(".irdl") || self.dialect_files.contains(&path);
        self.are_dialects_stale |= defines_dialects;
        self.documents.insert(path, Document::new(uri.into(), content.into(), Some(version), defines_dialects));
    }

    /// The text of an open document, which is about to change.
    pub fn edit(&mut self, uri: &str, version: i64) -> Option<&mut Text> {
        let document = self.documents.get_mut(&identity(uri)).filter(|document| document.version.is_some())?;
        (document.version, document.is_stale) = (Some(version), true);
        self.are_dialects_stale |= document.defines_dialects;
        Some(&mut document.text)
    }

    pub fn close(&mut self, uri: &str) {
        let path = identity(uri);
        self.are_dialects_stale |= self.documents.remove(&path).is_some_and(|closed| closed.defines_dialects);
        if self.dialect_files.contains(&path) {
            // If the file is gone, so are its dialects, and the programs that use them say so.
            _ = self.add_dialect_file(&path);
        }
    }

    /// Checks what has changed, and all programs if a dialect has. Gives the URIs of what was checked.
    pub fn refresh(&mut self) -> Vec<String> {
        let reloads = std::mem::take(&mut self.are_dialects_stale);
        if reloads {
            self.load_dialects();
        }
        let mut checked = Vec::new();
        for document in self.documents.values_mut() {
            if !std::mem::take(&mut document.is_stale) && !reloads {
                continue;
            }
            if !document.defines_dialects {
                document.index = Index::new(document.text.as_str(), &self.context);
                document.check(|own, file| match own.index.is_concise {
                    true => check_dialects(&own.text, &own.index, file, &mut self.context.clone(), true),
                    false => check_program(&own.text, &own.index, file, &self.context),
                });
            }
            checked.push(document.uri.clone());
        }
        checked
    }

    /// Loads each file after those whose dialects it names, and otherwise in the order of the command line.
    fn load_dialects(&mut self) {
        self.context = self.built_in.clone();
        let mut pending: Vec<_> = self.documents.iter_mut().filter(|entry| entry.1.defines_dialects).collect();
        pending.sort_by_key(|entry| self.dialect_files.iter().position(|path| path == entry.0).unwrap_or(usize::MAX));
        for (_, document) in pending.iter_mut().filter(|entry| entry.1.is_stale) {
            document.index = Index::new(document.text.as_str(), &self.built_in);
        }
        while !pending.is_empty() {
            let is_ready = |&number: &usize| {
                let others = pending.iter().enumerate().filter(|other| other.0 != number);
                let awaited: FxHashSet<&str> = others.flat_map(|(_, other)| other.1.dialects(true)).collect();
                !pending[number].1.dialects(false).any(|used| awaited.contains(used))
            };
            let (_, document) = pending.remove((0..pending.len()).find(is_ready).unwrap_or(0));
            let is_open = document.version.is_some();
            document.check(|own, file| check_dialects(&own.text, &own.index, file, &mut self.context, is_open));
        }
    }
}
