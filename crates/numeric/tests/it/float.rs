//! Float arithmetic and conversions against the machine's own.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrace_numeric::{ApFloat, ApInt, FloatFormat, Rounding, Specials, Status};

/// The same encoding as `f64`, but without its native fast path.
const SOFT: FloatFormat = FloatFormat::new("soft", 11, 53, 1023, Specials::Ieee).unwrap();

fn soft(value: f64) -> ApFloat {
    ApFloat::from_bits(SOFT, value.to_bits().into())
}

fn double() -> impl Strategy<Value = f64> {
    prop_oneof![prop::num::f64::ANY, -1e3..1e3, (-20..20).prop_map(|halves| f64::from(halves) / 2.0)]
}

#[track_caller]
fn assert_same(ours: ApFloat, native: f64) {
    assert!(ours == soft(native) || (ours.is_nan() && native.is_nan()), "{ours} is not {native:e}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn exact_arithmetic_matches_the_machine(a in double(), b in double(), c in double()) {
        assert_same(soft(a).add(soft(b)), a + b);
        assert_same(soft(a).sub(soft(b)), a - b);
        assert_same(soft(a).mul(soft(b)), a * b);
        assert_same(soft(a).div(soft(b)), a / b);
        assert_same(soft(a).rem(soft(b)), a % b);
        assert_same(soft(a).fma(soft(b), soft(c)), a.mul_add(b, c));
        assert_same(soft(a).sqrt(), a.sqrt());
        assert_eq!(soft(a).partial_cmp(soft(b)), a.partial_cmp(&b));
    }

    #[test]
    fn rounding_matches_the_machine(a in double(), int in any::<i64>()) {
        assert_same(soft(a).round_to_integral(Rounding::NearestEven), a.round_ties_even());
        assert_same(soft(a).round_to_integral(Rounding::NearestAway), a.round());
        assert_same(soft(a).round_to_integral(Rounding::TowardZero), a.trunc());
        assert_same(soft(a).round_to_integral(Rounding::Up), a.ceil());
        assert_same(soft(a).round_to_integral(Rounding::Down), a.floor());
        assert_same(soft(soft(a).to_f32().into()), (a as f32).into());
        assert_eq!(soft(a).to_int(8, true, Rounding::TowardZero).0, ApInt::from_i64(8, (a as i8).into()));
        assert_eq!(soft(a).to_int(128, false, Rounding::TowardZero).0, ApInt::from_u128(128, a as u128));
        assert_same(ApFloat::from_int(SOFT, &ApInt::from_i64(200, int), true, Rounding::NearestEven).0, int as f64);
        assert_same(ApFloat::from_int(SOFT, &ApInt::from_i64(64, int), false, Rounding::NearestEven).0, int as u64 as f64);
    }
}

#[test]
fn fits_in_says_whether_every_value_converts_exactly() {
    for from in FloatFormat::BUILTIN.into_iter().filter(|format| format.width() <= 8) {
        let values =
            (0..1 << from.width()).map(|bits| ApFloat::from_bits(from, bits)).filter(|value| value.is_finite());
        for to in FloatFormat::BUILTIN {
            let survives = |value: ApFloat| value.convert(to, Rounding::Up).0.to_f64() == value.to_f64();
            assert_eq!(values.clone().all(survives), from.fits_in(to), "{from} to {to}");
        }
    }
}

#[test]
fn formats_have_their_published_ranges() {
    let ranges = [
        ("f4E2M1FN", 0.5, 6.0),
        ("f6E2M3FN", 0.125, 7.5),
        ("f6E3M2FN", 0.0625, 28.0),
        ("f8E4M3", 1.0 / 512.0, 240.0),
        ("f8E4M3FN", 1.0 / 512.0, 448.0),
        ("f8E4M3B11FNUZ", 1.0 / 8192.0, 30.0),
        ("f8E5M2FNUZ", 1.0 / 131072.0, 57344.0),
        ("f8E8M0FNU", 1.0 / (1u128 << 127) as f64, (1u128 << 127) as f64),
        ("f16", 1.0 / 16777216.0, 65504.0),
    ];
    for (name, smallest, largest) in ranges {
        let format = FloatFormat::from_name(name).unwrap();
        assert_eq!(ApFloat::smallest(format, false).to_f64(), smallest, "{name}");
        assert_eq!(ApFloat::largest(format, false).to_f64(), largest, "{name}");
    }
}

#[test]
fn conversions_report_what_they_lose() {
    let convert = |value: f64, format, rounding| {
        let (result, status) = ApFloat::from(value).convert(format, rounding);
        (result.to_bits(), status)
    };
    assert_eq!(convert(0.5, FloatFormat::F16, Rounding::NearestEven), (0x3800, Status::Exact));
    assert_eq!(convert(0.1, FloatFormat::F16, Rounding::Up), (0x2E67, Status::Inexact));
    assert_eq!(convert(1e6, FloatFormat::F16, Rounding::NearestEven), (0x7C00, Status::Overflow));
    assert_eq!(convert(1e6, FloatFormat::F16, Rounding::TowardZero), (0x7BFF, Status::Overflow));
    assert_eq!(convert(480.0, FloatFormat::F8E4M3FN, Rounding::NearestEven), (0x7F, Status::Overflow));
    assert_eq!(convert(-0.0, FloatFormat::F8E4M3FNUZ, Rounding::NearestEven), (0, Status::Inexact));
    assert_eq!(convert(-1.0, FloatFormat::F8E8M0FNU, Rounding::NearestEven), (0xFF, Status::Invalid));
    assert_eq!(convert(f64::NAN, FloatFormat::F4E2M1FN, Rounding::NearestEven), (0, Status::Invalid));
}

#[test]
fn minimum_and_maximum_order_zeros_and_choose_about_nans() {
    let [zero, negative_zero, nan] = [0.0f32, -0.0, f32::NAN].map(ApFloat::from);
    assert_eq!([zero.minimum(negative_zero), negative_zero.maxnum(zero)], [negative_zero, zero]);
    assert_eq!([zero.maximum(nan), nan.minnum(zero)], [nan, zero]);
    assert_eq!(zero.div(zero).to_bits(), 0x7FC0_0000);
}
