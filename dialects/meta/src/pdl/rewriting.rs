//! Carrying out the rewrite of a pattern that has matched.

use terrace_interfaces::InferType;
use terrace_ir::{Diagnostic, Ir, List, Location, Op, OpState, Rewriter, Rewritten, Type, Value, verify};

use super::hooks::NativeRewrite;
use super::program::{Action, Bindings, Call, Members, Program, Shape, Slot};
use super::{Entity, Kind};

/// Why a rewrite stops.
enum Stop {
    /// A native function says that it does not apply.
    Declined,
    Mistake(String),
}

impl<T: Into<String>> From<T> for Stop {
    fn from(problem: T) -> Self {
        Self::Mistake(problem.into())
    }
}

/// Runs the actions. A mistake in them undoes them all, and stops the driver.
pub(super) fn rewrite(
    program: &Program,
    name: &str,
    rw: &mut Rewriter,
    root: Op,
    bindings: Bindings,
) -> Option<Rewritten> {
    let (root_location, revision) = (root.location(rw), rw.revision());
    let mut run = Run { program, bindings, suspects: Vec::new() };
    rw.attempt(|rw| match run.perform_all(rw) {
        Ok(()) => {
            rw.blobs().adopt(&program.blobs);
            (rw.revision() != revision).then_some(Rewritten)
        }
        Err((Stop::Declined, _)) => None,
        Err((Stop::Mistake(problem), location)) => {
            let error = Diagnostic::error(location, format!("pattern '{name}' {problem}"));
            rw.fail(error.with_note(root_location, "it was applied to this op"));
            None
        }
    })
}

struct Run<'a> {
    program: &'a Program,
    bindings: Bindings,
    /// The ops that an action may have left malformed, which other patterns must never meet.
    suspects: Vec<(Op, Location)>,
}

impl Run<'_> {
    fn perform_all(&mut self, rw: &mut Rewriter) -> Result<(), (Stop, Location)> {
        for &(ref action, location) in &self.program.actions {
            self.perform(rw, action, location).map_err(|stop| (stop, location))?;
        }
        self.suspects.iter().filter(|suspect| suspect.0.is_alive(rw)).try_for_each(|&(op, location)| {
            verify(rw, op)
                .map_err(|errors| (format!("makes invalid IR: {}", errors.first().message()).into(), location))
        })
    }

    fn perform(&mut self, rw: &mut Rewriter, action: &Action, location: Location) -> Result<(), Stop> {
        match *action {
            Action::Derive(slot) => {
                let entity = self
                    .program
                    .derive(rw, slot, &self.bindings)
                    .ok_or("asks for results that the op does not have")?;
                self.bindings[slot] = Some(entity);
            }
            Action::Create { op, ref shape, replaces } => {
                let state = self.state_of(rw, shape, replaces)?;
                let new = rw.create(&state);
                self.suspects.push((new, location));
                self.bindings[op] = Some(Entity::Op(new));
            }
            Action::Join { range, ref members } => {
                self.bindings[range] = Some(match self.program.kinds[range] {
                    Kind::Types => Entity::Types(self.types(rw, members)?.concat().into()),
                    _ => Entity::Values(self.values(rw, members)?.concat().into()),
                });
            }
            Action::Replace { op, ref with } if !with.is_empty() => self.replace(rw, op, with, location)?,
            Action::Replace { op, .. } | Action::Erase(op) => {
                let op = self.op(rw, op)?;
                if let Some(user) = op.users(rw).find(|&user| !op.contains(rw, user)) {
                    return Err(format!("erases '{}' while '{}' uses it", op.name(rw), user.name(rw)).into());
                }
                rw.erase(op);
            }
            Action::Call(ref call) => self.call(rw, call)?,
        }
        Ok(())
    }

    fn get(&self, ir: &Ir, slot: Slot) -> Result<&Entity, Stop> {
        let entity = self.bindings[slot].as_ref().ok_or("uses a type that nothing determines")?;
        if entity.is_alive(ir) { Ok(entity) } else { Err("uses an op or a value that it has erased".into()) }
    }

    fn op(&self, ir: &Ir, slot: Slot) -> Result<Op, Stop> {
        Ok(self.get(ir, slot)?.as_op().expect("the handle's type was verified"))
    }

    /// The values of each handle. An op stands for its results.
    fn values(&self, ir: &Ir, slots: &[Slot]) -> Result<Vec<Vec<Value>>, Stop> {
        let values_of =
            |entity: &Entity| entity.as_op().map_or_else(|| entity.values().into(), |op| op.results(ir).into_vec());
        slots.iter().map(|&slot| self.get(ir, slot).map(values_of)).collect()
    }

    fn types(&self, ir: &Ir, slots: &[Slot]) -> Result<Vec<Vec<Type>>, Stop> {
        slots.iter().map(|&slot| Ok(self.get(ir, slot)?.types().into())).collect()
    }

    fn state_of(&self, rw: &mut Rewriter, shape: &Shape, replaces: Option<Slot>) -> Result<OpState, Stop> {
        let mut state = OpState::new(shape.def.expect("an op in a rewrite was verified to have a name"));
        let operands = self.values(rw, &shape.operands)?;
        state.set_operands(operands.concat().into());
        if operands.len() == Members::Operands.groups(state.def()).len() {
            state.set_operand_segments(&operands.iter().map(Vec::len).collect::<List<_>>());
        }
        let types = self.types(rw, &shape.types).ok().filter(|types| !types.is_empty());
        if let Some(types) = types.as_ref().filter(|types| types.len() == Members::Results.groups(state.def()).len()) {
            state.set_result_segments(&types.iter().map(Vec::len).collect::<List<_>>());
        }
        for &(name, slot) in &shape.attributes {
            state.set_attribute(&name, self.get(rw, slot)?.as_attribute().expect("the handle's type was verified"));
        }
        state.set_regions(
            state
                .def()
                .regions()
                .iter()
                .filter(|group| group.arity() == terrace_ir::Arity::One)
                .map(|_| rw.create_region())
                .collect(),
        );
        state.set_result_types(match (types, rw.context().op_interface::<dyn InferType>(state.def()), replaces) {
            (Some(types), ..) => types.concat().into(),
            (None, Some(model), _) => model
                .infer(rw, &state)
                .map_err(|reason| format!("cannot infer the result types of '{}': {reason}", state.def().name()))?,
            (None, None, Some(old)) => self.op(rw, old)?.result_types(rw),
            (None, None, None) => self.types(rw, &shape.types)?.concat().into(),
        });
        Ok(state)
    }

    fn replace(&mut self, rw: &mut Rewriter, op: Slot, with: &[Slot], location: Location) -> Result<(), Stop> {
        let (op, values) = (self.op(rw, op)?, self.values(rw, with)?.concat());
        let (name, count) = (op.name(rw), op.result_count(rw));
        if values.len() != count {
            return Err(format!("replaces the {count} results of '{name}' with {} values", values.len()).into());
        }
        if values.iter().any(|value| value.defining_op(rw) == Some(op) || value.is_defined_inside(rw, op)) {
            return Err(format!("replaces '{name}' with a value of its own").into());
        }
        for (old, _) in op.iter_results(rw).zip(&values).filter(|(old, new)| old.ty(rw) != new.ty(rw)) {
            self.suspects.extend(old.users(rw).map(|user| (user, location)));
        }
        rw.replace(op, values);
        Ok(())
    }

    fn call(&mut self, rw: &mut Rewriter, call: &Call<NativeRewrite>) -> Result<(), Stop> {
        let arguments: List<Entity> =
            call.arguments.iter().map(|&slot| self.get(rw, slot).cloned()).collect::<Result<_, _>>()?;
        let given = (call.function)(rw, &arguments).ok_or(Stop::Declined)?;
        if !self.program.fits(&given, &call.results) {
            return Err(format!("calls '{}', which does not give what it declares", call.name).into());
        }
        call.results.iter().zip(given).for_each(|(&slot, entity)| self.bindings[slot] = Some(entity));
        Ok(())
    }
}
