//! Calls of functions that are only declared: the user's C functions, the runtime's, and the C library's.
//!
//! C functions are called as upstream calls them. A ranked memref is passed as its descriptor's fields, and an
//! unranked one as its rank and its descriptor's address. With `llvm.emit_c_interface` the function's name has the
//! prefix `_mlir_ciface_`, it gets the address of each memref, and it stores a memref or several results at an address
//! that it gets first.

use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, types};
use terrace_interpreter::{External, ScalarType};
use terrace_ir::{FloatFormat, FunctionType, List, Op, Signedness, Type, list};
use terrace_runtime::Utility;
use terrace_runtime::native::{Address, DescriptorWord, Service};

use super::memref::element_size;
use super::{Parts, Translator};
use crate::libraries::find_in_process;
use crate::program::Compiled;
use crate::repr::{Repr, WORD, parts_of};

impl Translator<'_, '_> {
    pub(super) fn call_external(&mut self, function: Op, arguments: &[clif::Value]) -> Compiled<Parts> {
        let (ir, ty) = (self.ir, self.program.function_type(function)?);
        let name = function.symbol_name(ir).map_or("", |name| name.as_str());
        let has_c_interface = function.attribute(ir, "llvm.emit_c_interface").is_some();
        let symbol = if has_c_interface { format!("_mlir_ciface_{name}") } else { name.into() };
        if self.program.surroundings.libraries.find(&symbol).is_some() {
            return self.call_c(symbol, ty, has_c_interface, arguments);
        }
        let mut results = match External::find(name, ty).map_err(|error| self.op.error(ir, error))? {
            Some(External::Utility(utility)) => self.call_utility((utility, name.into()), ty, arguments),
            Some(External::Math(_)) => list![self.call_math(name, arguments)],
            None => {
                let missing = format!("calls @{name}, which has no body, and no shared library defines '{symbol}'");
                if !self.program.links_later && find_in_process(&symbol).is_none() {
                    return Err(self.op.error(ir, missing));
                }
                return self.call_c(symbol, ty, has_c_interface, arguments);
            }
        };
        results.truncate(ty.results().len());
        Ok(results
            .iter()
            .zip(ty.results())
            .flat_map(|(&part, &ty)| self.make_valid(Repr::known(ty), list![part]))
            .collect())
    }

    /// Calls the function of C's math library that has this name.
    pub(super) fn call_math(&mut self, name: &str, arguments: &[clif::Value]) -> clif::Value {
        let ty = self.type_of(arguments[0]);
        let signature = self.program.c_signature(&vec![ty; arguments.len()], &[ty]);
        self.call_address(Address::Math(name.into()), signature, arguments)[0]
    }

    fn call_utility(&mut self, utility: (Utility, String), ty: FunctionType, arguments: &[clif::Value]) -> Parts {
        let word = |(ty, parts): (Type, &[clif::Value])| {
            if ty.is_memref() {
                return self.descriptor(ty, parts);
            }
            let bits = self.reinterpret(self.type_of(parts[0]).as_int(), parts[0]);
            self.resize(bits, WORD)
        };
        let words: Parts = split(ty.inputs(), arguments).map(word).collect();
        self.request(Service::Utility(utility), &words, &parts_of(ty.results()))
    }

    fn call_c(
        &mut self,
        symbol: String,
        ty: FunctionType,
        has_c_interface: bool,
        parts: &[clif::Value],
    ) -> Compiled<Parts> {
        if let Some(other) = ty.inputs().iter().chain(ty.results()).find(|&&ty| !has_c_form(ty)) {
            return Err(self.unsupported(format!("'{other}' cannot be passed to or from a C function")));
        }
        let returns_structure = ty.results().len() > 1 || ty.results().iter().any(|ty| ty.is_memref());
        if returns_structure && !has_c_interface {
            return Err(
                self.unsupported("a C function needs 'llvm.emit_c_interface' to return a memref or several results")
            );
        }
        let (offsets, size) = structure_layout(ty.results());
        let structure = returns_structure.then(|| self.stack_buffer(size));
        let mut signature =
            self.program.c_signature(&[], &if returns_structure { List::new() } else { parts_of(ty.results()) });
        let mut arguments: Parts = structure.into_iter().collect();
        for (ty, parts) in split(ty.inputs(), parts) {
            let fields = self.export(ty, parts);
            arguments.extend(if ty.is_memref() && has_c_interface { list![self.spill(&fields)] } else { fields });
        }
        signature.params.extend(arguments.iter().map(|&argument| c_parameter(self.type_of(argument))));
        self.request(Service::BeforeForeignCall, &[], &[]);
        self.program.image.keeps_allocations = true;
        let returned = self.call_address(Address::Foreign(symbol), signature, &arguments);
        Ok(match (structure, ty.results()) {
            (Some(structure), results) => {
                results.iter().zip(offsets).flat_map(|(&ty, at)| self.import(ty, structure, at)).collect()
            }
            (None, &[result]) => self.make_valid(Repr::known(result), returned),
            (None, _) => returned,
        })
    }

    /// The fields of a value as C code knows them. Narrow integers are widened, as C promotes them.
    fn export(&mut self, ty: Type, parts: &[clif::Value]) -> Parts {
        if !ty.is_memref() {
            let is_signed = ty.signedness() != Some(Signedness::Unsigned);
            return list![match ty.int_width() {
                Some(width @ 2..32) if is_signed => self.sign_extend(parts[0], width, types::I32),
                Some(..32) => self.resize(parts[0], types::I32),
                _ => parts[0],
            }];
        }
        if ty.is_ranked_memref() {
            let mut fields = self.unpack(ty, parts).words();
            fields[0] = self.extent_start(fields[0]);
            return fields;
        }
        let descriptor = self.request_word(Service::Export, parts);
        list![self.descriptor_word(descriptor, DescriptorWord::Rank), self.b.ins().iadd_imm_s(descriptor, 8)]
    }

    /// Reads a result that C code stored at `offset` in `structure`.
    fn import(&mut self, ty: Type, structure: clif::Value, offset: usize) -> Parts {
        let (repr, address) = (Repr::known(ty), self.b.ins().iadd_imm_s(structure, offset as i64));
        let rank_and_address = match repr {
            Repr::MemRef(_) => list![self.word(ty.rank().unwrap_or(0) as i64), address],
            Repr::UnrankedMemRef => self.load_parts(&[WORD; 2], address, 0),
            _ => {
                let parts = self.load_parts(&repr.parts(), address, 0);
                return self.make_valid(repr, parts);
            }
        };
        let descriptor = self.request_word(Service::Import(element_size(ty)), &rank_and_address);
        self.memref_from_descriptor(descriptor, ty)
    }
}

fn c_parameter(ty: clif::Type) -> AbiParam {
    if ty == types::I32 { AbiParam::new(ty).sext() } else { AbiParam::new(ty) }
}

/// Each of `types` with its share of `parts`.
fn split<'a>(types: &'a [Type], mut parts: &'a [clif::Value]) -> impl Iterator<Item = (Type, &'a [clif::Value])> {
    types
        .iter()
        .map(move |&ty| (ty, parts.split_off(..Repr::known(ty).parts().len()).expect("each argument has its parts")))
}

fn has_c_form(ty: Type) -> bool {
    match ScalarType::of(ty) {
        Some(ScalarType::Int(width)) => width <= 128,
        Some(ScalarType::Float(format)) => format == FloatFormat::F32 || format == FloatFormat::F64,
        _ => ty.is_memref() && ScalarType::of(ty.element_or_self()).is_some(),
    }
}

/// Where C puts each field of a structure of `types`, and the size of that.
fn structure_layout(types: &[Type]) -> (List<usize>, usize) {
    let mut end = 0usize;
    let place = |&ty: &Type| {
        let (size, alignment) = match Repr::known(ty) {
            Repr::MemRef(_) => (8 * (3 + 2 * ty.rank().unwrap_or(0)), 8),
            Repr::UnrankedMemRef => (16, 8),
            scalar => (scalar.size(), scalar.size()),
        };
        end = end.next_multiple_of(alignment) + size;
        end - size
    };
    (types.iter().map(place).collect(), end.next_multiple_of(16))
}
