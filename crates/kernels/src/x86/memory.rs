//! Loads and stores. None touches a byte beyond its elements.

use iced_x86::{Code, Instruction as X86, MemoryOperand, Register};

use super::assembler::Source;
use super::{Function, POINTER_REGISTERS, SPARE_POINTER, pointer_slot};
use crate::program::{Access, Address, Value};

impl Function<'_> {
    fn lanes(&self) -> i32 {
        if self.a.is_wide { 16 } else { 8 }
    }

    /// Whether an instruction can read `access` as its operand.
    pub(super) fn is_plain(&self, access: Access) -> bool {
        access.size == 4 && (access.stride == 0 || access.stride == 4 && access.lanes == self.lanes())
    }

    fn pointer(&mut self, pointer: usize) -> Register {
        POINTER_REGISTERS.get(pointer).copied().unwrap_or_else(|| {
            self.a.emit(X86::with2(Code::Mov_r64_rm64, SPARE_POINTER, pointer_slot(pointer)));
            SPARE_POINTER
        })
    }

    /// The operand for `address`, which is good until another is made.
    pub(super) fn memory(&mut self, address: Address) -> MemoryOperand {
        MemoryOperand::with_base_displ(self.pointer(address.pointer), address.displacement.into())
    }

    /// A register in which the first `lanes` lanes are true, as AVX2 takes its masks.
    fn mask(&mut self, lanes: i32) -> Register {
        let (register, mask) = (
            self.fresh(),
            self.a.constant(std::array::from_fn(|lane| if (lane as i32) < lanes { u32::MAX } else { 0 })),
        );
        self.a.fetch(register, Source::Memory(mask));
        self.a.vector(register)
    }

    /// Fills `target` with the low bits of `RAX`.
    fn spread(&mut self, target: usize) {
        let vector = self.a.vector(target);
        if self.a.is_wide {
            return self.a.emit(X86::with2(Code::EVEX_Vpbroadcastd_zmm_k1z_r32, vector, Register::EAX));
        }
        let low = Register::XMM0 + target as u32;
        self.a.emit(X86::with2(Code::VEX_Vmovd_xmm_rm32, low, Register::EAX));
        self.a.emit(X86::with2(Code::VEX_Vpbroadcastd_ymm_xmmm32, vector, low));
    }

    pub(super) fn counter(&mut self, pointer: usize) -> usize {
        let (target, pointer) = (self.fresh(), self.pointer(pointer));
        self.a.emit(X86::with2(Code::Mov_r64_rm64, Register::RAX, pointer));
        self.spread(target);
        target
    }

    pub(super) fn load(&mut self, access: Access) -> usize {
        let (target, memory) = (self.fresh(), self.memory(access.address));
        let (codes, scalar) = match access.size {
            1 => ([Code::VEX_Vpmovsxbd_ymm_xmmm64, Code::EVEX_Vpmovsxbd_zmm_k1z_xmmm128], Code::Movsx_r32_rm8),
            2 => ([Code::VEX_Vpmovsxwd_ymm_xmmm128, Code::EVEX_Vpmovsxwd_zmm_k1z_ymmm256], Code::Movsx_r32_rm16),
            _ => ([Code::VEX_Vmovups_ymm_ymmm256, Code::EVEX_Vmovups_zmm_k1z_zmmm512], Code::Mov_r32_rm32),
        };
        let (vector, is_contiguous) = (self.a.vector(target), access.stride == access.size);
        if access.size == 8 {
            self.a.two(
                [Code::VEX_Vbroadcastsd_ymm_m64, Code::EVEX_Vbroadcastsd_zmm_k1z_xmmm64],
                target,
                Source::Memory(memory),
            );
        } else if access.stride == 0 {
            self.a.emit(X86::with2(scalar, Register::EAX, memory));
            self.spread(target);
        } else if is_contiguous && access.lanes == self.lanes() {
            self.a.two(codes, target, Source::Memory(memory));
        } else if is_contiguous && self.a.is_wide {
            self.a.masked(access.lanes, true, X86::with2(codes[1], vector, memory));
        } else if is_contiguous && access.size == 4 {
            let mask = self.mask(access.lanes);
            self.a.emit(X86::with3(Code::VEX_Vmaskmovps_ymm_ymm_m256, vector, mask, memory));
        } else {
            for lane in 0..access.lanes {
                self.a.emit(X86::with2(scalar, Register::EAX, lane_of(memory, access, lane)));
                self.a.emit(X86::with2(Code::Mov_rm32_r32, self.registers.staging_slot(4 * lane), Register::EAX));
            }
            self.a.fetch(target, Source::Memory(self.registers.staging_slot(0)));
        }
        target
    }

    pub(super) fn gather(&mut self, address: Address, positions: Value, lanes: i32) -> usize {
        let (positions, target) = (self.register(positions), self.fresh());
        let (vector, clear) =
            (self.a.vector(target), [Code::VEX_Vpxor_ymm_ymm_ymmm256, Code::EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32]);
        self.a.three(self.a.code(clear), vector, target, Source::Register(target), None);
        let memory = MemoryOperand { index: self.a.vector(positions), scale: 4, ..self.memory(address) };
        if self.a.is_wide {
            self.a.masked(lanes, false, X86::with2(Code::EVEX_Vgatherdps_zmm_k1_vm32z, vector, memory));
        } else {
            let mask = self.mask(lanes);
            self.a.emit(X86::with3(Code::VEX_Vgatherdps_ymm_vm32y_ymm, vector, memory, mask));
        }
        target
    }

    pub(super) fn store(&mut self, access: Access, value: Value) {
        let (source, is_contiguous) = (self.register(value), access.stride == access.size && access.size < 8);
        let memory = self.memory(access.address);
        let (code, scalar, part) = match access.size {
            1 => (Code::EVEX_Vpmovdb_xmmm128_k1z_zmm, Code::Mov_rm8_r8, Register::AL),
            2 => (Code::EVEX_Vpmovdw_ymmm256_k1z_zmm, Code::Mov_rm16_r16, Register::AX),
            8 => (Code::INVALID, Code::Mov_rm64_r64, Register::RAX),
            _ => (Code::EVEX_Vmovups_zmmm512_k1z_zmm, Code::Mov_rm32_r32, Register::EAX),
        };
        if access.size == 4 && access.lanes == 1 {
            let code = self.a.code([Code::VEX_Vmovss_m32_xmm, Code::EVEX_Vmovss_m32_k1_xmm]);
            self.a.emit(X86::with2(code, memory, Register::XMM0 + source as u32));
        } else if is_contiguous && access.size == 4 && access.lanes == self.lanes() {
            self.a.put(memory, source);
        } else if is_contiguous && self.a.is_wide {
            self.a.masked(access.lanes, false, X86::with2(code, memory, self.a.vector(source)));
        } else {
            // AVX2's masked stores are slower than this on some processors.
            self.a.put(self.registers.staging_slot(0), source);
            for lane in 0..access.lanes {
                self.a.emit(match access.size {
                    8 => X86::with2(Code::Mov_r64_rm64, Register::RAX, self.registers.staging_slot(8 * lane)),
                    _ => X86::with2(Code::Mov_r32_rm32, Register::EAX, self.registers.staging_slot(4 * lane)),
                });
                self.a.emit(X86::with2(scalar, lane_of(memory, access, lane), part));
            }
        }
    }
}

fn lane_of(first: MemoryOperand, access: Access, lane: i32) -> MemoryOperand {
    MemoryOperand::with_base_displ(first.base, first.displacement + i64::from(lane) * i64::from(access.stride))
}
