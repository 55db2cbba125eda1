//! Coalescing, peeling, jamming and fusing loops.

use super::{Kernel, MATMULS, step};

const CONSTANTS: &str = "%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index\n";
const OUTER_LOOP: &str = r#"%for = transform.cast %x#1 : !h to !transform.op<"scf.for">"#;

#[test]
fn loops_over_tiles_are_coalesced_and_peeled() {
    for kernel in MATMULS {
        let tiled = step("tile_using_for %t tile_sizes [2, 3, 5]", 4) + OUTER_LOOP;
        let text = kernel.check(&format!(r#"{tiled} %y = transform.loop.coalesce %x#1 : (!h) -> !h"#));
        assert_eq!(text.matches("scf.for").count(), 1);
        let text = kernel
            .check(&format!(r#"{tiled} %y:2 = transform.loop.peel %for : (!transform.op<"scf.for">) -> (!h, !h)"#));
        assert_eq!(text.matches("affine.min").count(), 4, "{text}");
    }
}

#[test]
fn a_coalesced_nest_of_backward_ranges_stays_empty() {
    let body = format!(
        "{CONSTANTS}%end = tensor.dim %a, %c0 : !a
        %r = scf.for %i = %c4 to %end step %c1 iter_args(%outer = %a) -> !a {{
          %next = scf.for %j = %c4 to %end step %c1 iter_args(%inner = %outer) -> !a {{
            %sum = linalg.add ins(%inner, %a : !a, !a) outs(%inner : !a) -> !a
            scf.yield %sum : !a
          }}
          scf.yield %next : !a
        }} {{target}}"
    );
    for ty in ["?2xi32", "?7xi32"] {
        Kernel { types: &[ty, ty], body: &body }.check("%y = transform.loop.coalesce %t : (!h) -> !h");
    }
}

#[test]
fn inner_loops_are_jammed_if_the_outer_iterations_are_independent() {
    let body = |row: &str| {
        format!(
            "{CONSTANTS}%zero = arith.constant 0 : i32
            %sums = memref.alloc() : memref<4xi32>
            linalg.fill ins(%zero : i32) outs(%sums : memref<4xi32>)
            scf.for %i = %c0 to %c4 step %c1 {{
              %start = memref.load %sums[{row}] : memref<4xi32>
              %sum = scf.for %j = %c0 to %c2 step %c1 iter_args(%so_far = %start) -> i32 {{
                %x = tensor.extract %a[%i, %j] : !a
                %next = arith.addi %so_far, %x : i32
                scf.yield %next : i32
              }}
              memref.store %sum, %sums[%i] : memref<4xi32>
            }} {{target}}
            %r = bufferization.to_tensor %sums restrict : memref<4xi32> to !r"
        )
    };
    let (types, jam) = (&["4x2xi32", "4xi32"], "transform.loop.unroll_and_jam %t {factor = 2} : !h");
    assert_eq!(Kernel { types, body: &body("%i") }.check(jam).matches("scf.for").count(), 2);
    Kernel { types, body: &body("%c0") }.check_refused(jam, "failed to unroll");
}

#[test]
fn parallel_siblings_are_fused() {
    let body = "%sum = linalg.add {target} ins(%a, %b : !a, !b) outs(%a : !a) -> !a
        %product = linalg.mul {target} ins(%a, %b : !a, !b) outs(%b : !b) -> !b
        %r = linalg.sub ins(%sum, %product : !a, !b) outs(%a : !a) -> !r";
    let steps = step("tile_using_forall %t tile_sizes [3]", 2)
        + "%first, %second = transform.split_handle %x#1 : (!h) -> (!h, !h)
        %y = transform.loop.fuse_sibling %first into %second : (!h, !h) -> !h";
    assert_eq!(Kernel { types: &["7xi32"; 3], body }.check(&steps).matches("scf.forall (").count(), 1);
}
