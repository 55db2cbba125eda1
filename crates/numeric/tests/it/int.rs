//! Integers against exact arithmetic, on both sides of the 64-bit boundary.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrace_numeric::{ApInt, BigInt};

fn int(width: u32) -> impl Strategy<Value = ApInt> {
    prop_oneof![
        any::<[u8; 32]>().prop_map(move |bytes| ApInt::from_le_bytes(width, &bytes)),
        (-3..4i64).prop_map(move |value| ApInt::from_i64(width, value)),
        Just(ApInt::signed_min(width)),
        Just(ApInt::signed_max(width)),
    ]
}

fn pair() -> impl Strategy<Value = (ApInt, ApInt)> {
    prop::sample::select(&[0, 1, 2, 7, 32, 63, 64, 65, 128, 200][..]).prop_flat_map(|width| (int(width), int(width)))
}

/// Checks the overflow-reporting and saturating forms of an operation against its exact result.
fn check(exact: BigInt, signed: bool, (wrapped, overflow): (ApInt, bool), saturated: ApInt) {
    let width = wrapped.width();
    let (least, most) = match signed {
        true => (ApInt::signed_min(width).to_signed_big(), ApInt::signed_max(width).to_signed_big()),
        false => (BigInt::ZERO, ApInt::all_ones(width).to_unsigned_big()),
    };
    assert_eq!(wrapped, ApInt::from_big(width, &exact));
    assert_eq!(overflow, exact < least || exact > most);
    assert_eq!(saturated, ApInt::from_big(width, &exact.clamp(least, most)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn signed_arithmetic_is_exact_or_says_so((a, b) in pair(), amount in 0..200u32) {
        let (x, y) = (a.to_signed_big(), b.to_signed_big());
        check(&x + &y, true, a.sadd_overflow(&b), a.sadd_sat(&b));
        check(&x - &y, true, a.ssub_overflow(&b), a.ssub_sat(&b));
        check(&x * &y, true, a.smul_overflow(&b), a.smul_sat(&b));
        if amount < a.width() {
            check(&x << amount, true, a.sshl_overflow(amount), a.sshl_sat(amount));
        }
        assert_eq!(a.smul_high(&b).to_signed_big(), (&x * &y) >> a.width());
        assert_eq!(a.ashr(amount).to_signed_big(), &x >> amount);
        assert_eq!(a.scmp(&b), x.cmp(&y));
        assert_eq!(a.sext(300).to_signed_big(), x);
        assert_eq!(a.to_string(), x.to_string());
    }

    #[test]
    fn unsigned_arithmetic_is_exact_or_says_so((a, b) in pair(), amount in 0..200u32) {
        let (x, y) = (a.to_unsigned_big(), b.to_unsigned_big());
        check(&x + &y, false, a.uadd_overflow(&b), a.uadd_sat(&b));
        check(&x - &y, false, a.usub_overflow(&b), a.usub_sat(&b));
        check(&x * &y, false, a.umul_overflow(&b), a.umul_sat(&b));
        if amount < a.width() {
            check(&x << amount, false, a.ushl_overflow(amount), a.ushl_sat(amount));
        }
        assert_eq!(a.umul_high(&b).to_unsigned_big(), (&x * &y) >> a.width());
        assert_eq!(a.lshr(amount).to_unsigned_big(), &x >> amount);
        assert_eq!(a.pow(&ApInt::from_u64(8, 13)), ApInt::from_big(a.width(), &x.pow(13)));
        assert_eq!(a.ucmp(&b), x.cmp(&y));
        assert_eq!(a.zext(300).trunc(a.width()), a);
        assert_eq!(a.display(false).to_string(), x.to_string());
    }

    #[test]
    fn division_rounds_as_named((a, b) in pair()) {
        if b.is_zero() {
            assert_eq!([a.sdiv(&b), a.urem(&b), a.sdiv_floor(&b), a.udiv_ceil(&b)], [None, None, None, None]);
            return Ok(());
        }
        assert_eq!(a.sdiv(&b).unwrap().mul(&b).add(&a.srem(&b).unwrap()), a);
        assert_eq!(a.udiv(&b).unwrap().mul(&b).add(&a.urem(&b).unwrap()), a);
        assert_eq!(a.udiv_ceil(&b).unwrap().to_unsigned_big(), (a.to_unsigned_big() + b.to_unsigned_big() - 1) / b.to_unsigned_big());
        if !a.sdiv_overflows(&b) {
            let (x, y) = (a.to_signed_big() * b.to_signed_big(), b.to_signed_big().pow(2));
            let [floor, ceil] = [a.sdiv_floor(&b), a.sdiv_ceil(&b)].map(|quotient| quotient.unwrap().to_signed_big() * &y);
            assert!(floor <= x && x < floor + &y && x <= ceil && ceil - y < x);
        }
    }

    #[test]
    fn counts_and_bytes_agree_with_the_bits((a, _) in pair()) {
        let bits: Vec<_> = (0..a.width()).map(|position| a.bit(position)).collect();
        assert_eq!(a.count_ones() as usize, bits.iter().filter(|&&bit| bit).count());
        assert_eq!(a.trailing_zeros() as usize, bits.iter().take_while(|&&bit| !bit).count());
        assert_eq!(a.leading_ones() as usize, bits.iter().rev().take_while(|&&bit| bit).count());
        assert_eq!(a.sign_bits() as usize, bits.iter().rev().take_while(|&&bit| bit == a.is_negative()).count());
        let mut bytes = [0xAA; 26];
        a.write_le_bytes(&mut bytes);
        assert_eq!(ApInt::from_le_bytes(208, &bytes), a.zext(208));
    }
}
