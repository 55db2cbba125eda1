//! Changes to tokens and lines. Most put like in the place of like, so that many mutants get past the parser.

use fastrand::Rng;

use super::pick;

pub const NUMBERS: &[&str] = &[
    "0",
    "0",
    "1",
    "1",
    "2",
    "3",
    "4",
    "5",
    "7",
    "8",
    "64",
    "-1",
    "-2",
    "255",
    "65536",
    "1000000",
    "2147483647",
    "-2147483648",
    "4294967296",
    "4611686018427387904",
    "9223372036854775807",
    "-9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "?",
];

const TYPES: &[&str] = &[
    "i0",
    "i1",
    "i2",
    "i8",
    "i32",
    "i64",
    "i65",
    "i128",
    "i4096",
    "ui8",
    "si32",
    "index",
    "f16",
    "bf16",
    "f32",
    "f64",
    "f80",
    "f128",
    "f8E4M3FN",
    "f4E2M1FN",
    "f8E8M0FNU",
    "none",
    "complex<f32>",
    "complex<i8>",
    "tuple<>",
    "!some.type",
    "vector<f32>",
    "vector<4xi1>",
    "vector<[4]xf32>",
    "vector<2x3xindex>",
    "tensor<f32>",
    "tensor<0xi32>",
    "tensor<*xf32>",
    "tensor<?x?xf32>",
    "memref<f32>",
    "memref<*xf32>",
    "memref<?xi8, 1>",
    "() -> ()",
];

const ODDITIES: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    ",",
    ":",
    "=",
    "->",
    "\"",
    "\\",
    "#",
    "!",
    "@",
    "^",
    "%",
    "*",
    "-",
    "é",
    "\0",
    "\n",
    "[]",
    "{}",
    "()",
    "\"\"",
    "unit",
    "true",
    "0x",
    "1e999",
    "0x7FC00000",
    "dense<>",
    "array<i32>",
    "loc(",
];

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Space,
    Number,
    ScalarType,
    OpName,
    Word,
    /// A name after this sigil.
    Named(char),
    Punctuation,
}

fn classify(token: &str) -> Class {
    let has_width = |prefix| token.strip_prefix(prefix).is_some_and(|width: &str| width.parse::<u32>().is_ok());
    match token.chars().next() {
        None | Some(' ' | '\n' | '\t') => Class::Space,
        Some('0'..='9' | '?') => Class::Number,
        Some(sigil @ ('%' | '^' | '@' | '#' | '!' | '$')) => Class::Named(sigil),
        Some(_) if token == "index" || ["i", "f", "ui", "bf"].into_iter().any(has_width) => Class::ScalarType,
        Some(first) if first.is_alphabetic() && token.contains('.') => Class::OpName,
        Some(first) if first.is_alphabetic() => Class::Word,
        Some(_) => Class::Punctuation,
    }
}

/// The sizes of a shape are tokens of their own.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens: Vec<&str> = Vec::new();
    while let Some(first) = text.chars().next() {
        let follows_size = tokens.last().is_some_and(|last| classify(last) == Class::Number || *last == "]");
        let continues = |next: char| match first {
            '0'..='9' => next.is_ascii_digit(),
            'x' if follows_size => false,
            ' ' => next == ' ',
            _ if first.is_alphabetic() || "%^@#!$".contains(first) => next.is_alphanumeric() || "_.".contains(next),
            _ => false,
        };
        let end = text.char_indices().skip(1).find(|&(_, next)| !continues(next)).map_or(text.len(), |(end, _)| end);
        tokens.push(&text[..end]);
        text = &text[end..];
    }
    tokens
}

/// Changes `text` in a few places, with parts of `donor`.
pub fn mutate_text(text: &str, donor: &str, rng: &mut Rng) -> String {
    let mut text = text.to_string();
    for _ in 0..*pick(rng, &[1, 1, 1, 1, 2, 2, 3]) {
        text = match rng.u32(..16) {
            0..10 => substitute(&text, donor, rng),
            10..12 => change_list(&text, rng),
            12..14 => change_lines(&text, donor, rng),
            _ => splice(&text, donor, rng),
        };
    }
    text
}

/// Replaces a token by another of its class, once or wherever it occurs.
fn substitute(text: &str, donor: &str, rng: &mut Rng) -> String {
    use Class::*;
    let (mut own, foreign) = (tokens(text), tokens(donor));
    let sigil = Named(*pick(rng, &['^', '@', '#', '!', '$']));
    let class =
        *pick(rng, &[Number, Number, Number, ScalarType, ScalarType, OpName, Word, Named('%'), Named('%'), sigil]);
    let places = |tokens: &[&str]| (0..tokens.len()).filter(|&at| classify(tokens[at]) == class).collect::<Vec<_>>();
    let (own_places, foreign_places) = (places(&own), places(&foreign));
    let Some(place) = rng.choice(own_places.iter().copied()) else { return splice(text, donor, rng) };
    let replacement = match class {
        Number => *pick(rng, NUMBERS),
        ScalarType => *pick(rng, TYPES),
        OpName | Word if rng.bool() && !foreign_places.is_empty() => foreign[*pick(rng, &foreign_places)],
        _ => own[*pick(rng, &own_places)],
    };
    let old = std::mem::replace(&mut own[place], replacement);
    if matches!(class, Number | ScalarType | Word) && rng.u32(..3) > 0 {
        own.iter_mut().filter(|token| **token == old).for_each(|token| *token = replacement);
    }
    own.concat()
}

/// Drops or repeats a member of a list or a size of a shape, or empties a pair of brackets.
fn change_list(text: &str, rng: &mut Rng) -> String {
    let own = tokens(text);
    let starts: Vec<usize> = (0..own.len()).filter(|&at| ["(", "[", "{", "<", ",", "x"].contains(&own[at])).collect();
    let Some(start) = rng.choice(starts) else { return text.into() };
    let (empties, mut depth, mut end) = (rng.u32(..4) == 0, 0, start + 1);
    while let Some(&token) = own.get(end) {
        match token {
            "(" | "[" | "{" | "<" => depth += 1,
            ">" if own[end - 1] == "-" => {}
            ")" | "]" | "}" | ">" if depth == 0 => break,
            ")" | "]" | "}" | ">" => depth -= 1,
            "," | "x" if depth == 0 && !empties => break,
            _ => {}
        }
        end += 1;
    }
    let separator = own.get(end).copied().filter(|token| [",", "x"].contains(token));
    let member = own[start + 1..end].concat();
    let (old, new) = match (separator, own[start]) {
        _ if empties => (format!("{}{member}", own[start]), own[start].to_string()),
        (Some(separator), _) if rng.bool() => (format!("{member}{separator}"), String::new()),
        (None, separator @ ",") if rng.bool() => (format!("{separator}{member}"), String::new()),
        _ => (member.clone(), format!("{member}{}{member}", separator.unwrap_or(","))),
    };
    let from = if rng.bool() { 0 } else { own[..start].concat().len() };
    let count = if from == 0 && old.len() > 1 { usize::MAX } else { 1 };
    format!("{}{}", &text[..from], text[from..].replacen(&old, &new, count))
}

fn change_lines(text: &str, donor: &str, rng: &mut Rng) -> String {
    let (mut lines, foreign): (Vec<_>, Vec<_>) = (text.split('\n').collect(), donor.split('\n').collect());
    let (here, there) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
    match rng.u32(..5) {
        0 | 1 => _ = lines.remove(here),
        2 => lines.insert(here, lines[there]),
        3 => lines.swap(here, there),
        _ => lines.insert(here, *pick(rng, &foreign)),
    }
    lines.join("\n")
}

/// Replaces a few tokens by nothing, by something odd or by a few of the donor's, or cuts the text off.
fn splice(text: &str, donor: &str, rng: &mut Rng) -> String {
    let (own, foreign) = (tokens(text), tokens(donor));
    let span = |rng: &mut Rng, length: usize, most: usize| {
        let start = rng.usize(..=length);
        start..length.min(start + rng.usize(..most))
    };
    let (cut, graft) = (span(rng, own.len(), 4), span(rng, foreign.len(), 12));
    let middle = match rng.u32(..8) {
        0 => return own[..cut.start].concat(),
        1..3 => String::new(),
        3..6 => pick(rng, ODDITIES).to_string(),
        _ => foreign[graft].concat(),
    };
    [own[..cut.start].concat(), middle, own[cut.end..].concat()].concat()
}
