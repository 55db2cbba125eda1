//! No pass loses an attribute unnoticed, rewrites an op that an attribute blocks, or loses a location.
//!
//! Every registered pass runs on every example of every dialect, and on each file test that names it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use terrace::attribute_rules::AttributeRule;
use terrace::attribute_rules::Merge;
use terrace::interfaces::{Function, Side};
use terrace::ir::{Context, Dictionary, Location, Mapping, Name, verify};
use terrace::passes::{PassManager, PassRegistry, Pipeline};
use terrace::prelude::*;
use terrace::text::{Source, parse};

const SIDES: [Side; 2] = [Side::Arguments, Side::Results];

/// A valid program in which each op, and each argument and result of a function, has a tag of its own.
struct Program {
    title: String,
    ir: Ir,
    module: Op,
}

fn tagged(context: &Arc<Context>, title: String, text: &str) -> Option<Program> {
    let mut ir = Ir::new(context.clone());
    let module = parse(&mut ir, Source::new(text, &title)).ok()?;
    let (mut numbers, rw) = (0.., &mut Rewriter::new(&mut ir));
    let mut tag = |attributes: Dictionary| {
        let number: u32 = numbers.next().unwrap();
        attributes.with(Name::new(&format!("tag.{}.{number}", number % 3)), Attribute::unit())
    };
    verify(rw, module).ok()?;
    for op in module.walk(rw).collect::<Vec<_>>() {
        rw.set_discardable(op, tag(op.discardable(rw)));
        if op.location(rw).file_position().is_none() {
            rw.set_location(op, Location::file("unplaced".into(), 1, 1));
        }
        for (side, function) in SIDES.into_iter().zip([op.interface::<dyn Function>(rw); 2].into_iter().flatten()) {
            let positions = 0..side.types(function.signature(rw, op)).len();
            let all: Vec<_> = positions.map(|position| tag(function.attrs_at(rw, op, side, position))).collect();
            function.set_all_attrs(rw, op, side, &all);
        }
    }
    verify(&ir, module).ok()?;
    Some(Program { title, ir, module })
}

/// Each tag, and the name of an op that has it.
fn tags(ir: &Ir, module: Op) -> BTreeMap<&'static str, Name> {
    let of = |op: Op| {
        let slots = SIDES.into_iter().filter_map(move |side| op.attribute(ir, side.attribute_name())?.as_array());
        let dictionaries = slots.flatten().filter_map(|one| one.as_dictionary()).chain([op.discardable(ir)]);
        dictionaries.flat_map(Dictionary::entries).map(move |entry| (entry.0.as_str(), op.name(ir)))
    };
    module.walk(ir).flat_map(of).filter(|entry| entry.0.starts_with("tag.")).collect()
}

/// One manager with no rules, one that propagates all tags, and one that also blocks on a third of them.
fn managers() -> [PassManager; 3] {
    [0, 1, 2].map(|level| {
        let mut manager = PassManager::new();
        manager.attribute_policy().report_dropped();
        if level > 0 {
            manager.attribute_policy().set("tag.*", AttributeRule::Propagate(Merge::KeepIfEqual));
            manager.track_provenance();
        }
        if level > 1 {
            manager.attribute_policy().set("tag.1.*", AttributeRule::Block);
        }
        manager
    })
}

#[derive(Default)]
struct Findings {
    faults: Vec<String>,
    moved: usize,
    reported: usize,
}

impl Findings {
    fn try_out(&mut self, program: &Program, pipeline: &Pipeline, managers: &[PassManager; 3]) {
        let before = tags(&program.ir, program.module);
        let strips_locations = pipeline.passes().iter().any(|pass| pass.name() == "strip-debuginfo");
        for (level, manager) in managers.iter().enumerate() {
            let mut ir = Ir::new(program.ir.context().clone());
            let module = Rewriter::new(&mut ir).import(&program.ir, program.module, &mut Mapping::new());
            let revision = ir.revision();
            let outcome = manager.run_with_log(pipeline, &mut ir, module, &mut |_| {});
            let mut fault =
                |what: String| self.faults.push(format!("{pipeline} on {} at level {level}: {what}", program.title));
            if let Err(error) = outcome {
                let is_crash = error.message().contains("panicked") || error.message().contains("does not end");
                // A pass may refuse a program, and a lowering may fail for an op that had to stay, if it says so.
                let is_explained = error.notes().iter().any(|note| note.message().ends_with("blocked"));
                if is_crash || level > 0 && !is_explained {
                    fault(error.to_string());
                }
                return;
            }
            if level == 0 && ir.revision() == revision && !pipeline.passes().iter().any(|pass| pass.name() == "cse") {
                return;
            }
            let diagnostics = ir.take_diagnostics();
            let dropped = diagnostics
                .iter()
                .filter_map(|one| one.message().strip_prefix("attribute '")?.split_once("' was dropped"));
            let (reported, after): (BTreeSet<&str>, _) = (dropped.map(|parts| parts.0).collect(), tags(&ir, module));
            for (tag, holder) in &before {
                match after.get(tag) {
                    None if level == 2 && tag.starts_with("tag.1.") => {
                        fault(format!("'{tag}' did not block a rewrite of {holder}"))
                    }
                    None if !reported.contains(tag) => fault(format!("'{tag}' of {holder} was lost silently")),
                    None => self.reported += 1,
                    Some(heir) => self.moved += usize::from(heir != holder),
                }
            }
            if let Some(op) =
                module.walk(&ir).find(|op| !strips_locations && op.location(&ir).file_position().is_none())
            {
                fault(format!("{} has no location", op.name(&ir)));
            }
        }
    }

    fn conclude(self) {
        assert!(self.faults.is_empty(), "{} faults:\n{}", self.faults.len(), self.faults.join("\n"));
        assert!(self.moved > 100 && self.reported > 100, "the passes did too little to be judged");
    }
}

fn context() -> Arc<Context> {
    let mut context = terrace::default_context();
    context.set_allows_unregistered(true);
    context.set_threads(1.try_into().unwrap());
    context.into()
}

/// `pass` as the flag `--pass="options"` runs it, unless it refuses the options.
fn alone(registry: &PassRegistry, pass: &str, options: &str) -> Option<Pipeline> {
    let mut pipeline = Pipeline::new("builtin.module");
    pipeline.add_by_name(pass, options, registry).ok().map(|()| pipeline)
}

#[test]
fn on_the_examples_of_the_dialects() {
    let (context, registry, managers, mut findings) =
        (context(), terrace::default_passes(), managers(), Findings::default());
    let ops =
        context.dialect_names().into_iter().filter_map(|name| context.dialect(name)).flat_map(|dialect| dialect.ops());
    let examples =
        ops.flat_map(|op| op.docs().examples().iter().map(|example| (op.name().to_string(), example.as_str())));
    let own = include_str!("varied.mlir")
        .split("// -----")
        .enumerate()
        .map(|(part, text)| (format!("varied.mlir#{part}"), text));
    let tag = |(title, text): (String, &str)| tagged(&context, title, text);
    let programs: Vec<Program> = examples.filter_map(tag).chain(own.map(|part| tag(part).unwrap())).collect();
    for pipeline in registry.passes().iter().filter_map(|info| alone(&registry, info.name(), "")) {
        programs.iter().for_each(|program| findings.try_out(program, &pipeline, &managers));
    }
    findings.conclude();
}

/// The flags of a file's `RUN` lines, each with its value.
fn flags(text: &str) -> BTreeSet<(&str, &str)> {
    let given = text.lines().map_while(|line| line.strip_prefix("// RUN:")).flat_map(|line| line.split(" --").skip(1));
    given
        .map(|flag| {
            flag.trim()
                .split_once('=')
                .map_or((flag.trim(), ""), |(name, value)| (name, value.trim_matches(['"', '\''])))
        })
        .collect()
}

#[test]
fn on_the_file_tests() {
    let (context, registry, managers, mut findings) =
        (context(), terrace::default_passes(), managers(), Findings::default());
    let mut pending = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/files")];
    while let Some(path) = pending.pop() {
        pending.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        let Some(text) =
            path.extension().filter(|kind| *kind == "mlir").and_then(|_| std::fs::read_to_string(&path).ok())
        else {
            continue;
        };
        let pipelines: Vec<_> =
            flags(&text).into_iter().filter_map(|(pass, options)| alone(&registry, pass, options)).collect();
        for (number, part) in text.split("// -----").enumerate().filter(|_| !pipelines.is_empty()) {
            if let Some(program) = tagged(&context, format!("{}#{number}", path.file_name().unwrap().display()), part) {
                pipelines.iter().for_each(|pipeline| findings.try_out(&program, pipeline, &managers));
            }
        }
    }
    findings.conclude();
}
