//! ODS's assembly formats, which need little change.

use super::cpp;
use super::draft::{Entry, name, quoted};

/// The clause for a format, which becomes the syntax hook `hook` if the loader refuses it.
pub(super) fn clause(format: &str, hook: &str) -> Entry {
    Entry::or(format!("irdl.Format {}", quoted(&translate(format))), syntax_clause(hook))
}

pub(super) fn syntax_clause(hook: &str) -> String {
    format!("irdl.Syntax {}", name(hook))
}

/// Whether `format` spells `$variable`.
pub(super) fn mentions(format: &str, variable: &str) -> bool {
    format
        .split('$')
        .skip(1)
        .any(|rest| rest.strip_prefix(variable).is_some_and(|rest| !rest.starts_with(cpp::is_word_part)))
}

fn translate(format: &str) -> String {
    let mut line = String::new();
    let mut in_literal = false;
    for character in format.trim().chars() {
        in_literal ^= character == '`';
        match character {
            '\n' if in_literal => line.push_str("\\n"),
            _ if in_literal || !character.is_whitespace() => line.push(character),
            _ if !line.ends_with(' ') => line.push(' '),
            _ => {}
        }
    }
    let mut parts = line.split("custom<");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |done, part| done + &directive(part).unwrap_or_else(|| format!("custom<{part}")))
}

/// Translates `Name>(arguments) rest`. Arguments that are C++ are left to the hook.
fn directive(text: &str) -> Option<String> {
    let (hook, call) = text.split_once('>')?;
    let call = call.trim_start();
    let length = cpp::split_outside(call, ")").first()?.len();
    let arguments = cpp::split_outside(call.get(1..length)?, ",");
    let kept: Vec<_> = arguments.iter().map(|one| one.trim()).filter(|one| !one.starts_with('"')).collect();
    let is_index_list = hook == "DynamicIndexList" && arguments.len() == 2;
    let head = if is_index_list { "index-list".into() } else { format!("custom<{hook}>") };
    Some(format!("{head}({}{}", kept.join(", "), &call[length..]))
}
