//! `--print-analysis`

use std::collections::{HashMap, HashSet};

use terrace_analysis::dataflow::{Facts, FlowGraph, Reached};
use terrace_analysis::{BoundsAnalysis, DivisibilityAnalysis, IntRangeAnalysis, Live, Liveness};
use terrace_interfaces::{Divisor, Effect, EffectKind, IntRange, Quantity, all_effects, is_speculatable};
use terrace_ir::{Block, DYNAMIC, Ir, Op, Trait, Value};
use terrace_passes::OptionValue;
use terrace_text::{Annotator, Note};

/// The analysis whose facts are printed beside the IR.
#[derive(Clone, Copy)]
pub(super) struct PrintedAnalysis {
    name: &'static str,
    run: fn(&Ir, Op) -> Box<dyn Annotator>,
}

const ANALYSES: &[PrintedAnalysis] = &[
    PrintedAnalysis { name: "ranges", run: |ir, root| Box::new(Ranges::of(ir, root)) },
    PrintedAnalysis { name: "bounds", run: |ir, root| Box::new(Bounds::of(ir, root)) },
    PrintedAnalysis { name: "effects", run: |_, _| Box::new(Effects) },
    PrintedAnalysis {
        name: "liveness",
        run: |ir, root| Box::new(LiveValues(Liveness::solve(ir, &FlowGraph::new(ir, root)))),
    },
];

impl PrintedAnalysis {
    pub const HELP: &str = "Print facts beside the IR: ranges, bounds, effects or liveness";

    pub fn run(self, ir: &Ir, root: Op) -> Box<dyn Annotator> {
        (self.run)(ir, root)
    }
}

impl OptionValue for PrintedAnalysis {
    fn expected() -> String {
        format!("one of {}", ANALYSES.iter().map(|analysis| analysis.name).collect::<Vec<_>>().join(", "))
    }

    fn parse(text: &str) -> Option<Self> {
        ANALYSES.iter().copied().find(|analysis| analysis.name == text)
    }

    fn spell(&self) -> String {
        self.name.into()
    }
}

struct Ranges {
    ranges: Facts,
    divisors: Facts,
}

impl Ranges {
    fn of(ir: &Ir, root: Op) -> Self {
        Self { ranges: IntRangeAnalysis::solve(ir, root), divisors: DivisibilityAnalysis::solve(ir, root) }
    }

    fn note(&self, value: Value) -> Option<Note> {
        let range = self.ranges.get::<IntRange>(value).filter(|range| range.width() > 0)?;
        let bounds = if range.is_full() { "any".into() } else { range.to_string() };
        Some(match self.divisors.get::<Divisor>(value) {
            Some(divisor)
                if let divisor @ 2.. = divisor.get()
                    && range.as_constant().is_none() =>
            {
                Note::new(value, format!("{bounds}, a multiple of {divisor}"))
            }
            _ => Note::new(value, bounds),
        })
    }
}

impl Annotator for Ranges {
    fn op_notes(&self, ir: &Ir, op: Op) -> Vec<Note> {
        op.iter_results(ir).filter_map(|result| self.note(result)).collect()
    }

    fn block_notes(&self, ir: &Ir, block: Block) -> Vec<Note> {
        match self.ranges.get(block) {
            Some(Reached) => block.arguments(ir).into_iter().filter_map(|argument| self.note(argument)).collect(),
            None => vec![Note::new(None, "never runs")],
        }
    }
}

/// The constant bounds of integers, and of the shapes that are not static.
struct Bounds(HashMap<Value, String>);

impl Bounds {
    fn of(ir: &Ir, root: Op) -> Self {
        let blocks = |op: Op| op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
        let values =
            root.walk(ir).flat_map(|op| blocks(op).flat_map(|block| block.arguments(ir)).chain(op.results(ir)));
        let mut analysis = BoundsAnalysis::new();
        Self(values.filter_map(|value| Some((value, Self::describe(&mut analysis, ir, value)?))).collect())
    }

    fn describe(analysis: &mut BoundsAnalysis, ir: &Ir, value: Value) -> Option<String> {
        let mut spell = |quantity| match analysis.interval(ir, quantity).parts() {
            [Some(min), Some(max)] if min == max => min.to_string(),
            [Some(min), Some(max)] => format!("[{min}, {max}]"),
            [Some(min), None] => format!("at least {min}"),
            [None, Some(max)] => format!("at most {max}"),
            [None, None] => "any".into(),
        };
        if value.ty(ir).is_index() || value.ty(ir).is_signless_integer() {
            return Some(spell(Quantity::Value(value)));
        }
        let shape = value.ty(ir).shape().filter(|shape| shape.contains(&DYNAMIC))?;
        let sizes: Vec<_> = (0..shape.len()).map(|dimension| spell(Quantity::Size(value, dimension))).collect();
        Some(format!("sizes {}", sizes.join(" x ")))
    }

    fn notes(&self, values: &[Value]) -> Vec<Note> {
        values.iter().filter_map(|&value| Some(Note::new(value, self.0.get(&value)?.clone()))).collect()
    }
}

impl Annotator for Bounds {
    fn op_notes(&self, ir: &Ir, op: Op) -> Vec<Note> {
        self.notes(&op.results(ir))
    }

    fn block_notes(&self, ir: &Ir, block: Block) -> Vec<Note> {
        self.notes(&block.arguments(ir))
    }
}

struct Effects;

impl Annotator for Effects {
    fn op_notes(&self, ir: &Ir, op: Op) -> Vec<Note> {
        if op.has_trait(ir, Trait::Symbol) || op.has_trait(ir, Trait::SymbolTable) {
            return Vec::new();
        }
        let Some(effects) = all_effects(ir, op) else { return vec![Note::new(None, "may do anything")] };
        if effects.is_empty() {
            return vec![Note::new(None, if is_speculatable(ir, op) { "pure" } else { "no memory effect" })];
        }
        let mut seen = HashSet::new();
        let described = effects.into_iter().map(|effect| (effect.value(), describe(effect)));
        described.filter(|note| seen.insert(note.clone())).map(|(value, text)| Note::new(value, text)).collect()
    }
}

fn describe(effect: Effect) -> String {
    let verb = match effect.kind() {
        EffectKind::Allocate => "allocate",
        EffectKind::Free => "free",
        EffectKind::Read => "read",
        EffectKind::Write => "write",
    };
    match effect.resource() {
        Some(resource) => format!("{verb} in {resource}"),
        None if effect.value().is_none() => format!("{verb} anywhere"),
        None => verb.into(),
    }
}

struct LiveValues(Facts);

impl LiveValues {
    fn notes(&self, values: impl IntoIterator<Item = Value>) -> Vec<Note> {
        let note = |value| Note::new(value, if self.0.get::<Live>(value).is_some() { "live" } else { "dead" });
        values.into_iter().map(note).collect()
    }
}

impl Annotator for LiveValues {
    fn op_notes(&self, ir: &Ir, op: Op) -> Vec<Note> {
        self.notes(op.results(ir))
    }

    fn block_notes(&self, ir: &Ir, block: Block) -> Vec<Note> {
        self.notes(block.arguments(ir))
    }
}
