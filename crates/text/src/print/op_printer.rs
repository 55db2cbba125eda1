//! The printer that ops are given: values, attribute dictionaries and affine subscripts.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_ir::{
    AffineExpr, AffineMap, AttrPrinter, Attribute, Block, Child, Ir, Location, Name, Op, Region, Type, Value,
};

use super::aliases::Survey;
use super::{Plan, PrintOptions};

pub(super) type Entries = SmallVec<[(Name, Attribute); 8]>;

/// What is printed of a region's entry block. Other blocks are printed whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionStyle {
    /// Its label and arguments, if it has arguments.
    pub(crate) entry_arguments: bool,
    pub(crate) terminator: bool,
    /// Its label, if it has no ops, to tell it from no block at all.
    pub(crate) empty_block: bool,
}

impl RegionStyle {
    /// Arguments and terminator.
    pub const FULL: Self = Self { entry_arguments: true, terminator: true, empty_block: false };
    /// For an op that has printed the arguments itself.
    pub const WITHOUT_ARGUMENTS: Self = Self { entry_arguments: false, ..Self::FULL };
    /// All that the generic form prints.
    pub const GENERIC: Self = Self { empty_block: true, ..Self::FULL };

    /// The same, with or without the terminator.
    #[must_use]
    pub const fn with_terminator(self, terminator: bool) -> Self {
        Self { terminator, ..self }
    }
}

/// Prints the parts of an op. It dereferences to an [`AttrPrinter`] for text, types and attributes.
pub struct OpPrinter<'a> {
    attrs: AttrPrinter<'a>,
    pub(super) plan: Plan<'a>,
    pub(super) place: Place,
    /// Set while the text is thrown away, and only what gets an alias matters.
    pub(super) survey: Option<&'a RefCell<Survey>>,
    /// Set where long blocks may be shared among threads.
    pub(super) threads: Option<super::Threads<'a>>,
}

/// What the ops around an op decide about its text.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) indent: usize,
    pub(super) default_dialect: Option<Name>,
    /// Arguments that go by the name of another value.
    pub(super) shadows: FxHashMap<Value, Value>,
}

impl<'a> Deref for OpPrinter<'a> {
    type Target = AttrPrinter<'a>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.attrs
    }
}

impl DerefMut for OpPrinter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.attrs
    }
}

impl<'a> OpPrinter<'a> {
    pub(super) fn new(plan: Plan<'a>, attrs: AttrPrinter<'a>) -> Self {
        let place = Place { indent: 0, default_dialect: Some(Name::new("builtin")), shadows: FxHashMap::default() };
        Self { attrs, plan, place, survey: None, threads: None }
    }

    /// The IR being printed. The reference does not borrow the printer.
    #[inline]
    pub fn ir(&self) -> &'a Ir {
        self.plan.ir
    }

    /// How ops are being printed.
    pub fn print_options(&self) -> &PrintOptions {
        &self.plan.options
    }

    /// Prints each item with `print`, and a comma between them.
    #[inline]
    pub fn comma_separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.text(", ");
            }
            print(self, item);
        }
    }

    /// Starts a new line, indented like the op.
    pub fn newline(&mut self) {
        self.text("\n");
        self.indentation();
    }

    /// Runs `print` with new lines indented one level more.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.place.indent += 2;
        print(self);
        self.place.indent -= 2;
    }

    #[inline]
    pub(super) fn indentation(&mut self) {
        let buffer = self.attrs.buffer_mut();
        buffer.resize(buffer.len() + self.place.indent, b' ');
    }

    /// Prints `%name`.
    pub fn value(&mut self, value: Value) {
        let value = self.place.shadows.get(&value).copied().unwrap_or(value);
        self.plan.names.print_use(value, &mut self.attrs);
    }

    /// Prints `%a, %b`.
    #[inline]
    pub fn values(&mut self, values: impl IntoIterator<Item = Value>) {
        self.comma_separated(values, Self::value);
    }

    /// Prints the type of `value`.
    pub fn type_of(&mut self, value: Value) {
        self.attrs.ty(value.ty(self.plan.ir));
    }

    /// Prints the types of `values`, with commas between them.
    #[inline]
    pub fn types_of(&mut self, values: impl IntoIterator<Item = Value>) {
        self.comma_separated(values, Self::type_of);
    }

    /// Prints `(operand types) -> result types`.
    pub fn functional_type(&mut self, op: Op) {
        let ir = self.ir();
        self.function_type(&op.operand_types(ir), &op.result_types(ir));
    }

    /// Prints ` -> types`, unless there are none.
    pub fn optional_arrow_types(&mut self, types: &[Type]) {
        if !types.is_empty() {
            self.text(" -> ");
            self.function_results(types);
        }
    }

    /// Prints `%name: type`, and its location if locations are printed.
    pub fn argument(&mut self, argument: Value) {
        self.signature_argument(argument, &[]);
    }

    /// Prints `%name: type {attributes}`, and its location if locations are printed.
    pub fn signature_argument(&mut self, argument: Value, attributes: &[(Name, Attribute)]) {
        self.value(argument);
        self.text(": ");
        self.type_of(argument);
        // MLIR makes no alias for what appears only here.
        if self.survey.is_none() {
            self.optional_dictionary(attributes);
        }
        self.argument_location(argument);
    }

    /// Prints `%name`, and its location if locations are printed.
    pub fn untyped_argument(&mut self, argument: Value) {
        self.value(argument);
        self.argument_location(argument);
    }

    /// An argument's location is spelt out, though its parts may be aliases.
    fn argument_location(&mut self, argument: Value) {
        if !self.plan.options.debuginfo {
            return;
        }
        let location = Child::Location(argument.location(self.ir()));
        match self.survey {
            Some(survey) => drop(survey.borrow_mut().visit(location, false)),
            None => {
                self.text(" ");
                self.alias_definition(location);
            }
        }
    }

    /// Prints ` loc(…)` if locations are printed.
    pub fn optional_location(&mut self, location: Location) {
        if self.plan.options.debuginfo {
            self.text(" ");
            self.location(location);
        }
    }

    /// Makes the arguments of `region` go by the names of `values`. The parser must read it as a shadowing region.
    pub fn shadow_arguments(&mut self, region: Region, values: impl IntoIterator<Item = Value>) {
        for (argument, value) in region.arguments(self.ir()).into_iter().zip(values) {
            let value = self.place.shadows.get(&value).copied().unwrap_or(value);
            self.place.shadows.insert(argument, value);
        }
    }

    /// Prints `^name`.
    pub fn successor(&mut self, block: Block) {
        self.plan.names.print_block(block, &mut self.attrs);
    }

    /// Prints `^name`, or `^name(%a, %b : i32, i32)` if there are operands.
    pub fn successor_with_operands(&mut self, block: Block, operands: &[Value]) {
        self.successor(block);
        if !operands.is_empty() {
            self.text("(");
            self.values(operands.iter().copied());
            self.text(" : ");
            self.types_of(operands.iter().copied());
            self.text(")");
        }
    }

    /// Prints ` {name = value}`, unless there are no entries.
    pub fn optional_dictionary(&mut self, entries: &[(Name, Attribute)]) {
        if !entries.is_empty() {
            self.text(" ");
            self.dictionary(entries);
        }
    }

    /// Prints ` {name = value}` for the properties and discardable attributes of `op` that are not `elided`, if any.
    pub fn attr_dict(&mut self, op: Op, elided: &[&str]) {
        self.attr_dict_where(op, false, |name, _| !elided.contains(&name.as_str()));
    }

    /// Like [`attr_dict`](Self::attr_dict), as ` attributes {name = value}`.
    pub fn attr_dict_with_keyword(&mut self, op: Op, elided: &[&str]) {
        self.attr_dict_where(op, true, |name, _| !elided.contains(&name.as_str()));
    }

    /// Like [`attr_dict`](Self::attr_dict), for the entries that `keep` accepts.
    #[inline]
    pub fn attr_dict_where(&mut self, op: Op, with_keyword: bool, keep: impl FnMut(Name, Attribute) -> bool) {
        let entries = self.entries_where(op, keep);
        if with_keyword && !entries.is_empty() {
            self.text(" attributes");
        }
        self.optional_dictionary(&entries);
    }

    /// Prints ` <{name = value}>` for the properties of `op` that are not `elided`, if any.
    pub fn prop_dict(&mut self, op: Op, elided: &[&str]) {
        let entries: Entries = self.properties(op).filter(|entry| !elided.contains(&entry.0.as_str())).collect();
        if !entries.is_empty() {
            self.text(" <");
            self.dictionary(&entries);
            self.text(">");
        }
    }

    /// The properties that a registered op carries.
    #[inline]
    fn properties(&self, op: Op) -> impl Iterator<Item = (Name, Attribute)> + use<'a> {
        let def = op.def(self.ir());
        let defs = if def.is_registered() { def.properties() } else { &[] };
        defs.iter().zip(op.properties(self.ir())).filter_map(|(def, &value)| Some((def.name(), value?)))
    }

    /// The properties and discardable attributes that `keep` accepts, sorted by name.
    #[inline]
    pub(super) fn entries_where(&self, op: Op, mut keep: impl FnMut(Name, Attribute) -> bool) -> Entries {
        let mut entries = Entries::new();
        for (name, value) in self.properties(op).chain(op.discardable(self.ir()).entries().iter().copied()) {
            if keep(name, value) {
                entries.push((name, value));
            }
        }
        entries.sort_by_key(|entry| entry.0);
        entries
    }

    /// Prints `%i + 1, symbol(%n)`: the results of `map` over `operands`, which has the dimensions first.
    pub fn affine_map_of_operands(&mut self, map: AffineMap, operands: &[Value]) {
        let (dims, symbols) = operands.split_at(operands.len().min(map.dim_count() as usize));
        self.comma_separated(map.results(), |printer, &expr| printer.affine_expr_of_operands(expr, dims, symbols));
    }

    /// Prints `%i + symbol(%n)`.
    pub fn affine_expr_of_operands(&mut self, expr: AffineExpr, dims: &[Value], symbols: &[Value]) {
        let written = expr.write_with(self, &mut |printer: &mut Self, is_symbol, position| {
            if is_symbol {
                printer.text("symbol(");
                printer.value(symbols[position as usize]);
                printer.text(")");
            } else {
                printer.value(dims[position as usize]);
            }
            Ok(())
        });
        written.expect("writing to a buffer cannot fail");
    }
}

impl std::fmt::Write for OpPrinter<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.attrs.write_str(text)
    }
}
