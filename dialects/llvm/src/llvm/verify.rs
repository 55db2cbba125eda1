//! What the definitions cannot declare.

use terrace_ir::{Attribute, Diagnostic, Ir, List, Op, Region, SymbolUser, Type, TypedOp};
use terrace_irdl::Natives;

use super::models::{INDIRECT, SWITCH, Segmented};
use super::*;

type Outcome = Result<(), Diagnostic>;

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_function", verify_function);
    natives.verifier("verify_global", verify_global);
    natives.verifier("verify_alias", |op: Alias, ir| verify_initializer(*op, op.initializer(ir), None, ir));
    natives.verifier("verify_constant", verify_constant);
    natives.verifier("verify_cast", verify_cast);
    natives.verifier("verify_shuffle", verify_shuffle);
    natives.verifier("verify_indices", verify_indices);
    natives.verifier("verify_return", verify_return);
    natives.verifier("verify_switch", verify_switch);
    natives.verifier("verify_indirect_branch", |op: Op, ir| verify_segments(op, &INDIRECT, ir));
    natives.verifier("verify_bundles", verify_bundles);
    for name in [Call::NAME, Invoke::NAME] {
        natives.model::<dyn SymbolUser>(name, &CallsFunction);
    }
    natives.model::<dyn SymbolUser>(AddressOf::NAME, &NamesSymbol("global_name"));
    natives.model::<dyn SymbolUser>(DsoLocalEquivalent::NAME, &NamesSymbol("function_name"));
}

fn require(holds: bool, op: Op, ir: &Ir, problem: impl FnOnce() -> String) -> Outcome {
    if holds { Ok(()) } else { Err(op.error(ir, problem())) }
}

fn verify_function(op: Func, ir: &Ir) -> Outcome {
    let (signature, linkage) = (op.signature(ir), op.linkage(ir));
    let inputs = signature.input_types();
    require(is_compatible(signature.into()), *op, ir, || {
        format!("has the type '{}', which LLVM does not have", op.function_type(ir))
    })?;
    let sides = [("arg_attrs", inputs.len()), ("res_attrs", signature.result().iter().len())];
    for (name, count) in sides {
        let given = op.attribute(ir, name).and_then(Attribute::as_array).map_or(count, <[_]>::len);
        require(given == count, *op, ir, || format!("expects '{name}' to have {count} elements, but it has {given}"))?;
    }
    let Some(entry) = op.body(ir).entry_block(ir) else {
        return require(matches!(linkage, Linkage::External | Linkage::ExternWeak), *op, ir, || {
            format!("has no body, so its linkage must be 'external' or 'extern_weak', not '{}'", linkage.keyword())
        });
    };
    let arguments = entry.argument_types(ir);
    require(arguments == inputs, *op, ir, || format!("has the arguments {arguments:?}, but declares {inputs:?}"))
}

fn verify_global(op: Global, ir: &Ir) -> Outcome {
    let (ty, initializer) = (op.global_type(ir), op.initializer(ir));
    if let Some(text) = op.value(ir).and_then(Attribute::as_bytes) {
        verify_string(*op, text, ty, ir)?;
    }
    if initializer.is_empty(ir) {
        return Ok(());
    }
    require(op.value(ir).is_none(), *op, ir, || "cannot have both a value and a region".into())?;
    verify_initializer(*op, initializer, Some(ty), ir)
}

fn verify_string(op: Op, text: &[u8], ty: Type, ir: &Ir) -> Outcome {
    let wanted = ArrayType::get(text.len() as i64, Type::int(8));
    require(ty == wanted, op, ir, || format!("holds a string, so its type must be '{wanted}', not '{ty}'"))
}

/// Without a type, the region gives an address.
fn verify_initializer(op: Op, region: Region, ty: Option<Type>, ir: &Ir) -> Outcome {
    let exit = region.entry_block(ir).and_then(|block| block.last_op(ir)?.cast::<Return>(ir));
    let given = exit.and_then(|exit| exit.arg(ir)).map(|value| value.ty(ir));
    match ty {
        Some(ty) => require(given == Some(ty), op, ir, || format!("needs a region that returns a '{ty}'")),
        None => {
            require(given.and_then(PtrType::cast).is_some(), op, ir, || "needs a region that returns a pointer".into())
        }
    }
}

/// How many numbers a vector or nested arrays hold, if that is fixed.
fn number_count(ty: Type) -> Option<u64> {
    match ArrayType::cast(ty) {
        Some(array) => number_count(array.element_type())?.checked_mul(array.num_elements() as u64),
        None if ty.is_vector() => ty.element_count().filter(|_| !ty.is_scalable()),
        None => Some(1),
    }
}

fn verify_constant(op: Constant, ir: &Ir) -> Outcome {
    let (value, ty) = (op.value(ir), op.res(ir).ty(ir));
    if let Some(text) = value.as_bytes() {
        return verify_string(*op, text, ty, ir);
    }
    let fits = match (value.as_float(), value.as_array(), value.ty()) {
        (Some(float), ..) => ty.float_format() == Some(float.format()) || ty.is_int(float.format().width()),
        (_, Some(items), _) => match StructType::cast(ty) {
            Some(structure) => structure.field_types().len() == items.len(),
            None => ArrayType::cast(ty).is_some_and(|array| array.num_elements() == items.len() as i64),
        },
        (.., Some(shaped)) if value.is_elements() => {
            (ty.is_vector() || ArrayType::cast(ty).is_some())
                && number_count(ty).is_none_or(|count| Some(count) == shaped.element_count())
        }
        _ => value.as_int().is_some() && ty.is_integer(),
    };
    require(fits, *op, ir, || format!("has a value that is no '{ty}'"))
}

fn verify_cast(op: Op, ir: &Ir) -> Outcome {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let [source, target] = [from, to].map(Type::element_or_self);
    let widths = source.bit_width().zip(target.bit_width());
    let lanes = |ty: Type| (ty.element_count(), ty.is_scalable());
    let (holds, rule) = match op.def(ir).tag() {
        Bitcast::TAG if PtrType::cast(source).or(PtrType::cast(target)).is_some() => {
            (from == to, "a pointer can only keep its type")
        }
        Bitcast::TAG => (true, ""),
        _ if lanes(from) != lanes(to) => (false, "the number of lanes must stay"),
        Sext::TAG | Zext::TAG => (widths.is_none_or(|(from, to)| from < to), "the result must be wider"),
        Trunc::TAG => (widths.is_none_or(|(from, to)| from > to), "the result must be narrower"),
        _ => (true, ""),
    };
    require(holds, op, ir, || format!("cannot convert '{from}' to '{to}': {rule}"))
}

fn verify_shuffle(op: Shufflevector, ir: &Ir) -> Outcome {
    let ty = op.v1(ir).ty(ir);
    let end = if ty.is_scalable() { 1 } else { ty.shape().map_or(0, |shape| shape[0].saturating_mul(2)) };
    match op.mask(ir).iter().find(|&&lane| !(-1..end).contains(&lane.into())) {
        Some(lane) => Err(op.error(ir, format!("cannot take lane {lane} of two '{ty}'"))),
        None => Ok(()),
    }
}

fn verify_indices(op: GetElementPtr, ir: &Ir) -> Outcome {
    let (indices, operands) = (op.raw_constant_indices(ir), op.dynamic_indices(ir).len());
    let places = indices.iter().filter(|&&index| index == DYNAMIC_INDEX).count();
    require(places == operands, *op, ir, || format!("has {operands} index operands, but places for {places}"))?;
    let mut ty = op.elem_type(ir);
    for (position, &index) in indices.iter().enumerate().skip(1) {
        let member = match ArrayType::cast(ty) {
            Some(array) => Some(array.element_type()),
            None => ty.element_type().or_else(|| member_type(ty, &[index.into()])),
        };
        ty = member.ok_or_else(|| op.error(ir, format!("has an index #{position} that names no member of '{ty}'")))?;
    }
    Ok(())
}

fn verify_return(op: Return, ir: &Ir) -> Outcome {
    let Some(function) = op.parent_op(ir).and_then(|parent| parent.cast::<Func>(ir)) else { return Ok(()) };
    let (given, declared) = (op.arg(ir).map(|value| value.ty(ir)), function.signature(ir).result());
    require(given == declared, *op, ir, || {
        format!("returns {:?}, but its function declares {:?}", given.as_slice(), declared.as_slice())
    })
}

/// Whether `counts` divide `total` things.
fn divides(counts: &[i32], total: usize) -> bool {
    counts.iter().try_fold(0, |sum, &count| Some(sum + usize::try_from(count).ok()?)) == Some(total)
}

fn verify_segments(op: Op, layout: &Segmented, ir: &Ir) -> Outcome {
    let (counts, listed) = (layout.counts(ir, op), op.successor_count(ir) - layout.fixed);
    let holds = counts.len() == listed && divides(counts, op.operand_range(ir, layout.group()).len());
    require(holds, op, ir, || format!("'{}' must divide the operands among {listed} successors", layout.counts))
}

fn verify_switch(op: Switch, ir: &Ir) -> Outcome {
    verify_segments(*op, &SWITCH, ir)?;
    let (values, ty) = (op.case_values(ir).and_then(Attribute::as_dense), op.value(ir).ty(ir));
    let (count, targets) = (values.map_or(0, |values| values.len()), op.successor_count(ir) - 1);
    require(count == targets, *op, ir, || format!("has {count} case values, but {targets} case destinations"))?;
    require(values.is_none_or(|values| values.element_type() == ty), *op, ir, || {
        format!("needs case values of type '{ty}'")
    })
}

fn verify_bundles(op: Op, ir: &Ir) -> Outcome {
    let sizes = op.attribute(ir, "op_bundle_sizes").and_then(Attribute::as_i32_array).unwrap_or_default();
    let tags = op.attribute(ir, "op_bundle_tags").and_then(Attribute::as_array).unwrap_or_default();
    let operands = op.operand_range(ir, op.def(ir).operands().len() - 1).len();
    require(sizes.len() == tags.len() && divides(sizes, operands), op, ir, || {
        format!("'op_bundle_sizes' must divide {operands} operands among {} tags", tags.len())
    })
}

struct CallsFunction;

impl SymbolUser for CallsFunction {
    fn verify_symbol_uses(&self, ir: &Ir, op: Op) -> Outcome {
        let arguments: List<Type> = op.operand_group(ir, 0).iter().map(|value| value.ty(ir)).collect();
        let Some(name) = op.attribute(ir, "callee") else {
            return require(arguments.first().copied().and_then(PtrType::cast).is_some(), op, ir, || {
                "needs a callee, or a pointer as its first operand".into()
            });
        };
        let callee = op.resolve_symbol(ir, name);
        if callee.is_none() && op.is::<Invoke>(ir) {
            // mlir-opt accepts this, and only translation needs the callee.
            return Ok(());
        }
        let ty = callee.and_then(|callee| match callee.def(ir).tag() {
            Func::TAG => Some(Func::wrap(callee).function_type(ir)),
            IFunc::TAG => Some(IFunc::wrap(callee).i_func_type(ir)),
            Alias::TAG => Some(Alias::wrap(callee).alias_type(ir)),
            _ => None,
        });
        let signature = ty.and_then(FuncType::cast);
        let signature = signature.ok_or_else(|| op.error(ir, format!("calls {name}, which is no 'llvm.func'")))?;
        let (inputs, results) = (signature.input_types(), op.result_types(ir));
        let passes = if signature.var_arg() { arguments.starts_with(&inputs) } else { arguments == inputs };
        require(passes && results[..] == *signature.result().as_slice(), op, ir, || {
            format!(
                "calls {name} as '{}', but its type is '{}'",
                Type::function(&arguments, &results),
                Type::from(signature)
            )
        })?;
        require(!signature.var_arg() || op.attribute(ir, "var_callee_type").is_some(), op, ir, || {
            format!("must give the type of {name} in 'vararg(…)'")
        })
    }
}

/// The property of this name refers to something that has an address.
struct NamesSymbol(&'static str);

impl SymbolUser for NamesSymbol {
    fn verify_symbol_uses(&self, ir: &Ir, op: Op) -> Outcome {
        let Some(name) = op.attribute(ir, self.0) else { return Ok(()) };
        let tag = op.resolve_symbol(ir, name).map(|target| target.def(ir).tag());
        require(matches!(tag, Some(Func::TAG | Global::TAG | Alias::TAG | IFunc::TAG)), op, ir, || {
            format!("names {name}, which is no function, global or alias of the llvm dialect")
        })
    }
}
