//! What compiled code can ask of the runtime.

use std::io;

use serde::{Deserialize, Serialize};
use terrace_numeric::{ApFloat, ApInt, FloatFormat};

use super::descriptor::Descriptor;
use super::{Extent, Launch, Lifetime, Process, tasks};
use crate::{Argument, Layout, NumberKind, Parameter, Utility};

/// One place where compiled code calls the runtime. Each says what its words hold before, and after `→`.
/// A *memref* is the address of a descriptor.
#[derive(Serialize, Deserialize)]
pub enum Service {
    /// Fails with a message.
    Fail(String),
    /// Index, size: fails since the index is out of bounds in this dimension.
    FailIndex(usize),
    /// Extent: fails since an address is not within it.
    FailAccess,
    /// Extent: fails since an address is not within it, or it is read-only.
    FailWrite,
    /// A number, if a kind is given: prints it, and then the text.
    Print(#[serde(with = "crate::stand_in")] Option<NumberKind>, Vec<u8>),
    /// A word for each parameter → the result, of the utility that has this name.
    Utility(#[serde(with = "crate::stand_in")] (Utility, String)),
    /// Memref, of which only the layout counts → extent, data.
    Allocate {
        /// The bytes of an element.
        element_size: usize,
        /// What the address of the data must be a multiple of.
        alignment: usize,
        /// What ends it.
        #[serde(with = "crate::stand_in")]
        lifetime: Lifetime,
    },
    /// Extent.
    Free,
    /// Extent of a constant: lets its bytes leave memory, if they can be read again from a file.
    Release,
    /// → mark.
    EnterScope,
    /// Mark: ends the scoped allocations made since.
    LeaveScope,
    /// Source memref, target memref: copies elements of this size.
    Copy(usize),
    /// Memref → an equal one that stays valid.
    Keep,
    /// Memref → an equal one if it has this rank, or else a poison one that has.
    ExpectRank(usize),
    /// Source memref, memref of sizes with this many bits → a contiguous memref of those sizes that stays valid.
    Reshape(u32),
    /// Memref → one with the address of the allocation in place of the extent, as C code expects.
    Export,
    /// Rank, the address of a descriptor from C code → a memref that stays valid. Elements have this size.
    Import(usize),
    /// Prepares for a call of C code, which may print.
    BeforeForeignCall,
    /// Dividend, divisor, of 128 bits each and signed if so said → quotient, remainder; zeros if there are none.
    DivideWide(bool),
    /// Function, environment, iterations → tasks: runs a parallel loop whose iterations are each this much work.
    Parallel(u64),
    /// Three floats, packed → `a * b + c`, rounded once.
    MultiplyAdd(#[serde(with = "crate::stand_in")] FloatFormat),
    /// The extent and the address of each operand: runs kernels.
    Launch(Box<Launch>),
    /// Operands → results, of the op that has this number among the [`Semantics`](super::Semantics).
    Semantics(usize),
}

impl Service {
    /// # Safety
    /// As for [`serve`](super::serve).
    pub(super) unsafe fn perform(&self, process: &mut Process<'_>, words: &mut [i64]) -> Result<(), String> {
        match self {
            Self::Fail(message) => return Err(message.clone()),
            Self::FailIndex(dimension) => {
                let (index, size) = (words[0], words[1]);
                return Err(format!("is out of bounds: index {index} in dimension {dimension} of size {size}"));
            }
            Self::Print(number, text) => {
                let out = process.output();
                let printed = number.map_or(Ok(()), |kind| kind.print(as_bytes(words), out));
                printed.and_then(|()| out.write_all(text)).map_err(output_failure)?;
            }
            Self::EnterScope => words[0] = process.heap.enter_scope() as i64,
            Self::LeaveScope => process.heap.leave_scope(words[0] as usize),
            Self::BeforeForeignCall => process.hand_output_over().map_err(output_failure)?,
            Self::DivideWide(signed) => divide_wide(*signed, as_bytes(words)),
            // SAFETY: the caller's promise.
            Self::Parallel(work) => unsafe {
                let function = std::mem::transmute::<usize, tasks::Task>(words[0] as usize);
                words[0] = tasks::run(process, function, words[1] as usize, words[2] as u64, *work) as i64;
            },
            Self::MultiplyAdd(format) => multiply_add(*format, as_bytes(words)),
            // SAFETY: the caller's promise.
            Self::Launch(launch) => unsafe { launch.run(process, words)? },
            Self::Semantics(op) => (process.program.semantics)(*op, as_bytes(words))?,
            // SAFETY: the caller's promise.
            Self::Utility((utility, _)) => words[0] = unsafe { call_utility(*utility, process, words)? } as i64,
            // SAFETY: the caller's promise.
            _ => unsafe { self.perform_on_memory(process, words)? },
        }
        Ok(())
    }

    /// # Safety
    /// As for [`serve`](super::serve).
    unsafe fn perform_on_memory(&self, process: &mut Process<'_>, words: &mut [i64]) -> Result<(), String> {
        let heap = &mut *process.heap;
        // SAFETY: the caller promises that words are the extents and memrefs which each service takes them for.
        let kept = unsafe {
            match *self {
                Self::FailAccess => return Err((*(words[0] as *const Extent)).violation().into()),
                Self::FailWrite => {
                    let extent = &*(words[0] as *const Extent);
                    return Err(extent.check_writable().err().unwrap_or(extent.violation()).into());
                }
                Self::Release => {
                    (*(words[0] as *const Extent)).release();
                    return Ok(());
                }
                Self::Free => return Ok(heap.free(words[0] as usize)?),
                Self::Copy(size) => return Descriptor::read(words[0]).copy_to(&Descriptor::read(words[1]), size),
                Self::Allocate { element_size, alignment, lifetime } => {
                    let (before, size) = Descriptor::read(words[0]).layout.allocation(element_size)?;
                    let before = before.next_multiple_of(alignment);
                    let extent = heap.allocate(before.saturating_add(size), alignment, lifetime)?;
                    (words[0], words[1]) = (std::ptr::from_ref(extent) as i64, (extent.start() + before) as i64);
                    return Ok(());
                }
                Self::Keep => Descriptor::read(words[0]),
                Self::ExpectRank(rank) if Descriptor::read(words[0]).layout.rank() == rank => return Ok(()),
                Self::ExpectRank(rank) => Descriptor::nowhere(rank),
                Self::Reshape(width) => {
                    let (source, size) = (Descriptor::read(words[0]), crate::storage_size(width));
                    let sizes = Descriptor::read(words[1]).gather(size)?;
                    let read = |bytes| ApInt::from_le_bytes(width, bytes).to_i64().unwrap_or(-1);
                    let layout = Layout::row_major(&sizes.chunks(size).map(read).collect::<Vec<_>>());
                    Descriptor { layout, ..source }
                }
                Self::Export => {
                    let memref = Descriptor::read(words[0]);
                    Descriptor { extent: memref.extent().start(), ..memref }
                }
                Self::Import(element_size) => {
                    let memref = Descriptor::read_ranked(words[1] as *const i64, words[0] as usize);
                    let span = memref.layout.byte_span(element_size).ok_or("returned a memref of an invalid shape")?;
                    let [start, end] = [span.start, span.end].map(|end| memref.data.wrapping_add_signed(end as isize));
                    Descriptor { extent: heap.adopt((words[1] as *const usize).read(), start..end), ..memref }
                }
                _ => unreachable!("this service does not work on memory"),
            }
        };
        words[0] = heap.keep_descriptor(&kept.words()) as i64;
        Ok(())
    }
}

/// # Safety
/// As for [`serve`](super::serve).
unsafe fn call_utility(utility: Utility, process: &mut Process<'_>, words: &[i64]) -> Result<u64, String> {
    let mut arguments = Vec::new();
    for (parameter, &word) in utility.parameters().into_iter().zip(words) {
        // SAFETY: the caller promises a memref where the parameter asks for one. A string is checked to be on the heap.
        arguments.push(unsafe {
            match parameter {
                Parameter::Number(_) => Argument::Number(word as u64),
                Parameter::Shape => Argument::Array(Descriptor::read(word).into_array(Vec::new())),
                Parameter::Elements(kind) => {
                    let memref = Descriptor::read(word);
                    let bytes = memref.gather(kind.size())?;
                    Argument::Array(memref.into_array(bytes))
                }
                Parameter::Text => Argument::Text(process.heap.string_at(word as usize)?),
            }
        });
    }
    utility.call(&arguments, process.output()).map_err(output_failure)
}

fn divide_wide(signed: bool, bytes: &mut [u8]) {
    let ([dividend, divisor], _) = bytes.as_chunks_mut::<16>() else { panic!("a division has two operands") };
    let (a, b) = (u128::from_le_bytes(*dividend), u128::from_le_bytes(*divisor));
    let (quotient, remainder) = match (b, signed) {
        (0, _) => (0, 0),
        (_, true) => ((a as i128).wrapping_div(b as i128) as u128, (a as i128).wrapping_rem(b as i128) as u128),
        (_, false) => (a / b, a % b),
    };
    (*dividend, *divisor) = (quotient.to_le_bytes(), remainder.to_le_bytes());
}

fn multiply_add(format: FloatFormat, bytes: &mut [u8]) {
    let size = crate::storage_size(format.width());
    let bits = |at: usize| bytes[at * size..][..size].iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
    let [a, b, c] = [0, 1, 2].map(|position| ApFloat::from_bits(format, bits(position)));
    bytes[..size].copy_from_slice(&a.fma(b, c).to_bits().to_le_bytes()[..size]);
}

fn as_bytes(words: &mut [i64]) -> &mut [u8] {
    // SAFETY: the same memory, and any bytes are valid for both types.
    unsafe { std::slice::from_raw_parts_mut(words.as_mut_ptr().cast(), size_of_val(words)) }
}

fn output_failure(error: io::Error) -> String {
    format!("cannot write its output: {error}")
}
