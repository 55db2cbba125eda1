//! What the formats of ops and of types and attributes share: literals, spacing, optional groups and clause lists.

use terrace_ir::{AttrPrinter, Diagnostic, is_bare_identifier};
use terrace_text::{AttrParser, Token};

use super::syntax::{Node, NodeKind, Problem};

#[derive(Clone, Copy)]
pub(super) enum Literal {
    Keyword(&'static str),
    Punctuation(Token),
}

impl Literal {
    fn is_next(self, parser: &AttrParser) -> bool {
        match self {
            Self::Keyword(keyword) => parser.at_keyword(keyword),
            Self::Punctuation(token) => parser.at(token),
        }
    }
}

/// A compiled format, whose variables and directives are `Leaf`s. Spaces are decided when it is compiled.
pub(super) enum Element<Leaf> {
    Space,
    Newline,
    Literal(Literal, &'static str),
    Leaf(Leaf),
    /// `present` is printed if the anchor's presence is not `inverted`, and read if its first element comes next.
    Optional {
        present: Vec<Self>,
        otherwise: Vec<Self>,
        anchor: Leaf,
        inverted: bool,
    },
    /// Clauses that each start with a literal.
    Oilist(Vec<Vec<Self>>),
}

/// How a leaf takes part in spacing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spacing {
    Normal,
    /// It prints its own space, if it prints anything.
    Own,
    /// It never prints.
    Silent,
}

pub(super) trait LeafCompiler {
    type Leaf: Clone;

    /// With `may_be_silent`, the literals around the node already show whether it is present.
    fn leaf(&mut self, node: &Node, may_be_silent: bool) -> Result<(Self::Leaf, Spacing), Problem>;

    /// Whether a leaf can be absent, and so anchor a group.
    fn can_be_absent(&self, leaf: &Self::Leaf) -> bool;
}

pub(super) fn compile<C: LeafCompiler>(leaves: &mut C, nodes: &[Node]) -> Result<Vec<Element<C::Leaf>>, Problem> {
    if let Some(stray) = nodes.iter().find(|node| node.is_anchor) {
        return stray.problem("'^' marks the anchor of an optional group, but this is in none");
    }
    Builder { leaves, wants_space: true, after_punctuation: false }.sequence(nodes, &mut None, false)
}

struct Builder<'a, C> {
    leaves: &'a mut C,
    wants_space: bool,
    after_punctuation: bool,
}

impl<C: LeafCompiler> Builder<'_, C> {
    fn sequence(
        &mut self,
        nodes: &[Node],
        anchor: &mut Option<C::Leaf>,
        is_clause: bool,
    ) -> Result<Vec<Element<C::Leaf>>, Problem> {
        let mut elements = Vec::new();
        for node in nodes {
            match &node.kind {
                NodeKind::Literal(text) => self.literal(node, text, &mut elements)?,
                NodeKind::Optional { present, otherwise } => elements.push(self.optional(node, present, otherwise)?),
                NodeKind::Oilist(clauses) => {
                    let compiled = clauses.iter().map(|clause| match clause.first() {
                        Some(Node { kind: NodeKind::Literal(_), .. }) => self.sequence(clause, &mut None, true),
                        _ => node.problem("each clause of an oilist must start with a literal"),
                    });
                    elements.push(Element::Oilist(compiled.collect::<Result<_, _>>()?));
                }
                NodeKind::Variable(_) | NodeKind::Directive { .. } => {
                    let is_anchor = node.any(&|inner| inner.is_anchor);
                    let may_be_silent =
                        first_significant(&elements).is_some() && (is_anchor || (is_clause && nodes.len() == 2));
                    let (leaf, spacing) = self.leaves.leaf(node, may_be_silent)?;
                    if is_anchor && (!self.leaves.can_be_absent(&leaf) || anchor.replace(leaf.clone()).is_some()) {
                        return node.problem("a group has one anchor, which must be optional or variadic");
                    }
                    if spacing == Spacing::Normal {
                        elements.extend((self.wants_space || !self.after_punctuation).then_some(Element::Space));
                        self.wants_space = true;
                    }
                    self.after_punctuation &= spacing == Spacing::Silent;
                    elements.push(Element::Leaf(leaf));
                }
            }
        }
        Ok(elements)
    }

    fn optional(&mut self, node: &Node, present: &[Node], otherwise: &[Node]) -> Result<Element<C::Leaf>, Problem> {
        let mut anchor = None;
        let present = self.sequence(present, &mut anchor, false)?;
        let inverted = anchor.is_none();
        let otherwise = self.sequence(otherwise, &mut anchor, false)?;
        match (anchor, first_significant(&present)) {
            (Some(anchor), Some(Element::Literal(..) | Element::Leaf(_))) => {
                Ok(Element::Optional { present, otherwise, anchor, inverted })
            }
            (None, _) => node.problem("this optional group needs an anchor: put '^' after the element that decides it"),
            _ => node.problem("an optional group must start with a literal, a variable or a directive"),
        }
    }

    fn literal(
        &mut self,
        node: &Node,
        text: &'static str,
        elements: &mut Vec<Element<C::Leaf>>,
    ) -> Result<(), Problem> {
        let is_keyword = is_bare_identifier(text);
        let literal = match (text, Token::punctuation(text)) {
            ("\n" | "\\n", _) => {
                elements.push(Element::Newline);
                return Ok(());
            }
            ("" | " ", _) => {
                (self.wants_space, self.after_punctuation) = (false, text.is_empty());
                elements.extend((text == " ").then_some(Element::Space));
                return Ok(());
            }
            (_, Some(token)) => Literal::Punctuation(token),
            _ if is_keyword => Literal::Keyword(text),
            _ => return node.problem(format!("'{text}' is neither a keyword nor punctuation")),
        };
        let clings = text.len() == 1 && if self.after_punctuation { ">)}]," } else { "<>(){}[]," }.contains(text);
        elements.extend((self.wants_space && !clings).then_some(Element::Space));
        (self.wants_space, self.after_punctuation) = (!matches!(text, "<" | "(" | "{" | "["), !is_keyword);
        elements.push(Element::Literal(literal, text));
        Ok(())
    }
}

fn first_significant<Leaf>(elements: &[Element<Leaf>]) -> Option<&Element<Leaf>> {
    elements.iter().find(|element| !matches!(element, Element::Space | Element::Newline))
}

pub(super) trait LeafReader<'source, Leaf> {
    fn parser(&mut self) -> &mut AttrParser<'source>;
    /// Whether what comes next is this leaf.
    fn starts(&mut self, leaf: &Leaf) -> bool;
    fn read(&mut self, leaf: &Leaf) -> Result<(), Diagnostic>;

    fn is_next(&mut self, elements: &[Element<Leaf>]) -> bool {
        match first_significant(elements) {
            Some(Element::Literal(literal, _)) => literal.is_next(self.parser()),
            Some(Element::Leaf(leaf)) => self.starts(leaf),
            _ => false,
        }
    }

    fn read_all(&mut self, elements: &[Element<Leaf>]) -> Result<(), Diagnostic> {
        for element in elements {
            match element {
                Element::Space | Element::Newline => {}
                Element::Literal(Literal::Keyword(keyword), _) => self.parser().expect_keyword(keyword)?,
                Element::Literal(Literal::Punctuation(token), _) => self.parser().expect(*token)?,
                Element::Leaf(leaf) => self.read(leaf)?,
                Element::Optional { present, otherwise, .. } => {
                    let taken = if self.is_next(present) { present } else { otherwise };
                    self.read_all(taken)?;
                }
                Element::Oilist(clauses) => {
                    let mut seen = vec![false; clauses.len()];
                    while let Some(number) = clauses.iter().position(|clause| self.is_next(clause)) {
                        if std::mem::replace(&mut seen[number], true) {
                            return Err(self.parser().error("this clause can appear once at most"));
                        }
                        self.read_all(&clauses[number])?;
                    }
                }
            }
        }
        Ok(())
    }
}

pub(super) trait LeafWriter<'out, Leaf> {
    fn printer(&mut self) -> &mut AttrPrinter<'out>;
    fn newline(&mut self);
    fn is_present(&self, leaf: &Leaf) -> bool;
    fn write(&mut self, leaf: &Leaf);

    fn has_content(&self, elements: &[Element<Leaf>]) -> bool {
        elements.iter().any(|element| match element {
            Element::Leaf(leaf) | Element::Optional { anchor: leaf, .. } => self.is_present(leaf),
            _ => false,
        })
    }

    fn write_all(&mut self, elements: &[Element<Leaf>]) {
        for element in elements {
            match element {
                Element::Space => self.printer().text(" "),
                Element::Newline => self.newline(),
                Element::Literal(_, text) => self.printer().text(text),
                Element::Leaf(leaf) => self.write(leaf),
                Element::Optional { present, otherwise, anchor, inverted } => {
                    self.write_all(if self.is_present(anchor) != *inverted { present } else { otherwise });
                }
                Element::Oilist(clauses) => {
                    for clause in clauses {
                        if self.has_content(clause) {
                            self.write_all(clause);
                        }
                    }
                }
            }
        }
    }
}
