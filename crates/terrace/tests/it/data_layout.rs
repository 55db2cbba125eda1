use terrace::interfaces::DataLayout;
use terrace::ir::Ir;
use terrace::text::{Source, parse, parse_type};

#[test]
fn inner_entries_come_before_outer_ones_and_defaults() {
    let text =
        "module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16 : i32, i32 = dense<[32, 64]> : vector<2xi64>>} {
      module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32, i8 = dense<8> : vector<1xi64>>} {}
    }";
    let mut ir = Ir::new(terrace::default_context());
    let inner = parse(&mut ir, Source::new(text, "in.mlir")).unwrap().walk(&ir).nth(1).unwrap();
    let layout = DataLayout::of(&ir, inner);
    let describe = |written| {
        let ty = parse_type(ir.context(), ir.blobs(), written).unwrap();
        Some([layout.size(ty)?, layout.abi_alignment(ty)?, layout.preferred_alignment(ty)?])
    };
    assert_eq!(describe("index"), Some([4, 4, 8]));
    assert_eq!(describe("i1"), Some([1, 1, 1]));
    assert_eq!(describe("i128"), Some([16, 4, 8]));
    assert_eq!(describe("complex<f32>"), Some([8, 4, 4]));
    assert_eq!(describe("vector<2x3xf32>"), Some([32, 32, 32]));
    assert_eq!(describe("tensor<2xf32>"), None);
}
