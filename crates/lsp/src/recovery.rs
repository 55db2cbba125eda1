//! Going on after an error: the statement that has it is blanked, and the text is read again.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace::ir::{Diagnostic, Location, Name};

use crate::index::{Entity, Index, token_at};
use crate::text::{Span, Text};

/// How often one part of a file is read again at most.
const MAX_ATTEMPTS: usize = 64;
/// How many bytes those attempts may read together, once there have been a few.
const MAX_BYTES: usize = 16 << 20;

/// A diagnostic, and the text that it is about.
pub(crate) struct Finding {
    pub span: Span,
    pub diagnostic: Diagnostic,
}

pub(crate) struct Recovery<'a> {
    text: &'a Text,
    index: &'a Index,
    file: Name,
    /// The text with spaces for what has been given up, so that all else keeps its place.
    remaining: String,
    blanked: FxHashSet<usize>,
    /// The owners of blanked statements.
    damaged: FxHashSet<usize>,
    /// The statement that defines each entity, and those that use it.
    definers: FxHashMap<&'a Entity, usize>,
    users: FxHashMap<&'a Entity, Vec<usize>>,
    /// The entities whose definitions are blanked, and whose users are not yet.
    lost: Vec<&'a Entity>,
    pub findings: Vec<Finding>,
}

impl<'a> Recovery<'a> {
    pub fn new(text: &'a Text, index: &'a Index, file: Name) -> Self {
        let (blanked, damaged, lost, findings) = Default::default();
        let (mut definers, mut users) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for occurrence in &index.occurrences {
            match occurrence.scope {
                Some(_) => _ = definers.entry(&occurrence.entity).or_insert(occurrence.statement),
                None => users.entry(&occurrence.entity).or_default().push(occurrence.statement),
            }
        }
        Self { text, index, file, remaining: text.as_str().into(), blanked, damaged, definers, users, lost, findings }
    }

    /// Runs `read` on what remains of `part` until it succeeds, or recovery is given up.
    pub fn run<T>(&mut self, part: &Span, mut read: impl FnMut(&str) -> Result<T, Diagnostic>) -> Option<T> {
        let mut closers = String::new();
        for _ in 0..(MAX_BYTES / part.len().max(1)).clamp(3, MAX_ATTEMPTS) {
            let error = match read(&[&self.remaining[part.clone()], &closers].concat()) {
                Ok(result) => return Some(result),
                Err(error) => error,
            };
            let offset = self.offset(error.location()).unwrap_or(part.start).max(part.start);
            let is_at_end = self.remaining.get(offset..part.end).is_none_or(|rest| rest.trim().is_empty());
            if is_at_end && error.message().contains("'}'") {
                let end = self.end_before(part.end);
                self.findings.extend(closers.is_empty().then_some(Finding { span: end..end, diagnostic: error }));
                closers.push_str("\n}");
            } else if !self.give_up_statement(offset.min(part.end), is_at_end, error) {
                break;
            }
        }
        None
    }

    /// Where `location` is, if it is in this text.
    pub fn offset(&self, location: Location) -> Option<usize> {
        let (file, line, column) = location.file_position()?;
        (file == self.file).then(|| self.text.offset_of_location(line, column))
    }

    /// The end of the last token before `offset`, or of the comment after that.
    fn end_before(&self, offset: usize) -> usize {
        self.text.as_str().floor_char_boundary(self.remaining[..offset].trim_end().len())
    }

    /// Reports `error`, unless it follows from an earlier one, and blanks its cause. False if there is none to blank.
    fn give_up_statement(&mut self, offset: usize, is_at_end: bool, error: Diagnostic) -> bool {
        let (index, mut span) = (self.index, token_at(self.text.as_str(), offset));
        let definer = index.occurrence_at(offset).and_then(|name| self.definers.get(&name.entity));
        let is_lost = definer.is_some_and(|&definer| index.ancestors(definer).any(|one| self.blanked.contains(&one)));
        if is_lost && !index.is_concise && self.blank_dependents() {
            return true;
        }
        // What is missing at the end of a line is reported just after that line's last token.
        let is_after_token = span.is_empty() || is_at_end;
        let mut statement =
            index.statement_at(if is_after_token { self.end_before(offset).saturating_sub(1) } else { offset });
        let is_at_boundary = offset < index.statements[statement].head_end || &self.remaining[span.clone()] == "}";
        if is_at_boundary
            && !is_after_token
            && error.message().starts_with("expected")
            && let Some(unfinished) = self.unfinished_before(statement, offset)
        {
            statement = unfinished;
            span = index.statements[statement].span.end..index.statements[statement].span.end;
        }
        let owner = index.statements[statement].owner;
        let is_in_damaged_item =
            index.is_concise && index.ancestors(owner).count() > 2 && self.damaged.contains(&owner);
        if !is_lost && !is_in_damaged_item && !self.is_emptied(statement) {
            self.findings.push(Finding { span, diagnostic: error });
        }
        let blankable = index.ancestors(statement).find(|one| !self.blanked.contains(one));
        blankable.filter(|&one| index.statements[one].parent.is_some()).map(|one| self.blank(one)).is_some()
    }

    /// Whether `statement` had others inside it, and has lost them all.
    fn is_emptied(&self, statement: usize) -> bool {
        let statements = &self.index.statements;
        let inside = (statement + 1..statements.len())
            .take_while(|&one| statements[one].span.start < statements[statement].span.end);
        let mut children = inside.filter(|&one| statements[one].parent == Some(statement)).peekable();
        children.peek().is_some() && children.all(|child| self.blanked.contains(&child))
    }

    /// The statement that ends just before `offset`, unless the error is in the head of `statement` itself.
    fn unfinished_before(&self, statement: usize, offset: usize) -> Option<usize> {
        let (statements, here) = (&self.index.statements, &self.index.statements[statement]);
        let is_in_head = offset < here.head_end && here.parent.is_some();
        let has_good_head =
            self.index.is_concise || self.index.occurrence_at(here.head_end - usize::from(is_in_head)).is_some();
        let boundary = if is_in_head { Some(here.span.start).filter(|_| has_good_head)? } else { offset };
        let latest = statements.partition_point(|one| one.span.start < boundary).checked_sub(1)?;
        let ended = self.index.ancestors(latest).take_while(|&one| statements[one].span.end <= boundary).last()?;
        Some(ended).filter(|one| !self.blanked.contains(one) && statements[*one].parent.is_some())
    }

    fn blank(&mut self, statement: usize) {
        let (index, span) = (self.index, &self.index.statements[statement].span);
        if self.blanked.insert(statement) {
            self.damaged.insert(index.statements[statement].owner);
            self.blank_span(span);
            let inside = &index.occurrences[index.occurrences.partition_point(|one| one.span.start < span.start)..];
            let inside = inside.iter().take_while(|one| one.span.start < span.end);
            self.lost.extend(inside.filter(|one| one.scope.is_some()).map(|one| &one.entity));
        }
    }

    pub fn blank_span(&mut self, span: &Span) {
        let spaces: String =
            self.remaining[span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        self.remaining.replace_range(span.clone(), &spaces);
    }

    /// Blanks the statements that need something which is blanked. False if there are none.
    pub fn blank_dependents(&mut self) -> bool {
        let before = self.blanked.len();
        while let Some(entity) = self.lost.pop() {
            let users = self.users.remove(entity).unwrap_or_default();
            users.into_iter().for_each(|user| self.blank(user));
        }
        self.blanked.len() > before
    }

    /// Reports what was found in the text that remains, unless a blanked statement nearby may be the reason for it.
    pub fn report_if_intact(&mut self, diagnostic: Diagnostic, part: &Span) {
        let offset = self.offset(diagnostic.location()).unwrap_or(part.start);
        if !self.damaged.contains(&self.index.statements[self.index.statement_at(offset)].owner) {
            self.findings.push(Finding { span: token_at(self.text.as_str(), offset), diagnostic });
        }
    }
}
