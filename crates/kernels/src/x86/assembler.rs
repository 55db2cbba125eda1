//! Encoding instructions, after a pool of constants.

use iced_x86::{Code, Encoder, IcedError, Instruction as X86, MemoryOperand, Register};
use rustc_hash::FxHashMap;

use crate::program::MAX_LANES;

/// The address that the code is taken to start at. The constants go downward from it.
const ORIGIN: usize = 1 << 30;

/// An instruction for AVX2, and the same for AVX-512.
pub type Codes = [Code; 2];

/// The last source of an instruction.
#[derive(Clone, Copy)]
pub enum Source {
    Register(usize),
    Memory(MemoryOperand),
}

pub struct Assembler {
    /// Whether it is for AVX-512.
    pub is_wide: bool,
    encoder: Encoder,
    length: usize,
    patches: Vec<(usize, u32)>,
    constants: Vec<[u32; MAX_LANES]>,
    numbers: FxHashMap<[u32; MAX_LANES], usize>,
    error: Option<IcedError>,
}

impl Assembler {
    pub fn new(is_wide: bool) -> Self {
        let (patches, constants, numbers) = Default::default();
        Self { is_wide, encoder: Encoder::new(64), length: 0, patches, constants, numbers, error: None }
    }

    /// The constants and the code, and where the code starts.
    pub fn finish(mut self) -> Result<(Vec<u8>, usize), String> {
        if let Some(error) = self.error {
            return Err(error.to_string());
        }
        let mut code = self.encoder.take_buffer();
        self.patches.iter().for_each(|&(end, value)| code[end - 4..end].copy_from_slice(&value.to_le_bytes()));
        let pool: Vec<u8> = self.constants.iter().rev().flatten().flat_map(|lane| lane.to_le_bytes()).collect();
        Ok(([&pool[..], &code].concat(), pool.len()))
    }

    pub fn position(&self) -> usize {
        self.length
    }

    /// Moves on to the start of a cache line.
    pub fn align(&mut self) -> usize {
        while !self.length.is_multiple_of(64) {
            self.emit(Ok(X86::with(Code::Int3)));
        }
        self.length
    }

    /// Replaces the four bytes before `end`.
    pub fn patch(&mut self, end: usize, value: u32) {
        self.patches.push((end, value));
    }

    pub fn emit(&mut self, instruction: Result<X86, IcedError>) {
        match instruction.and_then(|instruction| self.encoder.encode(&instruction, (ORIGIN + self.length) as u64)) {
            Ok(length) => self.length += length,
            Err(error) => self.error = Some(error),
        }
    }

    pub fn jump_back_unless_zero(&mut self, target: usize) {
        self.emit(X86::with_branch(Code::Jne_rel32_64, (ORIGIN + target) as u64));
    }

    pub fn constant(&mut self, lanes: [u32; MAX_LANES]) -> MemoryOperand {
        let number = *self.numbers.entry(lanes).or_insert_with(|| {
            self.constants.push(lanes);
            self.constants.len()
        });
        MemoryOperand::with_base_displ(Register::RIP, (ORIGIN - number * size_of_val(&lanes)) as i64)
    }

    pub fn code(&self, codes: Codes) -> Code {
        codes[usize::from(self.is_wide)]
    }

    /// The vector register with this number.
    pub fn vector(&self, number: usize) -> Register {
        (if self.is_wide { Register::ZMM0 } else { Register::YMM0 }) + number as u32
    }

    /// An instruction on a vector register and a source.
    pub fn two(&mut self, codes: Codes, target: usize, source: Source) {
        let (code, target) = (self.code(codes), self.vector(target));
        self.emit(match source {
            Source::Register(source) => X86::with2(code, target, self.vector(source)),
            Source::Memory(source) => X86::with2(code, target, source),
        });
    }

    /// An instruction on any register, a vector register, a source and perhaps a byte.
    pub fn three(&mut self, code: Code, target: Register, first: usize, second: Source, byte: Option<u32>) {
        let first = self.vector(first);
        self.emit(match (second, byte) {
            (Source::Register(second), None) => X86::with3(code, target, first, self.vector(second)),
            (Source::Memory(second), None) => X86::with3(code, target, first, second),
            (Source::Register(second), Some(byte)) => X86::with4(code, target, first, self.vector(second), byte),
            (Source::Memory(second), Some(byte)) => X86::with4(code, target, first, second, byte),
        });
    }

    /// Copies a vector, or fills one from memory that is marked as a broadcast.
    pub fn fetch(&mut self, target: usize, source: Source) {
        match source {
            Source::Memory(memory) if memory.is_broadcast => {
                let codes = [Code::VEX_Vbroadcastss_ymm_m32, Code::EVEX_Vbroadcastss_zmm_k1z_xmmm32];
                self.two(codes, target, Source::Memory(MemoryOperand { is_broadcast: false, ..memory }));
            }
            _ => self.two([Code::VEX_Vmovups_ymm_ymmm256, Code::EVEX_Vmovups_zmm_k1z_zmmm512], target, source),
        }
    }

    pub fn put(&mut self, target: MemoryOperand, source: usize) {
        let code = self.code([Code::VEX_Vmovups_ymmm256_ymm, Code::EVEX_Vmovups_zmmm512_k1z_zmm]);
        self.emit(X86::with2(code, target, self.vector(source)));
    }

    /// An AVX-512 instruction that works on its first `lanes` lanes. If it `clears`, the others become 0.
    pub fn masked(&mut self, lanes: i32, clears: bool, instruction: Result<X86, IcedError>) {
        self.emit(X86::with2(Code::Mov_r32_imm32, Register::EAX, (1u32 << lanes) - 1));
        self.emit(X86::with2(Code::VEX_Kmovw_kr_r32, Register::K1, Register::EAX));
        self.emit(instruction.map(|mut instruction| {
            instruction.set_op_mask(Register::K1);
            instruction.set_zeroing_masking(clears);
            instruction
        }));
    }
}
