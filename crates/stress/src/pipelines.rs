//! Random lists of passes.

use fastrand::Rng;

/// Each entry is one or more passes, with `;` between, as they are written on the command line.
const STEPS: &[&str] = &[
    "affine-loop-coalescing",
    "affine-loop-fusion",
    "affine-loop-invariant-code-motion",
    "affine-loop-normalize",
    "affine-loop-tile=tile-size=2",
    "affine-loop-unroll=unroll-factor=2",
    "affine-loop-unroll-jam",
    "affine-parallelize",
    "affine-scalrep",
    "affine-simplify-min-max",
    "affine-simplify-structures",
    "arith-expand",
    "arith-int-range-narrowing=int-bitwidths-supported=8,32",
    "arith-unsigned-when-equivalent",
    "buffer-hoisting",
    "buffer-loop-hoisting",
    "canonicalize",
    "canonicalize",
    "canonicalize",
    "control-flow-sink",
    "convert-linalg-to-loops",
    "convert-tensor-to-linalg",
    "convert-vector-to-scf",
    "cse",
    "eliminate-empty-tensors",
    "expand-strided-metadata",
    "fold-memref-alias-ops",
    "fold-tensor-subset-ops",
    "inline",
    "int-range-optimizations",
    "linalg-fold-unit-extent-dims",
    "linalg-generalize-named-ops;linalg-fuse-elementwise-ops",
    "linalg-specialize-generic-ops",
    "loop-invariant-code-motion",
    "loop-invariant-subset-hoisting",
    "lower-affine",
    "lower-affine;convert-scf-to-cf",
    "lower-vector-to-1d",
    "math-expand-ops",
    "one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops",
    "one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops;buffer-deallocation-pipeline",
    "one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops;convert-linalg-to-affine-loops",
    "remove-dead-values",
    "sccp",
    "scf-for-loop-canonicalization",
    "scf-for-loop-peeling",
    "scf-for-loop-peeling=peel-front",
    "scf-for-to-while",
    "sroa;mem2reg",
];

/// Some passes, each as its name and its options.
pub fn random_passes(rng: &mut Rng, has_script: bool) -> Vec<(&'static str, &'static str)> {
    let steps = (0..rng.usize(1..=5)).map(|_| STEPS[rng.usize(..STEPS.len())]);
    let passes =
        has_script.then_some("transform-interpreter").into_iter().chain(steps.flat_map(|step| step.split(';')));
    passes.map(|pass| pass.split_once('=').unwrap_or((pass, ""))).collect()
}
