//! Applying the rules to what one step did.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use terrace_interfaces::{ArgAndResultAttrs, AttributeRule, Call, Inheritance, Side};
use terrace_ir::{Attribute, Diagnostic, Ir, List, Name, Op, Rewriter, Severity, Value};

use super::AttributePolicy;
use super::heirs::Newcomers;
use super::journal::{Change, Fate, Journal};
use super::place::{Carried, Place, SIDES, slot_count};
use super::provenance::origin;

/// An attribute whose place a rewrite touched, and the places that inherit from that one.
struct Bequest {
    from: Place,
    name: Name,
    value: Attribute,
    heirs: List<Place>,
    /// What the rewrite did to `from`.
    verb: &'static str,
}

/// An op and its attribute, and what that has against a rewrite.
type Objection = ((Op, Name), Diagnostic);

pub(super) struct Enforcer<'a> {
    policy: &'a AttributePolicy,
    pass: &'static str,
    journal: &'a mut Journal,
    newcomers: Newcomers,
    bequests: Vec<Bequest>,
}

impl<'a> Enforcer<'a> {
    pub fn new(ir: &Ir, policy: &'a AttributePolicy, pass: &'static str, journal: &'a mut Journal) -> Self {
        let newcomers = Newcomers::new(ir, journal.created(ir));
        Self { policy, pass, journal, newcomers, bequests: Vec::new() }
    }

    /// Amends the step, or says why it must be undone.
    pub fn enforce(mut self, rw: &mut Rewriter, changes: &[Change]) -> Result<(), Vec<Objection>> {
        changes.iter().for_each(|change| self.gather(rw, change));
        let bequests = std::mem::take(&mut self.bequests);
        let rules: Vec<_> = bequests.iter().map(|bequest| self.policy.rule(rw.context(), bequest.name)).collect();
        let objection = |(bequest, rule): (&Bequest, &Option<AttributeRule>)| {
            Some(((bequest.from.op, bequest.name), self.objection(rw, bequest, rule.as_ref()?)?))
        };
        let objections: Vec<_> = bequests.iter().zip(&rules).filter_map(objection).collect();
        if !objections.is_empty() {
            return Err(objections);
        }
        bequests.iter().zip(rules).for_each(|(bequest, rule)| self.settle(rw, bequest, rule));
        Ok(())
    }

    fn gather(&mut self, ir: &Ir, change: &Change) {
        let Change { carried, fate, .. } = *change;
        let op = carried.op;
        if fate >= Fate::Erased {
            return self.gather_from_erased(ir, change);
        }
        // If it is gone by now, an inner step has dealt with it.
        if op.is_alive(ir) {
            for &(name, value) in carried.own.entries() {
                let is_kept = op.discardable(ir).get(&name).is_some();
                if !is_kept || fate == Fate::Modified {
                    let heirs = is_kept.then_some(op.into()).into_iter().collect();
                    self.bequests.push(Bequest { from: op.into(), name, value, heirs, verb: "changed" });
                }
            }
            SIDES.into_iter().for_each(|side| self.gather_slots(ir, carried, side, Some(op), "changed"));
        }
    }

    fn gather_from_erased(&mut self, ir: &Ir, change: &Change) {
        let (carried, old) = (change.carried, change.carried.op);
        let heirs = self.newcomers.heirs(ir, self.journal, old);
        let verb = if heirs.is_empty() && change.fate == Fate::Erased { "erased" } else { "replaced" };
        for &(name, value) in carried.own.entries() {
            let copies = self.newcomers.copies(ir, old, name, value);
            let heirs = if copies.is_empty() { &heirs[..] } else { copies }.iter().map(|&op| op.into()).collect();
            self.bequests.push(Bequest { from: old.into(), name, value, heirs, verb });
        }
        let is_call = |op: &Op| op.interface::<dyn Call>(ir).is_some();
        let is_alike = |op: &Op| op.interface::<dyn ArgAndResultAttrs>(ir).is_some() && is_call(op) == is_call(&old);
        // A call from the body of an inlined function is no variant of the call that it took the place of.
        let is_variant = |op: &Op| !is_call(op) || origin(op.location(ir)) == origin(old.location(ir));
        match (&change.call, heirs.iter().copied().filter(is_alike).find(is_variant)) {
            (Some((arguments, callee)), None) => {
                for carried in callee.iter().chain([&carried]) {
                    self.gather_inlined(ir, *carried, Side::Arguments, arguments);
                    self.gather_inlined(ir, *carried, Side::Results, &old.results(ir));
                }
            }
            (_, heir) => SIDES.into_iter().for_each(|side| self.gather_slots(ir, carried, side, heir, verb)),
        }
    }

    /// What was said of the arguments or results of a call now goes for the ops that define those `values`.
    fn gather_inlined(&mut self, ir: &Ir, carried: Carried, side: Side, values: &[Value]) {
        for (position, name, value) in carried.on(side).filter(|entry| entry.0 < values.len()) {
            let definers = self.newcomers.definers(ir, self.journal, &values[position..=position], true);
            let (from, heirs) = (Place { op: carried.op, slot: Some((side, position)) }, definers.into_iter());
            self.bequests.push(Bequest { from, name, value, heirs: heirs.map(Place::from).collect(), verb: "inlined" });
        }
    }

    /// Pairs the attributes of arguments, or of results, with the equal ones that `heir` has, in order. One that has
    /// no equal goes to its old position, unless the positions have changed in number.
    fn gather_slots(&mut self, ir: &Ir, old: Carried, side: Side, heir: Option<Op>, verb: &'static str) {
        let new = heir.map(|heir| Carried::by(ir, heir));
        let mut copies: FxHashMap<(Name, Attribute), (usize, VecDeque<usize>)> = FxHashMap::default();
        old.on(side).for_each(|(_, name, value)| copies.entry((name, value)).or_default().0 += 1);
        for (position, name, value) in new.into_iter().flat_map(|new| new.on(side)) {
            copies.entry((name, value)).or_default().1.push_back(position);
        }
        let type_at = |carried: Carried, position: usize| side.types(carried.signature?).get(position).copied();
        let is_in_place = heir == Some(old.op);
        let is_aligned = heir.is_some_and(|heir| slot_count(ir, heir, side) == old.slot_count(side));
        for (position, name, value) in old.on(side) {
            let (claims, copies) = copies.entry((name, value)).or_default();
            let mut positions: List<usize> = copies.drain(..copies.len().div_ceil(*claims)).collect();
            *claims -= 1;
            let is_same = |new| matches!(positions[..], [only] if type_at(new, only) == type_at(old, position));
            if is_in_place && new.is_some_and(is_same) {
                continue;
            }
            let at = |op, position| Place { op, slot: Some((side, position)) };
            // In place, only a new value is left of it or else it was taken off on purpose.
            if positions.is_empty() && is_aligned && (!is_in_place || at(old.op, position).get(ir, name).is_some()) {
                positions.push(position);
            }
            let heirs = heir.iter().flat_map(|&heir| positions.iter().map(move |&position| at(heir, position)));
            self.bequests.push(Bequest { from: at(old.op, position), name, value, heirs: heirs.collect(), verb });
        }
    }

    fn culprit(&self) -> String {
        match self.journal.step_name() {
            Some(step) => format!("'{step}' in pass '{}'", self.pass),
            None => format!("pass '{}'", self.pass),
        }
    }

    fn objection(&self, ir: &Ir, bequest: &Bequest, rule: &AttributeRule) -> Option<Diagnostic> {
        let (severity, consequence) = match (rule, self.journal.step_name()) {
            (AttributeRule::Error, _) => (Severity::Error, "forbids"),
            (AttributeRule::Block, Some(_)) => (Severity::Remark, "blocked"),
            (AttributeRule::Block, None) => (Severity::Warning, "blocked by undoing the whole pass"),
            _ => return None,
        };
        let Bequest { from, name, verb, .. } = bequest;
        let deed = format!("{} would have {verb} {}", self.culprit(), from.describe(ir));
        Some(Diagnostic::new(severity, from.op.location(ir), format!("{deed}, which attribute '{name}' {consequence}")))
    }

    fn settle(&mut self, rw: &mut Rewriter, bequest: &Bequest, rule: Option<AttributeRule>) {
        let &Bequest { from, name, value, verb, .. } = bequest;
        let mut is_carried = false;
        for &heir in &bequest.heirs {
            let present = heir.get(rw, name);
            let is_bystander = heir.op != from.op && !self.journal.is_new(heir.op);
            let wanted = match &rule {
                Some(AttributeRule::Propagate(_)) if heir.op == from.op && present.is_some() => present,
                Some(AttributeRule::Propagate(merge)) => present.map_or(Some(value), |own| merge.apply(rw, own, value)),
                Some(AttributeRule::Convert(convert)) => {
                    let created = &self.newcomers.ops;
                    convert(rw, &Inheritance::new(name, value, from.op, heir.op, present, created))
                }
                Some(AttributeRule::Drop) if !is_bystander => None,
                _ => {
                    is_carried |= present.is_some_and(|own| own == value || !is_bystander);
                    continue;
                }
            };
            let wanted = wanted.filter(|&wanted| heir.admits(rw, name, wanted));
            is_carried |= wanted.is_some();
            if let (Some(own), None, true) = (present, wanted, is_bystander) {
                self.report(rw, heir, name, own, "merged");
            }
            if wanted != present {
                heir.set(rw, name, wanted);
                self.journal.note_heir(heir.op);
            }
        }
        if !is_carried {
            self.report(rw, from, name, value, verb);
        }
    }

    fn report(&mut self, ir: &Ir, place: Place, name: Name, value: Attribute, verb: &str) {
        if self.policy.reports_dropped() {
            let entry = if value.is_unit() { name.to_string() } else { format!("{name} = {value}") };
            let message = format!("attribute '{entry}' was dropped: {} {verb} {}", self.culprit(), place.describe(ir));
            self.journal.report(Diagnostic::remark(place.op.location(ir), message));
        }
    }
}
