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
mod import;
mod interpreter;
mod language_server;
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
