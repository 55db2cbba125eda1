//! `terrace._native`, the native part of the Python package. `python/terrace/_native.pyi` gives its types.

#![cfg(feature = "extension")]

mod attributes;
mod context;
mod create;
mod failure;
mod model;
mod op;
mod passes;
mod properties;
mod store;
mod structure;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use pyo3::prelude::*;

/// Does what the `terrace` command does, and gives its exit code.
#[pyfunction]
fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    let code = py.detach(|| terrace_cli::run(arguments));
    _ = std::io::stdout().flush();
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap_or(1)
}

#[pymodule]
#[pyo3(name = "_native")]
fn native(module: &Bound<PyModule>) -> PyResult<()> {
    // A panic becomes an exception, which says all that the hook would.
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|setting| setting == "0") {
        std::panic::set_hook(Box::new(|_| {}));
    }
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<attributes::PyAttribute>()?;
    module.add_class::<attributes::PyIrType>()?;
    module.add_class::<context::PyContext>()?;
    module.add_class::<create::Definition>()?;
    module.add_class::<model::PyModel>()?;
    module.add_class::<model::Output>()?;
    module.add_class::<op::PyOp>()?;
    module.add_class::<structure::PyBlock>()?;
    module.add_class::<structure::PyRegion>()?;
    module.add_class::<structure::PyValue>()?;
    module.add_function(wrap_pyfunction!(context::default_context, module)?)?;
    module.add_function(wrap_pyfunction!(context::load, module)?)?;
    module.add_function(wrap_pyfunction!(context::parse, module)?)?;
    module.add_function(wrap_pyfunction!(create::create, module)?)?;
    module.add_function(wrap_pyfunction!(create::insert_copy, module)?)?;
    module.add_function(wrap_pyfunction!(model::describe_entry, module)?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)
}
