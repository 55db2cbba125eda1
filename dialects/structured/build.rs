//! Generates the typed ops of each dialect from its IRDL file.

fn main() {
    terrace_irdl_build::generate_built_in(&[
        "src/complex/complex.irdl",
        "src/ml_program/ml_program.irdl",
        "src/vector/vector.irdl",
    ]);
}
