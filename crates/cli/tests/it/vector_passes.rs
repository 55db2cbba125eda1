//! Vector passes leave what a program prints as it is.

use crate::loop_passes::printed_after;

#[test]
fn lowerings_keep_the_results() {
    let printed_after = |passes: &str| printed_after("vector-lowering/same-results.mlir", passes);
    let expected = printed_after("cse");
    for passes in [
        "lower-vector-to-1d",
        "func.func(lower-vector-mask),convert-vector-to-scf",
        "convert-vector-to-scf{full-unroll}",
        "func.func(lower-vector-multi-reduction)",
        "func.func(lower-vector-multi-reduction{lowering-strategy=inner-reduction})",
    ] {
        assert_eq!(printed_after(passes), expected, "after {passes}");
    }
}
