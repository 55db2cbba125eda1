//! A program that has been loaded, and calling it.

use std::io::Write;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use terrace_runtime_base::{STACK_RESERVE, STACK_SIZE};

use corosensei::stack::{DefaultStack, Stack};
use memmap2::MmapMut;

use super::arguments::Arguments;
use super::process::{Program, Semantics};
use super::{Address, Failure, Global, Heap, Image, Process, SharedBytes, serve};
use crate::{Buffer, MathFunction, Pool, Tensor, TensorType};

type EntryPoint = unsafe extern "C" fn(&mut Process, *mut u8) -> bool;

/// A program with its memory, its stack and its threads. Its globals last from one call to the next.
pub struct Instance {
    image: Image,
    code: SharedBytes,
    addresses: Vec<usize>,
    /// The address of each global's extent.
    globals: Vec<usize>,
    heap: Heap,
    stack: DefaultStack,
    pool: Pool,
    worker_heaps: Vec<Mutex<Heap>>,
    arguments: Arguments,
    profile: Option<Vec<(u64, Duration)>>,
}

impl Instance {
    /// Loads `image`, to run on `threads`. `find` gives the address of a C function. Its code is
    /// `placed` already if that is given, and then has no relocations.
    ///
    /// # Safety
    /// The image is what the code generator made for this processor, and the C functions outlive the instance.
    pub unsafe fn load(
        mut image: Image,
        placed: Option<&'static [u8]>,
        threads: Option<NonZeroUsize>,
        find: &dyn Fn(&str) -> Option<usize>,
    ) -> Result<Self, String> {
        let no_memory = |error| format!("cannot get memory for its code: {error}");
        let mut code = MmapMut::map_anon(image.code.len()).map_err(no_memory)?;
        code.copy_from_slice(&image.code);
        let start = placed.unwrap_or(&code).as_ptr() as usize;
        let resolve = |address: &Address| {
            let (found, name) = match address {
                Address::Code(offset) => return Ok(start + offset),
                Address::Serve => return Ok(serve as *const () as usize),
                Address::Math(name) => (MathFunction::named(name).map(MathFunction::address), name),
                Address::Foreign(name) => (find(name), name),
            };
            found.ok_or_else(|| format!("calls '{name}', which no shared library defines"))
        };
        for (offset, address) in &image.relocations {
            code[*offset..][..8].copy_from_slice(&resolve(address)?.to_le_bytes());
        }
        let addresses = image.addresses.iter().map(resolve).collect::<Result<_, _>>()?;
        let mut heap = Heap::default();
        let globals = image.globals.iter_mut().map(|global| place(&mut heap, global)).collect::<Result<_, _>>()?;
        let stack = DefaultStack::new(STACK_SIZE).map_err(|error| format!("cannot get a stack to run on: {error}"))?;
        let code: SharedBytes = match placed {
            Some(placed) => Arc::new(placed),
            None => Arc::new(code.make_exec().inspect(|code| make_visible(code)).map_err(no_memory)?),
        };
        let pool = Pool::new(threads);
        let worker_heaps = (0..pool.threads()).map(|_| Mutex::default()).collect();
        Ok(Self {
            image,
            code,
            profile: None,
            addresses,
            globals,
            heap,
            stack,
            pool,
            worker_heaps,
            arguments: Arguments::default(),
        })
    }

    /// What it was loaded from, without the first contents of its variables.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// Starts to count how often each service runs, and how long it takes.
    pub fn start_profile(&mut self) {
        self.profile = Some(vec![Default::default(); self.image.services.len()]);
    }

    /// Stops counting, and gives the counts.
    pub fn take_profile(&mut self) -> Vec<(u64, Duration)> {
        self.profile.take().unwrap_or_default()
    }

    /// The bytes of the global of this number, unless it is a constant.
    pub(super) fn variable(&self, number: usize) -> Option<&[u8]> {
        self.heap.variable(number)
    }

    /// Runs the initializer, if there is one that has not run, and drops the globals that only it needs.
    pub fn initialize(&mut self, semantics: Semantics, out: &mut dyn Write) -> Result<(), Failure> {
        let Some(initializer) = self.image.initializer.take() else { return Ok(()) };
        // SAFETY: an initializer does not look at its buffer.
        unsafe { self.enter(initializer.address, std::ptr::null_mut(), semantics, out) }?;
        self.heap.end_call(self.image.keeps_allocations);
        if !self.image.keeps_allocations {
            self.heap.keep_globals(initializer.lasting_globals);
            self.globals.truncate(initializer.lasting_globals);
            self.image.globals.truncate(initializer.lasting_globals);
        }
        Ok(())
    }

    /// Calls the entry. `results` are replaced by its results, and their memory is used again where it fits.
    pub fn call(
        &mut self,
        inputs: &[Tensor],
        results: &mut Vec<Tensor<'static>>,
        semantics: Semantics,
        out: &mut dyn Write,
    ) -> Result<(), Failure> {
        TensorType::check_all(&self.image.signature.input_types, inputs)?;
        let mut arguments = std::mem::take(&mut self.arguments);
        let outcome = arguments.pass(&self.image.signature, inputs, results, &mut self.heap).map_err(Failure::from);
        // SAFETY: the buffer holds the arguments that the signature describes, and has room for the results.
        let outcome = outcome.and_then(|buffer| unsafe { self.enter(self.image.entry, buffer, semantics, out) });
        // SAFETY: the entry has written its results, whose extents are the heap's.
        let outcome = outcome.and_then(|()| Ok(unsafe { arguments.receive(&self.image.signature, results) }?));
        self.heap.end_call(self.image.keeps_allocations);
        self.arguments = arguments;
        outcome
    }

    /// # Safety
    /// `address` is the number of an entry point, and `buffer` is what it expects.
    unsafe fn enter(
        &mut self,
        address: usize,
        buffer: *mut u8,
        semantics: Semantics,
        out: &mut dyn Write,
    ) -> Result<(), Failure> {
        let Self { image, addresses, globals, pool, worker_heaps, .. } = self;
        let program = Program {
            code: (*self.code).as_ref().as_ptr() as usize,
            services: &image.services,
            addresses,
            globals,
            pool,
            worker_heaps,
            semantics,
        };
        let mut process = Process::new(&program, &mut self.heap, out, self.stack.limit().get() + STACK_RESERVE);
        process.profile = self.profile.as_deref_mut();
        // SAFETY: the caller's promise. The code checks its accesses and its stack, unless the user chose otherwise.
        corosensei::on_stack(&mut self.stack, || unsafe {
            std::mem::transmute::<usize, EntryPoint>(addresses[address])(&mut process, buffer)
        });
        process.finish()
    }
}

/// Gives the address of the global's extent.
fn place(heap: &mut Heap, global: &mut Global) -> Result<usize, String> {
    match global {
        Global::Variable { size, alignment, contents } => {
            Ok(heap.add_variable(contents.take().map_or_else(|| Buffer::zeroed(*size, *alignment), Ok)?))
        }
        Global::Constant(bytes) => Ok(heap.add_constant((**bytes).as_ref())),
    }
}

/// Lets a processor whose caches of data and of instructions are separate see new code.
fn make_visible(_code: &[u8]) {
    #[cfg(all(unix, not(target_arch = "x86_64")))]
    {
        unsafe extern "C" {
            fn __clear_cache(start: *const u8, end: *const u8);
        }
        // SAFETY: the range is mapped.
        unsafe { __clear_cache(_code.as_ptr_range().start, _code.as_ptr_range().end) };
    }
}
