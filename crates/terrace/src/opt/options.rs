//! The flags of `opt`.

use std::cell::RefCell;
use std::ffi::OsString;

use terrace_bytecode::{NEWEST_VERSION, WriteOptions};
use terrace_passes::Pipeline;
use terrace_text::PrintOptions;

use super::Passes;
use super::annotations::PrintedAnalysis;
use super::dump::DumpOptions;
use super::expectations::Checked;
use super::reproducer::ReproducerOptions;
use crate::commands::validate::ValidationOptions;
use crate::driver::{CommandLine, InputOptions, Stop};

pub(super) const SPLIT_MARKER: &str = "// -----";

#[derive(Default)]
pub(super) struct OptOptions {
    pub input: InputOptions,
    pub output: Option<String>,
    pub print: PrintFlags,
    /// With none, the output is text.
    pub bytecode: Option<WriteOptions<'static>>,
    pub printed_analysis: Option<PrintedAnalysis>,
    pub dump: DumpOptions,
    /// The name and options of each pass that was given as a flag.
    passes: RefCell<Vec<(&'static str, String)>>,
    pipelines: Vec<String>,
    pub verifies_each: bool,
    pub verifies_roundtrip: bool,
    pub checked_diagnostics: Option<Checked>,
    pub input_marker: Option<String>,
    pub output_marker: Option<String>,
    pub shows_dialects: bool,
    pub lists_passes: bool,
    pub dumps_pipeline: bool,
    pub traces_rewrites: bool,
    pub pattern_files: Vec<String>,
    pub attribute_policies: Vec<String>,
    pub reports_dropped_attributes: bool,
    pub tracks_provenance: bool,
    pub shows_timing: bool,
    pub shows_statistics: bool,
    pub validates: bool,
    pub validation: ValidationOptions,
    pub reproducer: ReproducerOptions,
}

fn usage(tool: &str) -> String {
    format!(
        "Reads MLIR, verifies it, runs passes on it and prints it.

Usage: {tool} [FILE] [--PASS[=\"OPTION=VALUE ...\"]]... [OPTIONS]

With no FILE, or with -, it reads standard input. A flag may have one dash or two.

Examples:
  {tool} input.mlir --canonicalize --cse -o output.mlir
  {tool} input.mlir --pass-pipeline='builtin.module(func.func(canonicalize{{top-down=false}},cse))'"
    )
}

impl OptOptions {
    pub fn parse(tool: &str, arguments: Vec<OsString>, registry: &Passes) -> Result<Self, Stop> {
        let mut this = Self { verifies_each: true, ..Self::default() };
        let (mut emits_bytecode, mut bytecode_version) = (false, None);
        let mut flags = CommandLine::new(usage(tool));
        this.input.declare(&mut flags);
        flags.switch("show-dialects", "List the dialects, and exit", &mut this.shows_dialects);

        flags.section("Output");
        flags.text("o", "FILE", "Write to FILE, which stays as it was on failure", |path| {
            this.output = Some(path.into())
        });
        flags.switch("emit-bytecode", "Write bytecode rather than text", &mut emits_bytecode);
        flags.value("emit-bytecode-version", "N", "Write this version of bytecode (default: 6)", |version| {
            bytecode_version = Some(version);
        });
        this.print.declare(&mut flags);
        flags.value("print-analysis", "NAME", PrintedAnalysis::HELP, |analysis| this.printed_analysis = Some(analysis));

        flags.section("Passes");
        flags.switch("list-passes", "List the passes and their options, and exit", &mut this.lists_passes);
        flags.text("pass-pipeline", "TEXT", "Run these nested passes", |text| this.pipelines.push(text.into()));
        flags.text("patterns", "FILE", "Apply the PDL patterns of FILE: in --canonicalize, or else first", |path| {
            this.pattern_files.push(path.into());
        });
        flags.switch("verify-each", "Verify after each pass (default: true)", &mut this.verifies_each);
        flags.text(
            "attr-policy",
            "RULES",
            "Rules for discardable attributes, as in 'tt.*=propagate,cost=block'",
            |text| {
                this.attribute_policies.push(text.into());
            },
        );

        flags.section("Watching passes");
        flags.switch(
            "report-dropped-attrs",
            "Show each discardable attribute that is lost",
            &mut this.reports_dropped_attributes,
        );
        flags.switch("track-provenance", "Record in locations which passes made each op", &mut this.tracks_provenance);
        flags.switch("dump-pass-pipeline", "Show the pipeline that will run", &mut this.dumps_pipeline);
        this.dump.declare(&mut flags);
        flags.switch("trace-rewrites", "Show each pattern tried, and what came of it", &mut this.traces_rewrites);
        flags.switch("mlir-timing", "Show where the time went", &mut this.shows_timing);
        flags.switch("mlir-pass-statistics", "Show what the passes counted", &mut this.shows_statistics);

        flags.section("Checking passes");
        flags.switch("validate", "Run each changed function before and after each pass", &mut this.validates);
        this.validation.declare(&mut flags);
        this.reproducer.declare(&mut flags);

        flags.section("Testing");
        flags.optional_value(
            "split-input-file",
            "MARKER",
            "Treat each part between '// -----' lines on its own",
            |marker| {
                this.input_marker = Some(if marker.is_empty() { SPLIT_MARKER } else { marker }.into());
                Ok(())
            },
        );
        flags.text("output-split-marker", "MARKER", "Put MARKER between the outputs of the parts", |marker| {
            this.output_marker = Some(marker.into());
        });
        flags.optional_value(
            "verify-diagnostics",
            "only-expected",
            "Check diagnostics against expected-* comments",
            |text| Checked::parse(text).map(|checked| this.checked_diagnostics = checked),
        );
        flags.switch(
            "verify-roundtrip",
            "Check that the printed input reads back the same",
            &mut this.verifies_roundtrip,
        );

        flags.section(None);
        let passes = &this.passes;
        flags.declare_on_demand(move |flags| {
            for info in registry.passes() {
                flags.optional_value(info.name(), "OPTIONS", info.summary(), move |options| {
                    passes.borrow_mut().push((info.name(), options.into()));
                    Ok(())
                });
            }
        });
        flags.parse(arguments)?;
        this.bytecode = this.bytecode_options(emits_bytecode, bytecode_version)?;
        this.refusal().map_or(Ok(this), |refusal| Err(Stop::Error(refusal.into())))
    }

    /// What is wrong with the flags that check passes, if anything is.
    fn refusal(&self) -> Option<&'static str> {
        if !self.validates && self.validation != ValidationOptions::default() {
            Some("the options of validation need '--validate'")
        } else if self.reproducer.is_local && self.reproducer.on_failure.is_none() {
            Some("'--mlir-pass-pipeline-local-reproducer' needs '--mlir-pass-pipeline-crash-reproducer'")
        } else if self.reproducer.runs && !(self.pipelines.is_empty() && self.passes.borrow().is_empty()) {
            Some("'--run-reproducer' takes its passes from the input, and no others")
        } else {
            None
        }
    }

    /// What a reproducer does not hold, though it may be why a pass fails.
    pub fn needed_to_repeat(&self) -> &'static str {
        let is_whole = self.attribute_policies.is_empty() && self.pattern_files.is_empty() && !self.validates;
        if is_whole { "" } else { ", with the same options but for the passes" }
    }

    fn bytecode_options(&self, emits: bool, version: Option<u64>) -> Result<Option<WriteOptions<'static>>, Stop> {
        let refusal = match version.unwrap_or(NEWEST_VERSION) {
            _ if !emits && version.is_some() => "'--emit-bytecode-version' needs '--emit-bytecode'".into(),
            _ if emits && self.printed_analysis.is_some() => "'--print-analysis' needs text, not bytecode".into(),
            version @ ..=NEWEST_VERSION => return Ok(emits.then(|| WriteOptions::default().with_version(version))),
            version => format!("'--emit-bytecode-version' must be from 0 to {NEWEST_VERSION}, not {version}"),
        };
        Err(Stop::Error(refusal))
    }

    pub fn pipeline(&self, registry: &Passes) -> Result<Pipeline, Stop> {
        let leaves_patterns_out = |pipeline: &Pipeline| {
            let applies = |name| ["canonicalize", "apply-patterns"].contains(&name);
            !self.pattern_files.is_empty() && !pipeline.passes().iter().any(|pass| applies(pass.name()))
        };
        match self.given_pipeline(registry, None)? {
            pipeline if !leaves_patterns_out(&pipeline) => Ok(pipeline),
            _ if self.pipelines.is_empty() => self.given_pipeline(registry, Some("apply-patterns")),
            _ => Err(Stop::Error("'--patterns' needs 'canonicalize' or 'apply-patterns' in the pipeline".into())),
        }
    }

    /// `first` goes before the passes that were given as flags.
    fn given_pipeline(&self, registry: &Passes, first: Option<&str>) -> Result<Pipeline, Stop> {
        match (&self.pipelines[..], &self.passes.borrow()[..]) {
            ([], passes) => {
                let mut pipeline = Pipeline::new("builtin.module");
                first.into_iter().try_for_each(|name| pipeline.add_by_name(name, "", registry))?;
                passes.iter().try_for_each(|(name, options)| pipeline.add_by_name(name, options, registry))?;
                Ok(pipeline)
            }
            ([text], []) => Ok(Pipeline::parse(text, registry)?),
            ([_], [(name, _), ..]) => {
                Err(Stop::Error(format!("'--pass-pipeline' and '--{name}' cannot be used together")))
            }
            _ => Err(Stop::Error("'--pass-pipeline' is given twice".into())),
        }
    }
}

/// The flags that say how IR is printed.
#[derive(Default)]
pub(super) struct PrintFlags {
    generic: bool,
    debuginfo: bool,
    local_scope: bool,
    skip_regions: bool,
    elide_elements_above: Option<usize>,
}

impl PrintFlags {
    fn declare<'a>(&'a mut self, flags: &mut CommandLine<'a>) {
        flags.switch("mlir-print-op-generic", "Print every op in the generic form", &mut self.generic);
        flags.switch("mlir-print-debuginfo", "Print locations", &mut self.debuginfo);
        flags.switch("mlir-print-local-scope", "Print no aliases", &mut self.local_scope);
        flags.switch("mlir-print-skip-regions", "Leave out the contents of regions", &mut self.skip_regions);
        flags.value(
            "mlir-elide-elementsattrs-if-larger",
            "N",
            "Leave out constants of more than N elements",
            |count| {
                self.elide_elements_above = Some(count);
            },
        );
    }

    pub fn options(&self) -> PrintOptions {
        PrintOptions::default()
            .with_generic(self.generic)
            .with_debuginfo(self.debuginfo)
            .with_local_scope(self.local_scope)
            .with_skip_regions(self.skip_regions)
            .with_elide_elements_above(self.elide_elements_above)
    }
}
