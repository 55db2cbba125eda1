//! Dialects that are compiled into a program.

use std::sync::OnceLock;

use terrace_ir::{DialectDef, DialectSource};

use crate::{Natives, load_dialects};

/// The IRDL text of a [`StaticDialect`]. Generated code defines it as `SOURCE`.
#[derive(Clone, Copy)]
pub struct Source {
    dialect: &'static str,
    file: &'static str,
    text: &'static str,
}

impl Source {
    /// The dialect called `dialect` in `text`, which errors call `file`.
    pub const fn new(dialect: &'static str, file: &'static str, text: &'static str) -> Self {
        Self { dialect, file, text }
    }
}

/// A dialect whose IRDL text and native hooks are part of the program. It is loaded once, when it is first used.
pub struct StaticDialect {
    source: Source,
    dependencies: &'static [&'static StaticDialect],
    bind: fn(&mut Natives),
    loaded: OnceLock<&'static DialectDef>,
}

impl StaticDialect {
    /// `dependencies` are the dialects that the text refers to or whose ops the hooks create; `bind` names the hooks.
    pub const fn new(source: Source, dependencies: &'static [&'static StaticDialect], bind: fn(&mut Natives)) -> Self {
        Self { source, dependencies, bind, loaded: OnceLock::new() }
    }

    /// The dialect. Panics if its text has a mistake, which any test that uses the dialect finds.
    #[inline]
    pub fn get(&self) -> &'static DialectDef {
        self.loaded.get_or_init(|| self.load())
    }

    #[cold]
    fn load(&self) -> &'static DialectDef {
        let (Source { dialect, file, text }, mut natives) = (self.source, Natives::new());
        (self.bind)(&mut natives);
        let find =
            |name: &str| self.dependencies.iter().find(|other| other.source.dialect == name).map(|other| other.get());
        let loaded = load_dialects(file, text, natives, &find).unwrap_or_else(|error| panic!("{error}"));
        loaded.into_iter().find(|loaded| loaded.name() == dialect).expect("the source defines its dialect")
    }
}

impl DialectSource for StaticDialect {
    fn name(&self) -> &str {
        self.source.dialect
    }

    fn dependencies(&self) -> Vec<&'static dyn DialectSource> {
        self.dependencies.iter().map(|&dependency| dependency as _).collect()
    }

    fn definition(&'static self) -> &'static DialectDef {
        self.get()
    }

    fn loaded(&'static self) -> Option<&'static DialectDef> {
        self.loaded.get().copied()
    }
}
