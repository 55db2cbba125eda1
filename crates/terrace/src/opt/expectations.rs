//! `--verify-diagnostics`: comments such as `// expected-error @+1 {{some text}}`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use terrace_ir::{Diagnostic, Location, Name, Severity};
use terrace_passes::OptionValue;

use super::split::Part;
use crate::driver::SourceFile;

/// Which diagnostics must have been announced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Checked {
    All,
    OnlyExpected,
}

impl Checked {
    pub fn parse(text: &str) -> Result<Option<Self>, String> {
        match (text, bool::parse(text)) {
            ("all", _) | (_, Some(true)) => Ok(Some(Self::All)),
            ("only-expected", _) => Ok(Some(Self::OnlyExpected)),
            (_, Some(false)) => Ok(None),
            _ => Err(format!("'--verify-diagnostics' must be all or only-expected, not '{text}'")),
        }
    }
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"expected-(error|warning|remark|note)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}";
    Regex::new(pattern).expect("the pattern is valid")
});

struct Expectation {
    severity: Severity,
    text: String,
    regex: Option<Regex>,
    /// Where the comment is.
    location: Location,
    is_met: bool,
}

impl Expectation {
    fn accepts(&self, diagnostic: &Diagnostic) -> bool {
        let message = diagnostic.message();
        self.severity == diagnostic.severity()
            && self.regex.as_ref().map_or_else(|| message.contains(&self.text), |regex| regex.is_match(message))
    }
}

/// What the comments of one part expect.
pub(super) struct Expectations {
    file: Name,
    /// By the line that they are about; under `None`, those about no line of this file.
    by_line: BTreeMap<Option<u32>, Vec<Expectation>>,
    complaints: Vec<Diagnostic>,
}

impl Expectations {
    pub fn read(source: &SourceFile, part: &Part) -> Self {
        let mut this = Self { file: source.name().into(), by_line: BTreeMap::new(), complaints: Vec::new() };
        let (mut last_plain_line, mut waiting) = (part.first_line, Vec::new());
        for (number, line) in
            (part.first_line..).zip(String::from_utf8_lossy(&source.bytes()[part.bytes.clone()]).lines())
        {
            let Some(comment) = line.contains("expected-").then(|| COMMENT.captures(line)).flatten() else {
                last_plain_line = number;
                waiting.drain(..).for_each(|expectation| this.expect(Some(number), expectation));
                continue;
            };
            let Some(expectation) = this.interpret(&comment, number) else { continue };
            match comment.get(3).map_or("+0", |place| place.as_str()) {
                "below" => waiting.push(expectation),
                "above" => this.expect(Some(last_plain_line), expectation),
                "unknown" => this.expect(None, expectation),
                offset => {
                    this.expect(Some(number.saturating_add_signed(offset.parse().unwrap_or(i32::MAX))), expectation)
                }
            }
        }
        waiting.into_iter().for_each(|expectation| this.expect(Some(u32::MAX), expectation));
        this
    }

    fn expect(&mut self, line: Option<u32>, expectation: Expectation) {
        self.by_line.entry(line).or_default().push(expectation);
    }

    fn interpret(&mut self, comment: &regex_lite::Captures, line: u32) -> Option<Expectation> {
        let location = Location::file(self.file, line, comment.get(0)?.start() as u32 + 1);
        let severity = match &comment[1] {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            "remark" => Severity::Remark,
            _ => Severity::Note,
        };
        let regex = comment.get(2).map(|_| compile(&comment[4])).transpose();
        let regex = regex.map_err(|problem| self.complaints.push(Diagnostic::error(location, problem))).ok()?;
        Some(Expectation { severity, text: comment[4].into(), regex, location, is_met: false })
    }

    /// An error for each way in which `diagnostics` differ from what is expected. A note need not be announced.
    pub fn check(mut self, diagnostics: &[Diagnostic], checked: Checked) -> Vec<Diagnostic> {
        for diagnostic in diagnostics {
            if !self.meet(diagnostic) && checked == Checked::All {
                let message = format!("unexpected {}: {}", diagnostic.severity(), diagnostic.message());
                self.complaints.push(Diagnostic::error(diagnostic.location(), message));
            }
            diagnostic.notes().iter().for_each(|note| _ = self.meet(note));
        }
        for Expectation { severity, text, location, .. } in self.by_line.values().flatten().filter(|one| !one.is_met) {
            self.complaints
                .push(Diagnostic::error(*location, format!("expected {severity} \"{text}\" was not produced")));
        }
        self.complaints
    }

    fn meet(&mut self, diagnostic: &Diagnostic) -> bool {
        let line =
            diagnostic.location().file_position().filter(|position| position.0 == self.file).map(|position| position.1);
        let candidates = self.by_line.get_mut(&line).into_iter().flatten().filter(|one| one.accepts(diagnostic));
        candidates.min_by_key(|one| one.is_met).map(|one| one.is_met = true).is_some()
    }
}

/// Text in which each `{{…}}` is a regular expression.
fn compile(mut text: &str) -> Result<Regex, String> {
    let mut pattern = String::new();
    while let Some((literal, rest)) = text.split_once("{{") {
        let end = rest.find("}}").ok_or("a regular expression starts with '{{', but no '}}' ends it")?;
        // In `{{a{2}}}`, the first closing brace belongs to the expression.
        let end = end
            + rest[end + 2..].bytes().take_while(|&byte| byte == b'}').count().min(rest[..end].matches('{').count());
        pattern += &format!("{}(?:{})", regex_lite::escape(literal), &rest[..end]);
        text = &rest[end + 2..];
    }
    Regex::new(&(pattern + &regex_lite::escape(text))).map_err(|error| format!("invalid regular expression: {error}"))
}
