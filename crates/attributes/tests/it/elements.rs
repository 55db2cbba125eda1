use std::sync::Arc;

use terrace_attributes::*;

use crate::prints;

fn ints(shape: &[i64], element: Type, values: &[i64]) -> DenseElements {
    let values = values.iter().map(|&value| Attribute::int(element, value));
    DenseElements::from_attributes(Type::tensor(shape, element), values, &BlobOwner::new())
}

/// Data that is too large to intern, and that no other test has.
fn large(seed: u8) -> (Type, Vec<u8>) {
    (Type::tensor(&[10_000], Type::i8()), (0..10_000).map(|index| index as u8 ^ seed).collect())
}

#[test]
fn elements_print_by_shape() {
    prints(ints(&[2, 1, 2], Type::i8(), &[1, 2, 3, -4]), "dense<[[[1, 2]], [[3, -4]]]> : tensor<2x1x2xi8>");
    prints(ints(&[2], Type::i1(), &[1, 0]), "dense<[true, false]> : tensor<2xi1>");
    prints(ints(&[2, 0], Type::index(), &[]), "dense<> : tensor<2x0xindex>");
    let value = Attribute::array(&[Attribute::int(Type::i8(), 1), Attribute::int(Type::i8(), 2)]);
    let splat = DenseElements::splat(Type::tensor(&[3], Type::complex(Type::i8())), value);
    prints(splat, "dense<(1,2)> : tensor<3xcomplex<i8>>");
    assert_eq!(splat.get(2), value);
}

#[test]
fn equal_elements_make_a_splat() {
    let splat = ints(&[3], Type::int(70), &[-7, -7, -7]);
    assert_eq!(splat, DenseElements::splat(splat.ty(), Attribute::int(Type::int(70), -7)));
    assert_eq!(splat.ints().unwrap().map(|value| value.to_i64()).collect::<Vec<_>>(), [Some(-7); 3]);
    assert_eq!(ints(&[3], Type::i16(), &[7, 7, 8]).splat_value(), None);
}

#[test]
fn strings_are_elements() {
    let (ty, owner) = (Type::tensor(&[3], Type::opaque("tf", "string")), BlobOwner::new());
    let strings = DenseElements::from_strings(ty, &["a", "", "bc"], &owner);
    prints(strings, r#"dense<["a", "", "bc"]> : tensor<3x!tf.string>"#);
    assert_eq!(strings.get(2).as_str(), Some("bc"));
    assert!(DenseElements::from_strings(ty, &["a"; 3], &owner).is_splat());
}

#[test]
fn bits_pack_lowest_first() {
    let (ty, owner) = (Type::tensor(&[10], Type::i1()), BlobOwner::new());
    let unpack = |bytes: &[u8]| DenseElements::from_packed_bytes(ty, bytes.to_vec(), &owner);
    let bits = unpack(&[0b101, 0b10]).unwrap();
    assert_eq!(*bits.bytes(), [1, 0, 1, 0, 0, 0, 0, 0, 0, 1]);
    assert_eq!(*bits.packed_bytes(), [0b101, 0b10]);
    assert_eq!(unpack(&[0xFF]), Ok(DenseElements::splat(ty, Attribute::bool(true))));
    assert!(unpack(&[1]).is_err());
}

#[test]
fn bytes_must_fill_the_type() {
    assert!(DenseElements::from_bytes(Type::tensor(&[3], Type::i16()), vec![0; 4], &BlobOwner::new()).is_err());
}

#[test]
fn sparse_indices_must_be_inside() {
    let (ty, value) = (Type::tensor(&[2, 3], Type::i8()), ints(&[1], Type::i8(), &[9]));
    let sparse = |index: &[i64]| Attribute::sparse(ty, ints(&[1, index.len() as i64], Type::i64(), index), value);
    prints(sparse(&[1, 2]), "sparse<[[1, 2]], 9> : tensor<2x3xi8>");
    assert_eq!(sparse(&[1, 2]).verify(), Ok(()));
    assert!([&[2, 2][..], &[0, -1], &[0]].into_iter().all(|index| sparse(index).verify().is_err()));
}

#[test]
fn large_data_is_freed_with_its_last_owner() {
    let (ty, bytes) = large(1);
    let source = Arc::new(bytes.clone());
    let [first, second, heir] = std::array::from_fn(|_| BlobOwner::new());
    let elements = DenseElements::from_bytes(ty, Blob::shared(source.clone()), &first).unwrap();
    assert_eq!(DenseElements::from_bytes(ty, bytes, &second), Ok(elements));
    heir.adopt(&second);
    drop((first, second));
    assert_eq!(elements.bytes().as_ptr(), source.as_ptr());
    drop(heir);
    assert_eq!(Arc::strong_count(&source), 1);
}

#[test]
#[should_panic(expected = "was freed")]
fn reading_freed_data_panics() {
    let (ty, bytes) = large(2);
    let elements = DenseElements::from_bytes(ty, bytes, &BlobOwner::new()).unwrap();
    elements.get(0);
}

#[test]
fn a_resource_is_filled_in_later() {
    let (resource, owner) = (Resource::new("weights".into()), BlobOwner::new());
    let attr = Attribute::dense_resource(Type::tensor(&[2], Type::i8()), resource);
    prints(attr, "dense_resource<weights> : tensor<2xi8>");
    assert!(resource.blob().is_none());
    resource.set_blob(Blob::from(vec![0, 1, 2, 3]).slice(1..4).slice(1..3), 4, &owner);
    assert_eq!(*attr.as_dense_resource().unwrap().blob().unwrap(), [2, 3]);
    assert_eq!(resource.alignment(), Some(4));
}
