//! Tests of the `terrace` command.

#[cfg(feature = "jit")]
mod compiled_files;
#[cfg(target_os = "linux")]
mod completions;
mod debugging;
#[cfg(feature = "jit")]
mod differential;
mod examples;
mod files;
mod formats;
mod import;
mod interpreter;
mod language_server;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(feature = "jit")]
mod listings;
#[cfg(unix)]
mod llvm;
mod loop_passes;
#[cfg(feature = "jit")]
mod models;
#[cfg(feature = "jit")]
mod packed_vectors;
#[cfg(all(feature = "jit", target_os = "linux"))]
mod shared_libraries;
#[cfg(unix)]
mod streams;
mod tutorial;
mod vector_passes;

use std::path::{Path, PathBuf};
use std::process::Command;

/// A path in the checkout.
fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// What `terrace` prints in `folder`, for arguments with spaces between them. It must succeed.
fn printed_by(folder: &str, line: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_terrace"));
    let output = command.args(line.split_whitespace()).current_dir(in_checkout(folder)).output().unwrap();
    assert!(output.status.success(), "terrace {line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
