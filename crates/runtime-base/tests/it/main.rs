//! Tests of the runtime.

mod layouts;
mod printing;
