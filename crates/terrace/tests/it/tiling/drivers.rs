//! Tiling, splitting and fusion.

use super::{CONVOLUTIONS, Kernel, MATMULS, ROW_MAXIMA, step};

fn loops_in(sizes: &str) -> usize {
    sizes.split(", ").filter(|&size| size != "0").count()
}

fn tile(sizes: &str) -> String {
    step(&format!("tile_using_for %t tile_sizes [{sizes}]"), 1 + loops_in(sizes))
}

fn in_parallel(amounts: &str) -> String {
    step(&format!("tile_using_forall %t {amounts}"), 2)
}

fn fuse(sizes: &str, attributes: &str) -> String {
    step(&format!("fuse %t tile_sizes [{sizes}] {attributes}"), 1 + loops_in(sizes))
}

#[test]
fn structured_ops_are_tiled_in_any_order_and_in_parallel() {
    for kernel in MATMULS {
        kernel.check(&tile("2, 3, 5"));
        kernel.check(&step("tile_using_for %t tile_sizes [4, 0, 100] interchange = [2, 1, 0]", 3));
        kernel.check(&in_parallel("tile_sizes [3, 2]"));
        kernel.check(&in_parallel("num_threads [3, 4]"));
        kernel.check(&in_parallel("num_threads [20]"));
        kernel.check_refused(&in_parallel("tile_sizes [0, 0, 4]"), "cannot run in parallel");
        kernel.check_refused(&tile("1, 1, 1, 1"), "has 3 loops");
        kernel.check_refused(&tile("-2"), "negative");
    }
    for kernel in CONVOLUTIONS {
        kernel.check(&tile("0, 3, 2, 2, 2, 1"));
        kernel.check(&in_parallel("num_threads [0, 3, 9]"));
    }
    ROW_MAXIMA.check(&tile("2, 5"));
    MATMULS[0].check(
        &(tile("4, 4, 4")
            + "%y:4 = transform.structured.tile_using_for %x#0 tile_sizes [2, 2, 2] : (!h) -> (!h, !h, !h, !h)"),
    );
}

#[test]
fn a_loop_is_split_at_any_point() {
    for kernel in [MATMULS[0], MATMULS[1], ROW_MAXIMA] {
        kernel.check("%x = transform.structured.split %t after 3 {dimension = 0} : !h");
        kernel.check("%x = transform.structured.split %t after 4 {dimension = 1} : !h");
    }
    MATMULS[1].check("%x = transform.structured.split %t after 50 {dimension = 2} : !h");
}

/// r[i] = a[INDEX]
fn gather(index: &str) -> String {
    format!(
        r#"%r = linalg.generic {{indexing_maps = [affine_map<(i) -> ({index})>, affine_map<(i) -> (i)>],
            iterator_types = ["parallel"]}} ins(%a : !a) outs(%b : !b) attrs = {{target}} {{
          ^bb0(%x: i32, %old: i32):
            linalg.yield %x : i32
          }} -> !r"#
    )
}

#[test]
fn indices_with_divisions_are_tiled_rightly_or_refused() {
    let indices = ["i floordiv 4", "i mod 4", "(i + 1) ceildiv 2 + 3", "i floordiv 4 + (i mod 2) * 3"];
    for (index, types) in
        indices.into_iter().zip([["24xi32", "22xi32", "22xi32"], ["?24xi32", "?22xi32", "?22xi32"]].iter().cycle())
    {
        let kernel = Kernel { types, body: &gather(index) };
        kernel.check(&tile("8"));
        kernel.check(&in_parallel("tile_sizes [4]"));
        kernel.check_refused(&tile("3"), "does not move forward evenly");
    }
    let reversed = Kernel { types: &["8xi32", "8xi32", "8xi32"], body: &gather("7 - i") };
    reversed.check_refused(&tile("4"), "does not move forward evenly");
    Kernel { types: &["20xi32", "7xi32", "7xi32"], body: &gather("2 * i + 5") }.check(&tile("3"));
}

#[test]
fn reductions_are_spread_over_accumulators() {
    for kernel in MATMULS {
        kernel.check(&step("tile_reduction_using_for %t by tile_sizes = [0, 0, 5]", 4));
        kernel.check(&step("tile_reduction_using_for %t by tile_sizes = [3, 0, 20]", 4));
        kernel.check(&step("tile_reduction_using_forall %t by num_threads = [0, 2, 5]", 4));
        kernel.check(&step("tile_reduction_using_forall %t by tile_sizes = [0, 0, 5]", 4));
    }
    ROW_MAXIMA.check(&step("tile_reduction_using_for %t by tile_sizes = [0, 5]", 4));
    ROW_MAXIMA.check(&step("tile_reduction_using_forall %t by num_threads = [0, 7]", 4));
    CONVOLUTIONS[0]
        .check(&step("tile_reduction_using_for %t reduction_dims = [6, 4] by tile_sizes = [0, 0, 0, 0, 2, 1, 2]", 4));
    let mixed = Kernel { types: &["?5x12xi32", "5xi32", "5xi32"], ..ROW_MAXIMA };
    mixed.check(&step("tile_reduction_using_for %t by tile_sizes = [0, 5]", 4));
    let subtracting = Kernel { body: &ROW_MAXIMA.body.replace("maxsi", "subi"), ..ROW_MAXIMA };
    subtracting.check_refused(&step("tile_reduction_using_for %t by tile_sizes = [0, 5]", 4), "associative");
}

#[test]
fn padding_is_tiled() {
    let body = "%nine = arith.constant 9 : i32
        %r = tensor.pad %a low[4, 0] high[5, 3] {
        ^bb0(%i: index, %j: index):
          tensor.yield %nine : i32
        } {target} : !a to !r";
    for types in [["3x4xi32", "12x7xi32"], ["?3x?4xi32", "?12x?7xi32"]] {
        let kernel = Kernel { types: &types, body };
        kernel.check(&tile("2, 3"));
        kernel.check(&tile("5"));
        kernel.check(&in_parallel("num_threads [5, 9]"));
    }
}

#[test]
fn packing_and_unpacking_are_tiled() {
    let layout = "outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 3] into %b {target} : !a -> !b";
    let pack = format!("%nine = arith.constant 9 : i32 %r = linalg.pack %a padding_value(%nine : i32) {layout}");
    let unpack = format!("%r = linalg.unpack %a {layout}");
    for (plain, packed) in [("10x11xi32", "4x3x4x3xi32"), ("?10x?11xi32", "?4x?3x4x3xi32")] {
        let kernel = Kernel { types: &[plain, packed, packed], body: &pack };
        kernel.check(&tile("3, 2"));
        kernel.check(&in_parallel("num_threads [3, 7]"));
        let kernel = Kernel { types: &[packed, plain, plain], body: &unpack };
        ["8, 3", "3, 5", "4, 2", "0, 1"].into_iter().for_each(|sizes| _ = kernel.check(&tile(sizes)));
        kernel.check(&in_parallel("num_threads [3, 7]"));
    }
}

#[test]
fn softmax_keeps_its_rows_whole() {
    let body = "%r = linalg.softmax {target} dimension(1) ins(%a : !a) outs(%b : !b) -> !r";
    for ty in ["5x4x3xf32", "?5x?4x?3xf32"] {
        let kernel = Kernel { types: &[ty; 3], body };
        kernel.check(&tile("2, 0, 2"));
        kernel.check_refused(&tile("2, 2"), "cannot be cut");
    }
}

#[test]
fn winograd_steps_keep_their_windows_whole() {
    let steps = [
        ("filter", ["3x3x3x2xf32", "4x4x2x3xf32"], "2, 0, 0, 1", "0, 1"),
        ("input", ["2x8x6x2xf32", "4x4x3x2x2x2xf32"], "0, 0, 2, 1, 1", "2"),
        ("output", ["4x4x3x2x2x2xf32", "2x6x4x2xf32"], "0, 0, 2, 1, 0, 1", "0, 2"),
    ];
    for (name, [source, dest], sizes, within_windows) in steps {
        let body =
            format!("%r = linalg.winograd_{name}_transform {{target}} fmr(F_2_3) ins(%a : !a) outs(%b : !b) -> !r");
        let kernel = Kernel { types: &[source, dest, dest], body: &body };
        kernel.check(&tile(sizes));
        kernel.check_refused(&tile(within_windows), "whole windows");
    }
}

const LAYER: &str = "%three = arith.constant 3 : i32
    %start = linalg.fill {producer} ins(%three : i32) outs(%c : !c) -> !c
    %square = linalg.mul {producer} ins(%a, %a : !a, !a) outs(%a : !a) -> !a
    %r = linalg.matmul {target} ins(%square, %b : !a, !b) outs(%start : !c) -> !r";
const PRODUCERS: &str = "%p = transform.structured.match attributes {producer} in %root : (!h) -> !h\n";

/// The text of a kernel up to its first loop.
fn before_loops(text: &str) -> &str {
    text.split("scf.for").next().unwrap()
}

#[test]
fn producers_are_fused_unless_an_accumulator_would_start_over() {
    for kernel in MATMULS {
        let types: Vec<String> = kernel.types.iter().map(|ty| ty.replace("f32", "i32")).collect();
        let kernel = Kernel { types: &types.iter().map(String::as_str).collect::<Vec<_>>(), body: LAYER };
        assert!(!before_loops(&kernel.check(&fuse("2, 3", ""))).contains("linalg.fill"));
        let text = kernel.check(&fuse("2, 3, 5", ""));
        assert!(
            before_loops(&text).contains("linalg.fill") && text.rfind("linalg.mul") > text.find("scf.for"),
            "{text}"
        );
        kernel.check(&step("fuse %t tile_sizes [2, 3] {use_forall}", 2));

        let into = |last| {
            format!("%f:2 = transform.structured.fuse_into_containing_op %p into %x#{last} : (!h, !h) -> (!h, !h)")
        };
        let text = kernel.check(&format!("{PRODUCERS}{}{}", in_parallel("num_threads [3, 2]"), into(1)));
        assert!(text.rfind("linalg.fill") > text.find("scf.forall"), "{text}");
        kernel.check(&format!("{PRODUCERS}{}{}", tile("2, 3"), into(1)));
        let (mut ir, module) = crate::load(&kernel.program(&format!("{PRODUCERS}{}{}", tile("2, 0, 5"), into(1))));
        assert!(super::interpret_script(&mut ir, module).unwrap_err().contains("each element once"));
    }
}

#[test]
fn a_fused_producer_is_only_yielded_if_the_loop_computes_all_of_it() {
    let body = |threads: usize| {
        format!(
            r#"%sum = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                iterator_types = ["parallel"]}} ins(%a : !a) outs(%b : !b) attrs = {{producer}} {{
              ^bb0(%x: i32, %y: i32):
                %z = arith.addi %x, %y : i32
                linalg.yield %z : i32
              }} -> !r
            %copy = scf.forall (%i) = (0) to ({threads}) step (2) shared_outs(%out = %a) -> !r {{
              %part = tensor.extract_slice %sum[%i] [2] [1] : !r to tensor<2xi32>
              scf.forall.in_parallel {{
                tensor.parallel_insert_slice %part into %out[%i] [2] [1] : tensor<2xi32> into !r
              }}
            }} {{target}}
            %r = linalg.mul ins(%copy, %sum : !r, !r) outs(%a : !a) -> !r"#
        )
    };
    let steps =
        format!("{PRODUCERS}%f:2 = transform.structured.fuse_into_containing_op %p into %t : (!h, !h) -> (!h, !h)");
    for (threads, writes) in [(8, 2), (6, 1)] {
        let text = Kernel { types: &["8xi32"; 3], body: &body(threads) }.check(&steps);
        assert_eq!(text.matches("parallel_insert_slice").count(), writes, "{text}");
    }
}

#[test]
fn fusion_crosses_slices_and_reshapes() {
    let body = "%square = linalg.mul ins(%a, %a : !a, !a) outs(%a : !a) -> !a
        %part = tensor.extract_slice %square[1, 0, 0] [3, 1, 24] [1, 1, 1] : !a to tensor<3x1x24xi32>
        %flat = tensor.collapse_shape %part [[0, 1], [2]] : tensor<3x1x24xi32> into tensor<3x24xi32>
        %cube = tensor.expand_shape %flat [[0], [1, 2]] output_shape [3, 4, 6] : tensor<3x24xi32> into !b
        %r = linalg.add {target} ins(%cube, %b : !b, !b) outs(%b : !b) -> !r";
    let kernel = Kernel { types: &["5x1x24xi32", "3x4x6xi32", "3x4x6xi32"], body };
    for (sizes, crosses) in [("2, 3", true), ("1, 1, 4", true), ("1, 2, 3", false)] {
        let text = kernel.check(&fuse(sizes, "{apply_cleanup}"));
        assert_eq!(before_loops(&text).contains("linalg.mul"), !crosses, "{text}");
    }
}
