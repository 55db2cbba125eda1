//! Programs as AVX2 or AVX-512 code, for the System V calling convention.

mod assembler;
mod memory;
mod primitives;
mod registers;

use iced_x86::{Code, Instruction as X86, MemoryOperand, Register};

use self::assembler::Assembler;
use self::registers::Registers;
use crate::program::{Encoded, Instruction, Program, Programs, Value};

/// The arguments: the array of pointers, and the number of tiles.
const POINTERS: Register = Register::RDI;
const TILES: Register = Register::RSI;
/// Counts the innermost loop. The others count in the frame.
const STEPS: Register = Register::RCX;
/// Holds a pointer that has no register of its own, while it is used. `RAX` serves all else that is brief.
const SPARE_POINTER: Register = Register::R11;
const POINTER_REGISTERS: [Register; 9] = {
    use Register::*;
    [RDX, R8, R9, R10, RBX, R12, R13, R14, R15]
};
/// The first of those that a function must preserve.
const FIRST_SAVED: usize = 4;

pub fn encode(programs: &Programs, is_wide: bool) -> Encoded {
    let mut assembler = Assembler::new(is_wide);
    let starts =
        programs.each_ref().map(|program| program.as_ref().map(|program| Function::emit(&mut assembler, program)));
    let (code, origin) = assembler.finish()?;
    Ok((code, starts.map(|start| origin + start.unwrap_or(0))))
}

/// A loop that has not ended yet.
struct Loop {
    head: usize,
    counter: Option<MemoryOperand>,
    carried: Vec<usize>,
}

struct Function<'a> {
    a: &'a mut Assembler,
    program: &'a Program,
    registers: Registers,
    loops: Vec<Loop>,
}

impl<'a> Function<'a> {
    /// Gives where the function starts.
    fn emit(a: &'a mut Assembler, program: &'a Program) -> usize {
        let (start, registers) = (a.align(), Registers::new(program, if a.is_wide { 32 } else { 16 }));
        let held = &POINTER_REGISTERS[..program.pointers.min(POINTER_REGISTERS.len())];
        let saved = || held.iter().skip(FIRST_SAVED).copied().chain([Register::RBP]);
        saved().for_each(|register| a.emit(X86::with1(Code::Push_r64, register)));
        a.emit(X86::with2(Code::Mov_r64_rm64, Register::RBP, Register::RSP));
        a.emit(X86::with2(Code::Sub_rm64_imm32, Register::RSP, 0));
        let frame_size_end = a.position();
        a.emit(X86::with2(Code::And_rm64_imm8, Register::RSP, -64));
        for (pointer, &register) in held.iter().enumerate() {
            a.emit(X86::with2(Code::Mov_r64_rm64, register, pointer_slot(pointer)));
        }

        let head = a.position();
        let mut this = Self { a, program, registers, loops: Vec::new() };
        (0..program.instructions.len() as Value).for_each(|position| this.instruction(position));
        let Self { a, registers, .. } = this;
        a.emit(X86::with1(Code::Dec_rm64, TILES));
        a.jump_back_unless_zero(head);

        a.patch(frame_size_end, registers.frame_size());
        a.emit(X86::with2(Code::Mov_r64_rm64, Register::RSP, Register::RBP));
        saved().rev().for_each(|register| a.emit(X86::with1(Code::Pop_r64, register)));
        a.emit(Ok(X86::with(Code::VEX_Vzeroupper)));
        a.emit(Ok(X86::with(Code::Retnq)));
        start
    }

    fn instruction(&mut self, position: Value) {
        if !self.registers.begin(position) {
            return;
        }
        let instruction = &self.program.instructions[position as usize];
        let result = match *instruction {
            // These are read where they are used.
            Instruction::Constant(_) | Instruction::Carried => return,
            Instruction::Load(access) if self.is_plain(access) => return,
            Instruction::Load(access) => Some(self.load(access)),
            Instruction::Counter(address) => Some(self.counter(address.pointer)),
            Instruction::Gather(address, positions, lanes) => Some(self.gather(address, positions, lanes)),
            Instruction::Apply(primitive, is_double, ref operands) => {
                Some(self.primitive(primitive, is_double, operands))
            }
            Instruction::Store(access, value) => {
                self.store(access, value);
                None
            }
            Instruction::Prefetch(address) => {
                let memory = self.memory(address);
                return self.a.emit(X86::with1(Code::Prefetcht1_m8, memory));
            }
            Instruction::Advance(pointer, bytes) => return self.advance(pointer, bytes),
            Instruction::Repeat(count, ref first) => return self.begin_loop(position, count, first),
            Instruction::End(ref next) => return self.end_loop(next),
        };
        self.registers.end(instruction.operands(), result);
    }

    fn advance(&mut self, pointer: usize, bytes: i64) {
        let (register, slot) = (POINTER_REGISTERS.get(pointer), pointer_slot(pointer));
        if let (Some(&register), Ok(bytes)) = (register, i32::try_from(bytes)) {
            return self.a.emit(X86::with2(Code::Add_rm64_imm32, register, bytes));
        }
        self.a.emit(X86::with2(Code::Mov_r64_imm64, Register::RAX, bytes));
        self.a.emit(match register {
            Some(&register) => X86::with2(Code::Add_rm64_r64, register, Register::RAX),
            None => X86::with2(Code::Add_rm64_r64, slot, Register::RAX),
        });
    }

    /// At the head of a loop the carried values are in registers, and all others in memory.
    fn begin_loop(&mut self, position: Value, count: i64, first: &[Value]) {
        let mut carried = Vec::new();
        for (number, &value) in first.iter().enumerate() {
            let register = if first[number + 1..].contains(&value) { self.copy(value) } else { self.consume(value) };
            self.registers.bind(position + 1 + number as Value, register);
            carried.push(register);
        }
        self.registers.end(first, None);
        (0..self.registers.count())
            .filter(|register| !carried.contains(register))
            .for_each(|register| self.vacate(register));

        let mut marks = self.program.instructions[position as usize + 1..].iter();
        let next_mark = marks.find(|instruction| matches!(instruction, Instruction::Repeat(..) | Instruction::End(_)));
        let counter = matches!(next_mark, Some(Instruction::Repeat(..))).then(|| self.registers.allocate_slot());
        self.a.emit(X86::with2(Code::Mov_r64_imm64, STEPS, count));
        counter.into_iter().for_each(|counter| self.a.emit(X86::with2(Code::Mov_rm64_r64, counter, STEPS)));
        self.loops.push(Loop { head: self.a.position(), counter, carried });
    }

    fn end_loop(&mut self, next: &[Value]) {
        let Loop { head, counter, carried } = self.loops.pop().expect("a loop was begun");
        carried.iter().for_each(|&register| self.registers.lock(register));
        for (&value, register) in next.iter().zip(carried) {
            self.settle(value, register);
        }
        self.registers.end(next, None);
        self.a.emit(
            counter.map_or_else(|| X86::with1(Code::Dec_rm64, STEPS), |counter| X86::with1(Code::Dec_rm64, counter)),
        );
        self.a.jump_back_unless_zero(head);
    }
}

fn pointer_slot(pointer: usize) -> MemoryOperand {
    MemoryOperand::with_base_displ(POINTERS, 8 * pointer as i64)
}
