//! Giving a program with dynamic sizes the sizes of its inputs.

use terrace_dialects_base::func;
use terrace_dialects_core::tensor;
pub use terrace_dialects_stablehlo::has_symbolic_sizes;
use terrace_ir::{Attribute, DYNAMIC, Diagnostic, Ir, Op, Rewriter, Type, shapes_compatible, verify};
use terrace_passes::{OptionValue, PassContext, PassRegistry, symbol_paths};
use terrace_runtime::TensorType;

use super::entry::{find_entry, input_types, signature};

const PASS: &str = "fix-argument-types";

type Specialize = fn(&mut Rewriter, Op, &[Type]) -> Result<(), Diagnostic>;

pub(super) fn register_pass(registry: &mut PassRegistry) {
    registry.add_with_options(PASS, "Give the tensors that an entry function takes more of their sizes", |given| {
        let name: Option<String> = given.optional("entry", "The function's name (default: as 'terrace run' chooses)");
        let texts: Vec<String> = given.optional("types", "The type of each argument").unwrap_or_default();
        move |rw: &mut Rewriter, module: Op, _: &mut PassContext| {
            let parse = |text: &String| {
                terrace_text::parse_type(rw.context(), rw.blobs(), text)
                    .map_err(|error| module.error(rw, format!("cannot take '{text}' as a type: {}", error.message())))
            };
            let types = texts.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
            fix_arguments(rw, find_entry(rw, module, name.as_deref())?, &types)
        }
    });
}

/// Whether `entry` takes a tensor of dynamic size, and could take another type without harm to a caller.
fn has_open_arguments(ir: &Ir, entry: Op) -> bool {
    let is_open = |ty: &Type| ty.is_ranked_tensor() && !ty.has_static_shape() && ty.encoding().is_none();
    entry.is::<func::Func>(ir) && signature(ir, entry).inputs().iter().any(is_open) && !is_referred_to(ir, entry)
}

fn is_referred_to(ir: &Ir, symbol: Op) -> bool {
    let paths = symbol.parent_op(ir).into_iter().flat_map(|module| module.walk(ir)).flat_map(|op| symbol_paths(ir, op));
    paths.flatten().any(|&name| symbol.symbol_name(ir) == Some(name))
}

/// The body gets each argument through a cast to its old type.
fn fix_arguments(rw: &mut Rewriter, entry: Op, types: &[Type]) -> Result<(), Diagnostic> {
    let (declared, body) =
        (signature(rw, entry), entry.cast::<func::Func>(rw).and_then(|function| function.entry_block(rw)));
    let body = body
        .filter(|_| !is_referred_to(rw, entry))
        .ok_or_else(|| entry.error(rw, "must be a 'func.func' that nothing calls"))?;
    if declared.inputs().len() != types.len() {
        return Err(entry.error(rw, format!("takes {} inputs, but is given {}", declared.inputs().len(), types.len())));
    }
    let fits = |old: Type, new: Type| {
        old == new
            || old.is_tensor()
                && new.is_tensor()
                && old.element_type() == new.element_type()
                && shapes_compatible(old, new)
    };
    if let Some(at) = declared.inputs().iter().zip(types).position(|(&old, &new)| !fits(old, new)) {
        return Err(
            entry.error(rw, format!("takes {} as input #{at}, but is given {}", declared.inputs()[at], types[at]))
        );
    }
    rw.set_current_location(entry.location(rw));
    for ((argument, &old), &new) in
        body.arguments(rw).into_iter().zip(declared.inputs()).zip(types).filter(|((_, old), new)| old != new)
    {
        rw.position_at_start(body);
        rw.set_type(argument, new);
        let cast = tensor::Cast::create(rw, old, argument);
        rw.replace_uses_if(argument, cast.dest(rw), |_, used| used.op() != *cast);
    }
    rw.set_attribute(entry, "function_type", Attribute::of_type(Type::function(types, declared.results())));
    Ok(())
}

/// Specialises `entry`, and all that it reaches, to inputs of the given types, and checks its shape assertions. StableHLO with
/// [symbolic sizes](has_symbolic_sizes) needs this. Other programs run without it, but only fixed sizes get kernels.
pub fn specialize(ir: &mut Ir, entry: Op, inputs: &[TensorType]) -> Result<(), Diagnostic> {
    specialize_by_pass(ir, entry, inputs).map(drop)
}

/// Does what [`specialize`] does, and gives the pass that does the same, if there was anything to do.
pub(super) fn specialize_by_pass(ir: &mut Ir, entry: Op, inputs: &[TensorType]) -> Result<Option<String>, Diagnostic> {
    let Some(module) = entry.parent_op(ir) else { return Ok(None) };
    let is_symbolic = has_symbolic_sizes(ir, module);
    if !is_symbolic && !has_open_arguments(ir, entry) {
        return Ok(None);
    }
    check_inputs(ir, entry, inputs)?;
    let sized = |(&declared, input): (&Type, &TensorType)| {
        let sizes: Vec<i64> = input.shape().iter().map(|&size| if size < 0 { DYNAMIC } else { size }).collect();
        if declared.is_tensor() { Type::tensor(&sizes, declared.element_or_self()) } else { declared }
    };
    let types: Vec<Type> = signature(ir, entry).inputs().iter().zip(inputs).map(sized).collect();
    let (pass, run): (_, Specialize) = match is_symbolic {
        true => ("stablehlo-refine-shapes", terrace_dialects_stablehlo::specialize),
        false => (PASS, fix_arguments),
    };
    run(&mut Rewriter::new(ir), entry, &types)?;
    verify(ir, module)?;
    let name = entry.symbol_name(ir).map(|name| name.to_string()).unwrap_or_default();
    let texts: Vec<String> = types.iter().map(Type::to_string).collect();
    Ok(Some(format!("{pass}{{entry={} types={}}}", name.spell(), texts.spell())))
}

/// Checks what [`terrace_dialects_stablehlo::specialize`] cannot, since it is given only the shapes.
fn check_inputs(ir: &Ir, entry: Op, given: &[TensorType]) -> Result<(), Diagnostic> {
    let declared = input_types(ir, entry)?;
    if declared.len() != given.len() {
        return Err(entry.error(ir, format!("takes {} inputs, but is given {}", declared.len(), given.len())));
    }
    match declared.iter().zip(given).position(|(declared, given)| declared.element() != given.element()) {
        Some(at) => Err(entry.error(ir, format!("takes {} as input #{at}, but is given {}", declared[at], given[at]))),
        None => Ok(()),
    }
}
