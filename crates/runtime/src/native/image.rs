//! A compiled program as plain data, which holds no address.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Service;
use crate::{Buffer, Layout, TensorType};

/// Bytes that are used where they are, such as part of a mapped file.
pub type SharedBytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// All that an [`Instance`](super::Instance) is made from.
#[derive(Default, Serialize, Deserialize)]
pub struct Image {
    /// The machine code of all functions. It may be placed at any multiple of 64.
    #[serde(skip)]
    pub code: Vec<u8>,
    /// The places in the code that need an address of 64 bits.
    pub relocations: Vec<(usize, Address)>,
    /// The table that the code reads addresses from.
    pub addresses: Vec<Address>,
    /// What the code can ask for, by number.
    pub services: Vec<Service>,
    /// The memory that outlasts calls, by number.
    #[serde(skip)]
    pub globals: Vec<Global>,
    /// The number of the address of the entry point. It is given a process and a buffer with the parts of the arguments,
    /// writes the parts of the results over them, and returns whether it failed.
    pub entry: usize,
    /// What runs once, before the first call.
    pub initializer: Option<Initializer>,
    /// What the entry takes and gives.
    pub signature: Signature,
    /// Whether an address, such as that of what one call allocates, may be kept for a later call.
    pub keeps_allocations: bool,
}

/// An entry point without arguments and results.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Initializer {
    /// The number of its address.
    pub address: usize,
    /// How many globals are still needed afterwards. They are the first ones.
    pub lasting_globals: usize,
}

/// Something whose address is known once the program is loaded.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Address {
    /// A place in the code.
    Code(usize),
    /// [`serve`](super::serve).
    Serve,
    /// The [`MathFunction`](crate::MathFunction) of this name.
    Math(String),
    /// The C function of this name.
    Foreign(String),
}

/// Memory that outlasts calls.
pub enum Global {
    /// It can be written.
    Variable {
        /// Its bytes.
        size: usize,
        /// What its address is a multiple of.
        alignment: usize,
        /// Its memory, unless it starts as zeros.
        contents: Option<Buffer>,
    },
    /// It is never copied, and can't be written.
    Constant(SharedBytes),
}

/// How tensors get into and out of the entry point.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Signature {
    /// What the caller gives.
    pub input_types: Vec<TensorType>,
    /// What the caller gets.
    pub result_types: Vec<TensorType>,
    /// How each input is passed.
    pub inputs: Vec<Passing>,
    /// How each result is passed.
    pub results: Vec<Passing>,
}

/// How one tensor is passed. The parts of a memref are its extent, its data and the numbers of
/// the layout that are `i64::MIN`, or dynamic: offset, sizes, strides.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Passing {
    /// As its bytes.
    Scalar,
    /// As a memref of other memory, which is the program's to change.
    Copied(#[serde(with = "crate::stand_in")] Layout),
    /// As a row-major memref of the tensor's own memory. That of an input can't be written. That of a result is an
    /// argument, after the inputs.
    InPlace(#[serde(with = "crate::stand_in")] Layout),
}
