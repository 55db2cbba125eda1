//! What running programs call: tensors and their files, the thread pool and, in [`native`], the memory and the
//! services of compiled code.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod buffer;
mod element;
mod mapped_file;
pub mod native;
pub mod npy;
mod pool;
mod stand_in;
mod tensor;

pub use buffer::Buffer;
pub use element::Element;
pub use mapped_file::MappedFile;
pub use pool::Pool;
pub use tensor::{Tensor, TensorError, TensorType, element_name, element_named};
pub use terrace_runtime_base::*;
