//! The samples that mutations start from.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use terrace::driver::Stop;
use terrace::run::{NumberKind, Tensor, npy};

use crate::targets::Subject;

/// Larger samples would slow the search, and add little.
const MAX_BYTES: usize = 16 << 10;
/// How many accepted mutants become samples in their turn.
const MAX_OFFSPRING: usize = 4096;

#[derive(Default)]
pub struct Corpus {
    /// Each starts with a `// RUN:` line, if its file did.
    pub programs: Vec<String>,
    pub dialects: Vec<String>,
    pub bytecode: Vec<Vec<u8>>,
    pub arrays: Vec<Vec<u8>>,
    pub offspring: Vec<Vec<u8>>,
}

impl Corpus {
    pub fn read(folders: &[PathBuf], subject: &Subject) -> Result<Self, Stop> {
        let mut corpus = Self::default();
        let mut pending = folders.to_vec();
        while let Some(path) = pending.pop() {
            let unreadable = |error| Stop::io("read", &path.to_string_lossy(), &error);
            if path.is_dir() {
                let entries = path.read_dir().map_err(unreadable)?.map(|entry| Ok(entry?.path()));
                let mut entries = entries.collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
                entries.sort();
                pending.append(&mut entries);
            } else {
                corpus.add_file(&path, std::fs::read(&path).map_err(unreadable)?);
            }
        }
        let dialects = subject.context.dialect_names().into_iter().filter_map(|name| subject.context.dialect(name));
        let examples = dialects.flat_map(|dialect| dialect.ops()).flat_map(|op| op.docs().examples());
        corpus.programs.extend(examples.cloned());
        corpus.dialects.push("irdl.Dialect d { irdl.Operation o { irdl.Results (r: i1) } }".into());
        corpus.arrays.extend([&[][..], &[0], &[3], &[2, 3, 4]].into_iter().filter_map(array_of_shape));
        Ok(corpus)
    }

    fn add_file(&mut self, path: &Path, bytes: Vec<u8>) {
        let text = String::from_utf8_lossy(&bytes);
        match path.extension().and_then(|suffix| suffix.to_str()) {
            Some("mlir") => {
                let command = text.lines().next().filter(|line| line.starts_with("// RUN:")).unwrap_or_default();
                let parts = text.split("// -----").filter(|part| part.len() <= MAX_BYTES).map(without_comments);
                self.programs.extend(parts.map(|part| format!("{command}\n{part}")));
            }
            Some("irdl") if bytes.len() <= MAX_BYTES => self.dialects.push(text.into()),
            Some("mlirbc") if bytes.len() <= MAX_BYTES => self.bytecode.push(bytes),
            Some("npy") if bytes.len() <= MAX_BYTES => self.arrays.push(bytes),
            _ => {}
        }
    }

    pub fn adopt(&mut self, mutant: Vec<u8>, rng: &mut Rng) {
        if mutant.len() > MAX_BYTES {
            return;
        }
        if self.offspring.len() == MAX_OFFSPRING {
            self.offspring.swap_remove(rng.usize(..MAX_OFFSPRING));
        }
        self.offspring.push(mutant);
    }
}

fn without_comments(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//") && !line.trim().is_empty()).collect()
}

fn array_of_shape(shape: &[i64]) -> Option<Vec<u8>> {
    let mut file = Vec::new();
    npy::write(&Tensor::zeros(NumberKind::Signed(16), shape).ok()?, &mut file).ok()?;
    Some(file)
}
