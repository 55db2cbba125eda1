//! What can be chosen about one-shot bufferization.

use terrace_ir::{Ir, Op};
use terrace_passes::Options;

/// The layout of a buffer that nothing else decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutChoice {
    /// Row-major, without gaps.
    Identity,
    /// Any offset and any strides.
    Dynamic,
    /// For the result of a function, that of what it returns; otherwise dynamic.
    Inferred,
}

/// The order in which operands get their chance to stay in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heuristic {
    /// Last op first.
    BottomUp,
    /// First op first.
    TopDown,
    /// First the ops that lead to a terminator, then the rest, both last op first.
    FromTerminators,
}

/// Where a buffer goes if no other buffer decides that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultSpace {
    /// In the default memory space.
    Default,
    /// In the memory space that is the encoding of the tensor.
    Encoding,
    /// Nowhere: it is an error.
    Refused,
}

/// The options of [`one_shot_bufferize`](super::one_shot_bufferize). The default is that of the pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OneShotOptions {
    /// Whether the signatures of functions, and calls, are bufferized.
    pub function_boundaries: bool,
    /// The layouts in those signatures.
    pub boundary_layout: LayoutChoice,
    /// The layout of a tensor that comes from an op that is not bufferized.
    pub unknown_layout: LayoutChoice,
    /// Whether ops that cannot be bufferized may stay.
    pub allows_unknown_ops: bool,
    /// If not empty, only ops of these dialects are bufferized.
    pub dialects: Vec<String>,
    /// Whether a loop may yield another buffer than it was given.
    pub allows_new_buffers_from_loops: bool,
    /// Whether every write goes to a copy, without analysis.
    pub copies_before_writes: bool,
    /// The functions in which every write does.
    pub unanalyzed_functions: Vec<String>,
    /// Whether the iterations of a parallel region get copies of what they all write.
    pub checks_parallel_regions: bool,
    /// The order of the analysis.
    pub heuristic: Heuristic,
    /// The memory space of new buffers.
    pub default_space: DefaultSpace,
    /// The alignment of new buffers in bytes, or 0 for none.
    pub alignment: u32,
    /// Whether the decisions are written on the ops as attributes, instead of being carried out.
    pub analysis_only: bool,
    /// Whether those attributes include the conflicts.
    pub prints_conflicts: bool,
    /// Whether they include the alias sets.
    pub dumps_alias_sets: bool,
    /// Whether a remark explains each copy.
    pub explains_copies: bool,
}

impl Default for OneShotOptions {
    fn default() -> Self {
        Self {
            function_boundaries: false,
            boundary_layout: LayoutChoice::Inferred,
            unknown_layout: LayoutChoice::Dynamic,
            allows_unknown_ops: false,
            dialects: Vec::new(),
            allows_new_buffers_from_loops: false,
            copies_before_writes: false,
            unanalyzed_functions: Vec::new(),
            checks_parallel_regions: true,
            heuristic: Heuristic::BottomUp,
            default_space: DefaultSpace::Default,
            alignment: 64,
            analysis_only: false,
            prints_conflicts: false,
            dumps_alias_sets: false,
            explains_copies: false,
        }
    }
}

impl OneShotOptions {
    pub(crate) fn read(given: &mut Options) -> Self {
        let identity = ("identity-layout-map", LayoutChoice::Identity);
        let dynamic = ("fully-dynamic-layout-map", LayoutChoice::Dynamic);
        let boundary_layouts = [("infer-layout-map", LayoutChoice::Inferred), identity, dynamic];
        let heuristics = [
            ("bottom-up", Heuristic::BottomUp),
            ("top-down", Heuristic::TopDown),
            ("bottom-up-from-terminators", Heuristic::FromTerminators),
        ];
        let options = Self {
            function_boundaries: given.get("bufferize-function-boundaries", false, "Bufferize signatures and calls"),
            boundary_layout: given.choice("function-boundary-type-conversion", &boundary_layouts, "Their layouts"),
            unknown_layout: given.choice(
                "unknown-type-conversion",
                &[dynamic, identity],
                "The layout of other tensors",
            ),
            allows_unknown_ops: given.get("allow-unknown-ops", false, "Leave ops that cannot be bufferized"),
            dialects: given.get("dialect-filter", Vec::new(), "Bufferize only the ops of these dialects"),
            allows_new_buffers_from_loops: given.get(
                "allow-return-allocs-from-loops",
                false,
                "Let loops change buffers",
            ),
            copies_before_writes: given.get("copy-before-write", false, "Copy at every write, without analysis"),
            unanalyzed_functions: given.get("no-analysis-func-filter", Vec::new(), "Do so in these functions"),
            checks_parallel_regions: given.get(
                "check-parallel-regions",
                true,
                "Give parallel writers their own copies",
            ),
            heuristic: given.choice("analysis-heuristic", &heuristics, "The order in which ops are decided"),
            default_space: read_default_space(given),
            alignment: given.get("buffer-alignment", 64, "The alignment of new buffers, in bytes"),
            analysis_only: given.get("test-analysis-only", false, "Only annotate the ops with the decisions"),
            prints_conflicts: given.get("print-conflicts", false, "Annotate the conflicts too"),
            dumps_alias_sets: given.get("dump-alias-sets", false, "Annotate the alias sets too"),
            explains_copies: given.get("explain-copies", false, "Emit a remark for each copy"),
        };
        if options.analysis_only && options.copies_before_writes {
            given.reject("'copy-before-write' skips the analysis that 'test-analysis-only' asks for");
        } else if !options.analysis_only && (options.prints_conflicts || options.dumps_alias_sets) {
            given.reject("'print-conflicts' and 'dump-alias-sets' need 'test-analysis-only'");
        } else if options.alignment != 0 && !options.alignment.is_power_of_two() {
            given.reject("'buffer-alignment' must be 0 or a power of two");
        }
        options
    }

    /// Whether `op` is to be bufferized, if it can be.
    pub(crate) fn includes(&self, ir: &Ir, op: Op) -> bool {
        self.includes_dialect(op.def(ir).dialect().as_str())
    }

    pub(crate) fn includes_dialect(&self, dialect: &str) -> bool {
        (self.function_boundaries || dialect != "func")
            && (self.dialects.is_empty() || self.dialects.iter().any(|included| included == dialect))
    }
}

fn read_default_space(given: &mut Options) -> DefaultSpace {
    let is_refused = given.get("must-infer-memory-space", false, "Fail where nothing decides a memory space");
    let is_encoding = given.get("use-encoding-for-memory-space", false, "Take a tensor's encoding as its memory space");
    if is_refused && is_encoding {
        given.reject("'must-infer-memory-space' and 'use-encoding-for-memory-space' exclude each other");
    }
    match (is_refused, is_encoding) {
        (true, _) => DefaultSpace::Refused,
        (_, true) => DefaultSpace::Encoding,
        _ => DefaultSpace::Default,
    }
}
