//! From `pdl.pattern` ops to patterns for the drivers.

use rustc_hash::FxHashMap;
use terrace_interfaces::PatternSet;
use terrace_ir::did_you_mean;
use terrace_ir::{Attribute, Diagnostic, Ir, List, Name, Op, OpDef, Value};

use super::hooks::Hook;
use super::matching::find_match;
use super::program::{Action, Call, Node, Program, Search, Selection, Shape, Slot};
use super::rewriting::rewrite;
use super::verify::replaced_by;
use super::{
    ApplyNativeConstraint, ApplyNativeRewrite, Entity, Erase, Hooks, Kind, Operation, Pattern, Range, Replace, Results,
    Rewrite, SingleAttribute, SingleResult, SingleType, Types,
};

/// Bounds the time that planning a match takes, and the depth to which a match backtracks.
const MOST_HANDLES: usize = 2000;

type Compiled<T> = Result<T, Diagnostic>;

/// Adds each `pdl.pattern` inside `root`, which must have been verified, to `patterns`.
pub fn compile_patterns(ir: &Ir, root: Op, hooks: &Hooks, patterns: &mut PatternSet) -> Compiled<()> {
    for op in root.walk(ir).filter_map(|op| op.cast::<Pattern>(ir)) {
        let program = Compiler::new(ir, op, hooks)?.compile()?;
        let by_place = || op.location(ir).file_position().map(|(file, line, _)| Name::new(&format!("{file}:{line}")));
        let name = op.symbol_name(ir).or_else(by_place).map_or("pdl.pattern", Name::as_str);
        let root = if let Node::Op(shape) = &program.nodes[program.root] { shape.def.map(OpDef::name) } else { None };
        let pattern = terrace_interfaces::Pattern::new(name, root, move |op, rw| {
            let bindings = find_match(&program, rw, op)?;
            rewrite(&program, name, rw, op, bindings)
        });
        patterns.push(pattern).set_benefit(op.benefit(ir) as u16);
    }
    Ok(())
}

struct Compiler<'a> {
    ir: &'a Ir,
    hooks: &'a Hooks,
    pattern: Pattern,
    rewrite: Rewrite,
    /// By slot.
    handles: Vec<Value>,
    kinds: Vec<Kind>,
    slots: FxHashMap<Value, Slot>,
}

impl<'a> Compiler<'a> {
    fn new(ir: &'a Ir, pattern: Pattern, hooks: &'a Hooks) -> Compiled<Self> {
        let body = pattern.body_region(ir);
        let rewrite =
            body.ops(ir).last().and_then(|last| last.cast(ir)).expect("a verified pattern ends with a rewrite");
        let handles: Vec<Value> = body.walk(ir).flat_map(|op| op.results(ir)).collect();
        if handles.len() > MOST_HANDLES {
            return Err(pattern.error(ir, format!("has more than {MOST_HANDLES} handles")));
        }
        if !body.arguments(ir).is_empty() || body.walk(ir).any(|op| op.is::<Pattern>(ir)) {
            return Err(pattern.error(ir, "cannot be run with arguments, or with another pattern inside"));
        }
        let kind_of = |handle: &Value| {
            let unsupported = || {
                Diagnostic::error(handle.location(ir), format!("a pattern cannot be run with a '{}'", handle.ty(ir)))
            };
            Kind::of(handle.ty(ir)).ok_or_else(unsupported)
        };
        let kinds = handles.iter().map(kind_of).collect::<Compiled<_>>()?;
        let slots = handles.iter().copied().zip(0..).collect();
        Ok(Self { ir, hooks, pattern, rewrite, handles, kinds, slots })
    }

    fn compile(self) -> Compiled<Program> {
        let nodes = self.handles.iter().map(|&handle| self.node(self.definer(handle))).collect::<Compiled<Vec<_>>>()?;
        let root = self.root(&nodes);
        let searches = self.plan(&nodes, root)?;
        let mut actions = Vec::new();
        for op in self.rewrite.body_region(self.ir).ops(self.ir).chain([*self.rewrite]) {
            actions.extend(self.action(op, &nodes)?.map(|action| (action, op.location(self.ir))));
        }
        Ok(Program { nodes, kinds: self.kinds, root, searches, actions, blobs: self.ir.blobs().clone() })
    }

    fn definer(&self, handle: Value) -> Op {
        handle.defining_op(self.ir).expect("every handle is a result")
    }

    fn slots(&self, handles: &[Value]) -> List<Slot> {
        handles.iter().map(|handle| self.slots[handle]).collect()
    }

    fn is_in_matcher(&self, slot: Slot) -> bool {
        self.definer(self.handles[slot]).parent_op(self.ir) == Some(*self.pattern)
    }

    fn node(&self, op: Op) -> Compiled<Node> {
        let ir = self.ir;
        let first_operand = op.iter_operands(ir).next().map(|handle| self.slots[&handle]);
        let index = || op.attribute(ir, "index")?.as_i64().map(|index| usize::try_from(index).unwrap_or(usize::MAX));
        let selected = |selection| Node::Results { parent: self.slots[&op.operand(ir, 0)], selection };
        let constant = op.properties(ir).first().copied().flatten();
        Ok(match (op.cast::<Operation>(ir), constant) {
            (Some(operation), _) => Node::Op(Box::new(self.shape(operation)?)),
            _ if op.is::<SingleResult>(ir) => selected(index().map_or(Selection::All, Selection::At)),
            _ if op.is::<Results>(ir) => selected(index().map_or(Selection::All, Selection::Group)),
            _ if op.is::<ApplyNativeConstraint>(ir) || op.is::<ApplyNativeRewrite>(ir) => Node::Any { ty: None },
            (_, Some(value)) if op.is::<SingleAttribute>(ir) => Node::Constant(Entity::Attribute(value)),
            (_, Some(ty)) if op.is::<SingleType>(ir) => {
                Node::Constant(Entity::Type(ty.as_type().expect("it was verified")))
            }
            (_, Some(types)) if op.is::<Types>(ir) => {
                let types = types.as_array().into_iter().flatten().copied().filter_map(Attribute::as_type);
                Node::Constant(Entity::Types(types.collect()))
            }
            _ => Node::Any { ty: first_operand.filter(|_| !op.is::<Range>(ir)) },
        })
    }

    fn shape(&self, op: Operation) -> Compiled<Shape> {
        let names = op.attribute(self.ir, "attributeValueNames").and_then(Attribute::as_array).unwrap_or_default();
        let names =
            names.iter().map(|name| name.as_name().ok_or_else(|| op.error(self.ir, "has a name that is not UTF-8")));
        let names: List<Name> = names.collect::<Compiled<_>>()?;
        Ok(Shape {
            def: op.op_name(self.ir).map(|name| self.definition(*op, name)).transpose()?,
            operands: self.slots(&op.operand_values(self.ir)),
            attributes: names.into_iter().zip(self.slots(&op.attribute_values(self.ir))).collect(),
            types: self.slots(&op.type_values(self.ir)),
        })
    }

    /// A misspelt name would match nothing, and silently turn its pattern off.
    fn definition(&self, op: Op, name: &str) -> Compiled<&'static OpDef> {
        let context = self.ir.context();
        if let Some(def) = context.op_def(name) {
            return Ok(def);
        }
        let dialect = name.split_once('.').and_then(|(dialect, _)| context.dialect(dialect));
        if context.allows_unregistered() && dialect.is_none_or(|dialect| dialect.allows_unknown()) && !name.is_empty() {
            return Ok(OpDef::unregistered(name.into()));
        }
        let known = dialect.into_iter().flat_map(|dialect| dialect.ops()).map(|def| def.name().as_str());
        Err(op.error(self.ir, format!("names the unknown op '{name}'{}", did_you_mean(name, known))))
    }

    /// The op that the rewrite names, or else the last one. No other op of the matcher can use the last one's results.
    fn root(&self, nodes: &[Node]) -> Slot {
        let is_matched_op = |&slot: &Slot| matches!(nodes[slot], Node::Op(_)) && self.is_in_matcher(slot);
        let named = self.rewrite.root(self.ir).map(|root| self.slots[&root]);
        named.or_else(|| (0..nodes.len()).rfind(is_matched_op)).expect("a verified pattern has an operation")
    }

    /// Orders the searches so that each needs only what those before it bind, with the cheap ones first.
    fn plan(&self, nodes: &[Node], root: Slot) -> Compiled<Vec<Search>> {
        let (mut bound, mut searches) = (vec![false; nodes.len()], Vec::new());
        let matcher_slots: Vec<Slot> = (0..nodes.len()).filter(|&slot| self.is_in_matcher(slot)).collect();
        let body = self.pattern.body_region(self.ir).ops(self.ir);
        let mut checks: Vec<Op> = body.filter(|op| op.is::<ApplyNativeConstraint>(self.ir)).collect();
        mark_bound(nodes, root, &mut bound);
        loop {
            let unbound = || matcher_slots.iter().copied().filter(|&slot| !bound[slot]);
            let is_ready = |check: &Op| check.iter_operands(self.ir).all(|handle| bound[self.slots[&handle]]);
            let is_derivable = |&slot: &Slot| match nodes[slot] {
                Node::Results { parent, .. } => bound[parent],
                ref other => matches!(other, Node::Constant(_)),
            };
            let user_of_bound = |op: Slot| {
                let Node::Op(shape) = &nodes[op] else { return None };
                let known = shape.operands.iter().copied().filter(|&operand| bound[operand]);
                Some((op, known.min_by_key(|&operand| self.kinds[operand].is_range())?))
            };
            let (search, binds) = if let Some(slot) = unbound().find(is_derivable) {
                (Search::Derive(slot), List::from_slice(&[slot]))
            } else if let Some(position) = checks.iter().position(is_ready) {
                let check = checks.remove(position);
                (self.check(check)?, self.slots(&check.results(self.ir)))
            } else if let Some((op, of)) = unbound().find_map(user_of_bound) {
                (Search::Users { op, of }, List::from_slice(&[op]))
            } else if let Some(stray) = unbound().next() {
                return Err(self
                    .definer(self.handles[stray])
                    .error(self.ir, "cannot be reached from the pattern's root"));
            } else {
                return Ok(searches);
            };
            searches.push(search);
            binds.into_iter().for_each(|slot| mark_bound(nodes, slot, &mut bound));
        }
    }

    fn check(&self, op: Op) -> Compiled<Search> {
        let is_negated = op.attribute(self.ir, "isNegated").and_then(Attribute::as_bool) == Some(true);
        if is_negated && op.result_count(self.ir) > 0 {
            return Err(op.error(self.ir, "cannot have results if it is negated"));
        }
        Ok(Search::Check { call: self.call(op, &self.hooks.constraints, "constraint")?, is_negated })
    }

    /// Results that the call leaves out are ignored.
    fn call<F: ?Sized>(&self, op: Op, hooks: &FxHashMap<String, Hook<F>>, noun: &str) -> Compiled<Call<F>> {
        let name = op.attribute(self.ir, "name").and_then(Attribute::as_name).unwrap_or_else(|| "".into());
        let hook = hooks.get(name.as_str()).ok_or_else(|| {
            let mut known: Vec<&String> = hooks.keys().collect();
            known.sort();
            op.error(self.ir, format!("names the unknown native {noun} '{name}'{}", did_you_mean(&name, known)))
        })?;
        let (arguments, results) = (self.slots(&op.operands(self.ir)), self.slots(&op.results(self.ir)));
        let agree = |slots: &[Slot], kinds: &[Kind]| slots.iter().map(|&slot| &self.kinds[slot]).eq(kinds);
        if !agree(&arguments, &hook.takes) || !results.is_empty() && !agree(&results, &hook.gives) {
            let list =
                |kinds: &[Kind]| kinds.iter().map(|kind| kind.handle_type().to_string()).collect::<Vec<_>>().join(", ");
            return Err(op.error(
                self.ir,
                format!("calls '{name}', which takes ({}) and gives ({})", list(&hook.takes), list(&hook.gives)),
            ));
        }
        Ok(Call { name, function: hook.function.clone(), arguments, results })
    }

    fn action(&self, op: Op, nodes: &[Node]) -> Compiled<Option<Action>> {
        let (operands, result) = (self.slots(&op.operands(self.ir)), self.slots(&op.results(self.ir)).first().copied());
        if op.is::<ApplyNativeRewrite>(self.ir) || op.is::<Rewrite>(self.ir) && op.attribute(self.ir, "name").is_some()
        {
            return Ok(Some(Action::Call(self.call(op, &self.hooks.rewrites, "rewrite")?)));
        }
        Ok(match result.map(|slot| (slot, &nodes[slot])) {
            Some((range, _)) if op.is::<Range>(self.ir) => Some(Action::Join { range, members: operands }),
            Some((slot, Node::Constant(_) | Node::Results { .. })) => Some(Action::Derive(slot)),
            Some((slot, Node::Op(shape))) => {
                let replaces = op.cast(self.ir).and_then(|op| replaced_by(self.ir, op)).map(|old| self.slots[&old]);
                Some(Action::Create { op: slot, shape: (**shape).clone(), replaces })
            }
            None if op.is::<Replace>(self.ir) => Some(Action::Replace { op: operands[0], with: operands[1..].into() }),
            None if op.is::<Erase>(self.ir) => Some(Action::Erase(operands[0])),
            _ => None,
        })
    }
}

/// Marks `slot`, and all that binding it binds.
fn mark_bound(nodes: &[Node], slot: Slot, bound: &mut [bool]) {
    let mut pending = vec![slot];
    while let Some(slot) = pending.pop() {
        if !std::mem::replace(&mut bound[slot], true) {
            match &nodes[slot] {
                Node::Any { ty } => pending.extend(ty),
                Node::Constant(_) => {}
                Node::Results { parent, .. } => pending.push(*parent),
                Node::Op(shape) => {
                    pending.extend(shape.operands.iter().chain(&shape.types));
                    pending.extend(shape.attributes.iter().map(|entry| entry.1));
                }
            }
        }
    }
}
