use terrace_attributes::*;

use crate::prints;

fn float(value: f64) -> Attribute {
    Attribute::float(Type::f64(), value.into())
}

#[test]
fn attributes_print() {
    prints(Attribute::bool(true), "true");
    prints(Attribute::int(Type::i8(), 255), "-1 : i8");
    prints(Attribute::int(Type::integer(72, Signedness::Unsigned), -1), "4722366482869645213695 : ui72");
    prints(float(1.5), "1.500000e+00 : f64");
    prints(Attribute::bytes(b"a\"\\\n\xFF"), r#""a\22\\\0A\FF""#);
    prints(Attribute::typed_string(b"a", Some(Type::i1())), r#""a" : i1"#);
    prints(Attribute::nested_symbol_ref(&["a.b".into(), "c-d".into()]), r#"@a.b::@"c-d""#);
    prints(Attribute::affine_map(AffineMap::identity(1)), "affine_map<(d0) -> (d0)>");
    prints(Attribute::i64_array(&[]), "array<i64>");
    prints(Attribute::dense_array(Type::i16(), &[1, 0, 0xFF, 0xFF]), "array<i16: 1, -1>");
    prints(Attribute::opaque("geo", "\"x\"", Some(Type::i1())), r#"#geo<"x"> : i1"#);
}

#[test]
fn arrays_omit_only_types_that_read_back() {
    let items = [Attribute::i64(1), Attribute::i32(1), float(1.0), float(f64::INFINITY)];
    prints(Attribute::array(&items), "[1, 1 : i32, 1.000000e+00, 0x7FF0000000000000 : f64]");
}

#[test]
fn integers_read_by_their_signedness() {
    let all_ones = |width, signedness| Attribute::int(Type::integer(width, signedness), -1).as_i64();
    assert_eq!(all_ones(8, Signedness::Signless), Some(-1));
    assert_eq!(all_ones(8, Signedness::Unsigned), Some(255));
    assert_eq!(all_ones(64, Signedness::Unsigned), None);
    assert!(Attribute::integer(Type::i32(), ApInt::zero(8)).verify().is_err());
}

#[test]
fn each_value_has_one_handle() {
    assert_eq!(Attribute::dense_array(Type::i32(), &[1, 0, 0, 0]), Attribute::i32_array(&[1]));
    assert_eq!(Attribute::typed_string(b"text", Some(Type::none())), Attribute::string("text"));
    assert_ne!(float(0.0), float(-0.0));
}

#[test]
fn distinct_attributes_differ() {
    let (first, second) = (Attribute::distinct(Attribute::unit()), Attribute::distinct(Attribute::unit()));
    prints(Attribute::array(&[second, first, second]), "[distinct[0]<>, distinct[1]<>, distinct[0]<>]");
}

#[test]
fn dictionaries_sort_and_keep_the_last_duplicate() {
    let entries = [("b", Attribute::i64(1)), ("a b", Attribute::unit()), ("b", Attribute::i64(2))];
    let dictionary = Dictionary::new(entries.map(|(name, value)| (name.into(), value)));
    prints(dictionary, r#"{"a b", b = 2 : i64}"#);
    assert_eq!(dictionary.with("b".into(), Attribute::unit()).get("b"), Some(Attribute::unit()));
    assert_eq!(dictionary.without("b").without("a b"), Dictionary::empty());
}

#[test]
fn symbols_are_found_and_replaced_through_types() {
    struct Rename;
    impl Replacer for Rename {
        fn ty(&mut self, ty: Type) -> Type {
            ty.replace_children(self)
        }

        fn attr(&mut self, attr: Attribute) -> Attribute {
            attr.as_symbol_ref().map_or_else(|| attr.replace_children(self), |_| Attribute::string("gone"))
        }
    }
    let tensor = Type::tensor_with_encoding(&[2], Type::f32(), Attribute::symbol_ref("old".into()));
    let outer = Attribute::array(&[Attribute::unit(), tensor.into()]);
    assert_eq!((outer.depth(), outer.contains_symbol_ref()), (4, true));
    let renamed = Rename.attr(outer);
    prints(renamed, r#"[unit, tensor<2xf32, "gone">]"#);
    assert!(!renamed.contains_symbol_ref());
}
