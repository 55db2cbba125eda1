//! The subcommands of `terrace` other than `opt`. Each is given the arguments after its name.

mod dialect;
mod reduce;
mod translate;
pub(crate) mod validate;

pub use dialect::command as dialect;
pub use reduce::command as reduce;
pub use translate::command as translate;
pub use validate::command as validate;

pub use crate::run::command::command as run;
#[cfg(feature = "jit")]
pub use crate::run::compile_command::compile_command as compile;
