//! What structured ops tell the passes that work on them.

use terrace_dialects_linalg::linalg::{ContractionDims, ConvolutionDims, StructuredOp};
use terrace_ir::{Context, DYNAMIC, Ir, verify};
use terrace_text::{Source, parse};

/// Parses `op`, which works on `%a`, `%b` and `%c` of these shapes.
fn structured(op: &str, shapes: [&str; 3]) -> (Ir, StructuredOp) {
    let mut context = Context::new();
    for &dialect in terrace_dialects_base::DIALECTS.iter().chain(terrace_dialects_linalg::DIALECTS) {
        context.register(dialect);
    }
    let [a, b, c] = shapes.map(|shape| format!("memref<{shape}xf32>"));
    let text =
        format!("func.func @f(%a: {a}, %b: {b}, %c: {c}) {{ {op} ins(%a, %b : {a}, {b}) outs(%c : {c}) return }}");
    let mut ir = Ir::new(context);
    let module = parse(&mut ir, Source::new(&text, "test.mlir")).unwrap();
    verify(&ir, module).unwrap();
    let op = module.walk(&ir).find_map(|op| StructuredOp::of(&ir, op)).unwrap();
    (ir, op)
}

#[test]
fn a_batched_product_of_tiles_has_two_loops_in_each_role() {
    let (ir, op) = structured("linalg.batch_mmt4d", ["2x?x5x6x8", "2x4x5x7x8", "2x?x4x6x7"]);
    let ContractionDims { batch, m, n, k, .. } = ContractionDims::of(&ir, op).unwrap();
    assert_eq!([&batch[..], &m, &n, &k], [&[0][..], &[1, 4], &[2, 5], &[3, 6]]);
    assert_eq!(op.static_loop_sizes(&ir)[..], [2, DYNAMIC, 4, 5, 6, 7, 8]);
    assert_eq!(ConvolutionDims::of(&ir, op), None);
}

#[test]
fn a_grouped_convolution_has_every_role() {
    let op = "linalg.conv_2d_ngchw_gfchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[1, 4]> : tensor<2xi64>}";
    let (ir, op) = structured(op, ["1x2x3x?x?", "2x4x3x3x3", "1x2x4x?x?"]);
    let dims = ConvolutionDims::of(&ir, op).unwrap();
    assert_eq!([&dims.batch[..], &dims.depth, &dims.output_channel, &dims.input_channel], [[0], [1], [2], [5]]);
    assert_eq!([&dims.output_image[..], &dims.filter_loop], [[3, 4], [6, 7]]);
    assert_eq!([&dims.strides[..], &dims.dilations], [[2, 3], [1, 4]]);
    assert!(!op.is_contraction(&ir));
}
