//! Specialising a program with symbolic sizes to the types of its arguments.
//!
//! One walk in program order infers each op's result types, folds the integer arithmetic that computes sizes, and
//! replaces the ops whose sizes are operands. A function is copied for each set of types and sizes that it is called with.

mod assertions;
mod body;
mod calls;
mod dynamism;
mod fold;

use terrace_dialects_base::func;
use terrace_ir::{Diagnostic, Ir, Name, Op, Rewriter, Type, Visibility};
use terrace_passes::{Options, Pass, PassContext};

use crate::stablehlo::verify::compatible;
use calls::Functions;

/// `--stablehlo-refine-shapes`
pub(crate) struct RefineShapes {
    entry: Option<String>,
    types: Option<Vec<String>>,
}

impl RefineShapes {
    pub(crate) fn new(options: &mut Options) -> Self {
        Self {
            entry: options.optional("entry", "The function to start from; else main, or the only public one"),
            types: options.optional("types", "The type of each of its arguments; else those that it has"),
        }
    }

    fn find_entry(&self, ir: &Ir, module: Op) -> Result<Op, Diagnostic> {
        let name = self.entry.as_deref().unwrap_or("main");
        if let Some(named) = module.find_symbol(ir, Name::new(name)) {
            return Ok(named);
        }
        let ops = module.symbol_block(ir).into_iter().flat_map(|block| block.ops(ir));
        let mut public = ops.filter(|op| op.is::<func::Func>(ir) && op.visibility(ir) == Visibility::Public);
        match (public.next(), public.next(), &self.entry) {
            (Some(only), None, None) => Ok(only),
            _ => Err(module.error(ir, format!("has no function '{name}' to refine; name one with the option 'entry'"))),
        }
    }
}

impl Pass for RefineShapes {
    fn run(&self, rw: &mut Rewriter, module: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        let entry = self.find_entry(rw, module)?;
        let parse = |text: &String| {
            terrace_text::parse_type(rw.context(), rw.blobs(), text)
                .map_err(|error| entry.error(rw, format!("cannot take '{text}' as a type: {}", error.message())))
        };
        let types = match &self.types {
            Some(texts) => texts.iter().map(parse).collect::<Result<_, _>>()?,
            None => calls::signature(rw, entry).map(|signature| signature.inputs().to_vec()).unwrap_or_default(),
        };
        specialize(rw, entry, &types)
    }
}

/// Whether `root` holds StableHLO that [`specialize`] may bring closer to static shapes.
pub fn has_symbolic_sizes(ir: &Ir, root: Op) -> bool {
    root.walk(ir).any(|op| body::is_hlo(ir, op) && body::is_symbolic(ir, op))
}

/// Gives the arguments of the function `entry` the given `types`, and all that it reaches the sizes that follow. A shape
/// assertion that does not hold is an error. The functions that were copied stay in the module.
pub fn specialize(rw: &mut Rewriter, entry: Op, types: &[Type]) -> Result<(), Diagnostic> {
    let signature = calls::signature(rw, entry).ok_or_else(|| entry.error(rw, "is not a function with a body"))?;
    let declared = signature.inputs();
    if declared.len() != types.len() {
        return Err(entry.error(rw, format!("takes {} arguments, but {} were given", declared.len(), types.len())));
    }
    if let Some(at) = declared.iter().zip(types).position(|(&declared, &given)| !compatible(declared, given)) {
        return Err(entry.error(rw, format!("takes {} as argument #{at}, but {} was given", declared[at], types[at])));
    }
    let mut functions = Functions::around(rw, entry);
    functions.detach_callers(rw, entry);
    body::refine_function(rw, &mut functions, entry, types, &[])
}
