//! Whether a write spoils what a read expects, if both are to the same buffer.

use rustc_hash::FxHashSet;
use terrace_dialects_core::shaped::same_slice;
use terrace_interfaces::{SubsetExtraction, SubsetInsertion};
use terrace_ir::{Diagnostic, Ir, Op, Use, Value};

use super::interface::owner;
use super::{Analysis, Facts};

/// Why an operand cannot stay in place.
#[derive(Clone, Copy, Debug)]
pub(super) enum Conflict {
    /// `write` would come between `definition` and `read`.
    Overwritten { definition: Value, write: Use, read: Use },
    /// The buffer of this value would be written.
    ReadOnly(Value),
    /// Several threads would make this write to one buffer.
    Race(Use),
    /// One op would write one buffer through this operand and another.
    WrittenTwice(Use),
}

impl Conflict {
    /// `headline` with notes that point at the parties.
    pub fn explain(self, ir: &Ir, headline: Diagnostic) -> Diagnostic {
        let at = |operand: Use, what: &str| {
            let op = operand.op();
            (op.location(ir), format!("operand #{} of '{}' {what}", operand.position(), op.name(ir)))
        };
        let notes = match self {
            Self::Overwritten { definition, write, read } => vec![
                (definition.location(ir), "the elements are defined here".into()),
                at(write, "would overwrite them"),
                at(read, "reads them afterwards"),
            ],
            Self::ReadOnly(value) => vec![(value.location(ir), "this buffer must not be written".into())],
            Self::Race(write) => vec![at(write, "would be written by several threads at once")],
            Self::WrittenTwice(write) => vec![at(write, "would share its buffer with another that is written")],
        };
        notes.into_iter().fold(headline, |diagnostic, (location, note)| diagnostic.with_note(location, note))
    }
}

impl Analysis<'_> {
    pub(super) fn conflict_between(&self, read: Use, write: Use) -> Option<Conflict> {
        let (facts, reader, writer) = (&self.facts, read.op(), write.op());
        let origins = facts.origins(read.value(facts.ir()));
        let definitions = || origins.iter().filter(|origin| origin.is_defined).map(|origin| origin.value);
        let definition = definitions().find(|&definition| self.may_follow(definition, write, reader))?;
        let is_read_first = || {
            read == write
                || self.order.precedes(reader, writer)
                || self.order.are_exclusive(reader, writer)
                || reader == writer && self.is_elementwise(read, write)
        };
        let loops_back = || definitions().any(|definition| self.order.loops_back(definition, writer, reader));
        let is_harmless = is_read_first() && !loops_back()
            || self.touch_different_elements(read, write)
            || facts.model(reader).is_some_and(|model| model.tolerates(facts, read, write));
        (!is_harmless).then_some(Conflict::Overwritten { definition, write, read })
    }

    /// Whether `write` may come after `definition`, and is not what makes it.
    fn may_follow(&self, definition: Value, write: Use, reader: Op) -> bool {
        let (ir, writer) = (self.facts.ir(), write.op());
        let is_later = match (definition.defining_op(ir), definition.defining_block(ir)) {
            (Some(op), _) => !self.order.precedes(writer, op) && (op == writer || !self.order.contains(op, writer)),
            (None, Some(block)) => {
                let is_in_region =
                    block.parent_region(ir).is_some_and(|region| region.ancestor_of(ir, writer).is_some());
                block.ancestor_of(ir, writer).is_some()
                    || is_in_region
                        && (self.order.loops_back(definition, writer, reader) || self.share_a_block(writer, reader))
            }
            (None, None) => true,
        };
        is_later && !self.facts.aliases(write).iter().any(|alias| alias.value == definition)
    }

    /// Whether one block among several in a region holds both ops.
    fn share_a_block(&self, a: Op, b: Op) -> bool {
        let ir = self.facts.ir();
        let branching = |op: &Op| op.parent_region(ir).is_some_and(|region| region.single_block(ir).is_none());
        let block = a.self_and_ancestors(ir).find(branching).and_then(|op| op.parent_block(ir));
        block.is_some_and(|block| block.ancestor_of(ir, b).is_some())
    }

    /// Whether an op reads each element just before it writes that very element.
    fn is_elementwise(&self, read: Use, write: Use) -> bool {
        let (facts, ir) = (&self.facts, self.facts.ir());
        facts.model(read.op()).is_some_and(|model| model.is_elementwise(facts, read, write))
            && (self.is_version_of(read.value(ir), write.value(ir))
                || self.is_version_of(write.value(ir), read.value(ir)))
    }

    fn is_defined_before(&self, a: Value, b: Value) -> bool {
        let position = |value| self.order.span(owner(self.facts.ir(), value)).first;
        position(a) < position(b)
    }

    /// Whether `later` is `earlier` after updates that keep every element in its place.
    fn is_version_of(&self, later: Value, earlier: Value) -> bool {
        let ir = self.facts.ir();
        let previous = |&value: &Value| {
            let [(operand, alias)] = self.facts.sources(value)[..] else { return None };
            let source = operand.value(ir);
            let keeps_indices = source.ty(ir) == value.ty(ir) && source.ty(ir).has_static_shape()
                || self.facts.writes(operand)
                || operand.op().interface::<dyn terrace_interfaces::Cast>(ir).is_some();
            (alias.is_whole && alias.is_certain && keeps_indices && self.is_defined_before(source, value))
                .then_some(source)
        };
        let versions = std::iter::successors(Some(later), previous);
        versions.take_while(|&version| !self.is_defined_before(version, earlier)).any(|version| version == earlier)
    }

    /// A slice that is extracted, updated and inserted where it came from never clashes with the rest of its tensor.
    fn touch_different_elements(&self, read: Use, write: Use) -> bool {
        let ir = self.facts.ir();
        let parts = |op: Op| {
            let model = op.interface::<dyn SubsetInsertion>(ir)?;
            Some((model.inserted(ir, op), model.container(ir, op)))
        };
        // An insertion reads only the elements of its container that it does not replace.
        let spares_the_rest = parts(read.op())
            .is_some_and(|(_, container)| read == container && self.lies_in_slice_of(write.value(ir), read.op()));
        // Inserting a slice where it already is changes nothing in it.
        let rewrites_the_same = || {
            parts(write.op()).is_some_and(|(inserted, container)| {
                write == container
                    && read.value(ir) == inserted.value(ir)
                    && self.lies_in_slice_of(read.value(ir), write.op())
            })
        };
        spares_the_rest || rewrites_the_same()
    }

    fn lies_in_slice_of(&self, value: Value, insertion: Op) -> bool {
        let Some(container) = container_of(self.facts.ir(), insertion) else { return false };
        self.facts.lies_in_slice_of(value, insertion, |value| self.is_defined_before(value, container))
    }
}

fn container_of(ir: &Ir, insertion: Op) -> Option<Value> {
    Some(insertion.interface::<dyn SubsetInsertion>(ir)?.container(ir, insertion).value(ir))
}

impl Facts<'_> {
    /// Whether `value` can only have its buffer from an extraction of the slice that `insertion` replaces.
    /// `is_too_early` cuts the search short at values that cannot come from its container.
    pub(crate) fn lies_in_slice_of(&self, value: Value, insertion: Op, is_too_early: impl Fn(Value) -> bool) -> bool {
        let ir = self.ir();
        let Some(model) = insertion.interface::<dyn SubsetInsertion>(ir) else { return false };
        let Some(slice) = model.touched_slice(ir, insertion).filter(|_| model.is_whole_slice(ir, insertion)) else {
            return false;
        };
        let container = model.container(ir, insertion).value(ir);
        let extracts_it = |op: Op| {
            op.interface::<dyn SubsetExtraction>(ir).is_some_and(|extraction| {
                extraction.container(ir, op).value(ir) == container
                    && extraction.touched_slice(ir, op).is_some_and(|other| same_slice(ir, &slice, &other))
            })
        };
        let (mut seen, mut pending) = (FxHashSet::default(), vec![value]);
        while let Some(next) = pending.pop() {
            if !seen.insert(next) || next.defining_op(ir).is_some_and(extracts_it) {
                continue;
            }
            let sources = self.sources(next);
            if sources.is_empty() || next == container || is_too_early(next) {
                return false;
            }
            pending.extend(sources.iter().map(|(operand, _)| operand.value(ir)));
        }
        true
    }
}
