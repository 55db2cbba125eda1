//! Changes to a binary file. Most keep its length, so that its sections still line up.

use fastrand::Rng;

use super::pick;

const BYTES: &[u8] = &[0, 1, 2, 3, 4, 5, 7, 9, 0x10, 0x40, 0x7f, 0x80, 0xfd, 0xfe, 0xff];

pub fn mutate_bytes(bytes: &mut Vec<u8>, rng: &mut Rng) {
    for _ in 0..*pick(rng, &[1, 1, 1, 2, 2, 3, 6]) {
        if bytes.is_empty() {
            return;
        }
        let (here, there) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
        let length = rng.usize(1..10).min(bytes.len() - here.max(there));
        match rng.u32(..20) {
            0..4 => bytes[here] ^= 1 << rng.u32(..8),
            4..8 => bytes[here] = *pick(rng, BYTES),
            // A small number is stored shifted by one bit.
            8..12 => bytes[here] = bytes[here].wrapping_add_signed(*pick(rng, &[-4, -2, 2, 4, 8])),
            12 | 13 => bytes[here] = rng.u8(..),
            14 => bytes.swap(here, there),
            15 => bytes.copy_within(there..there + length, here),
            16 => {
                bytes[here..here + length].fill(*pick(rng, &[0x7f, 0xff]));
                bytes[here] = *pick(rng, &[0, 0x08, 0x10, 0x80]);
            }
            17 => bytes.insert(here, *pick(rng, BYTES)),
            18 => _ = bytes.drain(here..here + length),
            _ => bytes.truncate(here),
        }
    }
}
