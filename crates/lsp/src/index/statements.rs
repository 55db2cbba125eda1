//! Guessing from the tokens of MLIR where statements and regions start.

use super::token::Tokens;

/// How many tokens the names of an op's results may take.
const MAX_RESULT_TOKENS: usize = 4096;

/// The start of a statement.
#[derive(Clone, Copy)]
pub(super) enum Head {
    /// With the number of the token that names the op.
    Op(usize),
    Label,
    Alias,
}

impl Tokens<'_> {
    /// The statement that token `number` starts, if it does. Inside brackets, which may have been left open by
    /// mistake, only what cannot be anything else counts.
    pub fn head(&self, number: usize, in_brackets: bool, is_known_op: impl Fn(&str) -> bool) -> Option<Head> {
        let (token, before, after) = (self.at(number), self.before(number).text, self.at(number + 1).text);
        let follows_brace = before == "{" && !in_brackets;
        let names_op = |number: usize| {
            let token = self.at(number);
            let is_key = matches!(self.at(number + 1).text, "=" | ",");
            let is_custom = token.is_word() && (token.text.contains('.') || is_known_op(token.text));
            (is_custom && !is_key) || (token.is_string() && self.at(number + 1).text == "(")
        };
        match token.text.as_bytes().first()? {
            b'%' if before != "," || token.starts_line => {
                let equals = self.end_of_results(number)?;
                let is_plausible = !in_brackets && (token.starts_line || follows_brace) && before != ",";
                (names_op(equals + 1) || is_plausible).then_some(Head::Op(equals + 1))
            }
            b'^' if (token.starts_line || follows_brace) && self.is_label(number) => Some(Head::Label),
            b'#' | b'!' if token.starts_line && after == "=" => Some(Head::Alias),
            _ if before == "=" => None,
            _ if !names_op(number) => None,
            _ => (token.starts_line || follows_brace || (!in_brackets && token.text.contains('.')))
                .then_some(Head::Op(number)),
        }
    }

    /// The number of the `=` in `%a, %b:2 =`.
    fn end_of_results(&self, first: usize) -> Option<usize> {
        let mut number = first;
        while self.at(number).has_sigil('%') && number - first < MAX_RESULT_TOKENS {
            number += if self.at(number + 1).text == ":" { 3 } else { 1 };
            match self.at(number).text {
                "=" => return Some(number),
                "," if !self.at(number + 1).starts_line => number += 1,
                _ => return None,
            }
        }
        None
    }

    /// Tells `^name:` and `^name(%a: i32):` from a successor at the start of a line.
    fn is_label(&self, number: usize) -> bool {
        match self.at(number + 1).text {
            "(" => {
                self.before(number).text != "," && self.before(number).text != ":" && self.before(number).text != "["
            }
            after => after == ":",
        }
    }

    /// Whether the brace that is token `number` opens a region rather than a dictionary.
    pub fn opens_region(&self, number: usize) -> bool {
        let (first, second) = (self.at(number + 1), self.at(number + 2));
        let is_terminator = first.starts_line || first.text.ends_with("return") || first.text.ends_with("yield");
        let is_key = (first.is_word() || first.is_string())
            && (matches!(second.text, "=" | ",") || (second.text == "}" && !is_terminator));
        !is_key && !matches!(self.before(number).text, "<" | "=" | "attributes") && first.text != "-"
    }

    /// The number of the parenthesis that closes token `open` on its line, or else of the token after that line.
    pub fn closing_parenthesis(&self, open: usize) -> Result<usize, usize> {
        let (mut depth, mut number) = (0, open);
        while !self.at(number).starts_line {
            depth += i32::from(self.at(number).text == "(") - i32::from(self.at(number).text == ")");
            if depth == 0 {
                return Ok(number);
            }
            number += 1;
        }
        Err(number)
    }
}
