//! What is written reads back the same.

use terrace_bytecode::{NEWEST_VERSION, Source, WriteOptions, encode, read};
use terrace_ir::{Attribute, Blob, DenseElements, Ir, Name, Op, Resource, Rewriter, Type, Use};

use crate::{SAMPLE, loaded, parsed, printed, toy, written};

#[test]
fn every_version_keeps_everything() {
    let context = toy::context("");
    let original = parsed(&context, SAMPLE);
    for version in 0..=NEWEST_VERSION {
        let bytes = written(&original, version);
        let copy = loaded(&context, bytes.clone()).unwrap();
        assert_eq!(printed(&copy), printed(&original), "version {version}");
        assert_eq!(written(&copy, version), bytes, "version {version}");
    }
}

#[test]
fn unregistered_properties_become_attributes_only_in_old_versions() {
    let context = toy::context("");
    let original = parsed(&context, r#""x.op"() <{a = 1}> {b} : () -> ()"#);
    let reread = |version| printed(&loaded(&context, written(&original, version)).unwrap());
    assert_eq!(reread(5), printed(&original));
    assert!(reread(4).contains(r#""x.op"() {a = 1 : i64, b}"#));

    let (ir, module) = parsed(&context, r#""x.op"() <1> : () -> ()"#);
    let error = encode(&ir, module, &WriteOptions::default().with_version(4)).err().unwrap();
    assert!(error.message().contains("its properties would have to be attributes"), "{error}");
}

/// For each value, the positions of the ops and operands that use it.
fn use_lists((ir, module): &(Ir, Op)) -> Vec<Vec<(usize, usize)>> {
    let ops: Vec<Op> = module.walk(ir).collect();
    let place = |used: Use| (ops.iter().position(|&op| op == used.op()).unwrap(), used.position());
    ops.iter().flat_map(|op| op.operands(ir)).map(|value| value.uses(ir).map(place).collect()).collect()
}

#[test]
fn the_order_of_uses_is_kept() {
    let (context, text) = (
        toy::context(""),
        r#""x.graph"() ({
        ^entry(%a: i1, %b: i1):
          "x.early"(%c#1, %d, %b, %d) : (i1, i1, i1, i1) -> ()
          %c:2 = "x.pair"(%c#1, %b) : (i1, i1) -> (i1, i1)
          %d = "x.one"(%b, %c#1) ({ "x.inner"(%d, %b) : (i1, i1) -> () }) : (i1, i1) -> i1
        }) : () -> ()"#,
    );
    let mut original = parsed(&context, text);
    for _ in 0..4 {
        assert_eq!(use_lists(&loaded(&context, written(&original, 6)).unwrap()), use_lists(&original));
        let (ir, module) = &mut original;
        let early = module.walk(ir).find(|op| op.name(ir) == "x.early").unwrap();
        for value in early.operands(ir).into_iter().take(3) {
            let mut uses: Vec<Use> = value.uses(ir).collect();
            uses.rotate_left(1);
            Rewriter::new(ir).reorder_uses(value, &uses);
        }
    }
}

#[test]
fn large_data_shares_the_file_and_equal_keys_stay_apart() {
    let context = toy::context("");
    let (mut ir, module) = parsed(&context, "");
    let (ty, data) = (Type::tensor(&[3 << 20], Type::int(8)), |at| (0..3 << 20).map(move |i| u8::from(i == at)));
    // These differ only in the middle.
    let dense = |at| DenseElements::from_bytes(ty, data(at).collect::<Vec<_>>(), ir.blobs()).unwrap().into();
    let resource = |at| {
        let resource = Resource::new(Name::new("key"));
        resource.set_blob(data(at).collect::<Vec<_>>().into(), 64, ir.blobs());
        Attribute::dense_resource(ty, resource)
    };
    let constants = Attribute::array(&[dense(1 << 20), dense(2 << 20), resource(3), resource(4)]);
    Rewriter::new(&mut ir).set_attribute(module, "constants", constants);
    let file = Blob::from(written(&(ir, module), 6));

    let mut ir = Ir::new(context);
    let module = read(&mut ir, Source::new(file.clone(), "in.mlirbc")).unwrap();
    let constants = module.attribute(&ir, "constants").and_then(Attribute::as_array).unwrap();
    for (constant, at) in constants.iter().zip([1 << 20, 2 << 20, 3, 4]) {
        let of_resource = constant.as_dense_resource().and_then(Resource::blob);
        let blob = of_resource.clone().unwrap_or_else(|| constant.as_dense().unwrap().bytes());
        assert!(file.as_ptr_range().contains(&blob.as_ptr()) && blob[at] == 1);
        assert!(of_resource.is_none() || (blob.as_ptr().addr() - file.as_ptr().addr()).is_multiple_of(64));
    }
    assert_eq!(constants[3].as_dense_resource().unwrap().key(), "key_1");
}

#[test]
fn a_value_from_outside_an_isolated_op_is_refused() {
    let text = r#"%a = "x.a"() : () -> i1
                  "toy.function"() <{sym_name = "f"}> ({ "x.use"(%a) : (i1) -> () }) : () -> ()"#;
    let (ir, module) = parsed(&toy::context(""), text);
    let error = encode(&ir, module, &WriteOptions::default()).err().unwrap();
    assert_eq!(error.message(), "'x.use' op cannot be written as bytecode: it uses a value that is out of its reach");
}
