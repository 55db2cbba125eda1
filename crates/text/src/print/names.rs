//! The names of values and blocks.
//!
//! A region's own values are named before those of the regions inside it. In the custom form, each of those regions
//! goes on from the same counts; in the generic form the counts never go back, and the last region comes first.

use std::fmt::Display;
use std::hash::BuildHasher;
use std::io::Write;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use terrace_ir::{AttrPrinter, Block, Ir, Op, Region, Value};

use crate::AsmNames;

/// The kinds of name, kept in the low two bits of a number. Zero is no name.
const NUMBER: u32 = 1;
const ARGUMENT: u32 = 2;
const TEXT: u32 = 3;

/// Names that are not mere numbers, one after another.
#[derive(Default)]
struct Texts {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Texts {
    #[inline]
    fn get(&self, id: u32) -> &[u8] {
        let start = id.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.bytes[start..self.ends[id as usize]]
    }

    fn push(&mut self, text: &[u8]) -> u32 {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len());
        self.ends.len() as u32 - 1
    }
}

/// What each value and block is called.
#[derive(Default)]
pub(super) struct Names {
    /// For each value, its name and, if it shares that with other results, its position among them counted from 1.
    values: Vec<[u32; 2]>,
    /// For each block, its position in its region counted from 1.
    blocks: Vec<u32>,
    block_texts: FxHashMap<Block, u32>,
    texts: Texts,
}

impl Names {
    pub(super) fn new(ir: &Ir, root: Op, generic: bool) -> Self {
        // Zeroed memory costs nothing until it is touched, so a small op in a large module stays cheap.
        let (values, blocks) = (vec![[0; 2]; ir.value_indices().end], vec![0; ir.block_indices().end]);
        let mut namer = Namer { names: Self { values, blocks, ..Self::default() }, generic, ..Namer::default() };
        namer.name_results(ir, root);
        namer.name_regions(ir, &mut root.regions(ir).into_vec(), 0);
        namer.names
    }

    /// Prints `%name` or `%name#1`.
    #[inline]
    pub(super) fn print_use(&self, value: Value, printer: &mut AttrPrinter) {
        if let Some(member) = self.print_group(value, printer).checked_sub(1) {
            printer.text("#");
            printer.unsigned(member.into());
        }
    }

    /// Prints `%a, %b:2` for the results of `op`.
    #[inline]
    pub(super) fn print_results(&self, ir: &Ir, op: Op, printer: &mut AttrPrinter) {
        let mut results = op.iter_results(ir).peekable();
        while let Some(first) = results.next() {
            if self.print_group(first, printer) > 0 {
                let others = std::iter::from_fn(|| results.next_if(|&result| self.entry(result)[1] > 1)).count();
                printer.text(":");
                printer.unsigned(others as u64 + 1);
            }
            if results.peek().is_some() {
                printer.text(", ");
            }
        }
    }

    #[inline]
    fn entry(&self, value: Value) -> [u32; 2] {
        self.values.get(value.index()).copied().unwrap_or_default()
    }

    /// Prints the name that `value` has or shares, and gives its position among those who share it.
    #[inline]
    fn print_group(&self, value: Value, printer: &mut AttrPrinter) -> u32 {
        let [name, member] = self.entry(value);
        match name & 3 {
            NUMBER => printer.text("%"),
            ARGUMENT => printer.text("%arg"),
            TEXT => {
                printer.text("%");
                printer.buffer_mut().extend_from_slice(self.texts.get(name >> 2));
                return member;
            }
            _ => {
                printer.text("<<UNKNOWN SSA VALUE>>");
                return 0;
            }
        }
        printer.unsigned((name >> 2).into());
        member
    }

    /// The position of `block` in its region.
    pub(super) fn block_position(&self, block: Block) -> Option<u32> {
        self.blocks.get(block.index())?.checked_sub(1)
    }

    pub(super) fn print_block(&self, block: Block, printer: &mut AttrPrinter) {
        if let Some(&text) = self.block_texts.get(&block) {
            printer.text("^");
            printer.buffer_mut().extend_from_slice(self.texts.get(text));
        } else if let Some(position) = self.block_position(block) {
            printer.text("^bb");
            printer.unsigned(position.into());
        } else {
            printer.text("^INVALIDBLOCK");
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Counts {
    values: u32,
    arguments: u32,
    conflicts: u32,
}

/// Takes the names that an [`AsmNames`] model suggests.
#[derive(Default)]
pub struct Namer {
    names: Names,
    generic: bool,
    counts: Counts,
    /// The texts in scope, and the same in the order they were taken.
    taken: HashTable<u32>,
    taken_order: Vec<u32>,
    /// Whether a suggested name has started with `arg`, so that the usual names of arguments may be taken.
    shadows_arguments: bool,
    suggestion: Vec<u8>,
    candidate: Vec<u8>,
}

impl Namer {
    /// Suggests `name`, without its `%`, for `value`. An empty name asks for a number.
    /// With `format_args!`, nothing is allocated.
    pub fn value(&mut self, value: Value, name: impl Display) {
        self.prepare(name);
        let name = if self.candidate.is_empty() { self.next_number() } else { self.take_candidate() << 2 | TEXT };
        self.names.values[value.index()] = [name, 0];
    }

    /// Names `block`, without its `^`. The name must be unique in its region.
    pub fn block(&mut self, block: Block, name: impl Display) {
        self.prepare(name);
        let text = self.names.texts.push(&self.candidate);
        self.names.block_texts.insert(block, text);
    }

    fn prepare(&mut self, name: impl Display) {
        self.suggestion.clear();
        self.candidate.clear();
        write!(self.suggestion, "{name}").expect("writing to a vector cannot fail");
        sanitize(&self.suggestion, b"$._-", &mut self.candidate);
    }

    #[inline]
    fn next_number(&mut self) -> u32 {
        self.counts.values += 1;
        (self.counts.values - 1) << 2 | NUMBER
    }

    /// Takes the candidate name, with a suffix if it is in use, and gives its text.
    fn take_candidate(&mut self) -> u32 {
        let stem = self.candidate.len();
        while self.is_taken(&self.candidate) {
            self.candidate.truncate(stem);
            write!(self.candidate, "_{}", self.counts.conflicts).expect("writing to a vector cannot fail");
            self.counts.conflicts += 1;
        }
        self.shadows_arguments |= self.candidate.starts_with(b"arg");
        let id = self.names.texts.push(&self.candidate);
        let hash = |&id: &u32| FxBuildHasher.hash_one(self.names.texts.get(id));
        self.taken.insert_unique(hash(&id), id, hash);
        self.taken_order.push(id);
        id
    }

    fn is_taken(&self, name: &[u8]) -> bool {
        let digits = name.strip_prefix(b"arg").filter(|digits| !matches!(digits, [b'0', _, ..]));
        let argument = digits.and_then(|digits| std::str::from_utf8(digits).ok()?.parse::<u32>().ok());
        argument.is_some_and(|argument| argument < self.counts.arguments)
            || self.taken.find(FxBuildHasher.hash_one(name), |&id| self.names.texts.get(id) == name).is_some()
    }

    fn model(&self, ir: &Ir, op: Op) -> Option<&'static dyn AsmNames> {
        if self.generic { None } else { op.interface::<dyn AsmNames>(ir) }
    }

    /// Names the regions in `pending` from `first` on, last first, and takes them out.
    fn name_regions(&mut self, ir: &Ir, pending: &mut Vec<Region>, first: usize) {
        let (counts, taken) = (self.counts, self.taken_order.len());
        while pending.len() > first
            && let Some(region) = pending.pop()
        {
            let nested = pending.len();
            self.name_region(ir, region, pending);
            self.name_regions(ir, pending, nested);
            for id in self.taken_order.drain(taken..) {
                let hash = FxBuildHasher.hash_one(self.names.texts.get(id));
                drop(self.taken.find_entry(hash, |&other| other == id).map(|entry| entry.remove()));
            }
            if !self.generic {
                self.counts = counts;
            }
        }
    }

    /// Names what `region` itself defines, and adds the regions of its ops to `pending`.
    fn name_region(&mut self, ir: &Ir, region: Region, pending: &mut Vec<Region>) {
        if let Some(op) = region.parent_op(ir)
            && let Some(model) = self.model(ir, op)
        {
            model.name_region(ir, op, region, self);
        }
        for (position, block) in (1..).zip(region.blocks(ir)) {
            self.names.blocks[block.index()] = position;
            for index in 0..block.argument_count(ir) {
                self.name_argument(block.argument(ir, index), position == 1);
            }
            for op in block.ops(ir) {
                self.name_results(ir, op);
                pending.extend((0..op.region_count(ir)).map(|position| op.region(ir, position)));
            }
        }
    }

    fn name_argument(&mut self, argument: Value, of_entry: bool) {
        if self.names.entry(argument)[0] != 0 {
            return;
        }
        if !of_entry {
            self.names.values[argument.index()] = [self.next_number(), 0];
            return;
        }
        let number = self.counts.arguments;
        if self.shadows_arguments {
            self.value(argument, format_args!("arg{number}"));
        } else {
            self.names.values[argument.index()] = [number << 2 | ARGUMENT, 0];
        }
        self.counts.arguments += 1;
    }

    #[inline]
    fn name_results(&mut self, ir: &Ir, op: Op) {
        let mut results = op.iter_results(ir);
        let Some(mut leader) = results.next() else { return };
        if let Some(model) = self.model(ir, op) {
            model.name_results(ir, op, self);
        }
        if self.names.entry(leader)[0] == 0 {
            self.names.values[leader.index()] = [self.next_number(), 0];
        }
        let mut members = 1;
        for result in results {
            if self.names.entry(result)[0] != 0 {
                (leader, members) = (result, 1);
                continue;
            }
            members += 1;
            self.names.values[leader.index()][1] = 1;
            self.names.values[result.index()] = [self.names.entry(leader)[0], members];
        }
    }
}

/// Appends `name` as an identifier that starts with no digit and has only letters, digits and `punctuation`.
pub(super) fn sanitize(name: &[u8], punctuation: &[u8], out: &mut Vec<u8>) {
    if name.first().is_some_and(u8::is_ascii_digit) {
        out.push(b'_');
    }
    for &byte in name {
        match byte {
            _ if byte.is_ascii_alphanumeric() || punctuation.contains(&byte) => out.push(byte),
            b' ' => out.push(b'_'),
            _ => write!(out, "{byte:X}").expect("writing to a vector cannot fail"),
        }
    }
}

/// What the values under an op are called when that op is printed.
pub struct ValueNames(Names);

impl ValueNames {
    /// The names under `root`.
    pub fn new(ir: &Ir, root: Op) -> Self {
        Self(Names::new(ir, root, false))
    }

    /// `%name` or `%name#1`.
    pub fn of(&self, value: Value) -> String {
        let mut printer = AttrPrinter::new(Default::default());
        self.0.print_use(value, &mut printer);
        printer.into_string()
    }
}
