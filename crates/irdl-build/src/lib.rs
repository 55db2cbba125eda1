//! Generates a Rust type for each op, enum, type and attribute of an IRDL file. For the build script of a crate
//! that depends on `terrace`.

mod enums;
mod inferable;
mod names;
mod ops;
mod parametrics;
mod representation;

use std::path::{Path, PathBuf};

use terrace_irdl_syntax::Dialect;

/// Appends a line to generated code.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}
use emit;

/// Writes `$OUT_DIR/<dialect>.rs` for each dialect of `files`, and fails the build if one has a syntax error.
///
/// Include each in a module that is named after its dialect and defines `static DIALECT: StaticDialect`. The modules of
/// one call must be siblings, since one dialect's accessors may return another's enums.
pub fn generate(files: &[&str]) {
    generate_against("::terrace::irdl", files);
}

/// Like [`generate`], for the crates that `terrace` depends on.
#[doc(hidden)]
pub fn generate_built_in(files: &[&str]) {
    generate_against("::terrace_irdl", files);
}

fn generate_against(irdl_path: &str, files: &[&str]) {
    if let Err(message) = try_generate(irdl_path, files) {
        println!("cargo::error={message}");
    }
}

fn try_generate(irdl_path: &str, files: &[&str]) -> Result<(), String> {
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("IRDL is generated from a build script")?);
    let (mut dialects, mut sources) = (Vec::new(), Vec::new());
    for &file in files {
        println!("cargo::rerun-if-changed={file}");
        let text = std::fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?;
        let parsed = terrace_irdl_syntax::parse(&text)
            .map_err(|error| format!("{file}:{}:{}: {}", error.position.line, error.position.column, error.message))?;
        sources.extend(std::iter::repeat_n(file, parsed.len()));
        dialects.extend(parsed);
    }
    for (dialect, file) in dialects.iter().zip(sources) {
        let target = out_dir.join(format!("{}.rs", dialect.name.text));
        let code =
            format!("use {irdl_path}::generated as rt;\n{}", module(&Scope { dialect, siblings: &dialects }, file));
        std::fs::write(&target, code).map_err(|error| format!("{}: {error}", target.display()))?;
    }
    Ok(())
}

/// The dialect that is being generated, and those generated with it.
#[derive(Clone, Copy)]
struct Scope<'a> {
    dialect: &'a Dialect,
    siblings: &'a [Dialect],
}

fn module(scope: &Scope, file: &str) -> String {
    let (dialect, mut out) = (scope.dialect, String::new());
    let (name, file_name) = (&dialect.name.text, Path::new(file).file_name().unwrap_or_default().to_string_lossy());
    let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?}))"#);

    emit!(out, "const SOURCE: rt::Source = rt::Source::new({name:?}, {file_name:?}, {text});");
    dialect.enums.iter().for_each(|definition| enums::generate(&mut out, definition));
    let types = dialect.types.iter().map(|definition| (definition, true));
    for (index, (definition, is_type)) in types.chain(dialect.attributes.iter().map(|one| (one, false))).enumerate() {
        parametrics::generate(&mut out, scope, definition, is_type, index);
    }
    dialect.ops.iter().enumerate().for_each(|(index, op)| ops::generate(&mut out, scope, op, index));
    out
}
