//! Writing a program, several registers at a time.

use rustc_hash::FxHashMap;
use terrace_nest::Target;

use crate::program::{Address, Instruction, MAX_LANES, Primitive, Program, Value};

/// How many registers are computed in step, so that the processor finds independent work close together.
pub const BATCH: usize = 4;

/// One value for each register of a batch. A smaller batch repeats its last.
pub type Batch = [Value; BATCH];

/// Something that can be an operand.
pub trait Operand: Copy {
    fn batch(self, builder: &mut Builder) -> Batch;
}

impl Operand for Batch {
    fn batch(self, _: &mut Builder) -> Batch {
        self
    }
}

impl Operand for u32 {
    fn batch(self, builder: &mut Builder) -> Batch {
        [builder.constant(|_| self); BATCH]
    }
}

impl Operand for f32 {
    fn batch(self, builder: &mut Builder) -> Batch {
        if builder.is_double { builder.double(f64::from(self).to_bits()) } else { self.to_bits().batch(builder) }
    }
}

/// A program in the making, in which nothing is computed twice.
pub struct Builder {
    pub target: Target,
    /// The lanes of an element.
    pub spread: i64,
    /// Whether floats have double precision, for now.
    pub is_double: bool,
    instructions: Vec<Instruction>,
    known: FxHashMap<Instruction, Value>,
    versions: Vec<u32>,
}

impl Builder {
    pub fn new(target: Target, spread: i64, pointers: usize) -> Self {
        Self {
            target,
            spread,
            is_double: false,
            instructions: Vec::new(),
            known: FxHashMap::default(),
            versions: vec![0; pointers],
        }
    }

    pub fn finish(self) -> Program {
        Program { instructions: self.instructions, pointers: self.versions.len() }
    }

    /// Adds an instruction, even if there is an equal one.
    pub fn push(&mut self, instruction: Instruction) -> Value {
        self.instructions.push(instruction);
        self.instructions.len() as Value - 1
    }

    pub fn value(&mut self, instruction: Instruction) -> Value {
        *self.known.entry(instruction).or_insert_with_key(|instruction| {
            self.instructions.push(instruction.clone());
            self.instructions.len() as Value - 1
        })
    }

    /// A constant by the number of each element.
    pub fn constant(&mut self, element: impl Fn(i64) -> u32) -> Value {
        let spread = self.spread;
        self.lane_constant(|lane| element(lane / spread))
    }

    pub fn double(&mut self, bits: u64) -> Batch {
        [self.lane_constant(|lane| (bits >> (lane % 2 * 32)) as u32); BATCH]
    }

    pub fn lane_constant(&mut self, lane: impl Fn(i64) -> u32) -> Value {
        let last = self.target.lanes - 1;
        self.value(Instruction::Constant(std::array::from_fn::<_, MAX_LANES, _>(|number| {
            lane(last.min(number as i64))
        })))
    }

    /// The float in all lanes of all of `batch`, if it is one constant.
    pub fn constant_float(&self, batch: Batch) -> Option<f32> {
        let Instruction::Constant(lanes) = &self.instructions[batch[0] as usize] else { return None };
        (!self.is_double && batch == [batch[0]; BATCH] && *lanes == [lanes[0]; MAX_LANES])
            .then(|| f32::from_bits(lanes[0]))
    }

    pub fn address(&self, pointer: usize, displacement: i64) -> Address {
        Address { pointer, displacement: displacement as i32, version: self.versions[pointer] }
    }

    pub fn advance(&mut self, pointer: usize, bytes: i64) {
        if bytes != 0 {
            self.versions[pointer] += 1;
            self.push(Instruction::Advance(pointer, bytes));
        }
    }

    fn apply(&mut self, primitive: Primitive, operands: &[Batch]) -> Batch {
        let (is_double, mut results) = (self.is_double && primitive.is_of_floats(), [0; BATCH]);
        for slot in 0..BATCH {
            results[slot] = match slot.checked_sub(1) {
                Some(before) if operands.iter().all(|batch| batch[slot] == batch[before]) => results[before],
                _ => self.value(Instruction::Apply(
                    primitive,
                    is_double,
                    operands.iter().map(|batch| batch[slot]).collect(),
                )),
            };
        }
        results
    }

    pub fn unary(&mut self, primitive: Primitive, a: Batch) -> Batch {
        self.apply(primitive, &[a])
    }

    pub fn binary(&mut self, primitive: Primitive, a: impl Operand, b: impl Operand) -> Batch {
        let operands = [a.batch(self), b.batch(self)];
        self.apply(primitive, &operands)
    }

    pub fn fma(&mut self, a: impl Operand, b: impl Operand, c: impl Operand) -> Batch {
        let operands = [a.batch(self), b.batch(self), c.batch(self)];
        self.apply(Primitive::Fma, &operands)
    }

    pub fn select(&mut self, condition: Batch, if_true: impl Operand, if_false: impl Operand) -> Batch {
        let operands = [condition, if_true.batch(self), if_false.batch(self)];
        self.apply(Primitive::Select, &operands)
    }
}
