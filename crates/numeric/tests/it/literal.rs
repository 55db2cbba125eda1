//! The spelling of float literals.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrace_numeric::{ApFloat, FloatFormat};

#[test]
fn each_form_is_chosen_as_mlir_chooses_it() {
    let cases = [
        (FloatFormat::F32, -0.0, "-0.000000e+00"),
        (FloatFormat::F32, 0.1, "1.000000e-01"),
        (FloatFormat::F32, 0.7, "0.699999988"),
        (FloatFormat::F32, 1e-5, "9.99999974E-6"),
        (FloatFormat::F32, 1234567.0, "0x4996B438"),
        (FloatFormat::F32, f32::MAX.into(), "3.40282347E+38"),
        (FloatFormat::F32, f64::NEG_INFINITY, "0xFF800000"),
        (FloatFormat::F64, std::f64::consts::PI, "3.1415926535897931"),
        (FloatFormat::F64, 5e-324, "4.940660e-324"),
        (FloatFormat::F16, 0.1, "9.997550e-02"),
        (FloatFormat::F80, f64::NAN, "0x7FFFC000000000000000"),
        (FloatFormat::F128, 0.1, "0.100000000000000005551115123125782702"),
    ];
    for (format, value, expected) in cases {
        let mut text = String::new();
        let was_hex = ApFloat::from_f64(format, value).write_mlir(&mut text).unwrap();
        assert_eq!((text.as_str(), was_hex), (expected, expected.starts_with("0x")));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn literals_read_back_as_the_same_value(value in any::<f64>()) {
        for float in [ApFloat::from(value), ApFloat::from(value as f32)] {
            let text = float.to_string();
            let read = match text.strip_prefix("0x") {
                Some(hex) => ApFloat::from_bits(float.format(), u128::from_str_radix(hex, 16).unwrap()),
                None => ApFloat::from_f64(float.format(), text.parse().unwrap()),
            };
            assert_eq!(read, float);
        }
    }
}
