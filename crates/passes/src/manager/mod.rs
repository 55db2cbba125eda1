//! Passes, pipelines of them, and running those.

mod analysis;
mod options;
mod parse;
mod pass;
mod pipeline;
mod registry;
mod run;

pub use analysis::Analysis;
pub use options::{OptionInfo, OptionValue, Options};
pub use pass::{Instrumentation, Pass, PassContext, Proceed};
pub use pipeline::{Anchor, Pipeline, PipelineError, ScheduledPass};
pub use registry::{PassInfo, PassRegistry};
pub(crate) use run::emit_all_but_last;
pub use run::{PassManager, panic_message};
