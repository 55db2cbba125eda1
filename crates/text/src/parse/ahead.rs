//! Reading the ops of a large module on several threads.
//!
//! The text ahead is cut where the indentation suggests that an op of the module starts, and each piece is read into an
//! `Ir` of its own. A piece counts only if the parser really arrives at its start, and if it needs nothing from the text
//! around it but aliases. Any other, such as one with an error, is dropped with those after it. The cuts depend on the
//! text alone, and one thread takes the same path as many.

use std::ops::Range;
use std::sync::{Arc, mpsc};

use rustc_hash::FxHashMap;
use terrace_ir::{Attribute, Block, Context, InsertionPoint, Ir, Rewriter};

use super::attr_parser::AttrParser;
use super::lexer::Lexer;
use super::op_parser::{Located, OpParser, PendingLocations};
use super::ops::Current;
use super::token::Token;

/// Enough bytes to outweigh handing a piece to a thread.
const PIECE: usize = 256 << 10;
/// What is longer is read in place, so that it is never held twice.
const LONGEST_PIECE: usize = 4 * PIECE;
/// Bounds the memory that waiting pieces take, and the work that a wrong guess wastes.
const PIECES_PER_ROUND: usize = 16;

/// A piece that is yet to be read.
struct Job<'a> {
    attrs: AttrParser<'a>,
    /// No op that starts here or later is read.
    end: usize,
    context: Arc<Context>,
    current: Current,
    region_depth: u32,
}

/// A piece that has been read.
struct Piece<'a> {
    /// At its first token, and at the one after its last.
    text: Range<Lexer<'a>>,
    ir: Ir,
    ops: Block,
    pending: PendingLocations,
    distinct: FxHashMap<u64, Attribute>,
    element_bytes: usize,
}

impl OpParser<'_> {
    /// Reads many ops into `block` at once, where that can be done. Returns whether any was read.
    #[inline]
    pub(super) fn read_ahead(&mut self, block: Block) -> bool {
        let start = self.lexer.start();
        self.values.is_empty()
            && start >= self.next_read_ahead
            && self.lexer.source().len() - start >= 2 * PIECE
            && self.current.is_module()
            && self.read_round(block)
    }

    fn read_round(&mut self, block: Block) -> bool {
        let (first, context) = (self.lexer, self.rewriter.context().clone());
        let (cuts, searched_to) = cuts(first);
        if cuts.len() < 3 {
            self.next_read_ahead = searched_to;
            return false;
        }
        let job = |cut: &[Lexer<'_>]| Job {
            attrs: self.fork(cut[0].over(first.source()), self.element_budget / PIECES_PER_ROUND),
            end: cut[1].start(),
            context: context.clone(),
            current: self.current,
            region_depth: self.region_depth,
        };
        let jobs: Vec<Job> = cuts.windows(2).map(job).collect();
        // A worker must not wait for its own pool.
        match context.thread_pool().filter(|pool| pool.current_thread_index().is_none()) {
            Some(pool) => pool.in_place_scope_fifo(|scope| {
                let start = |job| {
                    let (sender, receiver) = mpsc::channel();
                    scope.spawn_fifo(move |_| _ = sender.send(Job::read(job)));
                    receiver
                };
                let receivers: Vec<_> = jobs.into_iter().map(start).collect();
                self.accept(block, &mut receivers.into_iter().map(|receiver| receiver.recv().ok()?));
            }),
            None => self.accept(block, &mut jobs.into_iter().map(Job::read)),
        }
        // After a wrong guess, enough is read in place that the waste stays small.
        let unread = cuts[cuts.len() - 1].start().saturating_sub(self.lexer.start());
        self.next_read_ahead = self.lexer.start() + 4 * unread;
        self.lexer.start() != first.start()
    }

    /// Adds the ops of `pieces` to `block`, as long as each starts where the parser is.
    fn accept(&mut self, block: Block, pieces: &mut dyn Iterator<Item = Option<Piece<'_>>>) {
        while let Some(Some(Piece { text, ir, ops, pending, distinct, element_bytes })) = pieces.next()
            && (text.start.start(), text.start.position()) == (self.lexer.start(), self.position())
            && distinct.iter().all(|(id, referenced)| self.distinct.get(id).is_none_or(|first| first == referenced))
        {
            let absorbed = self.rewriter.absorb(ir);
            let ops = absorbed.block(ops);
            while let Some(op) = ops.first_op(&self.rewriter) {
                self.rewriter.move_op(op, InsertionPoint::End(block));
            }
            self.rewriter.erase_block(ops);
            self.pending.append(pending, |target| match target {
                Located::Op(op) => Located::Op(absorbed.op(op)),
                Located::Argument(value) => Located::Argument(absorbed.value(value)),
            });
            self.distinct.extend(distinct);
            self.element_budget -= element_bytes;
            self.lexer = text.end.over(self.lexer.source());
            self.report_progress();
        }
    }
}

impl<'a> Job<'a> {
    fn read(self) -> Option<Piece<'a>> {
        let (start, budget, mut ir) = (self.attrs.lexer, self.attrs.element_budget, Ir::new(self.context));
        let mut parser = OpParser::new(self.attrs, Rewriter::new(&mut ir));
        (parser.current, parser.region_depth, parser.next_read_ahead) = (self.current, self.region_depth, usize::MAX);
        let (ops, scope) = (parser.rewriter.create_detached_block(), parser.blocks.enter(true));
        while parser.lexer.start() < self.end && matches!(parser.peek(), Token::Keyword | Token::String) {
            parser.parse_op(ops).ok()?;
        }
        parser.finish_values().and_then(|()| parser.leave_block_scope(scope)).ok()?;
        let (text, element_bytes) = (start..parser.lexer.over(start.source()), budget - parser.element_budget);
        let (pending, distinct) = (std::mem::take(&mut parser.pending), std::mem::take(&mut parser.distinct));
        drop(parser);
        Some(Piece { text, ir, ops, pending, distinct, element_bytes })
    }
}

/// `first`, and later ops without results that seem to be of its block, a piece apart. Also gives how far it looked.
fn cuts(first: Lexer<'_>) -> (Vec<Lexer<'_>>, usize) {
    let (source, indent) = (first.source(), first.position().column as usize - 1);
    let (mut cuts, mut line, mut line_start) = (vec![first], first.position().line, first.start());
    let mut piece_start = line_start;
    while cuts.len() <= PIECES_PER_ROUND {
        let limit = source.len().min(piece_start + LONGEST_PIECE);
        let Some(length) = memchr::memchr(b'\n', &source[line_start..limit]) else { return (cuts, limit) };
        (line, line_start) = (line.saturating_add(1), line_start + length + 1);
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let blanks = source[line_start..].iter().take(indent + 1).take_while(is_blank).count();
        match source.get(line_start + blanks) {
            Some(b'}') if blanks < indent => break,
            Some(b'%' | b'#' | b'!') if blanks == indent => break,
            Some(b'a'..=b'z' | b'"') if blanks == indent && line_start - piece_start >= PIECE => {
                cuts.push(Lexer::at_line(source, line_start, line));
                piece_start = line_start;
            }
            _ => {}
        }
    }
    (cuts, line_start)
}
