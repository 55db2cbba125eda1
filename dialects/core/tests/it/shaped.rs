//! Builders and type inference of memrefs and tensors.

use terrace_dialects_core::shaped::{self, Reassociation};
use terrace_dialects_core::{memref, tensor};
use terrace_interfaces::{Folded, Slice};
use terrace_ir::{Context, DYNAMIC, Ir, Rewriter, Type, Value, verify};
use terrace_text::Source;

/// Runs `build` on the arguments of a function, and returns the types of the values that it gives. All must verify.
fn built_types(parameters: &str, build: impl FnOnce(&mut Rewriter, &[Value]) -> Vec<Value>) -> Vec<String> {
    let mut context = Context::new();
    for &dialect in terrace_dialects_base::DIALECTS.iter().chain(terrace_dialects_core::DIALECTS) {
        context.register(dialect);
    }
    let (mut ir, text) = (Ir::new(context), format!("func.func @f({parameters}) {{ return }}"));
    let module = terrace_text::parse(&mut ir, Source::new(&text, "test.mlir")).unwrap();
    let terminator = module.walk(&ir).last().unwrap();
    let arguments = terminator.parent_block(&ir).unwrap().arguments(&ir);
    let mut rw = Rewriter::new(&mut ir);
    rw.focus(terminator);
    let values = build(&mut rw, &arguments);
    verify(&rw, module).unwrap();
    values.iter().map(|value| value.ty(&rw).to_string()).collect()
}

/// Row `row`, and every other of `count` columns from the third.
fn row_slice(row: Folded, count: Folded) -> Slice {
    let list = |a, b| [a, b].into_iter().collect();
    let [one, two] = [1, 2].map(Folded::index);
    Slice::new(list(row, two), list(one, count), list(one, two))
}

#[test]
fn memref_builders_infer_layouts() {
    let types = built_types("%a: memref<6x10xf32, 2>, %n: index", |rw, arguments| {
        let (buffer, slice) = (arguments[0], row_slice(Folded::index(3), arguments[1].into()));
        let full = memref::SubView::build(rw, buffer, &slice).result(rw);
        let ty = memref::SubView::infer_reduced_type(buffer.ty(rw), &slice, &[true, false]).unwrap();
        let reduced = memref::SubView::build_as(rw, ty, buffer, &slice);
        assert_eq!(reduced.dropped_dims(rw)[..], [true, false]);
        let sizes = shaped::mixed_sizes(rw, full);
        assert_eq!(sizes[..], *slice.sizes());
        vec![full, reduced.result(rw), memref::Alloc::build(rw, &sizes, Type::i32(), None).memref(rw)]
    });
    let views = ["memref<1x?xf32, strided<[10, 2], offset: 32>, 2>", "memref<?xf32, strided<[2], offset: 32>, 2>"];
    assert_eq!(types, [views[0], views[1], "memref<1x?xi32>"]);
}

#[test]
fn tensor_builders_infer_shapes() {
    let types = built_types("%a: tensor<?x10xf32>, %n: index, %v: f32", |rw, arguments| {
        let (whole, n) = (arguments[0], Folded::Value(arguments[1]));
        let slice = row_slice(n, Folded::index(4));
        let part = tensor::ExtractSlice::build(rw, whole, &slice).result(rw);
        let put_back = tensor::InsertSlice::build(rw, part, whole, &slice).result(rw);
        let (low, high) = ([Folded::index(0), Folded::index(2)], [n, Folded::index(1)]);
        let padded = tensor::Pad::build(rw, None, part, &low, &high, arguments[2]).result(rw);
        let sizes = shaped::mixed_sizes(rw, padded);
        let groups = Reassociation::from_lengths([2]);
        let flat = shaped::collapsed_type(part.ty(rw), &groups).unwrap();
        let empty = tensor::Empty::build(rw, &sizes, Type::i1()).result(rw);
        vec![part, put_back, padded, empty, shaped::collapse(rw, flat, part, &groups)]
    });
    assert_eq!(types, ["tensor<1x4xf32>", "tensor<?x10xf32>", "tensor<?x7xf32>", "tensor<?x7xi1>", "tensor<4xf32>"]);
}

#[test]
fn groups_are_inferred_only_where_the_sizes_leave_no_doubt() {
    const Q: i64 = DYNAMIC;
    let groups = |lengths: &[usize]| Some(Reassociation::from_lengths(lengths.iter().copied()));
    assert_eq!(Reassociation::infer(&[2, 3, 1, 4, 1], &[6, 4]), groups(&[2, 3]));
    assert_eq!(Reassociation::infer(&[Q, 5, 2, 3, Q], &[Q, 6, Q]), groups(&[2, 2, 1]));
    assert_eq!(Reassociation::infer(&[1, 1], &[]), groups(&[]));
    assert_eq!(Reassociation::infer(&[Q, 2, Q], &[Q, Q]), None);
    assert_eq!(Reassociation::infer(&[Q, 6, 6, Q], &[Q, 6, Q]), None);
    assert_eq!(Reassociation::infer(&[2, 3, 4], &[3, 8]), None);
    assert_eq!(Reassociation::infer(&[i64::MAX, 2, 2], &[2, 2]), None);
}
