//! The options of a pass, as in `canonicalize{top-down=false max-iterations=3}`.

use super::parse::{split_outside_brackets, unquote};
use super::{PassRegistry, Pipeline, PipelineError};
use crate::did_you_mean;

/// A type that an option can have.
pub trait OptionValue: Sized {
    /// What a value looks like, for help and errors.
    fn expected() -> String;

    /// The value that `text` spells. It is empty if the option was given with no `=`.
    fn parse(text: &str) -> Option<Self>;

    /// The inverse of [`OptionValue::parse`].
    fn spell(&self) -> String;
}

macro_rules! numeric_options {
    ($expected:literal: $($number:ty),*) => {$(
        impl OptionValue for $number {
            fn expected() -> String {
                $expected.into()
            }

            fn parse(text: &str) -> Option<Self> {
                unquote(text).parse().ok()
            }

            fn spell(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
numeric_options!("an integer": i32, i64);
numeric_options!("an integer that is not negative": u32, u64, usize);
numeric_options!("a number": f32, f64);

impl OptionValue for bool {
    fn expected() -> String {
        "true or false".into()
    }

    fn parse(text: &str) -> Option<Self> {
        match unquote(text) {
            "" | "true" | "True" | "TRUE" | "1" => Some(true),
            "false" | "False" | "FALSE" | "0" => Some(false),
            _ => None,
        }
    }

    fn spell(&self) -> String {
        self.to_string()
    }
}

impl OptionValue for String {
    fn expected() -> String {
        "text".into()
    }

    fn parse(text: &str) -> Option<Self> {
        Some(unquote(text).into())
    }

    fn spell(&self) -> String {
        if self.contains([' ', ',']) { format!("{{{self}}}") } else { self.clone() }
    }
}

impl<T: OptionValue> OptionValue for Vec<T> {
    fn expected() -> String {
        format!("a list with commas, each item {}", T::expected())
    }

    fn parse(text: &str) -> Option<Self> {
        let items = split_outside_brackets(unquote(text), |c| c == ',').ok()?;
        items.into_iter().map(str::trim).filter(|item| !item.is_empty()).map(T::parse).collect()
    }

    fn spell(&self) -> String {
        format!("{{{}}}", self.iter().map(T::spell).collect::<Vec<_>>().join(","))
    }
}

/// An option that a pass has declared.
#[derive(Clone, Debug)]
pub struct OptionInfo {
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) expected: String,
    pub(crate) value: Option<String>,
}

impl OptionInfo {
    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// What a value looks like.
    pub fn expected(&self) -> &str {
        &self.expected
    }

    /// The value in force, if there is one.
    pub fn value(&self) -> Option<&str> {
        self.value.as_deref()
    }
}

/// The options that a pass was given. Reading one also declares it, so a pass reads all of its options, always.
/// A malformed value reads as the default, and the pass is then refused.
pub struct Options<'a> {
    given: Vec<(&'a str, &'a str)>,
    declared: Vec<OptionInfo>,
    problem: Option<String>,
    /// For options that name passes; absent while options are only being listed.
    registry: Option<&'a PassRegistry>,
}

impl<'a> Options<'a> {
    pub(super) fn parse(text: &'a str, registry: &'a PassRegistry) -> Result<Self, PipelineError> {
        let items = split_outside_brackets(unquote(text.trim()), char::is_whitespace)?;
        let given =
            items.into_iter().filter(|item| !item.is_empty()).map(|item| item.split_once('=').unwrap_or((item, "")));
        Ok(Self { given: given.collect(), registry: Some(registry), ..Self::none() })
    }

    pub(super) fn none() -> Self {
        Self { given: Vec::new(), declared: Vec::new(), problem: None, registry: None }
    }

    /// The option called `name`, or else `default`. A `Vec` is a list with commas.
    pub fn get<T: OptionValue>(&mut self, name: &'static str, default: T, doc: &'static str) -> T {
        let value = self.read(name, &T::expected(), T::parse).unwrap_or(default);
        self.declared.push(OptionInfo { name, doc, expected: T::expected(), value: Some(value.spell()) });
        value
    }

    /// The option called `name`, if it was given.
    pub fn optional<T: OptionValue>(&mut self, name: &'static str, doc: &'static str) -> Option<T> {
        let value = self.read(name, &T::expected(), T::parse);
        self.declared.push(OptionInfo { name, doc, expected: T::expected(), value: value.as_ref().map(T::spell) });
        value
    }

    /// The one of `choices` that the option called `name` selects. The first is the default.
    pub fn choice<T: Copy>(&mut self, name: &'static str, choices: &[(&str, T)], doc: &'static str) -> T {
        let expected = format!("one of {}", choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(", "));
        let find = |text: &str| choices.iter().find(|choice| choice.0 == unquote(text));
        let &(spelling, value) = self.read(name, &expected, find).unwrap_or(&choices[0]);
        self.declared.push(OptionInfo { name, doc, expected, value: Some(spelling.into()) });
        value
    }

    /// The passes that the option called `name` lists, or else `default`, as a pipeline for any op.
    pub fn passes(&mut self, name: &'static str, default: &str, doc: &'static str) -> Pipeline {
        let (text, mut pipeline) = (self.get(name, default.to_owned(), doc), Pipeline::new("any"));
        if let Some(Err(problem)) = self.registry.map(|registry| pipeline.append(&text, registry)) {
            self.reject(format!("option '{name}': {problem}"));
        }
        pipeline
    }

    /// The pipelines that the option called `name` lists, each with the op that it runs on.
    pub fn pipelines(&mut self, name: &'static str, doc: &'static str) -> Vec<Pipeline> {
        let texts: Vec<String> = self.optional(name, doc).unwrap_or_default();
        let Some(registry) = self.registry else { return Vec::new() };
        let parsed: Result<_, _> = texts.iter().map(|text| Pipeline::parse(text, registry)).collect();
        parsed.inspect_err(|problem| self.reject(format!("option '{name}': {problem}"))).unwrap_or_default()
    }

    /// Refuses the pass, because its options make no sense.
    pub fn reject(&mut self, problem: impl std::fmt::Display) {
        self.problem.get_or_insert_with(|| problem.to_string());
    }

    fn read<T>(&mut self, name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let mut texts = self.given.iter().filter(|given| given.0 == name).map(|given| given.1);
        let (text, is_repeated) = (texts.next()?, texts.next().is_some());
        let value = parse(text);
        if is_repeated {
            self.reject(format!("option '{name}' is given twice"));
        } else if value.is_none() {
            self.reject(format!("option '{name}' must be {expected}, not '{text}'"));
        }
        value
    }

    pub(super) fn declared(self) -> Vec<OptionInfo> {
        self.declared
    }

    /// The declared options, if all that were given are known and well formed.
    pub(super) fn finish(self, pass: &str) -> Result<Vec<OptionInfo>, PipelineError> {
        let names: Vec<&str> = self.declared.iter().map(|option| option.name).collect();
        if let Some((unknown, _)) = self.given.iter().find(|given| !names.contains(&given.0)) {
            let advice = match did_you_mean(unknown, &names) {
                _ if names.is_empty() => "; it takes none".into(),
                none if none.is_empty() => format!("; it takes {}", names.join(", ")),
                suggestion => suggestion,
            };
            return Err(PipelineError::new(format!("pass '{pass}' has no option '{unknown}'{advice}")));
        }
        self.problem.map_or(Ok(self.declared), |problem| Err(PipelineError::new(format!("pass '{pass}': {problem}"))))
    }
}
