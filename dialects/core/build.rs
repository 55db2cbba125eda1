//! Generates the typed ops of each dialect from its IRDL file.

fn main() {
    terrace_irdl_build::generate_built_in(&[
        "src/affine/affine.irdl",
        "src/assume/assume.irdl",
        "src/memref/memref.irdl",
        "src/probes/test.irdl",
        "src/scf/scf.irdl",
        "src/tensor/tensor.irdl",
    ]);
}
