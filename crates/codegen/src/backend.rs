//! From Cranelift's functions to the code of an image.

use std::num::NonZeroUsize;
use std::sync::{Mutex, OnceLock};

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{ExternalName, Function, LibCall};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedMachReloc, FinalizedRelocTarget};
use terrace_runtime::Pool;
use terrace_runtime::native::{Address, Image};

/// Below this many instructions, starting threads costs more than it saves.
const SMALLEST_SHARED: usize = 2000;
const FUNCTION_ALIGNMENT: usize = 64;
/// Cranelift's optimiser and its better register allocator take quadratic time, so a larger function does without them.
const MOST_OPTIMIZED_BLOCKS: usize = 1 << 13;
const MOST_OPTIMIZED_INSTRUCTIONS: usize = 1 << 17;

/// The code of one function, and the places in it that need an address.
type Assembled = (Vec<u8>, Vec<(usize, Address)>);

/// The processor that this runs on.
pub(crate) fn host() -> Result<OwnedTargetIsa, Box<dyn std::error::Error>> {
    configure_host(true)
}

fn configure_host(optimizes: bool) -> Result<OwnedTargetIsa, Box<dyn std::error::Error>> {
    let mut flags = settings::builder();
    flags.set("opt_level", if optimizes { "speed" } else { "none" })?;
    flags.set("regalloc_algorithm", if optimizes { "backtracking" } else { "single_pass" })?;
    flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" })?;
    flags.set("unwind_info", "false")?;
    flags.enable("enable_llvm_abi_extensions")?;
    flags.enable("enable_multi_ret_implicit_sret")?;
    Ok(cranelift_native::builder()?.finish(settings::Flags::new(flags))?)
}

/// Adds the code of `functions` to `image`, and gives where each starts; or else the position of one, and its error.
pub(crate) fn assemble(
    isa: &OwnedTargetIsa,
    functions: Vec<Function>,
    threads: Option<NonZeroUsize>,
    image: &mut Image,
) -> Result<Vec<usize>, (usize, String)> {
    let mut sizes: Vec<usize> = functions.iter().map(|function| function.dfg.num_insts()).collect();
    sizes.sort_unstable();
    let is_shared = sizes.iter().rev().skip(1).sum::<usize>() >= SMALLEST_SHARED;
    let jobs: Vec<_> = functions.into_iter().map(|function| (Mutex::new(Some(function)), OnceLock::new())).collect();
    Pool::new(if is_shared { threads } else { Some(NonZeroUsize::MIN) }).run(jobs.len(), &|job, _| {
        let function = jobs[job].0.lock().ok().and_then(|mut function| function.take());
        jobs[job].1.get_or_init(|| assemble_one(isa, function.expect("each job runs once")));
    });
    let place = |(position, (_, outcome)): (usize, (_, OnceLock<Result<Assembled, String>>))| {
        let (code, relocations) = outcome.into_inner().expect("all jobs ran").map_err(|error| (position, error))?;
        let start = image.code.len().next_multiple_of(FUNCTION_ALIGNMENT);
        image.code.resize(start, 0);
        image.code.extend(code);
        image.relocations.extend(relocations.into_iter().map(|(offset, address)| (start + offset, address)));
        Ok(start)
    };
    jobs.into_iter().enumerate().map(place).collect()
}

fn assemble_one(isa: &OwnedTargetIsa, function: Function) -> Result<Assembled, String> {
    let is_huge =
        function.dfg.num_blocks() > MOST_OPTIMIZED_BLOCKS || function.dfg.num_insts() > MOST_OPTIMIZED_INSTRUCTIONS;
    let hasty = is_huge.then(|| configure_host(false)).transpose().map_err(|error| error.to_string())?;
    let (isa, mut context) = (hasty.as_ref().unwrap_or(isa), Context::for_function(function));
    let code = context.compile(&**isa, &mut Default::default()).map_err(|error| format!("{:?}", error.inner))?;
    Ok((code.code_buffer().into(), code.buffer.relocs().iter().map(relocation).collect::<Result<_, _>>()?))
}

/// Older processors have no instructions for rounding and fused multiplication. All else is found through the process.
fn relocation(relocation: &FinalizedMachReloc) -> Result<(usize, Address), String> {
    let unknown = || format!("it needs the relocation {relocation:?}");
    let (Reloc::Abs8, FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call))) =
        (relocation.kind, &relocation.target)
    else {
        return Err(unknown());
    };
    let name = match call {
        LibCall::CeilF32 => "ceilf",
        LibCall::CeilF64 => "ceil",
        LibCall::FloorF32 => "floorf",
        LibCall::FloorF64 => "floor",
        LibCall::TruncF32 => "truncf",
        LibCall::TruncF64 => "trunc",
        LibCall::NearestF32 => "rintf",
        LibCall::NearestF64 => "rint",
        LibCall::FmaF32 => "fmaf",
        LibCall::FmaF64 => "fma",
        _ => return Err(unknown()),
    };
    Ok((relocation.offset as usize, Address::Math(name.into())))
}
