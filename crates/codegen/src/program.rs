//! What the functions of one program share, and the worklist that compiles them.

use std::num::NonZeroUsize;

use cranelift_codegen::ir::{self as clif, AbiParam, Signature, UserFuncName, types};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;
use terrace_dialects_core::memref;
use terrace_dialects_kernel::kernel::INITIALIZER;
use terrace_dialects_structured::vector;
use terrace_interfaces::Callable;
use terrace_ir::{Diagnostic, FunctionType, Ir, Location, Op, Type};
use terrace_kernels::InstructionSet;
use terrace_runtime::native::{Address, Image, Initializer, Kernel};

use crate::executable::{Site, Surroundings};
use crate::libraries::Libraries;
use crate::repr::{MAX_LANES, Repr, WORD, lane_count, parts_of};
use crate::semantics::ReferenceOps;
use crate::translate::Translator;
use crate::{CompileOptions, backend};

/// Of the results of an op or the arguments of a block: Cranelift counts those in 16 bits.
const MAX_PARTS_TOGETHER: usize = 1 << 15;

pub(crate) type Compiled<T = ()> = Result<T, Diagnostic>;

pub(crate) struct Program<'ir> {
    pub ir: &'ir Ir,
    pub checked: bool,
    /// Whether C functions are looked for only when the program is loaded.
    pub links_later: bool,
    /// Whether some op views memory as other elements, so that one may start inside an allocation and end outside it.
    pub retypes_memory: bool,
    /// Whether what is being translated runs only as part of the initializer.
    pub is_initializing: bool,
    pub isa: OwnedTargetIsa,
    pub instructions: InstructionSet,
    /// The code of each nest, by the nest and the number of loops that it shares with others.
    pub kernels: FxHashMap<(terrace_nest::Nest, usize), Kernel>,
    pub image: Image,
    pub surroundings: Surroundings,
    /// The number of each global, and where in its memory positions count from.
    pub globals: FxHashMap<Op, (usize, usize)>,
    threads: Option<NonZeroUsize>,
    /// The number of each address in the image's table.
    addresses: FxHashMap<Address, usize>,
    /// The number of the address of each callable op.
    functions: FxHashMap<Op, usize>,
    pending: Vec<(Op, usize)>,
    /// Each function that has been translated, with its op and the number of its address.
    translated: Vec<(clif::Function, (Op, usize))>,
}

impl<'ir> Program<'ir> {
    pub fn new(ir: &'ir Ir, entry: Op, options: &CompileOptions) -> Compiled<Self> {
        let isa = backend::host();
        let isa = isa.map_err(|error| entry.error(ir, format!("cannot be compiled for this machine: {error}")))?;
        if options.instruction_set() > InstructionSet::host() {
            let (wanted, widest) = (options.instruction_set(), InstructionSet::host());
            return Err(entry.error(ir, format!("cannot be compiled for {wanted}: this machine has only {widest}")));
        }
        let libraries =
            Libraries::load(&options.libraries).map_err(|error| Diagnostic::error(Location::unknown(), error))?;
        let reference_ops = ReferenceOps::new(ir.context().clone());
        let root = entry.self_and_ancestors(ir).last().unwrap_or(entry);
        Ok(Self {
            ir,
            checked: !options.unchecked,
            retypes_memory: root.walk(ir).any(|op| op.is::<memref::View>(ir) || op.is::<vector::TypeCast>(ir)),
            links_later: false,
            is_initializing: false,
            isa,
            instructions: options.instruction_set(),
            kernels: FxHashMap::default(),
            image: Image::default(),
            surroundings: Surroundings { entry: Site::of(ir, entry), sites: Vec::new(), reference_ops, libraries },
            globals: FxHashMap::default(),
            threads: options.threads,
            addresses: FxHashMap::default(),
            functions: FxHashMap::default(),
            pending: Vec::new(),
            translated: Vec::new(),
        })
    }

    /// Compiles all that `entry` reaches. The image lacks its signature.
    pub fn compile(mut self, entry: Op) -> Compiled<(Image, Surroundings)> {
        self.image.entry = self.entry_point(entry)?;
        if let Some(function) = self.initializer(entry)? {
            let lasting_globals = self.image.globals.len();
            self.is_initializing = true;
            self.image.initializer = Some(Initializer { address: self.entry_point(function)?, lasting_globals });
        }
        let (functions, owners): (_, Vec<_>) = self.translated.into_iter().unzip();
        let starts = backend::assemble(&self.isa, functions, self.threads, &mut self.image)
            .map_err(|(position, error)| owners[position].0.error(self.ir, format!("cannot be compiled: {error}")))?;
        for ((_, address), start) in owners.into_iter().zip(starts) {
            self.image.addresses[address] = Address::Code(start);
        }
        Ok((self.image, self.surroundings))
    }

    fn initializer(&self, entry: Op) -> Compiled<Option<Op>> {
        let Some(reference) = entry.attribute(self.ir, INITIALIZER) else { return Ok(None) };
        let is_plain = |&function: &Op| {
            self.function_type(function).is_ok_and(|ty| ty.inputs().is_empty() && ty.results().is_empty())
        };
        let function = entry.resolve_symbol(self.ir, reference);
        let refusal = format!("has a '{INITIALIZER}' that is not a function without arguments and results");
        function.filter(is_plain).map(Some).ok_or_else(|| entry.error(self.ir, refusal))
    }

    /// Translates all that `function` reaches, and gives the number of the address of an entry point to it.
    fn entry_point(&mut self, function: Op) -> Compiled<usize> {
        let (address, signature) = (self.declare(), self.c_signature(&[WORD, WORD], &[types::I8]));
        self.define(function, address, signature, &mut |translator| translator.entry_point(function))?;
        while let Some((function, address)) = self.pending.pop() {
            let signature = self.signature(self.function_type(function)?);
            self.define(function, address, signature, &mut |translator| translator.function_body(function))?;
        }
        Ok(address)
    }

    /// The number of the address of a callable op, which will be compiled.
    pub fn function(&mut self, function: Op) -> Compiled<usize> {
        if let Some(&address) = self.functions.get(&function) {
            return Ok(address);
        }
        self.function_type(function)?;
        let address = self.declare();
        self.functions.insert(function, address);
        self.pending.push((function, address));
        Ok(address)
    }

    /// The number of `address` in the image's table.
    pub fn address(&mut self, address: Address) -> usize {
        *self.addresses.entry(address).or_insert_with_key(|address| {
            self.image.addresses.push(address.clone());
            self.image.addresses.len() - 1
        })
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
            None if parts_of(types).len() > MAX_PARTS_TOGETHER => {
                format!("its values are more than {MAX_PARTS_TOGETHER} numbers together")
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
        let mut signature = Signature::new(self.isa.default_call_conv());
        signature.params.extend(inputs.iter().copied().map(AbiParam::new));
        signature.returns.extend(results.iter().copied().map(AbiParam::new));
        signature
    }

    /// The number of the address of a function that is yet to be defined.
    pub fn declare(&mut self) -> usize {
        self.image.addresses.push(Address::Code(0));
        self.image.addresses.len() - 1
    }

    /// Translates a function, on behalf of `op`.
    pub fn define(
        &mut self,
        op: Op,
        address: usize,
        signature: Signature,
        body: &mut dyn FnMut(&mut Translator) -> Compiled,
    ) -> Compiled {
        let mut function = clif::Function::with_name_signature(UserFuncName::default(), signature);
        let mut builder_context = FunctionBuilderContext::new();
        let mut translator = Translator::new(self, FunctionBuilder::new(&mut function, &mut builder_context), op);
        body(&mut translator)?;
        translator.finish();
        self.translated.push((function, (op, address)));
        Ok(())
    }
}
