use terrace_attributes::*;

use crate::prints;

fn laid_out(shape: &[i64], layout: Attribute) -> Type {
    Type::memref_with(shape, Type::f32(), Some(layout), None)
}

#[test]
fn handles_are_one_word() {
    fn size<T: Copy + Eq + std::hash::Hash + Send + Sync>() -> usize {
        size_of::<Option<T>>()
    }
    assert_eq!([size::<Type>(), size::<Attribute>(), size::<Location>(), size::<DenseElements>()], [8; 4]);
    assert_eq!(size_of::<Dictionary>(), 8);
    assert!(size_of::<AttributeKind>() <= 40);
}

#[test]
fn types_print() {
    let (f32, i8) = (Type::f32(), Type::i8());
    prints(Type::integer(7, Signedness::Unsigned), "ui7");
    prints(Type::tuple(&[Type::complex(f32), Type::index(), Type::none()]), "tuple<complex<f32>, index, none>");
    prints(Type::function(&[i8, i8], &[f32]), "(i8, i8) -> f32");
    prints(Type::function(&[], &[Type::function(&[], &[])]), "() -> (() -> ())");
    prints(Type::tensor(&[], f32), "tensor<f32>");
    prints(Type::tensor_with_encoding(&[4, DYNAMIC], f32, Attribute::i64(1)), "tensor<4x?xf32, 1 : i64>");
    prints(Type::unranked_memref(f32, Some(Attribute::i64(3))), "memref<*xf32, 3>");
    prints(laid_out(&[2, 2], Attribute::strided(DYNAMIC, &[2, 1])), "memref<2x2xf32, strided<[2, 1], offset: ?>>");
    prints(Type::scalable_vector(&[2, 4], &[false, true], i8), "vector<2x[4]xi8>");
    prints(Type::opaque("geo", "point<2>"), "!geo.point<2>");
    prints(Type::opaque("geo", "point<2> x"), "!geo<point<2> x>");
}

#[test]
fn default_layout_and_space_are_dropped() {
    let identity = Attribute::affine_map(AffineMap::identity(1));
    let spelt_out = Type::memref_with(&[4], Type::f32(), Some(identity), Some(Attribute::i32(0)));
    assert_eq!(spelt_out, Type::memref(&[4], Type::f32()));
    assert!(laid_out(&[4, 4], identity).verify().is_err());
}

#[test]
fn verification_rejects_bad_parts() {
    let (f32, foreign) = (Type::f32(), Attribute::opaque("gpu", "space", None));
    let bad = [
        Type::int(1 << 24),
        Type::complex(Type::index()),
        Type::vector(&[0], f32),
        Type::vector(&[2], Type::complex(f32)),
        Type::tensor(&[-2], f32),
        Type::unranked_tensor(Type::memref(&[], f32)),
        Type::memref(&[], Type::tensor(&[], f32)),
        Type::unranked_memref(f32, Some(Attribute::unit())),
        laid_out(&[2], Attribute::strided(0, &[1, 1])),
        laid_out(&[2], Attribute::i64(1)),
        Type::opaque("0", "x"),
    ];
    bad.iter().for_each(|ty| assert!(ty.verify().is_err(), "{ty}"));
    assert_eq!(Type::memref_with(&[0], Type::opaque("geo", "point"), Some(foreign), Some(foreign)).verify(), Ok(()));
}

#[test]
fn element_counts_are_checked() {
    let count = |shape: &[i64]| Type::tensor(shape, Type::i1()).element_count();
    assert_eq!([count(&[]), count(&[2, 3]), count(&[i64::MAX, 4, 0])], [Some(1), Some(6), Some(0)]);
    assert_eq!([count(&[i64::MAX, 4]), count(&[0, DYNAMIC])], [None, None]);
}

#[test]
fn dynamic_sizes_are_compatible_with_any() {
    let tensor = |shape: &[i64]| Type::tensor(shape, Type::f32());
    assert!(shapes_compatible(tensor(&[2, DYNAMIC]), tensor(&[2, 3])));
    assert!(shapes_compatible(tensor(&[2]), Type::unranked_tensor(Type::i1())));
    assert!(!shapes_compatible(tensor(&[2]), tensor(&[3])));
    assert!(!shapes_compatible(tensor(&[]), Type::f32()));
}

#[test]
fn layouts_give_strides() {
    let strides = |ty: Type| ty.strides_and_offset().map(|(strides, offset)| (strides.to_vec(), offset));
    let mapped = |position| strides(laid_out(&[4, 4], AffineMap::new(2, 1, &[position]).into()));
    let (d0, d1, s0) = (AffineExpr::dim(0), AffineExpr::dim(1), AffineExpr::symbol(0));
    assert_eq!(strides(Type::memref(&[2, DYNAMIC, 3, 5], Type::f32())), Some((vec![DYNAMIC, 15, 5, 1], 0)));
    assert_eq!(mapped((d0 * 4 + d1 + 1) * 2), Some((vec![8, 2], 2)));
    assert_eq!(mapped(d0 * s0 + d1 + s0), Some((vec![DYNAMIC, 1], DYNAMIC)));
    assert_eq!(mapped(d0.floor_div(2) + d1), None);
}
