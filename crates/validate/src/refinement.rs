//! Whether one run of a function is allowed in place of another.

use terrace_interfaces::Scalar;
use terrace_interpreter::{Failure, FailureKind, Layout};
use terrace_ir::{ApFloat, Ir, Op};
use terrace_passes::COMBINES_IN_ANY_ORDER;

use crate::inputs::{Contents, spell_scalar};
use crate::observe::{Observation, Place};

/// The tolerance for a function whose ops may be reordered or approximated.
const LOOSE_TOLERANCE: f64 = 1e-3;

/// How far floats may differ.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slack {
    pub tolerance: f64,
    ignores_zero_sign: bool,
}

impl Slack {
    /// What the ops in `symbols` allow, and at least `tolerance`.
    pub fn of(ir: &Ir, symbols: &[Op], tolerance: f64) -> Self {
        let mut slack = Self { tolerance, ignores_zero_sign: false };
        for op in symbols.iter().flat_map(|symbol| symbol.walk(ir)) {
            let flags = op.attribute(ir, "fastmath").map(|flags| flags.to_string()).unwrap_or_default();
            let has = |flag: &str| flags.split(['<', ',', '>']).any(|word| word == flag || word == "fast");
            let is_on_floats = || op.operand_types(ir).iter().any(|ty| ty.element_or_self().is_float());
            if ["reassoc", "contract", "arcp", "afn"].into_iter().any(has)
                || (op.def(ir).has_trait_named(COMBINES_IN_ANY_ORDER) && is_on_floats())
            {
                slack.tolerance = slack.tolerance.max(LOOSE_TOLERANCE);
            }
            slack.ignores_zero_sign |= has("nsz");
        }
        slack
    }

    fn is_near(self, old: f64, new: f64, tolerance: f64) -> bool {
        let is_close = tolerance > 0.0
            && (old - new).is_finite()
            && (old - new).abs() <= tolerance * old.abs().max(new.abs()).max(1.0);
        is_close || (self.ignores_zero_sign && old == 0.0 && new == 0.0)
    }

    fn allows_float(self, old: ApFloat, new: ApFloat) -> bool {
        // A narrow format cannot come nearer than a few units in its last place.
        let least = if self.tolerance > 0.0 { 8.0 * 0.5f64.powi(old.format().precision() as i32) } else { 0.0 };
        old.to_bits() == new.to_bits()
            || (old.is_nan() && new.is_nan())
            || self.is_near(old.to_f64(), new.to_f64(), self.tolerance.max(least))
    }

    fn allows(self, old: &Scalar, new: &Scalar) -> bool {
        match (old, new) {
            (Scalar::Poison, _) => true,
            (&Scalar::Float(old), &Scalar::Float(new)) => self.allows_float(old, new),
            (&Scalar::Complex(a, b), &Scalar::Complex(c, d)) => self.allows_float(a, c) && self.allows_float(b, d),
            _ => old == new,
        }
    }

    fn allows_word(self, old: &str, new: &str) -> bool {
        let numbers = old.parse::<f64>().ok().zip(new.parse::<f64>().ok());
        old == new
            || numbers
                .is_some_and(|(old, new)| (old.is_nan() && new.is_nan()) || self.is_near(old, new, self.tolerance))
    }
}

/// What one input shows.
pub(crate) enum Verdict {
    Refines,
    /// The old function has undefined behaviour, so that anything would do.
    Vacuous,
    /// One of the two could not be run to its end.
    Unknown(Failure),
    Differs(Difference),
}

/// What the two functions do differently, in words that follow "it".
pub(crate) struct Difference {
    pub old: String,
    pub new: String,
    /// Where the new function stopped, if it did.
    pub failure: Option<Failure>,
}

/// Judges the run `old` against the one that `run_new` makes, which is needed only if `old` is defined.
pub(crate) fn judge(old: &Observation, run_new: impl FnOnce() -> Observation, slack: Slack) -> Verdict {
    match &old.outcome {
        Err(failure) if failure.kind() == FailureKind::UndefinedBehavior => return Verdict::Vacuous,
        Err(failure) if failure.kind() != FailureKind::Assertion => return Verdict::Unknown(failure.clone()),
        _ if old.has_invalid_array => return Verdict::Vacuous,
        _ => {}
    }
    let new = run_new();
    let has_poison =
        |left: &[(Place, Contents)]| left.iter().any(|(_, contents)| contents.elements.contains(&Scalar::Poison));
    let difference = match (&old.outcome, &new.outcome) {
        (_, Err(failure)) if !matches!(failure.kind(), FailureKind::UndefinedBehavior | FailureKind::Assertion) => {
            return Verdict::Unknown(failure.clone());
        }
        (Ok(left), Err(_)) if has_poison(left) => return Verdict::Vacuous,
        (Ok(old), Ok(new)) => compare_places(old, new, slack),
        (Err(_), Err(failure)) if failure.kind() == FailureKind::Assertion => None,
        _ => Some((ending(old), ending(&new))),
    };
    match difference.or_else(|| compare_text(&old.printed, &new.printed, slack)) {
        Some((before, after)) => Verdict::Differs(Difference { old: before, new: after, failure: new.outcome.err() }),
        None => Verdict::Refines,
    }
}

fn compare_places(old: &[(Place, Contents)], new: &[(Place, Contents)], slack: Slack) -> Option<(String, String)> {
    fn at<'a>(left: &'a [(Place, Contents)], place: &Place) -> Option<&'a Contents> {
        left.iter().find(|entry| entry.0 == *place).map(|entry| &entry.1)
    }
    let only_new = new.iter().filter(|(place, _)| at(old, place).is_none());
    old.iter().chain(only_new).find_map(|(place, _)| {
        let untouched = || match place {
            Place::Global(name) => [old, new].into_iter().find_map(|left| at(left, &Place::Initial(name.clone()))),
            _ => None,
        };
        compare(place, at(old, place).or_else(untouched)?, at(new, place).or_else(untouched)?, slack)
    })
}

fn ending(run: &Observation) -> String {
    match &run.outcome {
        Ok(left) => {
            let results = left.iter().filter(|(place, _)| matches!(place, Place::Result(_)));
            format!("returns ({})", results.map(|(_, contents)| contents.to_string()).collect::<Vec<_>>().join(", "))
        }
        Err(failure) if failure.kind() == FailureKind::Assertion => "fails an assertion".into(),
        Err(_) => "has undefined behaviour".into(),
    }
}

fn compare(place: &Place, old: &Contents, new: &Contents, slack: Slack) -> Option<(String, String)> {
    let say = |what: String| match place {
        Place::Result(at) => format!("gives {what} as result #{at}"),
        Place::Buffer(at) => format!("leaves {what} in argument #{at}"),
        Place::Global(name) => format!("leaves {what} in {name}"),
        Place::Initial(name) => format!("starts with {what} in {name}"),
    };
    let Some(shape) = old.shape.as_ref().filter(|&shape| Some(shape) == new.shape.as_ref()) else {
        let is_allowed = match old.shape {
            None => slack.allows(&old.elements[0], new.elements.first().unwrap_or(&Scalar::Poison)),
            Some(_) => new.shape.is_none() && old.elements.iter().all(|element| *element == Scalar::Poison),
        };
        return (!is_allowed).then(|| (say(old.to_string()), say(new.to_string())));
    };
    let pairs = old.elements.iter().zip(&new.elements);
    let ((before, after), indices) =
        pairs.zip(Layout::row_major(shape).indices()).find(|((old, new), _)| !slack.allows(old, new))?;
    let at = |whole: &Contents, element: &Scalar| {
        format!("{}, with {} at {indices:?}", say(whole.to_string()), spell_scalar(element))
    };
    Some((at(old, before), at(new, after)))
}

/// The words of one printed line, less where a buffer lies and how it is laid out.
fn words(line: &str) -> Vec<&str> {
    let words = line
        .split(|character: char| character.is_whitespace() || "[](),".contains(character))
        .filter(|word| !word.is_empty());
    let mut is_hidden = false;
    let is_shown = |word: &&str| {
        is_hidden = matches!(*word, "base@" | "offset" | "strides")
            || (is_hidden && !matches!(*word, "rank" | "sizes" | "data"));
        !is_hidden
    };
    words.filter(is_shown).collect()
}

fn compare_text(old: &str, new: &str, slack: Slack) -> Option<(String, String)> {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let is_allowed = |at: usize| {
        old.get(at).zip(new.get(at)).map(|(old, new)| (words(old), words(new))).is_some_and(|(old, new)| {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| slack.allows_word(old, new))
        })
    };
    let at = (0..old.len().max(new.len())).find(|&at| !is_allowed(at))?;
    let say = |lines: &[&str]| match lines.get(at) {
        Some(line) => format!("prints \"{line}\" as line {}", at + 1),
        None => format!("prints no line {}", at + 1),
    };
    Some((say(&old), say(&new)))
}
