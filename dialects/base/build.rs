//! Generates the typed ops of each dialect from its IRDL file.

fn main() {
    terrace_irdl_build::generate_built_in(&[
        "src/arith/arith.irdl",
        "src/builtin/builtin.irdl",
        "src/cf/cf.irdl",
        "src/dlti/dlti.irdl",
        "src/func/func.irdl",
        "src/index/index.irdl",
        "src/math/math.irdl",
        "src/ub/ub.irdl",
    ]);
}
