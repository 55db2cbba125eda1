//! Generates the typed ops of the `dsp` dialect.

fn main() {
    terrace_irdl_build::generate(&["src/dsp/dsp.irdl"]);
}
