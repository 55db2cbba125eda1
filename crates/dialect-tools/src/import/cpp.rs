//! Taking apart the snippets of C++ that ODS holds.

/// `code` without spaces and without the namespaces `mlir` and `llvm`, so that equal snippets compare equal.
pub(super) fn normalize(code: &str) -> String {
    let dense: String = code.split_whitespace().collect();
    ["::mlir::", "::llvm::", "mlir::", "llvm::"].iter().fold(dense, |code, namespace| code.replace(namespace, ""))
}

/// `code` on one line.
pub(super) fn one_line(code: &str) -> String {
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `Name` of `a::b::Name`.
pub(super) fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name).trim()
}

/// What stands between `prefix` and `suffix`, if `code` starts and ends with them.
pub(super) fn between<'a>(code: &'a str, prefix: &str, suffix: &str) -> Option<&'a str> {
    code.strip_prefix(prefix)?.strip_suffix(suffix)
}

/// The parts of `code` between the `separator`s that are outside all parentheses and braces.
pub(super) fn split_outside<'a>(code: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut depth, mut start) = (Vec::new(), 0, 0);
    for (offset, character) in code.char_indices() {
        depth += i32::from("({".contains(character)) - i32::from(")}".contains(character));
        if depth == 0 && offset >= start && code[offset..].starts_with(separator) {
            parts.push(&code[start..offset]);
            start = offset + separator.len();
        }
    }
    parts.push(&code[start..]);
    parts
}

/// `code` without the parentheses around all of it.
pub(super) fn unparenthesized(mut code: &str) -> &str {
    let is_balanced = |inner: &&str| {
        let step = |depth: u32, byte| (depth + u32::from(byte == b'(')).checked_sub(u32::from(byte == b')'));
        inner.bytes().try_fold(0, step) == Some(0)
    };
    for _ in 0..super::MAX_DEPTH {
        let Some(inner) = between(code, "(", ")").filter(is_balanced) else { break };
        code = inner;
    }
    code
}

/// `code` with `$_self` for each `cast<…>($_self)`.
pub(super) fn without_casts(code: &str) -> String {
    let mut parts = code.split("cast<");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once('>').and_then(|(_, rest)| rest.strip_prefix("($_self)")) {
            Some(rest) if !plain.ends_with('_') => plain.extend(["$_self", rest]),
            _ => plain.extend(["cast<", part]),
        }
    }
    plain
}

/// The value of an integer literal, perhaps under a `static_cast`.
pub(super) fn integer(code: &str) -> Option<i64> {
    let cast = between(code, "static_cast<", ")").and_then(|rest| Some(rest.split_once(">(")?.1));
    let digits = cast.unwrap_or(code).trim_end_matches(['u', 'U', 'l', 'L']);
    digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| i64::from_str_radix(hex, 16)).ok()
}

/// The values of integer literals with commas between them.
pub(super) fn integers(code: &str) -> Option<Vec<i64>> {
    code.split(',').filter(|item| !item.is_empty()).map(integer).collect()
}

/// Whether `text` is an identifier, in C++ and in IRDL alike.
pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_word_part)
}

pub(super) fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
