//! The func dialect. A memref is passed as the fields of its descriptor, and several results are one structure.

use terrace_dialects_base::func;
use terrace_dialects_llvm::llvm::{self, FuncType, LinkageAttr, PtrType, pointer_type, struct_type};
use terrace_ir::{Attribute, Block, Dictionary, FunctionType, List, Name, Op, Type, Value};
use terrace_passes::{Converted, Refusal};

use crate::c_interface;
use crate::emitter::Emitter;
use crate::memref::{Unranked, View, field_positions, pointer_into};
use crate::patterns::Patterns;

const LINKAGE: &str = "llvm.linkage";
const VARIADIC: &str = "func.varargs";
const BARE_POINTERS: &str = "llvm.bareptr";

pub fn populate(patterns: &mut Patterns) {
    patterns.add(function);
    patterns.add(exit);
    patterns.add(call);
    patterns.add(call_indirect);
    patterns.add(address);
}

/// How a function takes and returns its values.
#[derive(Clone, Copy, PartialEq)]
pub enum Convention {
    Descriptors,
    /// A memref, whose layout must be static, is only its aligned pointer.
    BarePointers,
}

impl Convention {
    fn of(function: Option<Op>, b: &Emitter) -> Self {
        let is_marked = function.is_some_and(|function| function.attribute(b, BARE_POINTERS).is_some());
        if is_marked || b.settings.bare_pointers { Self::BarePointers } else { Self::Descriptors }
    }

    fn require(self, types: &[Type], b: &Emitter) -> Result<(), Refusal> {
        b.require_types(types)?;
        match types.iter().find(|&&ty| self.is_bare(ty) && !View::is_static(ty)) {
            Some(ty) => Err(format!("'{ty}' cannot be a bare pointer, since its layout is not static").into()),
            None => Ok(()),
        }
    }

    fn is_bare(self, ty: Type) -> bool {
        self == Self::BarePointers && ty.is_memref()
    }

    /// Where each argument that stands for a `ty` lies in its converted value.
    fn argument_positions(self, ty: Type) -> Vec<List<i64>> {
        match ty.is_memref() {
            _ if self.is_bare(ty) => vec![List::from_slice(&[1])],
            true => field_positions(ty),
            false => vec![List::new()],
        }
    }

    fn argument_types(self, ty: Type, b: &Emitter) -> List<Type> {
        self.argument_positions(ty).iter().filter_map(|position| llvm::member_type(b.convert(ty), position)).collect()
    }

    pub fn result_type(self, results: &[Type], b: &Emitter) -> Option<Type> {
        let field = |&ty: &Type| if self.is_bare(ty) { pointer_into(ty) } else { b.convert(ty) };
        match results {
            [] => None,
            [only] => Some(field(only)),
            _ => Some(struct_type(&results.iter().map(field).collect::<List<_>>())),
        }
    }

    /// The arguments that stand for the converted `values`, whose types were `types`.
    pub fn spread(self, values: &[Value], types: &[Type], b: &mut Emitter) -> List<Value> {
        let mut arguments = List::new();
        for (&value, &ty) in values.iter().zip(types) {
            arguments.extend(self.argument_positions(ty).iter().map(|position| b.member(value, position)));
        }
        arguments
    }

    /// The converted value of type `ty` that the next of `arguments` stand for.
    pub fn gather(self, ty: Type, arguments: &mut impl Iterator<Item = Value>, b: &mut Emitter) -> Value {
        let positions = self.argument_positions(ty);
        let parts: List<Value> = arguments.take(positions.len()).collect();
        if self.is_bare(ty) {
            return View::fixed(ty, parts[0], parts[0], b).pack(ty, b);
        }
        let empty = if ty.is_memref() { b.poison(b.convert(ty)) } else { parts[0] };
        positions.iter().zip(parts).fold(empty, |whole, (position, part)| b.with_member(whole, position, part))
    }
}

fn function(op: func::Func, _: &[Value], b: &mut Emitter) -> Converted {
    let (signature, convention) = (op.function_type(b), Convention::of(Some(*op), b));
    convention.require(signature.inputs(), b)?;
    convention.require(signature.results(), b)?;
    let inputs: List<Type> = signature.inputs().iter().flat_map(|&ty| convention.argument_types(ty, b)).collect();
    let mut ty = FuncType::of(&inputs, convention.result_type(signature.results(), b));
    if let Some(fixed) = FuncType::cast(ty).filter(|_| is_variadic(*op, b)) {
        ty = FuncType::get(fixed.return_type(), fixed.inputs(), true);
    }

    let mut state = llvm::Func::state(op.sym_name(b), ty);
    state.regions_mut().push(b.create_region());
    for (name, value) in op.attributes(b) {
        match name.as_str() {
            "function_type" | VARIADIC => {}
            LINKAGE => {
                state.set_attribute("linkage", LinkageAttr::cast(value).ok_or("'llvm.linkage' is no linkage")?.into())
            }
            "arg_attrs" => state.set_attribute(&name, spread_attributes(value, signature, convention, b)),
            "res_attrs" if signature.results().len() != 1 => {}
            _ => state.set_attribute(&name, value),
        }
    }
    let new: llvm::Func = b.create(&state).cast(b).expect("it was made as one");
    let (old_body, body) = (op.body(b), new.body(b));
    b.move_blocks(old_body, body, None);
    for block in body.blocks(b).filter(|block| block.uses(b).next().is_none()).collect::<List<_>>() {
        b.require_types(&block.argument_types(b))?;
        b.convert_arguments(block, |_| true);
    }
    if let Some(entry) = body.entry_block(b).filter(|_| signature.inputs().iter().any(|ty| ty.is_memref())) {
        receive_arguments(entry, signature.inputs(), convention, b);
    }
    if op.attribute(b, c_interface::REQUEST).is_some() && convention == Convention::Descriptors {
        c_interface::add(new, signature, b)?;
    }
    Ok(b.replace(op, new))
}

fn is_variadic(function: Op, b: &Emitter) -> bool {
    function.attribute(b, VARIADIC).and_then(Attribute::as_bool) == Some(true)
}

/// Gives the attributes of a memref to each of its fields; those of LLVM only to its pointers.
fn spread_attributes(all: Attribute, signature: FunctionType, convention: Convention, b: &Emitter) -> Attribute {
    let mut spread = List::<Attribute>::new();
    for (given, &ty) in all.as_array().unwrap_or_default().iter().zip(signature.inputs()) {
        let entries = given.as_dictionary().unwrap_or_default().entries();
        for field in convention.argument_types(ty, b) {
            let takes_all = !ty.is_memref() || PtrType::cast(field).is_some();
            let kept = entries.iter().copied().filter(|(name, _)| takes_all || !name.starts_with("llvm."));
            spread.push(Dictionary::new(kept).into());
        }
    }
    Attribute::array(&spread)
}

/// Replaces the converted arguments of `entry` with those of the convention.
fn receive_arguments(entry: Block, types: &[Type], convention: Convention, b: &mut Emitter) {
    b.position_at_start(entry);
    for (old, &ty) in entry.arguments(b).into_iter().zip(types) {
        let location = old.location(b);
        let parts: List<Value> =
            convention.argument_types(ty, b).into_iter().map(|part| b.add_argument(entry, part, location)).collect();
        let whole = convention.gather(ty, &mut parts.into_iter(), b);
        b.replace_all_uses(old, whole);
    }
    b.erase_arguments(entry, |position| position < types.len());
}

/// The descriptor behind an unranked memref lies on the stack, so it leaves a function on the heap.
fn exit(op: func::Return, operands: &[Value], b: &mut Emitter) -> Converted {
    let (types, convention) = (op.operand_types(b), Convention::of(op.parent_op(b), b));
    if !op.parent_op(b).is_some_and(|parent| parent.is::<llvm::Func>(b)) {
        return Err("its function is not converted".into());
    }
    let mut fields = List::new();
    for (&value, &ty) in operands.iter().zip(&types) {
        fields.push(match ty.is_memref() && !ty.is_ranked_memref() {
            true => Unranked { value, ty }.copy_to_heap(b)?,
            false if convention.is_bare(ty) => b.member(value, &[0]),
            false => value,
        });
    }
    let result = match convention.result_type(&types, b) {
        Some(packed) if fields.len() > 1 => Some(b.pack(packed, &fields)),
        _ => fields.first().copied(),
    };
    let new = llvm::Return::create(b, result);
    Ok(b.replace(op, new))
}

fn call(op: func::Call, operands: &[Value], b: &mut Emitter) -> Converted {
    let (name, types) = (op.callee(b), op.operand_types(b));
    let callee = op.resolve_name(b, name);
    let convention = Convention::of(callee, b);
    convention.require(&types, b)?;
    let arguments = convention.spread(operands, &types, b);
    let converted = callee.and_then(|callee| callee.cast::<llvm::Func>(b));
    let has_more = converted.is_some_and(|callee| callee.signature(b).var_arg());
    let has_more = has_more || callee.is_some_and(|callee| is_variadic(callee, b));
    finish_call(*op, Some(name), &arguments, has_more, convention, b)
}

fn call_indirect(op: func::CallIndirect, operands: &[Value], b: &mut Emitter) -> Converted {
    let (types, convention) = (op.operand_types(b), Convention::of(None, b));
    convention.require(&types, b)?;
    let arguments = convention.spread(operands, &types, b);
    finish_call(*op, None, &arguments, false, convention, b)
}

fn finish_call(
    op: Op,
    callee: Option<Name>,
    arguments: &[Value],
    is_variadic: bool,
    convention: Convention,
    b: &mut Emitter,
) -> Converted {
    let types = op.result_types(b);
    convention.require(&types, b)?;
    let result_type = convention.result_type(&types, b);
    let packed = b.call(callee, result_type, arguments);
    let call = op.previous(b).expect("the call was just made");
    if is_variadic {
        let inputs: List<Attribute> = arguments.iter().map(|argument| Attribute::of_type(argument.ty(b))).collect();
        let ty = FuncType::get(result_type.unwrap_or_else(llvm::VoidType::get), &inputs, true);
        b.set_attribute(call, "var_callee_type", Attribute::of_type(ty));
    }
    let stays_a_call = op.attribute(b, "no_inline");
    b.set_attribute(call, "no_inline", stays_a_call);

    let mut results = List::new();
    for ((field, &ty), packed) in (0..).zip(&types).zip(packed.into_iter().cycle()) {
        let value = if types.len() > 1 { b.member(packed, &[field]) } else { packed };
        results.push(match ty.is_memref() && !ty.is_ranked_memref() {
            true => Unranked { value, ty }.move_to_stack(b)?,
            false if convention.is_bare(ty) => View::fixed(ty, value, value, b).pack(ty, b),
            false => value,
        });
    }
    Ok(b.replace(op, results))
}

fn address(op: func::Constant, _: &[Value], b: &mut Emitter) -> Converted {
    let name = op.value(b);
    let address = llvm::AddressOf::create(b, pointer_type(), name);
    Ok(b.replace(op, address))
}
