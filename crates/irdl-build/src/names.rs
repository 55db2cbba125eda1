//! Rust names for IRDL names.

use terrace_irdl_syntax::Definition;

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super \
    trait true try type typeof unsafe unsized use virtual where while yield";
/// What generated functions and their parameters are called.
const TAKEN: &str = "create get op rw state wrap";

/// `ExtractSlice` from `extract_slice`.
pub(crate) fn camel_case(name: &str) -> String {
    let capitalized = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
    let words = name.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined: String = words.map(capitalized).collect();
    if joined.starts_with(|first: char| first.is_ascii_alphabetic()) { joined } else { format!("_{joined}") }
}

/// `lower_bound` from `lowerBound`.
pub(crate) fn snake_case(name: &str) -> String {
    let (mut snake, mut follows_lowercase) = (String::new(), false);
    for character in name.chars() {
        if character.is_ascii_uppercase() && follows_lowercase {
            snake.push('_');
        }
        follows_lowercase = character.is_ascii_lowercase() || character.is_ascii_digit();
        snake.push(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { '_' });
    }
    snake
}

/// The name of an accessor or a parameter. One that is a keyword, or taken, ends in `_`.
pub(crate) fn identifier(name: &str) -> String {
    let snake = snake_case(name);
    if KEYWORDS.split_whitespace().chain(TAKEN.split(' ')).any(|word| word == snake) { snake + "_" } else { snake }
}

/// The Rust type of a definition.
pub(crate) fn type_name(definition: &Definition, suffix: &str) -> String {
    definition.rust_name.as_ref().map_or_else(|| camel_case(&definition.name.text) + suffix, |name| name.text.clone())
}

/// A doc attribute with the definition's full name and summary.
pub(crate) fn doc(full_name: &str, definition: &Definition) -> String {
    let summary = definition.summary.as_ref().map_or(String::new(), |summary| format!(": {}", summary.text));
    let escaped = summary.split('`').enumerate().map(|(index, part)| match index % 2 {
        0 => part.replace('[', "\\[").replace('<', "\\<"),
        _ => part.into(),
    });
    format!("#[doc = {:?}]", format!("`{full_name}`{}", escaped.collect::<Vec<_>>().join("`")))
}
