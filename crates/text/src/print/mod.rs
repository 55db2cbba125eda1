//! The printer.
//!
//! Values are named and aliases are chosen before anything is written. After that, any op can be printed on its own,
//! which is what lets threads share the work.

mod aliases;
mod annotations;
mod census;
mod names;
mod op_printer;
mod ops;
mod parallel;
mod resources;

use std::cell::RefCell;
use std::io;

use terrace_ir::{AttrPrintOptions, AttrPrinter, Ir, Op, Trait};

use aliases::{Aliases, FileHooks, Survey, SurveyHooks};
pub use annotations::{Annotator, Note};
use census::TreeCensus;
use names::Names;
pub use names::{Namer, ValueNames};
pub use op_printer::{OpPrinter, RegionStyle};
use parallel::Threads;

/// How an op is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PrintOptions {
    pub(crate) generic: bool,
    pub(crate) debuginfo: bool,
    pub(crate) local_scope: bool,
    pub(crate) elide_elements_above: Option<usize>,
    pub(crate) skip_regions: bool,
}

impl PrintOptions {
    /// Prints every op in the generic form. This is the only form for IR that has not been verified.
    pub fn with_generic(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Prints locations.
    pub fn with_debuginfo(self, debuginfo: bool) -> Self {
        Self { debuginfo, ..self }
    }

    /// Uses no aliases, and names values from the nearest op that is isolated from above.
    pub fn local_scope(&self) -> bool {
        self.local_scope
    }

    /// With [`local_scope`](Self::local_scope) on or off.
    pub fn with_local_scope(self, local_scope: bool) -> Self {
        Self { local_scope, ..self }
    }

    /// Leaves out the data of constants with more elements than this, unless they are splats.
    pub fn with_elide_elements_above(self, elide_elements_above: impl Into<Option<usize>>) -> Self {
        Self { elide_elements_above: elide_elements_above.into(), ..self }
    }

    /// Prints `{...}` for each region.
    pub fn skip_regions(&self) -> bool {
        self.skip_regions
    }

    /// With [`skip_regions`](Self::skip_regions) on or off.
    pub fn with_skip_regions(self, skip_regions: bool) -> Self {
        Self { skip_regions, ..self }
    }
}

/// What every printer of one text reads.
#[derive(Clone, Copy)]
struct Plan<'a> {
    ir: &'a Ir,
    options: PrintOptions,
    names: &'a Names,
    aliases: &'a Aliases,
    annotator: Option<&'a dyn Annotator>,
}

impl Plan<'_> {
    fn attr_printer<'p>(&self) -> AttrPrinter<'p> {
        let elide_elements_above = self.options.elide_elements_above;
        AttrPrinter::new(AttrPrintOptions { elide_elements_above, ..AttrPrintOptions::default() })
    }
}

/// Writes `op` and a newline, as `mlir-opt` does. Unless the scope is local, an op without a parent is a whole file: it
/// comes with aliases, resources and an empty last line. The text is streamed, so `out` needs no buffer.
pub fn print(ir: &Ir, op: Op, options: &PrintOptions, out: &mut dyn io::Write) -> io::Result<()> {
    print_annotated(ir, op, options, None, out)
}

/// Like [`print`], with the notes of `annotator` as comments at the ends of the lines.
pub fn print_annotated(
    ir: &Ir,
    op: Op,
    options: &PrintOptions,
    annotator: Option<&dyn Annotator>,
    out: &mut dyn io::Write,
) -> io::Result<()> {
    let is_file = !options.local_scope && op.parent_op(ir).is_none();
    let pool = parallel::pool_for(ir, op);
    let name_values = || Names::new(ir, naming_root(ir, op, options), options.generic);
    let choose_aliases = || {
        let census = if is_file || pool.is_some() { TreeCensus::of(ir, op, options) } else { TreeCensus::default() };
        let aliases = if is_file && census.has_aliases { survey(ir, op, options) } else { Aliases::default() };
        (census, aliases)
    };
    let (names, (census, aliases)) = match pool {
        Some(pool) => pool.join(name_values, choose_aliases),
        None => (name_values(), choose_aliases()),
    };

    let plan = Plan { ir, options: *options, names: &names, aliases: &aliases, annotator };
    let mut hooks = FileHooks::new(&aliases);
    let mut printer = OpPrinter::new(plan, plan.attr_printer().with_hooks(&mut hooks).with_sink(out));
    printer.threads =
        pool.filter(|_| !census.needs_one_thread).map(|pool| Threads { pool, in_order: &census.in_order });
    aliases.print_definitions(&mut printer, false);
    printer.op(op);
    printer.text("\n");
    aliases.print_definitions(&mut printer, true);
    printer.flush()?;
    drop(printer);
    if !is_file {
        return Ok(());
    }
    let mut printer = plan.attr_printer().with_sink(out);
    resources::print_metadata(&mut printer, hooks.resources(), ir.foreign_resources());
    printer.text("\n");
    printer.flush()
}

/// The text that [`print`] writes.
pub fn print_to_string(ir: &Ir, op: Op, options: &PrintOptions) -> String {
    let mut text = Vec::new();
    print(ir, op, options, &mut text).expect("writing to a vector cannot fail");
    String::from_utf8(text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// `op` on one line, without its regions or large constants, for a diagnostic. It need not be valid.
pub fn print_summary(ir: &Ir, op: Op) -> String {
    let options = PrintOptions {
        generic: true,
        debuginfo: false,
        local_scope: true,
        elide_elements_above: Some(16),
        skip_regions: true,
    };
    let mut text = print_to_string(ir, op, &options);
    text.pop();
    text
}

/// The op from which the values in and around `op` are numbered.
fn naming_root(ir: &Ir, op: Op, options: &PrintOptions) -> Op {
    let is_local_root = |op: &Op| options.local_scope && op.has_trait(ir, Trait::IsolatedFromAbove);
    op.self_and_ancestors(ir).find(is_local_root).or_else(|| op.ancestors(ir).last()).unwrap_or(op)
}

/// Goes through the motions of printing `op`, to learn which of the things that can have an alias are printed.
fn survey(ir: &Ir, op: Op, options: &PrintOptions) -> Aliases {
    let survey = RefCell::new(Survey::default());
    let plan = Plan { ir, options: *options, names: &Names::default(), aliases: &Aliases::default(), annotator: None };
    let (mut hooks, mut nowhere) = (SurveyHooks(&survey), io::sink());
    let mut printer = OpPrinter::new(plan, plan.attr_printer().with_hooks(&mut hooks).with_sink(&mut nowhere));
    printer.survey = Some(&survey);
    printer.op(op);
    survey.take().into_aliases()
}
