//! Showing diagnostics with their source.

use std::io::IsTerminal;
use std::sync::Arc;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use terrace_ir::{Diagnostic, Location, LocationKind, Severity};

use super::{SourceFile, print_to_stderr};

/// How many bytes of a long line are shown before and after the place of a diagnostic.
const CONTEXT_BYTES: usize = 100;
/// How many callers of an inlined op are named.
const MOST_CALLERS: usize = 10;

/// Shows diagnostics as the commands do, with the line of source that each is about.
///
/// ```
/// use terrace::ir::{Diagnostic, Location};
///
/// let mut reporter = terrace::Reporter::new();
/// reporter.add_text("sum.txt", "1 + two");
/// let shown = reporter.render(&Diagnostic::error(Location::file("sum.txt".into(), 1, 5), "not a number"));
/// assert_eq!(shown, "sum.txt:1:5: error: not a number\n  |\n1 | 1 + two\n  |     ^^^\n");
/// ```
#[derive(Default)]
pub struct Reporter {
    sources: Vec<Arc<SourceFile>>,
}

impl Reporter {
    /// A reporter that has no source to quote yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Quotes `file` in the diagnostics that lie in it.
    pub(crate) fn add_source(&mut self, file: Arc<SourceFile>) {
        self.sources.push(file);
    }

    /// Quotes `text` in the diagnostics that lie in the file called `name`.
    pub fn add_text(&mut self, name: &str, text: &str) {
        self.add_source(SourceFile::of_text(name, text).into());
    }

    /// Writes `diagnostic` and its notes to standard error, in colour on a terminal.
    pub fn report(&self, diagnostic: &Diagnostic) {
        let in_colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        print_to_stderr(&self.render_all(diagnostic, in_colour));
    }

    /// What [`report`](Self::report) writes, without colour.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        self.render_all(diagnostic, false)
    }

    fn render_all(&self, diagnostic: &Diagnostic, in_colour: bool) -> String {
        let mut text = self.render_one(diagnostic, in_colour);
        for caller in callers(diagnostic.location()).take(MOST_CALLERS) {
            text += &self.render_one(&Diagnostic::new(Severity::Note, caller, "called from"), in_colour);
        }
        text.extend(diagnostic.notes().iter().map(|note| self.render_one(note, in_colour)));
        text
    }

    fn render_one(&self, diagnostic: &Diagnostic, in_colour: bool) -> String {
        let (location, severity) = (diagnostic.location(), diagnostic.severity());
        let place = match location.file_position() {
            Some((file, line, column)) => format!("{file}:{line}:{column}: "),
            None if location.is_unknown() => String::new(),
            None => format!("{location}: "),
        };
        let (level, colour) = match severity {
            Severity::Error => (Level::ERROR, AnsiColor::BrightRed),
            Severity::Warning => (Level::WARNING, AnsiColor::Yellow),
            Severity::Remark | Severity::Note => (Level::NOTE, AnsiColor::BrightGreen),
        };
        let (style, renderer) = match in_colour {
            true => (colour.on_default().bold(), Renderer::styled()),
            false => (Style::new(), Renderer::plain()),
        };
        let excerpt = self.excerpt(location, level, &renderer).unwrap_or_default();
        format!("{place}{style}{severity}{style:#}: {}\n{excerpt}", diagnostic.message())
    }

    fn excerpt(&self, location: Location, level: Level, renderer: &Renderer) -> Option<String> {
        let (file, number, column) = location.file_position()?;
        let line = self.sources.iter().find(|source| file == source.name())?.line(number)?;
        let (before, after) = line.split_at((column as usize).saturating_sub(1).min(line.len()));
        let dots = |part: &[u8]| if part.len() > CONTEXT_BYTES { "..." } else { "" };
        let head = String::from_utf8_lossy(&before[before.len().saturating_sub(CONTEXT_BYTES)..]);
        let tail = String::from_utf8_lossy(&after[..after.len().min(CONTEXT_BYTES)]);
        let text = format!("{}{head}{tail}{} ", dots(before), dots(after));
        let start = dots(before).len() + head.len();
        let marked = AnnotationKind::Primary.span(start..start + token_length(&tail));
        let snippet = Snippet::source(text.as_str()).line_start(number as usize).annotation(marked);
        let rendered = renderer.render(&[Group::with_level(level).element(snippet)]);
        Some(rendered.lines().flat_map(|line| [line.trim_end(), "\n"]).collect())
    }
}

fn callers(location: Location) -> impl Iterator<Item = Location> {
    let caller_of = |location: &Location| match location.kind() {
        LocationKind::CallSite { caller, .. } => Some(caller),
        _ => None,
    };
    std::iter::successors(caller_of(&location), caller_of)
}

/// The length of the string, name or character that starts `text`.
fn token_length(text: &str) -> usize {
    let Some(first) = text.chars().next() else { return 1 };
    let rest = &text[first.len_utf8()..];
    let is_in_name = |c: char| c.is_alphanumeric() || "_.$".contains(c);
    first.len_utf8()
        + match first {
            '"' => rest.find('"').map_or(0, |end| end + 1),
            _ if is_in_name(first) || "%@^#!".contains(first) => rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()),
            _ => 0,
        }
}
