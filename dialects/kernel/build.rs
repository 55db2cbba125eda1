//! Generates the typed ops of the dialect from its IRDL file.

fn main() {
    terrace_irdl_build::generate_built_in(&["src/kernel/kernel.irdl"]);
}
