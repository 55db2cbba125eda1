//! Binding the handles of a pattern to the IR around an op.

use std::ops::Range;

use terrace_ir::{Ir, List, Op, Value};

use super::Entity;
use super::program::{Bindings, Members, Node, Program, Search, Shape, Slot};

/// The first way in which `program` matches with `root` as its root.
pub(super) fn find_match(program: &Program, ir: &Ir, root: Op) -> Option<Bindings> {
    let mut matcher = Matcher { program, ir, bindings: vec![None; program.nodes.len()], trail: Vec::new() };
    matcher.bind(program.root, Entity::Op(root))?;
    matcher.search(&program.searches)?;
    Some(matcher.bindings)
}

/// Handles, and what each is to stand for.
type Demands = Vec<(Slot, Entity)>;

struct Matcher<'a> {
    program: &'a Program,
    ir: &'a Ir,
    bindings: Bindings,
    /// The slots that were bound, in order, for backtracking.
    trail: Vec<Slot>,
}

impl Matcher<'_> {
    fn search(&mut self, searches: &[Search]) -> Option<()> {
        for (position, search) in searches.iter().enumerate() {
            match search {
                &Search::Derive(slot) => self.bind(slot, self.program.derive(self.ir, slot, &self.bindings)?)?,
                &Search::Users { op, of } => return self.try_users(op, of, &searches[position + 1..]),
                Search::Check { call, is_negated } => {
                    let arguments = call.arguments.iter().map(|&slot| self.bindings[slot].clone());
                    match ((call.function)(self.ir, &arguments.collect::<Option<List<_>>>()?), is_negated) {
                        (Some(given), false) if self.program.fits(&given, &call.results) => {
                            call.results.iter().zip(given).try_for_each(|(&slot, entity)| self.bind(slot, entity))?;
                        }
                        (None, true) => {}
                        _ => return None,
                    }
                }
            }
        }
        Some(())
    }

    fn try_users(&mut self, op: Slot, of: Slot, rest: &[Search]) -> Option<()> {
        let (value, height, ir) = (*self.bindings[of].as_ref()?.values().first()?, self.trail.len(), self.ir);
        value.users(ir).find_map(|user| {
            self.trail.drain(height..).for_each(|slot| self.bindings[slot] = None);
            self.bind(op, Entity::Op(user))?;
            self.search(rest)
        })
    }

    /// Binds `slot`, and all that follows from it, unless that contradicts the pattern or what is bound.
    fn bind(&mut self, slot: Slot, entity: Entity) -> Option<()> {
        let (mut demands, mut selections) = (vec![(slot, entity)], List::new());
        while let Some((slot, entity)) = demands.pop() {
            if let Some(bound) = &self.bindings[slot] {
                (*bound == entity).then_some(())?;
                continue;
            }
            match self.program.nodes[slot] {
                Node::Any { ty: None } => {}
                Node::Any { ty: Some(ty) } => demands.push((ty, self.type_of(&entity, ty)?)),
                Node::Constant(ref constant) => (*constant == entity).then_some(())?,
                Node::Op(ref shape) => self.take_apart(entity.as_op()?, shape, &mut demands)?,
                Node::Results { parent, .. } => {
                    let definer = entity.values().first().map(|first| first.defining_op(self.ir));
                    demands.push((parent, definer.map_or(self.bindings[parent].clone(), |op| op.map(Entity::Op))?));
                    selections.push(slot);
                }
            }
            self.bindings[slot] = Some(entity);
            self.trail.push(slot);
        }
        let is_selected = |&slot: &Slot| self.program.derive(self.ir, slot, &self.bindings) == self.bindings[slot];
        selections.iter().all(is_selected).then_some(())
    }

    fn type_of(&self, entity: &Entity, ty: Slot) -> Option<Entity> {
        match entity.as_attribute() {
            Some(attribute) => attribute.ty().map(Entity::Type),
            None => self.program.kinds[ty].gather(self.ir, entity.values()),
        }
    }

    fn take_apart(&self, op: Op, shape: &Shape, demands: &mut Demands) -> Option<()> {
        shape.def.is_none_or(|def| def.name() == op.name(self.ir)).then_some(())?;
        self.distribute(op, Members::Operands, &op.operands(self.ir), &shape.operands, demands)?;
        self.distribute(op, Members::Results, &op.results(self.ir), &shape.types, demands)?;
        for &(name, slot) in &shape.attributes {
            demands.push((slot, Entity::Attribute(op.attribute(self.ir, &name)?)));
        }
        Some(())
    }

    /// Shares `values` out among `slots`. A single range takes what the others leave; several go by the op's groups.
    fn distribute(
        &self,
        op: Op,
        members: Members,
        values: &[Value],
        slots: &[Slot],
        demands: &mut Demands,
    ) -> Option<()> {
        let is_range = |slot: Slot| self.program.kinds[slot].is_range();
        let range_count = slots.iter().filter(|&&slot| is_range(slot)).count();
        let mut end = 0;
        for (position, &slot) in slots.iter().enumerate() {
            let share: Range<usize> = match range_count {
                2.. => members.group(self.ir, op, position).filter(|group| group.start == end)?,
                _ if is_range(slot) => end..end + (values.len() + 1).checked_sub(slots.len())?,
                _ => end..end + 1,
            };
            end = share.end;
            demands.push((slot, self.program.kinds[slot].gather(self.ir, values.get(share)?)?));
        }
        (end == values.len()).then_some(())
    }
}
