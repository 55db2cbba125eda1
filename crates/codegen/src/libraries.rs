//! Finding C functions by name.

#![allow(unsafe_code, reason = "loading a library runs its code")]

use std::path::PathBuf;

use libloading::Library;

/// The shared libraries that the user named. They stay loaded as long as this does.
pub(crate) struct Libraries(Vec<Library>);

impl Libraries {
    pub fn load(paths: &[PathBuf]) -> Result<Self, String> {
        let load = |path: &PathBuf| {
            // The loader would not look for a bare file name in the current directory.
            let found = if path.is_file() { std::path::Path::new(".").join(path) } else { path.clone() };
            // SAFETY: the user asked for this library's code to be run.
            unsafe { Library::new(found) }.map_err(|error| format!("cannot load '{}': {error}", path.display()))
        };
        paths.iter().map(load).collect::<Result<_, _>>().map(Self)
    }

    /// The address of `name` in the first library that has it.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.iter().find_map(|library| address_in(library, name))
    }
}

/// The address of `name` in the C library, or anything else that this process is linked with.
pub(crate) fn find_in_process(name: &str) -> Option<usize> {
    #[cfg(unix)]
    let process = libloading::os::unix::Library::this();
    #[cfg(windows)]
    let process = libloading::os::windows::Library::open_already_loaded("ucrtbase.dll").ok()?;
    address_in(&process.into(), name)
}

fn address_in(library: &Library, name: &str) -> Option<usize> {
    // SAFETY: only the address is taken, and nothing is read through it here.
    unsafe { library.get::<*const u8>(name.as_bytes()) }
        .ok()
        .map(|symbol| *symbol as usize)
        .filter(|&address| address != 0)
}
