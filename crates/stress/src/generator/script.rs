//! Transform scripts that tile, vectorize and lower the linalg ops of a program.

use super::Generator;

const HANDLE: &str = "!transform.any_op";
const PATTERNS: &[&str] = &[
    "canonicalization",
    "tensor.fold_tensor_subset_ops_into_vector_transfers",
    "vector.cast_away_vector_leading_one_dim",
    "vector.lower_broadcast",
    "vector.lower_contraction lowering_strategy = dot",
    "vector.lower_contraction lowering_strategy = outerproduct",
    "vector.lower_contraction lowering_strategy = parallelarith",
    "vector.lower_masked_transfers",
    "vector.lower_masks",
    "vector.lower_multi_reduction",
    "vector.lower_multi_reduction lowering_strategy = innerreduction",
    "vector.lower_outerproduct",
    "vector.lower_shape_cast",
    "vector.lower_transpose",
    "vector.lower_transpose lowering_strategy = shuffle_1d",
    "vector.reduction_to_contract",
    "vector.transfer_permutation_patterns",
];

impl Generator {
    /// A step that does not apply is passed over.
    pub(super) fn script(&mut self) {
        self.line("module attributes {transform.with_named_sequence} {");
        self.line(format_args!("transform.named_sequence @__transform_main(%root: {HANDLE}) {{"));
        for _ in 0..self.rng.usize(1..=4) {
            let (targets, step) = self.step();
            self.line(format_args!(
                "transform.sequence %root : {HANDLE} failures(suppress) {{\n^bb0(%scope: {HANDLE}):"
            ));
            self.line(format_args!("  %ops = transform.structured.match {targets} in %scope : ({HANDLE}) -> {HANDLE}"));
            self.line(format_args!("  {step}\n}}"));
        }
        self.line("transform.yield\n}\n}");
    }

    /// The ops to match, and what to do to them.
    fn step(&mut self) -> (&'static str, String) {
        let (structured, functions) = ("interface{LinalgOp}", "ops{[\"func.func\"]}");
        match self.rng.u8(..7) {
            0 | 1 => {
                let (sizes, kind) = (self.pick(&["[2]", "[3]", "[0, 2]", "[1]"]), self.pick(&["for", "for", "forall"]));
                let targets = if kind == "for" { structured } else { "ops{[\"linalg.fill\", \"linalg.transpose\"]}" };
                (
                    targets,
                    format!(
                        "%tiled:2 = transform.structured.tile_using_{kind} %ops tile_sizes {sizes} \
                         : ({HANDLE}) -> ({HANDLE}, {HANDLE})"
                    ),
                )
            }
            2 => {
                let sizes = self.pick(&["", "vector_sizes [8]", "vector_sizes [6, 6]", "vector_sizes [6, 4, 6]"]);
                (structured, format!("transform.structured.vectorize %ops {sizes} : {HANDLE}"))
            }
            3 => {
                let options = self.pick(&["", "{vectorize_padding}"]);
                (
                    functions,
                    format!(
                        "%done = transform.structured.vectorize_children_and_apply_patterns %ops {options} \
                         : ({HANDLE}) -> {HANDLE}"
                    ),
                )
            }
            _ => {
                let patterns = self.pick(PATTERNS);
                (
                    functions,
                    format!("transform.apply_patterns to %ops {{ transform.apply_patterns.{patterns} }} : {HANDLE}"),
                )
            }
        }
    }
}
