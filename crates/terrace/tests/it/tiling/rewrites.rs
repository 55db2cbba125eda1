//! Padding, packing, promotion and the other rewrites of single ops.

use super::extensions::transformed;
use super::{CONVOLUTIONS, Kernel, MATMULS, ROW_MAXIMA, step};

const BUFFERIZE: &str = "%module = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
    {bufferize_function_boundaries = true} : (!h) -> !h\n";

#[test]
fn a_reduction_is_split_in_each_way() {
    for kernel in [MATMULS[0], ROW_MAXIMA] {
        for options in ["", ", insert_split_dimension = 1", ", inner_parallel", ", use_scaling_algorithm, use_alloc"] {
            kernel.check(&step(&format!("split_reduction %t {{split_factor = 3{options}}}"), 4));
        }
        kernel.check_refused(&step("split_reduction %t {split_factor = 5}", 4), "divides");
    }
}

#[test]
fn padding_makes_tiles_static() {
    for kernel in MATMULS {
        kernel.check(&step("pad %t pad_to_multiple_of [4, 5] {padding_dimensions = [0, 2]}", 3));
        let tiled = step("tile_using_for %t tile_sizes [4, 2, 5]", 4);
        let padded = r#"%y:3 = transform.structured.pad %x#0 {padding_dimensions = [0, 1, 2],
            copy_back_op = "linalg.copy"} : (!h) -> (!h, !h, !h)"#;
        let text = kernel.check(&(tiled + padded));
        let product = text.lines().find(|line| line.contains("linalg.matmul")).unwrap();
        assert!(product.contains("tensor<4x5x") && !product.contains('?'), "{text}");
        let wrong =
            "pad %t pad_to_multiple_of [4] {padding_dimensions = [0], padding_values = [0 : i8, 0 : i8, 0 : i8]}";
        kernel.check_refused(&step(wrong, 3), "cannot fill");
    }
    for kernel in CONVOLUTIONS {
        kernel.check(&step("pad %t pad_to_multiple_of [3, 4, 4] {padding_dimensions = [1, 2, 4]}", 3));
    }
}

#[test]
fn packing_pads_only_where_zeros_do_no_harm() {
    let transposed = "%u = transform.get_consumers_of_result %x#0[0] : (!h) -> !h
        %y:3 = transform.structured.pack_transpose %u with_compute_op(%x#0) outer_perm = [1, 0] inner_perm = [1, 0]
            : (!h, !h) -> (!h, !h, !h)
        %p = transform.get_producer_of_operand %y#0[0] : (!h) -> !h
        %z:3 = transform.structured.pack_transpose %p with_compute_op(%y#0) inner_perm = [1, 0]
            : (!h, !h) -> (!h, !h, !h)";
    for kernel in MATMULS {
        kernel.check(&(step("pack %t packed_sizes = [2, 3, 5]", 1) + transposed));
    }
    CONVOLUTIONS[0].check(&step("pack %t packed_sizes = [0, 0, 0, 2, 0, 0, 3]", 1));
    CONVOLUTIONS[0].check_refused(&step("pack %t packed_sizes = [0, 2, 0, 0, 0, 0, 0]", 1), "cannot pack loop 1");
    ROW_MAXIMA.check(&step("pack %t packed_sizes = [2, 4]", 1));
    ROW_MAXIMA.check_refused(&step("pack %t packed_sizes = [0, 5]", 1), "would count the zeros");
}

#[test]
fn tiles_of_buffers_are_promoted() {
    for options in
        ["", "use_full_tiles_by_default, alignment = 32", "use_original_subview_size, operands_to_promote = [2]"]
    {
        let steps = format!(
            r#"{BUFFERIZE}%m = transform.structured.match ops{{["linalg.matmul"]}} in %module : (!h) -> !h
            {}%y = transform.structured.promote %x#0 {{{options}}} : (!h) -> !h"#,
            step("tile_using_for %m tile_sizes [4, 2, 5]", 4)
        );
        MATMULS.into_iter().for_each(|kernel| assert!(kernel.check(&steps).contains("memref.view")));
    }
}

fn window_op(name: &str) -> String {
    format!(
        "%r = linalg.{name} {{target, strides = dense<[2, 3]> : tensor<2xi64>,
            dilations = dense<[1, 2]> : tensor<2xi64>}} ins(%a, %b : !a, !b) outs(%c : !c) -> !r"
    )
}

#[test]
fn convolutions_become_products() {
    for (name, [image, filter, output]) in [
        ("conv_2d_nhwc_hwcf", ["2x7x9x2xi8", "3x2x2x4xi16", "2x3x3x4xi32"]),
        ("conv_2d_nhwc_fhwc", ["1x7x6x2xf32", "4x3x2x2xf32", "1x3x2x4xf32"]),
        ("conv_2d_nchw_fchw", ["2x2x7x6xi8", "4x2x3x2xi32", "2x4x3x2xi32"]),
        ("depthwise_conv_2d_nhwc_hwc", ["1x7x6x4xf32", "3x2x4xf32", "1x3x2x4xf32"]),
    ] {
        Kernel { types: &[image, filter, output, output], body: &window_op(name) }
            .check(&step("convert_conv2d_to_img2col %t", 2));
    }
    let mixed = "func.func @kernel(%a: tensor<1x7x6x2xcomplex<f32>>, %b: tensor<3x2x2x4xf16>, %c: !c) -> !c {
        %r = linalg.conv_2d_nhwc_hwcf {target} ins(%a, %b : tensor<1x7x6x2xcomplex<f32>>, tensor<3x2x2x4xf16>)
            outs(%c : !c) -> !c
        return %r : !c
      }"
    .replace("!c", "tensor<1x5x5x4xcomplex<f32>>");
    let text = transformed(&mixed, &step("convert_conv2d_to_img2col %t", 2)).unwrap();
    assert!(text.contains("complex.create") && text.contains("complex.mul"), "{text}");
    CONVOLUTIONS[1].check_refused(&step("convert_conv2d_to_img2col %t", 2), "static sizes");
}

#[test]
fn flat_windows_lose_a_dimension() {
    for (name, [image, filter, output]) in [
        ("conv_2d_nhwc_hwcf", ["2x2x?9x2xi32", "1x2x2x4xi32", "2x1x?3x4xi32"]),
        ("conv_2d_nchw_fchw", ["2x2x7x1xi32", "4x2x3x1xi32", "2x4x3x1xi32"]),
        ("depthwise_conv_2d_nhwc_hwc", ["1x1x6x4xf32", "1x2x4xf32", "1x1x2x4xf32"]),
        ("pooling_nchw_max", ["2x2x7x1xf32", "3x1xf32", "2x2x3x1xf32"]),
    ] {
        Kernel { types: &[image, filter, output, output], body: &window_op(name) }.check(&step("decompose %t", 1));
    }
    CONVOLUTIONS[0].check_refused(&step("decompose %t", 1), "no axis");
}

const FRAME: Kernel = Kernel {
    types: &["?3x4xi32", "?6x5xi32"],
    body: "%r = tensor.pad %a low[1, 0] high[2, 1] {
        ^bb0(%i: index, %j: index):
          %difference = arith.subi %i, %j : index
          %border = arith.index_cast %difference : index to i32
          tensor.yield %border : i32
        } {target} : !a to !r",
};

#[test]
fn new_tensors_get_destinations() {
    let listed = "%one = arith.constant 1 : i32
        %two = arith.constant 2 : i32
        %r = tensor.from_elements %one, %two, %two, %one, %one, %one {target} : !r";
    for kernel in [FRAME, Kernel { types: &["2x3xi32"], body: listed }] {
        kernel.check(&step("rewrite_in_destination_passing_style %t", 1));
    }
}

#[test]
fn results_get_buffers_of_their_own() {
    for options in ["", r#"memcpy_op = "linalg.copy""#, r#"memcpy_op = "memref.copy""#] {
        let allocate = format!("%buffer, %new = transform.structured.bufferize_to_allocation %t {{{options}}} : !h\n");
        for kernel in [FRAME, MATMULS[1], ROW_MAXIMA] {
            assert!(kernel.check(&allocate).contains("memref.alloc"));
            assert!(!kernel.check(&format!("{allocate}{BUFFERIZE}")).contains("tensor<"));
        }
    }
}
