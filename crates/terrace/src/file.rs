//! Reading a program from a file.

use std::path::Path;
use std::sync::Arc;

use terrace_ir::{Blob, Diagnostic, Ir, Location, Op, verify};

use crate::driver::SourceFile;

/// Reads a file of text or bytecode into `ir`, verifies it, and gives its module.
///
/// A large file is mapped, and must not change in place while `ir` lasts.
///
/// ```
/// let mut ir = terrace::ir::Ir::new(terrace::default_context());
/// let error = terrace::read_file(&mut ir, "missing.mlir").unwrap_err();
/// assert!(error.message().starts_with("cannot read 'missing.mlir'"));
/// ```
pub fn read_file(ir: &mut Ir, path: impl AsRef<Path>) -> Result<Op, Diagnostic> {
    read_opened(ir, open(path.as_ref())?)
}

pub(crate) fn open(path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
    let refusal = |error| Diagnostic::error(Location::unknown(), format!("cannot read '{}': {error}", path.display()));
    SourceFile::open_file(path).map(Arc::new).map_err(refusal)
}

pub(crate) fn read_opened(ir: &mut Ir, file: Arc<SourceFile>) -> Result<Op, Diagnostic> {
    let module = match file.is_bytecode() {
        true => terrace_bytecode::read(ir, terrace_bytecode::Source::new(Blob::shared(file.clone()), file.name()))?,
        false => terrace_text::parse(ir, terrace_text::Source::new(file.bytes(), file.name()))?,
    };
    verify(ir, module)?;
    Ok(module)
}
