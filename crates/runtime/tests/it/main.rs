//! Tests of the runtime.

mod npy;
mod pool;
