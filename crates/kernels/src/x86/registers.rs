//! Keeping values in vector registers. When those run out, the value that is needed last goes to memory.

use iced_x86::{MemoryOperand, Register};
use smallvec::SmallVec;

use super::Function;
use super::assembler::Source;
use crate::program::{Instruction, Program, Value};

const SLOT_SIZE: u32 = 64;

pub struct Registers {
    /// The instruction that is being emitted.
    now: Value,
    /// The positions of the instructions that use each value, the last first.
    uses: Vec<SmallVec<[Value; 2]>>,
    is_needed: Vec<bool>,
    register_of: Vec<Option<usize>>,
    /// Where a value was put when it lost its register.
    slot_of: Vec<Option<MemoryOperand>>,
    holders: Vec<Option<Value>>,
    /// The set of registers that the current instruction needs.
    locked: u32,
    slots: u32,
}

impl Registers {
    pub fn new(program: &Program, count: usize) -> Self {
        let length = program.instructions.len();
        let (mut uses, mut is_needed) = (vec![SmallVec::new(); length], vec![false; length]);
        for (position, instruction) in program.instructions.iter().enumerate().rev() {
            use Instruction::*;
            is_needed[position] |= matches!(instruction, Store(..) | Prefetch(_) | Advance(..) | Repeat(..) | End(_));
            if is_needed[position] {
                for &operand in instruction.operands() {
                    uses[operand as usize].push(position as Value);
                    is_needed[operand as usize] = true;
                }
            }
        }
        let (register_of, slot_of, holders) = (vec![None; length], vec![None; length], vec![None; count]);
        Self { now: 0, uses, is_needed, register_of, slot_of, holders, locked: 0, slots: 1 }
    }

    pub fn count(&self) -> usize {
        self.holders.len()
    }

    /// Moves on to an instruction, and says whether it is needed.
    pub fn begin(&mut self, position: Value) -> bool {
        self.now = position;
        self.is_needed[position as usize]
    }

    /// Frees what the current instruction used last, and records the register of its result.
    pub fn end(&mut self, operands: &[Value], result: Option<usize>) {
        for &operand in operands {
            self.uses[operand as usize].pop();
            if self.uses[operand as usize].is_empty() {
                self.unbind(operand);
            }
        }
        result.into_iter().for_each(|register| self.bind(self.now, register));
        self.locked = 0;
    }

    pub fn bind(&mut self, value: Value, register: usize) {
        self.holders[register].into_iter().chain([value]).for_each(|value| self.unbind(value));
        (self.holders[register], self.register_of[value as usize]) = (Some(value), Some(register));
    }

    fn unbind(&mut self, value: Value) {
        self.register_of[value as usize].take().into_iter().for_each(|register| self.holders[register] = None);
    }

    pub fn lock(&mut self, register: usize) {
        self.locked |= 1 << register;
    }

    pub fn holding(&self, value: Value) -> Option<usize> {
        self.register_of[value as usize]
    }

    /// Whether no instruction after the current one uses `value`.
    pub fn is_dying(&self, value: Value) -> bool {
        self.uses[value as usize].first().is_none_or(|&last| last <= self.now)
    }

    fn unlocked(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(|register| self.locked >> register & 1 == 0)
    }

    fn free(&self) -> Option<usize> {
        self.unlocked().find(|&register| self.holders[register].is_none())
    }

    /// The slot that lanes pass through on their way to and from scattered places.
    pub fn staging_slot(&self, byte: i32) -> MemoryOperand {
        MemoryOperand::with_base_displ(Register::RSP, byte.into())
    }

    pub fn allocate_slot(&mut self) -> MemoryOperand {
        self.slots += 1;
        MemoryOperand::with_base_displ(Register::RSP, ((self.slots - 1) * SLOT_SIZE).into())
    }

    pub fn frame_size(&self) -> u32 {
        self.slots * SLOT_SIZE
    }
}

impl Function<'_> {
    fn is_in_memory(&self, value: Value) -> bool {
        match self.program.instructions[value as usize] {
            Instruction::Constant(_) => true,
            Instruction::Load(access) if self.is_plain(access) => true,
            _ => self.registers.slot_of[value as usize].is_some(),
        }
    }

    /// Where `value` is now.
    fn place(&mut self, value: Value) -> Source {
        if let Some(register) = self.registers.holding(value) {
            self.registers.lock(register);
            return Source::Register(register);
        }
        Source::Memory(match (self.registers.slot_of[value as usize], &self.program.instructions[value as usize]) {
            (Some(slot), _) => slot,
            (_, &Instruction::Constant(lanes)) => self.a.constant(lanes),
            (_, &Instruction::Load(access)) => {
                MemoryOperand { is_broadcast: access.stride == 0, ..self.memory(access.address) }
            }
            _ => unreachable!("a value that loses its register gets a slot"),
        })
    }

    /// Empties a register.
    pub(super) fn vacate(&mut self, register: usize) {
        let Some(value) = self.registers.holders[register] else { return };
        if !self.is_in_memory(value) {
            let slot = self.registers.allocate_slot();
            self.a.put(slot, register);
            self.registers.slot_of[value as usize] = Some(slot);
        }
        self.registers.unbind(value);
    }

    /// An empty register, for the current instruction.
    pub(super) fn fresh(&mut self) -> usize {
        let register = self.registers.free().unwrap_or_else(|| {
            let distance = |&register: &usize| {
                let value = self.registers.holders[register].expect("none is free");
                let next_use =
                    self.registers.uses[value as usize].last().map_or(Value::MAX, |next| next - self.registers.now);
                // What is in memory already leaves without a store.
                u64::from(next_use) * if self.is_in_memory(value) { 16 } else { 1 }
            };
            self.registers.unlocked().max_by_key(distance).expect("no instruction needs all registers")
        });
        self.vacate(register);
        self.registers.lock(register);
        register
    }

    /// A fresh register with a copy of `value`.
    pub(super) fn copy(&mut self, value: Value) -> usize {
        let register = self.fresh();
        let source = self.place(value);
        self.a.fetch(register, source);
        register
    }

    /// The register of `value`, which is fetched if need be.
    pub(super) fn register(&mut self, value: Value) -> usize {
        let register = self.registers.holding(value).unwrap_or_else(|| self.copy(value));
        self.registers.bind(value, register);
        self.registers.lock(register);
        register
    }

    /// A register with `value` that the current instruction may overwrite.
    pub(super) fn consume(&mut self, value: Value) -> usize {
        if self.registers.is_dying(value) { self.register(value) } else { self.copy(value) }
    }

    /// `value` as the operand that may be in memory. It must be the last to be placed.
    pub(super) fn source(&mut self, value: Value) -> Source {
        let instruction = &self.program.instructions[value as usize];
        let needs_register = !self.a.is_wide && matches!(instruction, Instruction::Load(access) if access.stride == 0);
        let deserves_register = !self.registers.is_dying(value) && self.registers.free().is_some();
        if needs_register || deserves_register { Source::Register(self.register(value)) } else { self.place(value) }
    }

    /// A register for the result of an instruction that reads all its `operands` before it writes.
    pub(super) fn result(&mut self, operands: &[Value]) -> usize {
        let mut dying = operands.iter().filter(|&&operand| self.registers.is_dying(operand));
        dying.find_map(|&operand| self.registers.holding(operand)).unwrap_or_else(|| self.fresh())
    }

    /// Moves `value` to `register`, and what is there out of the way.
    pub(super) fn settle(&mut self, value: Value, register: usize) {
        if self.registers.holding(value) == Some(register) {
            return;
        }
        if let Some((holder, free)) = self.registers.holders[register].zip(self.registers.free()) {
            self.a.fetch(free, Source::Register(register));
            self.registers.bind(holder, free);
        }
        self.vacate(register);
        let (locked, source) = (self.registers.locked, self.place(value));
        self.a.fetch(register, source);
        self.registers.bind(value, register);
        self.registers.locked = locked;
    }
}
