//! `llvm.emit_c_interface`: a twin of a function that C can call or define.
//!
//! The twin takes a pointer to the descriptor of each memref. It gives a structure back through a pointer, which is its
//! first argument.

use terrace_dialects_llvm::llvm::{self, FuncType, Linkage, StructType, pointer_type};
use terrace_ir::{Attribute, FunctionType, List, Name, Type, Value};
use terrace_passes::Refusal;

use crate::emitter::Emitter;
use crate::func::Convention;

/// The attribute that asks for the twin.
pub const REQUEST: &str = "llvm.emit_c_interface";

/// Adds the twin of `function`, whose type was `signature`. Whichever of the two has no body calls the other.
pub fn add(function: llvm::Func, signature: FunctionType, b: &mut Emitter) -> Result<(), Refusal> {
    let name = format!("_mlir_ciface_{}", function.sym_name(b));
    if function.signature(b).var_arg() {
        return Err("a variadic function cannot have a C interface".into());
    }
    if function.resolve_name(b, Name::new(&name)).is_some() {
        return Err(format!("the name '{name}' of its C interface is taken").into());
    }
    let result = function.signature(b).result();
    let indirect = result.filter(|&ty| StructType::cast(ty).is_some());
    let inputs = signature.inputs().iter().map(|&ty| if ty.is_memref() { pointer_type() } else { b.convert(ty) });
    let inputs: List<Type> = indirect.map(|_| pointer_type()).into_iter().chain(inputs).collect();
    b.position_after(function);
    let twin = llvm::Func::create(b, &name, FuncType::of(&inputs, result.filter(|_| indirect.is_none())));
    b.set_attribute(twin, REQUEST, Attribute::unit());
    let visibility = function.sym_visibility(b);
    twin.set_sym_visibility(b, visibility);
    if function.body(b).is_empty(b) {
        function.set_linkage(b, Linkage::Private);
        call_twin(function, twin, signature, indirect, b);
    } else {
        call_original(twin, function, signature, indirect.is_some(), b);
    }
    Ok(())
}

/// Gives `function` a block, goes there, and returns its arguments.
fn enter(function: llvm::Func, b: &mut Emitter) -> impl Iterator<Item = Value> + use<> {
    let (body, types) = (function.body(b), function.signature(b).input_types());
    let entry = b.append_block(body, &types);
    b.position_at_end(entry);
    entry.arguments(b).into_iter()
}

fn call(callee: llvm::Func, arguments: &[Value], b: &mut Emitter) -> Option<Value> {
    b.call(callee.symbol_name(b), callee.signature(b).result(), arguments)
}

fn call_original(twin: llvm::Func, function: llvm::Func, signature: FunctionType, is_indirect: bool, b: &mut Emitter) {
    let mut given = enter(twin, b);
    let place = if is_indirect { given.next() } else { None };
    let read =
        |(value, &ty): (Value, &Type)| if ty.is_memref() { b.emit("load", b.convert(ty), &[value]) } else { value };
    let values: List<Value> = given.zip(signature.inputs()).map(read).collect();
    let arguments = Convention::Descriptors.spread(&values, signature.inputs(), b);
    let result = call(function, &arguments, b);
    if let Some((result, place)) = result.zip(place) {
        llvm::Store::create(b, result, place);
    }
    llvm::Return::create(b, result.filter(|_| !is_indirect));
}

fn call_twin(function: llvm::Func, twin: llvm::Func, signature: FunctionType, indirect: Option<Type>, b: &mut Emitter) {
    let mut given = enter(function, b);
    let place = indirect.map(|ty| b.stack_slot(ty));
    let mut arguments: List<Value> = place.into_iter().collect();
    for &ty in signature.inputs() {
        let value = Convention::Descriptors.gather(ty, &mut given, b);
        arguments.push(if ty.is_memref() { b.spill(value) } else { value });
    }
    let direct = call(twin, &arguments, b);
    let result = indirect.zip(place).map(|(ty, place)| b.emit("load", ty, &[place])).or(direct);
    llvm::Return::create(b, result);
}
