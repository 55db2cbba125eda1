use terrace_runtime_base::{Argument, Array, Layout, Utility, scientific};

fn printed(name: &str, argument: Argument) -> String {
    let mut out = Vec::new();
    Utility::named(name).unwrap().call(&[argument], &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn counting(sizes: &[i64]) -> Argument {
    let bytes = (0..sizes.iter().product::<i64>() as i32).flat_map(i32::to_le_bytes).collect();
    Argument::Array(Array::new(16, Layout::row_major(sizes), bytes))
}

#[test]
fn floats_print_as_in_c() {
    let cases = [
        (100000.0, "100000"),
        (999999.5, "1e+06"),
        (0.0001, "0.0001"),
        (0.00001234567, "1.23457e-05"),
        (-0.0, "-0"),
        (1e300, "1e+300"),
        (f64::NEG_INFINITY, "-inf"),
    ];
    for (value, text) in cases {
        assert_eq!(printed("printF64", Argument::Number(value.to_bits())), text);
    }
    assert_eq!(scientific(42.5), "4.250000e+01");
}

#[test]
fn memrefs_print_as_nested_lists() {
    let data = |sizes| printed("printMemrefI32", counting(sizes)).split_once("data = \n").unwrap().1.to_owned();
    assert_eq!(data(&[]), "[0]\n");
    assert_eq!(data(&[2, 0]), "[]\n");
    assert_eq!(data(&[2, 2, 2]), "[[[0,    1], \n  [2,    3]], \n [[4,    5], \n  [6,    7]]]\n");
    assert_eq!(
        printed("_mlir_ciface_printMemref1dI32", counting(&[2])),
        "Memref base@ = 0x10 rank = 1 offset = 0 sizes = [2] strides = [1] data = \n[0,  1]\n"
    );
}

#[test]
fn a_comparison_of_equal_memrefs_finds_nothing() {
    let verify = Utility::named("verifyMemRefI32").unwrap();
    assert_eq!(verify.call(&[counting(&[3]), counting(&[3])], &mut Vec::new()).unwrap(), 0);
}
