//! What the functions of one program share, and the worklist that compiles them.

use std::fmt::Display;
use std::mem::ManuallyDrop;

use cranelift_codegen::ir::{self as clif, AbiParam, Signature, types};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module};
use rustc_hash::FxHashMap;
use terrace_interfaces::Callable;
use terrace_ir::{Diagnostic, FunctionType, Ir, Op, Type};
use terrace_runtime::MathFunction;
use terrace_runtime::native::{Heap, Service};

use crate::Options;
use crate::libraries::Libraries;
use crate::repr::{MAX_LANES, Repr, WORD, lane_count, parts_of};
use crate::translate::Translator;

/// Of the results of an op or the arguments of a block: Cranelift counts those in 16 bits.
const MAX_LANES_TOGETHER: usize = 1 << 15;

pub(crate) type Compiled<T = ()> = Result<T, Diagnostic>;

pub(crate) struct Program<'ir> {
    pub ir: &'ir Ir,
    pub checked: bool,
    pub module: ManuallyDrop<JITModule>,
    pub libraries: Libraries,
    pub heap: Heap,
    pub services: Vec<Service<'ir>>,
    /// The op that asks for each service.
    pub sites: Vec<Op>,
    /// The number of each global on the heap, and where in its memory positions count from.
    pub globals: FxHashMap<Op, (usize, usize)>,
    functions: FxHashMap<Op, FuncId>,
    pending: Vec<(Op, FuncId)>,
}

impl<'ir> Program<'ir> {
    pub fn new(ir: &'ir Ir, libraries: Libraries, options: &Options) -> Result<Self, String> {
        let module = host_module().map_err(|error| format!("cannot be compiled for this machine: {error}"))?;
        Ok(Self {
            ir,
            checked: !options.unchecked,
            module: ManuallyDrop::new(module),
            libraries,
            heap: Heap::default(),
            services: Vec::new(),
            sites: Vec::new(),
            globals: FxHashMap::default(),
            functions: FxHashMap::default(),
            pending: Vec::new(),
        })
    }

    /// Compiles all that `function` reaches, and gives the address of an entry point to it.
    pub fn compile_entry(&mut self, function: Op) -> Compiled<*const u8> {
        let signature = self.c_signature(&[WORD, WORD], &[types::I8]);
        let entry = self.declare(function, &signature)?;
        self.define(function, entry, |translator| translator.entry_point(function))?;
        while let Some((function, id)) = self.pending.pop() {
            self.define(function, id, |translator| translator.function_body(function))?;
        }
        self.module.finalize_definitions().map_err(|error| self.backend_error(function, error))?;
        Ok(self.module.get_finalized_function(entry))
    }

    /// The code of a callable op, which will be compiled.
    pub fn function(&mut self, function: Op) -> Compiled<FuncId> {
        if let Some(&id) = self.functions.get(&function) {
            return Ok(id);
        }
        let ty = self.function_type(function)?;
        let id = self.declare(function, &self.signature(ty))?;
        self.functions.insert(function, id);
        self.pending.push((function, id));
        Ok(id)
    }

    /// The type of a callable op, if values of its types can be compiled.
    pub fn function_type(&self, function: Op) -> Compiled<FunctionType> {
        let callable =
            function.interface::<dyn Callable>(self.ir).ok_or_else(|| function.error(self.ir, "cannot be called"))?;
        let ty = callable.signature(self.ir, function);
        self.check_types(function, ty.inputs()).and(self.check_types(function, ty.results())).map(|()| ty)
    }

    pub fn check_types(&self, op: Op, types: &[Type]) -> Compiled {
        let is_too_long = |ty: Type| lane_count(ty).max(lane_count(ty.element_or_self())) > MAX_LANES;
        let reason = match types.iter().find(|&&ty| Repr::of(ty).is_none()) {
            Some(&ty) if is_too_long(ty) => format!("'{ty}' has more than {MAX_LANES} lanes"),
            Some(ty) => format!("there is no native code for the type '{ty}'"),
            None if types.iter().map(|&ty| lane_count(ty)).sum::<usize>() > MAX_LANES_TOGETHER => {
                format!("its vectors have more than {MAX_LANES_TOGETHER} lanes together")
            }
            None => return Ok(()),
        };
        Err(op.error(self.ir, format!("cannot be compiled: {reason}")))
    }

    /// How compiled functions call each other.
    pub fn signature(&self, ty: FunctionType) -> Signature {
        let (inputs, results) = (parts_of(ty.inputs()), parts_of(ty.results()));
        self.c_signature(&[&[WORD], &inputs[..]].concat(), &[&[types::I8], &results[..]].concat())
    }

    pub fn c_signature(&self, inputs: &[clif::Type], results: &[clif::Type]) -> Signature {
        let mut signature = self.module.make_signature();
        signature.params.extend(inputs.iter().copied().map(AbiParam::new));
        signature.returns.extend(results.iter().copied().map(AbiParam::new));
        signature
    }

    fn declare(&mut self, function: Op, signature: &Signature) -> Compiled<FuncId> {
        self.module.declare_anonymous_function(signature).map_err(|error| self.backend_error(function, error))
    }

    fn define(&mut self, function: Op, id: FuncId, body: impl FnOnce(&mut Translator) -> Compiled) -> Compiled {
        let (mut context, mut builder_context) = (self.module.make_context(), FunctionBuilderContext::new());
        context.func.signature = self.module.declarations().get_function_decl(id).signature.clone();
        let mut translator =
            Translator::new(self, FunctionBuilder::new(&mut context.func, &mut builder_context), function);
        body(&mut translator)?;
        translator.finish();
        self.module
            .define_function(id, &mut context)
            .map_err(|error| self.backend_error(function, format!("{error:?}")))
    }

    fn backend_error(&self, function: Op, error: impl Display) -> Diagnostic {
        function.error(self.ir, format!("cannot be compiled: {error}"))
    }
}

impl Drop for Program<'_> {
    #[allow(unsafe_code, reason = "the JIT can't know that its code is no longer used")]
    fn drop(&mut self) {
        // SAFETY: the module is taken once, and its code runs only while the program is borrowed.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() };
    }
}

fn host_module() -> Result<JITModule, Box<dyn std::error::Error>> {
    let mut flags = settings::builder();
    flags.set("opt_level", "speed")?;
    flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" })?;
    flags.enable("enable_llvm_abi_extensions")?;
    flags.enable("enable_multi_ret_implicit_sret")?;
    let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags))?;
    let mut builder = JITBuilder::with_isa(isa, cranelift_module::default_libcall_names());
    // Older processors have no instructions for rounding and fused multiplication.
    builder.symbol_lookup_fn(Box::new(|name| {
        MathFunction::named(&name.replace("nearbyint", "rint")).map(|function| function.address() as *const u8)
    }));
    Ok(JITModule::new(builder))
}
