//! Generates the typed ops of each dialect from its IRDL file.

fn main() {
    terrace_irdl_build::generate_built_in(&["src/stablehlo/stablehlo.irdl", "src/chlo/chlo.irdl"]);
}
