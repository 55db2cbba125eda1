//! Bringing assumptions in, and taking them out.

use terrace_interfaces::{Function, IntRange, Side};
use terrace_ir::{Attribute, Diagnostic, Dictionary, List, Op, Rewriter, Rewritten, Value};
use terrace_passes::{Options, Pass, PassContext, PassRegistry};

use super::facts::check_bounds;
use super::{Divisible, InRange};

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    registry.add_with_options(
        "assume-argument-attrs",
        "Turn attributes of function arguments into assumptions",
        FromArguments::new,
    );
    registry.add(
        "strip-assumptions",
        "Erase the ops of the assume dialect",
        |rw: &mut Rewriter, root, _: &mut PassContext| {
            strip_assumptions(rw, root);
            Ok(())
        },
    );
}

/// Replaces each assumption inside `root` with its operand.
pub fn strip_assumptions(rw: &mut Rewriter, root: Op) {
    let is_assumption = |op: &Op| op.is::<Divisible>(rw) || op.is::<InRange>(rw);
    for op in root.walk(rw).skip(1).filter(is_assumption).collect::<Vec<_>>() {
        // In a graph region an op can be its own operand.
        let operand = Some(op.operand(rw, 0)).filter(|operand| operand.defining_op(rw) != Some(op));
        rw.step_on("strip_assumption", op, |rw| Some(rw.replace(op, operand?)));
    }
}

#[derive(Clone, Copy)]
enum Assumption {
    Divisible(i64),
    InRange(i64, i64),
}

impl Assumption {
    /// Makes the uses of `value` use it under this assumption.
    fn impose(self, rw: &mut Rewriter, value: Value) -> Value {
        let op: Op = match self {
            Self::Divisible(divisor) => Divisible::create(rw, value, divisor).into(),
            Self::InRange(min, max) => InRange::create(rw, value, min, max).into(),
        };
        let result = op.result(rw, 0);
        rw.replace_uses_if(value, result, |_, one| one.op() != op);
        result
    }
}

struct FromArguments {
    divisibility: Vec<String>,
    range: Vec<String>,
}

impl FromArguments {
    fn new(options: &mut Options) -> Self {
        let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>();
        let divisibility = names(&["assume.divisible", "tt.divisibility"]);
        Self {
            divisibility: options.get("divisibility", divisibility, "The attributes that give a divisor"),
            range: options.get("range", names(&["assume.range"]), "The attributes that give [min, max]"),
        }
    }

    /// What the attribute `name` says of `argument`, or what is wrong with it.
    fn read(&self, rw: &Rewriter, argument: Value, name: &str, value: Attribute) -> Result<Option<Assumption>, String> {
        let ty = argument.ty(rw);
        let element = ty.element_or_self();
        let is_among = |names: &[String]| names.iter().any(|wanted| wanted == name);
        if IntRange::width_of(ty) == 0 || !(element.is_index() || element.is_signless_integer()) {
            Ok(None)
        } else if is_among(&self.divisibility) {
            let divisor = value.as_i64().filter(|&divisor| divisor > 0).ok_or("must be a positive integer")?;
            Ok(Some(Assumption::Divisible(divisor)))
        } else if is_among(&self.range) {
            let bounds = value.as_array().and_then(|items| items.iter().map(|item| item.as_i64()).collect());
            let bounds: List<i64> = bounds.unwrap_or_default();
            let &[min, max] = &bounds[..] else { return Err("must be an array of two integers".into()) };
            check_bounds(ty, min, max).map(|()| Some(Assumption::InRange(min, max)))
        } else {
            Ok(None)
        }
    }

    fn convert(&self, rw: &mut Rewriter, function: Op, model: &dyn Function) -> Result<(), Diagnostic> {
        let Some(entry) = model.body(rw, function).and_then(|body| body.entry_block(rw)) else { return Ok(()) };
        let (mut remaining, mut assumed) = (Vec::new(), Vec::new());
        for (position, argument) in entry.arguments(rw).into_iter().enumerate() {
            let (mut kept, mut assumptions) = (Vec::new(), List::new());
            for &(name, value) in model.attrs_at(rw, function, Side::Arguments, position).entries() {
                let error =
                    |problem| function.error(rw, format!("attribute '{name}' of argument #{position} {problem}"));
                match self.read(rw, argument, &name, value).map_err(error)? {
                    Some(assumption) => assumptions.push(assumption),
                    None => kept.push((name, value)),
                }
            }
            remaining.push(Dictionary::new(kept));
            assumed.extend((!assumptions.is_empty()).then_some((argument, assumptions)));
        }
        rw.position_at_start(entry);
        rw.step_on("assume_argument_attrs", function, |rw| {
            assumed.first()?;
            for (argument, assumptions) in assumed {
                rw.set_current_location(argument.location(rw));
                assumptions.into_iter().fold(argument, |value, assumption| assumption.impose(rw, value));
            }
            model.set_all_attrs(rw, function, Side::Arguments, &remaining);
            Some(Rewritten)
        });
        Ok(())
    }
}

impl Pass for FromArguments {
    fn run(&self, rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        let functions: Vec<_> = root.walk(rw).filter_map(|op| Some((op, op.interface::<dyn Function>(rw)?))).collect();
        functions.into_iter().try_for_each(|(function, model)| self.convert(rw, function, model))
    }
}
