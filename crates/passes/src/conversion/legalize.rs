//! Trying patterns on each op, and on what they make of it, and undoing those that lead nowhere.

use std::cmp::Reverse;
use std::sync::LazyLock;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use terrace_ir::{Diagnostic, Event, Ir, List, Listener, Op, Rewriter};

use super::casts::Casts;
use super::{Conversion, ConversionPattern, Converter, Operands, Refusal, structural};

/// How many patterns may be applied, each to what the one before made, on the way from one op.
const MAX_DEPTH: usize = 200;

static STRUCTURAL: LazyLock<ConversionPattern> =
    LazyLock::new(|| ConversionPattern::new("convert_structure", structural::convert_structure));

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Completeness {
    Partial,
    Full,
}

pub(super) fn legalize_all(
    conversion: &Conversion,
    rw: &mut Rewriter,
    root: Op,
    completeness: Completeness,
) -> Result<(), Diagnostic> {
    let mut legalizer =
        Legalizer { conversion, root, completeness, casts: Casts::new(rw, root)?, applying: Vec::new() };
    let transaction = rw.begin();
    let outcome = rw.at(None, |rw| legalizer.run(rw));
    if outcome.is_ok() {
        rw.commit(transaction)
    } else {
        rw.roll_back(transaction)
    }
    outcome
}

/// The ops that a pattern made or changed in place.
#[derive(Default)]
struct Touched(IndexSet<Op, FxBuildHasher>);

impl Listener for Touched {
    fn notify(&mut self, _: &Ir, event: Event<'_>) {
        match event {
            Event::OpCreated(op) | Event::OpModifying { op, part: terrace_ir::OpPart::Property } => {
                _ = self.0.insert(op)
            }
            _ => {}
        }
    }
}

/// Each pattern that was tried on an op, and why it did not do.
type Attempts = Vec<(&'static str, Refusal)>;

struct Legalizer<'a> {
    conversion: &'a Conversion,
    root: Op,
    completeness: Completeness,
    casts: Casts,
    /// The patterns whose results are being legalized.
    applying: Vec<&'a ConversionPattern>,
}

impl<'a> Legalizer<'a> {
    fn run(&mut self, rw: &mut Rewriter) -> Result<(), Diagnostic> {
        let (mut walk, mut ops) = (self.root.walk(rw), Vec::new());
        while let Some(op) = walk.next() {
            ops.push(op);
            if self.conversion.target.shields(rw, op) {
                walk.skip_nested();
            }
        }
        for op in ops {
            if let Err(attempts) = self.legalize(rw, op)
                && !self.may_remain(rw, op)
            {
                return Err(explain(rw, op, attempts));
            }
        }
        let remaining = self.casts.resolve(rw, &self.conversion.types);
        remaining.into_iter().find(|&cast| !self.may_remain(rw, cast)).map_or(Ok(()), |cast| Err(unresolved(rw, cast)))
    }

    fn is_legal(&self, ir: &Ir, op: Op) -> Option<bool> {
        self.conversion.target.is_legal(ir, op, &self.conversion.types)
    }

    fn may_remain(&self, ir: &Ir, op: Op) -> bool {
        self.is_legal(ir, op).unwrap_or(self.completeness == Completeness::Partial || op == self.root)
    }

    fn legalize(&mut self, rw: &mut Rewriter, op: Op) -> Result<(), Attempts> {
        if !op.is_alive(rw) || self.is_legal(rw, op) == Some(true) || self.casts.contains(op) {
            return Ok(());
        }
        let mut attempts = Attempts::new();
        for pattern in self.patterns_for(rw, op) {
            let transaction = rw.begin();
            match self.apply(rw, op, pattern) {
                Ok(()) => {
                    rw.commit(transaction);
                    return Ok(());
                }
                Err(refusal) => attempts.push((pattern.name, refusal)),
            }
            rw.roll_back(transaction);
        }
        Err(attempts)
    }

    fn patterns_for(&self, ir: &Ir, op: Op) -> List<&'a ConversionPattern> {
        let Conversion { patterns, target, types } = self.conversion;
        let mut found: List<_> =
            [Some(op.name(ir)), None].iter().filter_map(|root| patterns.get(root)).flatten().collect();
        found.sort_by_key(|pattern| Reverse(pattern.benefit));
        if target.converts_structure && structural::is_converted(ir, op, types) == Some(false) {
            found.push(&STRUCTURAL);
        }
        found
    }

    /// Applies `pattern`, and legalizes what comes of it.
    fn apply(&mut self, rw: &mut Rewriter, op: Op, pattern: &'a ConversionPattern) -> Result<(), Refusal> {
        if !pattern.is_recursive && self.applying.iter().any(|&outer| std::ptr::eq(outer, pattern)) {
            return Err("it is being applied already, and is not marked as recursive".into());
        }
        if self.applying.len() == MAX_DEPTH {
            return Err(format!("{MAX_DEPTH} patterns in a row have not led to a legal op").into());
        }
        let touched = self.rewrite(rw, op, pattern)?;
        if !self.root.is_alive(rw) {
            return Err("the op that the conversion is applied to can only be changed in place".into());
        }
        self.applying.push(pattern);
        let outcome = touched.into_iter().chain([op]).try_for_each(|made| {
            if self.is_shielded(rw, made) {
                return Ok(());
            }
            self.legalize(rw, made).map_err(|attempts| dead_end(rw, made, made == op, &attempts))
        });
        self.applying.pop();
        outcome
    }

    fn is_shielded(&self, ir: &Ir, op: Op) -> bool {
        op.is_alive(ir) && op.ancestors(ir).any(|outer| self.conversion.target.shields(ir, outer))
    }

    fn rewrite(&mut self, rw: &mut Rewriter, op: Op, pattern: &ConversionPattern) -> Result<Vec<Op>, Refusal> {
        let mut refusal = Refusal::from("the rule for a discardable attribute undid it");
        rw.focus(op);
        rw.add_listener(Touched::default());
        let applied = rw.step_on(pattern.name, op, |rw| {
            let mut converter = Converter { rw, types: &self.conversion.types, casts: &mut self.casts };
            let operands = op.operands(&converter).into_iter().map(|operand| converter.converted(operand)).collect();
            (pattern.convert)(op, &Operands(operands), &mut converter).map_err(|given| refusal = given).ok()
        });
        let touched = rw.remove_listener::<Touched>().unwrap_or_default().0;
        applied.map(|_| touched.into_iter().filter(|&other| other != op).collect()).ok_or(refusal)
    }
}

/// Why a pattern is undone whose result `op` cannot be legalized.
fn dead_end(ir: &Ir, op: Op, is_original: bool, attempts: &Attempts) -> Refusal {
    /// Reasons nest, so each level keeps only this much of the one below.
    const MOST_CHARACTERS: usize = 600;
    if is_original {
        return "it left the op in place, and not legal".into();
    }
    let reasons: Vec<String> = attempts.iter().map(|(name, Refusal(reason))| format!("'{name}': {reason}")).collect();
    let mut detail = if reasons.is_empty() { "no pattern converts it".into() } else { reasons.join("; ") };
    if let Some((end, _)) = detail.char_indices().nth(MOST_CHARACTERS) {
        detail.replace_range(end.., "...");
    }
    format!("it made '{}', which cannot be legalized ({detail})", op.name(ir)).into()
}

fn explain(ir: &Ir, op: Op, attempts: Attempts) -> Diagnostic {
    let location = op.location(ir);
    let error = Diagnostic::error(location, format!("failed to legalize operation '{}'", op.name(ir)));
    if attempts.is_empty() {
        return error.with_note(location, "no pattern converts it");
    }
    attempts.into_iter().fold(error, |error, (name, Refusal(reason))| {
        error.with_note(location, format!("pattern '{name}' refused: {reason}"))
    })
}

fn unresolved(ir: &Ir, cast: Op) -> Diagnostic {
    let list = |types: List<terrace_ir::Type>| types.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let (from, to) = (list(cast.operand_types(ir)), list(cast.result_types(ir)));
    let error = Diagnostic::error(cast.location(ir), format!("no materialization turns ({from}) into ({to})"));
    cast.users(ir)
        .take(1)
        .fold(error, |error, user| error.with_note(user.location(ir), format!("'{}' needs it", user.name(ir))))
}
