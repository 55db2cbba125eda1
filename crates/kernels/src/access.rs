//! Moving the elements of a nest between memory and lanes.
//!
//! In a nest that has `f64`, each element takes two lanes, and a narrower one is in both. So all 32-bit primitives
//! work as ever, and truth values are 64 bits wide.

use crate::builder::{BATCH, Builder};
use crate::program::{Access, Address, Instruction, Primitive, Value};

impl Builder {
    /// Gives lane `n` what lane `source(n)` of `value` has.
    pub fn shuffle(&mut self, value: Value, source: impl Fn(i64) -> i64) -> Value {
        let order = self.lane_constant(|lane| source(lane) as u32);
        self.value(Instruction::Apply(Primitive::Shuffle, false, [order, value][..].into()))
    }

    /// Puts each of the first lanes in both lanes of an element.
    pub fn spread_out(&mut self, value: Value) -> Value {
        if self.spread == 1 { value } else { self.shuffle(value, |lane| lane / 2) }
    }

    /// The inverse of [`Builder::spread_out`].
    pub fn close_up(&mut self, value: Value) -> Value {
        let lanes = self.target.lanes;
        if self.spread == 1 { value } else { self.shuffle(value, |lane| 2 * lane % lanes) }
    }

    /// Reads the elements that `access` counts.
    pub fn load(&mut self, access: Access) -> Value {
        let Access { address, size, stride, lanes } = access;
        let (spread, halves) = (self.spread, i64::from(size / 4));
        if stride == 0 {
            self.value(Instruction::Load(access))
        } else if size == 8 && stride == 8 {
            self.value(Instruction::Load(Access { address, size: 4, stride: 4, lanes: 2 * lanes }))
        } else if size < 4 || stride == 4 {
            let loaded = self.value(Instruction::Load(access));
            self.spread_out(loaded)
        } else {
            let positions = self.lane_constant(|lane| (lane / spread * i64::from(stride / 4) + lane % halves) as u32);
            self.value(Instruction::Gather(address, positions, lanes * spread as i32))
        }
    }

    /// Reads elements of 4 or 8 bytes at `positions`.
    pub fn gather(&mut self, address: Address, mut positions: Value, size: i64) -> Value {
        if size == 8 {
            let (doubled, halves) = (
                self.binary(Primitive::AddI, [positions; BATCH], [positions; BATCH]),
                self.lane_constant(|lane| lane as u32 % 2),
            );
            positions = self.binary(Primitive::AddI, doubled, [halves; BATCH])[0];
        }
        self.value(Instruction::Gather(address, positions, self.target.lanes as i32))
    }

    pub fn store(&mut self, access: Access, value: Value) {
        let instruction = match access {
            Access { size: 8, stride: 8, lanes, .. } => {
                Instruction::Store(Access { size: 4, stride: 4, lanes: 2 * lanes, ..access }, value)
            }
            Access { size: 8, .. } | Access { lanes: 1, .. } => Instruction::Store(access, value),
            _ => Instruction::Store(access, self.close_up(value)),
        };
        self.push(instruction);
    }

    /// Transposes a square of elements, by swapping ever smaller blocks across the diagonal.
    pub fn transpose(&mut self, rows: &mut [Value]) {
        let spread = self.spread;
        for distance in (0..rows.len().ilog2()).map(|bit| 1usize << bit) {
            let is_upper =
                [self.constant(|element| if element as usize & distance == 0 { 0 } else { u32::MAX }); BATCH];
            for low in (0..rows.len()).filter(|row| row & distance == 0) {
                // The elements that change rows meet in one register, and change places there.
                let (first, second) = ([rows[low]; BATCH], [rows[low + distance]; BATCH]);
                let leaving = self.select(is_upper, first, second)[0];
                let arriving = [self.shuffle(leaving, |lane| lane ^ (distance as i64 * spread)); BATCH];
                rows[low] = self.select(is_upper, arriving, first)[0];
                rows[low + distance] = self.select(is_upper, second, arriving)[0];
            }
        }
    }
}
