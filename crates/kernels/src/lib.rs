//! The vector JIT: from a [`Nest`] to machine code.
//!
//! The nest's schedule gives a register tile. `tile.rs` writes the work of one tile out as a *program* of vector
//! primitives, which `x86/` encodes for AVX2 and AVX-512 and `portable.rs` hands to Cranelift. The runtime counts the tiles.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod access;
mod arithmetic;
mod builder;
mod extended;
mod instructions;
mod math;
mod portable;
mod program;
mod tile;
mod traversal;
mod x86;

pub use instructions::InstructionSet;
use terrace_nest::{Freedom, Nest};
use terrace_runtime::native::Kernel;

use crate::traversal::Traversal;

/// Compiles `nest`, whose buffers are numbered from 0; the kernel takes them in order, and then the one that it writes.
/// The `shared` leading loops stay the outermost. The code may be placed at any multiple of 64.
pub fn compile(nest: &Nest, shared: usize, instructions: InstructionSet) -> Result<(Vec<u8>, Kernel), String> {
    let (nest, target) = (&nest.with_inner_loop(), instructions.target());
    let schedule =
        nest.schedule(target, Freedom { fixed: shared, ..Freedom::default() }).expect("there is a loop to tile");
    let traversal = Traversal::new(nest, schedule, target, shared);
    let programs = traversal.shapes().map(|shape| shape.map(|shape| tile::program(&traversal, shape)));
    let (code, entries) = match instructions {
        InstructionSet::Portable => portable::encode(&programs)?,
        _ => x86::encode(&programs, instructions == InstructionSet::Avx512)?,
    };
    Ok((
        code,
        Kernel { entries, pointers: traversal.starts(), loops: traversal.tile_loops(), cycles: schedule.cycles as u64 },
    ))
}
