//! The text of a format, as a tree.

use terrace_ir::{List, list};

/// How deeply groups and directives may nest.
const MAX_DEPTH: usize = 32;

/// A problem, and its offset in the format.
pub(super) type Problem = (usize, String);

pub(super) struct Node {
    pub kind: NodeKind,
    pub offset: usize,
    /// Whether `^` follows it.
    pub is_anchor: bool,
}

pub(super) enum NodeKind {
    Literal(&'static str),
    Variable(&'static str),
    /// `name`, `name(arguments)` or `name<hook>(arguments)`.
    Directive {
        name: &'static str,
        hook: &'static str,
        arguments: Vec<Node>,
    },
    Optional {
        present: Vec<Node>,
        otherwise: Vec<Node>,
    },
    Oilist(Vec<Vec<Node>>),
}

impl Node {
    pub fn problem<T>(&self, message: impl Into<String>) -> Result<T, Problem> {
        Err((self.offset, message.into()))
    }

    pub fn is_directive(&self, wanted: &str) -> bool {
        matches!(self.kind, NodeKind::Directive { name, .. } if name == wanted)
    }

    /// Whether it, or a node inside it, passes `test`.
    pub fn any(&self, test: &dyn Fn(&Node) -> bool) -> bool {
        test(self) || self.children().into_iter().flatten().any(|node| node.any(test))
    }

    /// The sequences of nodes directly inside it.
    pub fn children(&self) -> List<&[Node]> {
        match &self.kind {
            NodeKind::Literal(_) | NodeKind::Variable(_) => List::new(),
            NodeKind::Directive { arguments, .. } => list![&arguments[..]],
            NodeKind::Optional { present, otherwise } => list![&present[..], &otherwise[..]],
            NodeKind::Oilist(clauses) => clauses.iter().map(Vec::as_slice).collect(),
        }
    }
}

pub(super) fn parse(text: &'static str) -> Result<Vec<Node>, Problem> {
    let mut reader = Reader { text, offset: 0, depth: 0 };
    let nodes = reader.sequence(&[')'])?;
    if reader.rest().is_empty() { Ok(nodes) } else { Err((reader.offset, "this ')' closes nothing".into())) }
}

struct Reader {
    text: &'static str,
    offset: usize,
    depth: usize,
}

impl Reader {
    /// What follows, from the next token on.
    fn rest(&mut self) -> &'static str {
        let rest = self.text[self.offset..].trim_start();
        self.offset = self.text.len() - rest.len();
        rest
    }

    fn take(&mut self, length: usize) -> &'static str {
        self.offset += length;
        &self.text[self.offset - length..self.offset]
    }

    fn eat(&mut self, punctuation: char) -> bool {
        self.rest().starts_with(punctuation) && !self.take(1).is_empty()
    }

    fn expect(&mut self, punctuation: char) -> Result<(), Problem> {
        if self.eat(punctuation) { Ok(()) } else { Err((self.offset, format!("expected '{punctuation}'"))) }
    }

    fn word(&mut self, also: u8) -> &'static str {
        let rest = &self.text[self.offset..];
        self.take(rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == also).count())
    }

    /// Nodes up to the end or one of `stops`.
    fn sequence(&mut self, stops: &[char]) -> Result<Vec<Node>, Problem> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err((self.offset, format!("a format may nest {MAX_DEPTH} deep at most")));
        }
        let mut nodes = Vec::new();
        while let Some(first) = self.rest().chars().next().filter(|first| !stops.contains(first)) {
            let offset = self.offset;
            let kind = match first {
                '(' => {
                    self.parenthesized(&mut nodes)?;
                    continue;
                }
                '`' => self.quoted()?,
                '$' if self.eat('$') => NodeKind::Variable(self.word(b'.')),
                'a'..='z' | 'A'..='Z' => self.directive()?,
                _ => NodeKind::Literal(self.punctuation(first)),
            };
            nodes.push(Node { kind, offset, is_anchor: self.eat('^') });
        }
        self.depth -= 1;
        Ok(nodes)
    }

    fn punctuation(&mut self, first: char) -> &'static str {
        let rest = self.rest();
        self.take(
            ["->", "..."].iter().find(|long| rest.starts_with(**long)).map_or(first.len_utf8(), |long| long.len()),
        )
    }

    fn quoted(&mut self) -> Result<NodeKind, Problem> {
        let length = self.rest()[1..].find('`').ok_or((self.offset, "this literal does not end".into()))?;
        Ok(NodeKind::Literal(self.take(length + 2).trim_matches('`')))
    }

    fn group(&mut self) -> Result<Vec<Node>, Problem> {
        self.expect('(')?;
        let nodes = self.sequence(&[')'])?;
        self.expect(')').map(|()| nodes)
    }

    /// An optional group, or else literal parentheses around their contents.
    fn parenthesized(&mut self, nodes: &mut Vec<Node>) -> Result<(), Problem> {
        let node = |kind, offset| Node { kind, offset, is_anchor: false };
        let (open, present) = (self.offset, self.group()?);
        let close = self.offset;
        let mut otherwise = Vec::new();
        if self.eat(':') && self.rest().starts_with('(') && closes_optional(self.rest()) {
            otherwise = self.group()?;
        } else {
            self.offset = close;
        }
        if self.eat('?') {
            nodes.push(node(NodeKind::Optional { present, otherwise }, open));
        } else {
            nodes.push(node(NodeKind::Literal("("), open));
            nodes.extend(present);
            nodes.push(node(NodeKind::Literal(")"), close - 1));
        }
        Ok(())
    }

    fn directive(&mut self) -> Result<NodeKind, Problem> {
        let name = self.word(b'-');
        if name == "oilist" {
            return self.separated('|').map(NodeKind::Oilist);
        }
        let mut hook = "";
        if name == "custom" {
            self.expect('<')?;
            hook = self.word(b'.');
            self.expect('>')?;
        }
        let takes_arguments =
            ["custom", "type", "functional-type", "qualified", "ref", "struct", "index-list"].contains(&name);
        let mut arguments = Vec::new();
        for mut argument in if takes_arguments { self.separated(',')? } else { Vec::new() } {
            if let Some(extra) = argument.get(1) {
                return extra.problem("expected ',' or ')'");
            }
            arguments.extend(argument.pop());
        }
        Ok(NodeKind::Directive { name, hook, arguments })
    }

    fn separated(&mut self, separator: char) -> Result<Vec<Vec<Node>>, Problem> {
        self.expect('(')?;
        let mut items = vec![self.sequence(&[separator, ')'])?];
        while self.eat(separator) {
            items.push(self.sequence(&[separator, ')'])?);
        }
        self.expect(')').map(|()| items)
    }
}

/// Whether `?` follows the parenthesis that closes the one at the start of `text`.
fn closes_optional(text: &str) -> bool {
    let (mut depth, mut is_quoted) = (0, false);
    let close = text.bytes().position(|byte| {
        is_quoted ^= byte == b'`';
        depth += if is_quoted { 0 } else { i32::from(byte == b'(') - i32::from(byte == b')') };
        depth == 0
    });
    close.is_some_and(|close| text[close + 1..].trim_start().starts_with('?'))
}
