//! The constraints on builtin types and attributes that every definition can use.

use terrace_ir::{Attribute, AttributeKind, FloatFormat, Signedness, Type};

use super::Datum;
use super::functions::{complex_element, complex_of, element_count, element_type, type_of};

pub(crate) type Projection = fn(&[Datum]) -> Option<Datum>;

/// What stands between the angle brackets of a [`Builtin`].
pub(crate) enum Arguments {
    /// Numbers for its test.
    Numbers,
    /// A constraint for each of these parts.
    Parts(&'static [Projection]),
    /// One constraint for all members.
    Members,
    /// One value, which is not tested.
    Hint,
}

pub(crate) struct Builtin {
    pub name: &'static str,
    pub test: fn(Datum, &[i64]) -> bool,
    pub arguments: Arguments,
    /// Makes an instance from its parts, where they determine it.
    pub build: Option<Projection>,
}

const fn with_parts(name: &'static str, parts: &'static [Projection], test: fn(Datum, &[i64]) -> bool) -> Builtin {
    Builtin { name, test, arguments: Arguments::Parts(parts), build: None }
}

const fn plain(name: &'static str, test: fn(Datum, &[i64]) -> bool) -> Builtin {
    with_parts(name, &[], test)
}

const fn container(name: &'static str, test: fn(Datum, &[i64]) -> bool) -> Builtin {
    with_parts(name, &[element_type], test)
}

const fn numeric(name: &'static str, test: fn(Datum, &[i64]) -> bool) -> Builtin {
    Builtin { name, test, arguments: Arguments::Numbers, build: None }
}

const fn sequence(name: &'static str, test: fn(Datum, &[i64]) -> bool) -> Builtin {
    Builtin { name, test, arguments: Arguments::Members, build: None }
}

#[inline]
fn ty(subject: Datum, test: impl Fn(Type) -> bool) -> bool {
    subject.as_type().is_some_and(test)
}

#[inline]
fn attr(subject: Datum, test: impl Fn(Attribute) -> bool) -> bool {
    subject.as_attribute().is_some_and(test)
}

fn each_number(subject: Datum, test: impl Fn(i64) -> bool) -> bool {
    subject.as_int().map_or_else(|| subject.as_ints().is_some_and(|all| all.into_iter().all(&test)), &test)
}

fn count(subject: Datum) -> Option<i64> {
    subject.members().map(|members| members.len() as i64)
}

fn rank(subject: Datum) -> Option<i64> {
    subject.own_type()?.rank().map(|rank| rank as i64)
}

fn itself(x: &[Datum]) -> Option<Datum> {
    Some(x[0])
}

fn array_element(x: &[Datum]) -> Option<Datum> {
    Some(Datum::Type(x[0].as_attribute()?.as_dense_array()?.element_type()))
}

fn is_string(attribute: Attribute) -> bool {
    matches!(attribute.kind(), AttributeKind::String { .. } | AttributeKind::Bytes { .. })
}

pub(crate) static BUILTINS: &[Builtin] = &[
    plain("AnyType", |x, _| x.as_type().is_some()),
    Builtin { name: "BuiltAs", test: |_, _| true, arguments: Arguments::Hint, build: Some(itself) },
    plain("IntegerType", |x, _| ty(x, Type::is_integer)),
    plain("SignlessInteger", |x, _| ty(x, Type::is_signless_integer)),
    plain("SignedInteger", |x, _| ty(x, |ty| ty.signedness() == Some(Signedness::Signed))),
    plain("UnsignedInteger", |x, _| ty(x, |ty| ty.signedness() == Some(Signedness::Unsigned))),
    plain("FloatType", |x, _| ty(x, Type::is_float)),
    plain("FunctionType", |x, _| ty(x, |ty| ty.as_function().is_some())),
    numeric("Width", |x, widths| {
        x.own_type().and_then(Type::bit_width).is_some_and(|width| widths.contains(&width.into()))
    }),
    Builtin {
        build: Some(complex_of),
        ..with_parts("builtin.complex", &[complex_element], |x, _| ty(x, Type::is_complex))
    },
    container("TensorOf", |x, _| ty(x, Type::is_tensor)),
    container("RankedTensorOf", |x, _| ty(x, Type::is_ranked_tensor)),
    container("UnrankedTensorOf", |x, _| ty(x, |ty| ty.is_tensor() && ty.rank().is_none())),
    container("MemRefOf", |x, _| ty(x, Type::is_ranked_memref)),
    container("UnrankedMemRefOf", |x, _| ty(x, |ty| ty.is_memref() && ty.rank().is_none())),
    container("BaseMemRefOf", |x, _| ty(x, Type::is_memref)),
    container("VectorOf", |x, _| ty(x, Type::is_vector)),
    container("ShapedOf", |x, _| ty(x, Type::is_shaped)),
    plain("TensorLike", |x, _| ty(x, Type::is_tensor_like)),
    plain("MemRefLike", |x, _| ty(x, Type::is_memref_like)),
    plain("PtrLike", |x, _| ty(x, Type::is_pointer_like)),
    plain("PoisonAttr", |x, _| attr(x, |x| x.declares("Poison"))),
    sequence("TupleOf", |x, _| ty(x, |ty| ty.as_tuple().is_some())),
    numeric("Rank", |x, ranks| rank(x).is_some_and(|rank| ranks.contains(&rank))),
    numeric("MinRank", |x, least| rank(x).is_some_and(|rank| rank >= least[0])),
    numeric("Shape", |x, sizes| x.own_type().and_then(Type::shape) == Some(sizes)),
    numeric("ElementCount", |x, counts| {
        element_count(&[x]).and_then(Datum::as_int).is_some_and(|count| counts.contains(&count))
    }),
    plain("StaticShape", |x, _| x.own_type().is_some_and(Type::has_static_shape)),
    plain("Strided", |x, _| ty(x, |ty| ty.strides_and_offset().is_some())),
    plain("Scalable", |x, _| ty(x, Type::is_scalable)),
    with_parts("IntegerAttr", &[itself, type_of], |x, _| attr(x, |x| x.as_int().is_some())),
    with_parts("FloatAttr", &[itself, type_of], |x, _| attr(x, |x| x.as_float().is_some())),
    numeric("AtLeast", |x, least| each_number(x, |number| number >= least[0])),
    numeric("AtMost", |x, most| each_number(x, |number| number <= most[0])),
    plain("PowerOfTwo", |x, _| each_number(x, |number| number > 0 && number.count_ones() == 1)),
    plain("UnitAttr", |x, _| attr(x, Attribute::is_unit)),
    plain("StringAttr", |x, _| attr(x, is_string)),
    plain("SymbolName", |x, _| attr(x, |x| x.as_name().is_some())),
    plain("SymbolRefAttr", |x, _| attr(x, |x| x.as_symbol_ref().is_some())),
    plain("FlatSymbolRefAttr", |x, _| attr(x, |x| x.as_flat_symbol_ref().is_some())),
    with_parts("TypeAttr", &[itself], |x, _| x.as_type().is_some()),
    with_parts("TypedAttr", &[type_of], |x, _| attr(x, |x| x.ty().is_some())),
    with_parts("ElementsAttr", &[type_of], |x, _| attr(x, Attribute::is_elements)),
    with_parts("DenseElementsAttr", &[type_of], |x, _| attr(x, |x| x.as_dense().is_some())),
    with_parts("DenseArrayOf", &[array_element], |x, _| attr(x, |x| x.as_dense_array().is_some())),
    sequence("ArrayOf", |x, _| attr(x, |x| x.as_array().is_some())),
    numeric("MinCount", |x, least| count(x).is_some_and(|count| count >= least[0])),
    numeric("Count", |x, counts| count(x).is_some_and(|count| counts.contains(&count))),
    plain("DictionaryAttr", |x, _| attr(x, |x| x.as_dictionary().is_some())),
    plain("AffineMapAttr", |x, _| attr(x, |x| x.as_affine_map().is_some())),
    plain("IntegerSetAttr", |x, _| attr(x, |x| x.as_integer_set().is_some())),
    plain("LocationAttr", |x, _| attr(x, |x| x.as_location().is_some())),
];

/// What follows `builtin.` in [`Type::kind_name`].
pub(crate) const TYPE_KINDS: &str =
    "index none integer float complex tuple function tensor unranked_tensor memref unranked_memref vector opaque";
/// What follows `builtin.` in [`Attribute::kind_name`].
pub(crate) const ATTRIBUTE_KINDS: &str = "unit integer float string type array dictionary symbol_ref affine_map \
    integer_set strided_layout dense_array dense_string_elements dense_int_or_fp_elements sparse_elements \
    dense_resource_elements distinct call_site_loc file_line_range fused_loc name_loc unknown_loc opaque";

/// The builtin type that is spelt as one word, such as `i32`, `f64` or `index`.
pub fn scalar_type(name: &str) -> Option<Type> {
    let integer = |(prefix, signedness)| {
        let ty = Type::integer(name.strip_prefix(prefix)?.parse().ok()?, signedness);
        ty.verify().is_ok().then_some(ty)
    };
    match name {
        "index" => Some(Type::index()),
        "none" => Some(Type::none()),
        _ => [("i", Signedness::Signless), ("si", Signedness::Signed), ("ui", Signedness::Unsigned)]
            .into_iter()
            .find_map(integer)
            .or_else(|| FloatFormat::from_name(name).map(Type::float)),
    }
}
