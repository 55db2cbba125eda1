//! Generates the typed ops of the dialect from its IRDL file.

fn main() {
    terrace_irdl_build::generate(&["src/llvm/llvm.irdl"]);
}
