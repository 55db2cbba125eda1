//! Generates the typed ops of the `dsp` dialect.

fn main() {
    terrace_irdl_build::generate_against("::terrace::irdl", &["src/dsp/dsp.irdl"]);
}
