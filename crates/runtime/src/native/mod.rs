//! The memory of compiled code, and the services that it asks for.
//!
//! The code generator makes an [`Image`], which is loaded as an [`Instance`].
//!
//! Every compiled function is given a [`Process`]. For what it does not do itself it calls [`serve`] with the number of
//! a [`Service`] and a buffer of words. If that fails, the function returns at once, and so do its callers.
//!
//! A memref points to the [`Extent`] of its allocation. Extents outlive what they describe, so checking an address
//! against one is enough to keep an access inside live memory, whatever views and casts came before.

#![allow(unsafe_code, reason = "compiled code hands over raw addresses")]

mod arguments;
mod descriptor;
mod heap;
mod image;
mod instance;
mod kernel;
mod launch;
mod process;
mod service;
mod stored;
mod tasks;

pub use descriptor::DescriptorWord;
pub use heap::Extent;
use heap::Heap;
pub use image::{Address, Global, Image, Initializer, Passing, SharedBytes, Signature};
pub use instance::Instance;
pub use kernel::{Kernel, PointerStart, TileLoop};
pub use launch::{Launch, LaunchOperand, Place};
pub use process::{Failure, Process, Semantics, serve};
pub use service::Service;
pub use stored::{Notes, STORED_ALIGNMENT, StoredSite, restore};
pub use tasks::{MOST_TASKS, WORK_OF_A_TASK};

pub use crate::Lifetime;
