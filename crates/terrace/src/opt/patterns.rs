//! `--patterns`

use std::path::Path;

use terrace_dialects_meta::pdl::{Hooks, compile_patterns};
use terrace_interfaces::PatternSet;

use crate::driver::{Input, Stop};

/// The PDL patterns of the files at `paths`, for the dialects that `input` is read with.
pub(crate) fn load(paths: &[String], hooks: &Hooks, input: &mut Input) -> Result<PatternSet, Stop> {
    let mut patterns = PatternSet::new();
    for path in paths {
        let (file, count) = (input.open_beside(Path::new(path))?, patterns.patterns().len());
        let (ir, module) = file.load()?;
        compile_patterns(&ir, module, hooks, &mut patterns).map_err(|error| {
            file.reporter().report(&error);
            Stop::Reported
        })?;
        if patterns.patterns().len() == count {
            return Err(Stop::Error(format!("'{path}' holds no 'pdl.pattern'")));
        }
    }
    Ok(patterns)
}
