//! Running the parser, the verifier and the loader on a document.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace::ir::{Context, Diagnostic, Ir, Location, Name, Op, Trait, Type, verify};
use terrace::irdl::IrdlFile;
use terrace::text::{Source, parse};
use terrace_irdl::syntax_of;

use crate::index::Index;
use crate::recovery::{Finding, Recovery};
use crate::text::{Span, Text};

/// What checking a document has shown.
#[derive(Default)]
pub(crate) struct Checked {
    pub findings: Vec<Finding>,
    /// The types of an op's results, or that of an argument, by the offset of its name.
    pub types: FxHashMap<usize, Vec<Type>>,
    /// Keeps large constants in those types alive.
    irs: Vec<Ir>,
}

pub(crate) fn check_program(text: &Text, index: &Index, file: Name, context: &Context) -> Checked {
    let (mut recovery, mut checked) = (Recovery::new(text, index, file), Checked::default());
    for part in index.parts() {
        let first_line = text.line_of(part.start) as u32 + 1;
        let mut read = |remaining: &str| {
            let mut ir = Ir::new(context.clone());
            let parsed = parse(&mut ir, Source::new(remaining, &file).starting_at_line(first_line));
            record_types(&ir, text, file, &mut checked.types);
            parsed.map(|module| (ir, module))
        };
        let mut parsed = recovery.run(part, &mut read);
        // Without its `loc(…)`, an op is located where it is written.
        let locations = locations_in(index, part);
        locations.iter().for_each(|location| recovery.blank_span(location));
        if parsed.is_some() && (recovery.blank_dependents() || !locations.is_empty()) {
            let reported = recovery.findings.len();
            parsed = recovery.run(part, &mut read);
            recovery.findings.truncate(reported);
        }
        if let Some((ir, module)) = parsed {
            let errors = verify_all(&ir, module, !recovery.findings.is_empty());
            errors.into_iter().for_each(|error| recovery.report_if_intact(error, part));
            checked.irs.push(ir);
        }
    }
    Checked { findings: recovery.findings, ..checked }
}

/// The verifier stops early at a function that has lost statements, so then each function is verified on its own too.
fn verify_all(ir: &Ir, module: Op, is_damaged: bool) -> Vec<Diagnostic> {
    let is_function = |op: &Op| {
        op.has_trait(ir, Trait::IsolatedFromAbove)
            && !op.has_trait(ir, Trait::SymbolTable)
            && op.parent_op(ir).is_some_and(|parent| parent.has_trait(ir, Trait::SymbolTable))
    };
    let functions = is_damaged.then(|| module.walk(ir).filter(is_function)).into_iter().flatten();
    let errors = std::iter::once(module).chain(functions).flat_map(|root| verify(ir, root).err()).flatten();
    let mut seen = FxHashSet::default();
    errors.filter(|error| seen.insert(error.location())).collect()
}

fn locations_in<'a>(index: &'a Index, part: &Span) -> &'a [Span] {
    let before = |offset| index.locations.partition_point(|location| location.start < offset);
    &index.locations[before(part.start)..before(part.end)]
}

/// Looks at all that the parser has made, which it leaves in `ir` even after an error.
fn record_types(ir: &Ir, text: &Text, file: Name, types: &mut FxHashMap<usize, Vec<Type>>) {
    let mut record = |location: Location, found: Vec<Type>| {
        if let Some((_, line, column)) = location.file_position().filter(|at| at.0 == file && !found.is_empty()) {
            types.insert(text.offset_of_location(line, column), found);
        }
    };
    for op in ir.all_ops() {
        record(op.location(ir), op.result_types(ir).to_vec());
        let own_block = op.parent_block(ir).filter(|_| op.previous(ir).is_none());
        let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir)).chain(own_block);
        for argument in blocks.flat_map(|block| block.arguments(ir)) {
            record(argument.location(ir), vec![argument.ty(ir)]);
        }
    }
}

/// Adds to `context` as much as can be loaded of the dialects in a file.
pub(crate) fn check_dialects(text: &Text, index: &Index, file: Name, context: &mut Context, lints: bool) -> Checked {
    let (mut recovery, whole) = (Recovery::new(text, index, file), 0..text.as_str().len());
    let loaded = recovery
        .run(&whole, |remaining| IrdlFile::new(&file, remaining).load(context, terrace::driver::default_natives()));
    if lints && index.is_concise && recovery.findings.is_empty() {
        for dialect in loaded.into_iter().flatten().filter_map(syntax_of) {
            let warnings = terrace_dialect_tools::lint(context, file, dialect);
            warnings.into_iter().for_each(|warning| recovery.report_if_intact(warning, &whole));
        }
    }
    Checked { findings: recovery.findings, ..Checked::default() }
}
