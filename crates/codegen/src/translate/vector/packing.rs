//! Between the lanes that ops are written in and the 128-bit parts that vectors are kept in.
//!
//! An op takes its operands apart and emits scalar code for each lane. Packing its results then looks at how each group
//! of lanes was computed: where all came from the same instruction, it emits that once on the packed operands. The
//! scalar code is left dead, and each lane is still rounded exactly as it would have been.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, InstructionData, MemFlagsData, Opcode, types};
use rustc_hash::FxHashMap;
use terrace_ir::{Op, Value};

use super::{Parts, Translator};
use crate::repr::Repr;

/// How far back the instructions that compute lanes are followed.
const MAX_DEPTH: usize = 600;

impl Translator<'_, '_> {
    /// One machine value for each lane of a vector. Any other value gives its parts.
    pub(in crate::translate) fn lanes(&mut self, value: Value) -> Parts {
        self.unpacked(&self.parts(value))
    }

    /// The lanes of all operands, one after another.
    pub(in crate::translate) fn operand_lanes(&mut self, op: Op) -> Parts {
        self.unpacked(&self.operands(op))
    }

    pub(in crate::translate) fn unpacked(&mut self, parts: &[clif::Value]) -> Parts {
        let mut lanes = Parts::new();
        for &part in parts {
            let ty = self.type_of(part);
            match self.definition(part) {
                _ if !ty.is_vector() => lanes.push(part),
                Some(InstructionData::Unary { opcode: Opcode::Splat, arg }) => {
                    lanes.extend(std::iter::repeat_n(arg, ty.lane_count() as usize))
                }
                Some(InstructionData::UnaryConst { constant_handle, .. }) => {
                    let bytes = self.b.func.dfg.constants.get(constant_handle).as_slice().to_vec();
                    lanes.extend(self.constants(&bytes, &vec![ty.lane_type(); ty.lane_count() as usize]));
                }
                _ => lanes.extend((0..ty.lane_count()).map(|lane| self.b.ins().extractlane(part, lane as u8))),
            }
        }
        lanes
    }

    /// The parts of values of the kinds `reprs`, from `given`, which has the parts or the lanes of each.
    pub(in crate::translate) fn packed(
        &mut self,
        reprs: impl IntoIterator<Item = Repr>,
        mut given: &[clif::Value],
    ) -> Parts {
        let (mut packer, mut parts) = (Packer { t: self, known: FxHashMap::default(), depth: 0 }, Parts::new());
        for ty in reprs.into_iter().flat_map(Repr::parts) {
            let count = if packer.t.type_of(given[0]).is_vector() { 1 } else { ty.lane_count() as usize };
            let own = given.split_off(..count).expect("there is a value for each lane");
            parts.push(if count == 1 { own[0] } else { packer.pack(own) });
        }
        parts
    }

    fn definition(&self, value: clif::Value) -> Option<InstructionData> {
        let dfg = &self.b.func.dfg;
        dfg.value_def(value).inst().map(|inst| dfg.insts[inst])
    }

    fn constant_bits(&self, value: clif::Value) -> Option<u64> {
        match self.definition(value)? {
            InstructionData::UnaryImm { imm, .. } => Some(imm.bits() as u64),
            InstructionData::UnaryIeee32 { imm, .. } => Some(imm.bits().into()),
            InstructionData::UnaryIeee64 { imm, .. } => Some(imm.bits()),
            _ => None,
        }
    }
}

struct Packer<'t, 'a, 'ir> {
    t: &'t mut Translator<'a, 'ir>,
    known: FxHashMap<Parts, clif::Value>,
    depth: usize,
}

impl Packer<'_, '_, '_> {
    /// `lanes`, which have 128 bits together, as one value.
    fn pack(&mut self, lanes: &[clif::Value]) -> clif::Value {
        if let Some(&known) = self.known.get(lanes) {
            return known;
        }
        let ty = self.t.type_of(lanes[0]).by(lanes.len() as u32).expect("the lanes fill a vector");
        self.depth += 1;
        let packed = (self.constant(ty, lanes).or_else(|| self.rearranged(ty, lanes)))
            .or_else(|| lanes.iter().all(|&lane| lane == lanes[0]).then(|| self.t.b.ins().splat(ty, lanes[0])))
            .or_else(|| self.computed(ty, lanes))
            .unwrap_or_else(|| {
                let first = self.t.b.ins().splat(ty, lanes[0]);
                (1..).zip(&lanes[1..]).fold(first, |so_far, (at, &lane)| self.t.b.ins().insertlane(so_far, lane, at))
            });
        self.depth -= 1;
        self.known.insert(lanes.into(), packed);
        packed
    }

    fn constant(&mut self, ty: clif::Type, lanes: &[clif::Value]) -> Option<clif::Value> {
        let append = |all: u128, &lane| {
            Some(all << ty.lane_bits() | u128::from(self.t.constant_bits(lane)? & u64::MAX >> (64 - ty.lane_bits())))
        };
        let bits = lanes.iter().rev().try_fold(0, append)?;
        Some(self.t.int(ty, bits as i128))
    }

    /// Lanes of one or two other vectors.
    fn rearranged(&mut self, ty: clif::Type, lanes: &[clif::Value]) -> Option<clif::Value> {
        let (mut sources, mut bytes, size) = (Parts::new(), Vec::new(), ty.lane_bits() as u8 / 8);
        for &lane in lanes {
            let InstructionData::BinaryImm8 { opcode: Opcode::Extractlane, arg, imm } = self.t.definition(lane)? else {
                return None;
            };
            if !sources.contains(&arg) {
                sources.push(arg);
            }
            let start = 16 * sources.iter().position(|&one| one == arg).filter(|&at| at < 2)? as u8 + imm * size;
            bytes.extend(start..start + size);
        }
        if bytes.iter().copied().eq(0..16) {
            return Some(sources[0]);
        }
        let [first, last] = [sources[0], sources[sources.len() - 1]].map(|source| self.cast(types::I8X16, source));
        let order = self.t.b.func.dfg.immediates.push(bytes.into());
        let shuffled = self.t.b.ins().shuffle(first, last, order);
        Some(self.cast(ty, shuffled))
    }

    fn cast(&mut self, ty: clif::Type, value: clif::Value) -> clif::Value {
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        if self.t.type_of(value) == ty { value } else { self.t.b.ins().bitcast(ty, flags, value) }
    }

    /// The instruction that all `lanes` come from, and for each of its operands those of all lanes.
    fn common(&self, lanes: &[clif::Value]) -> Option<(InstructionData, Vec<Parts>)> {
        let (dfg, first) = (&self.t.b.func.dfg, self.t.definition(lanes[0]).filter(|_| self.depth < MAX_DEPTH)?);
        let mut operands = vec![Parts::new(); first.arguments(&dfg.value_lists).len()];
        for &lane in lanes {
            let kind = |data: &InstructionData| (data.opcode(), data.cond_code(), data.fp_cond_code());
            let own = self.t.definition(lane).filter(|own| kind(own) == kind(&first))?;
            operands.iter_mut().zip(own.arguments(&dfg.value_lists)).for_each(|(all, &one)| all.push(one));
        }
        let is_uniform = |all: &Parts| all.iter().all(|&one| self.t.type_of(one) == self.t.type_of(all[0]));
        operands.iter().all(is_uniform).then_some((first, operands))
    }

    /// What an earlier op computed is not computed again, since that may have been outside a loop.
    fn computed(&mut self, ty: clif::Type, lanes: &[clif::Value]) -> Option<clif::Value> {
        use Opcode as O;
        let (data, operands) = self.common(lanes).filter(|_| lanes[0].as_u32() >= self.t.first_value)?;
        let inst = match data.opcode() {
            O::Imul | O::Ishl | O::Ushr | O::Sshr if ty == types::I8X16 => return None,
            opcode @ (O::Fneg | O::Fabs | O::Sqrt | O::Ceil | O::Floor | O::Trunc | O::Nearest | O::Iabs) => {
                let x = self.pack(&operands[0]);
                self.t.b.ins().Unary(opcode, ty, x).0
            }
            opcode @ (O::Fadd | O::Fsub | O::Fmul | O::Fdiv | O::Fmin | O::Fmax)
            | opcode @ (O::Iadd | O::Isub | O::Imul | O::Band | O::Bor | O::Bxor) => {
                let [x, y] = [0, 1].map(|at| self.pack(&operands[at]));
                self.t.b.ins().Binary(opcode, ty, x, y).0
            }
            opcode @ (O::Ishl | O::Ushr | O::Sshr) => {
                let (first, bits) = (operands[1][0], self.t.constant_bits(operands[1][0]));
                let is_same = |&one: &clif::Value| one == first || bits.is_some() && self.t.constant_bits(one) == bits;
                let x = operands[1].iter().all(is_same).then_some(&operands[0]).map(|x| self.pack(x))?;
                self.t.b.ins().Binary(opcode, ty, x, first).0
            }
            O::Fma => {
                let [x, y, z] = [0, 1, 2].map(|at| self.pack(&operands[at]));
                return Some(self.t.b.ins().fma(x, y, z));
            }
            O::Bitcast => {
                let x = self.pack(&operands[0]);
                return Some(self.cast(ty, x));
            }
            O::FcvtFromSint if ty == types::F32X4 => {
                let (widening, narrow) = self.common(&operands[0])?;
                let is_plain = widening.opcode() == O::Sextend && self.t.type_of(narrow[0][0]) == types::I32;
                let x = is_plain.then(|| self.pack(&narrow[0]))?;
                return Some(self.t.b.ins().fcvt_from_sint(ty, x));
            }
            O::Select => {
                let mask = self.mask(ty.as_int(), &operands[0])?;
                let (mask, [x, y]) = (self.cast(ty, mask), [1, 2].map(|at| self.pack(&operands[at])));
                return Some(self.t.b.ins().bitselect(mask, x, y));
            }
            _ => return None,
        };
        Some(self.t.b.func.dfg.first_result(inst))
    }

    /// All ones in the lanes of `ty` whose flags hold, if those come from comparing numbers of that size.
    fn mask(&mut self, ty: clif::Type, flags: &[clif::Value]) -> Option<clif::Value> {
        let lane = |all: u128, &flag| {
            let holds = self.t.constant_bits(flag).filter(|&bits| bits < 2)?;
            Some(all << ty.lane_bits() | ((u128::from(holds) << ty.lane_bits()) - u128::from(holds)))
        };
        if let Some(bits) = flags.iter().rev().try_fold(0, lane) {
            return Some(self.t.int(ty, bits as i128));
        }
        // Flags are followed into earlier ops and are not remembered, so each step takes much of the depth.
        const STEP: usize = MAX_DEPTH / 8;
        let (data, operands) = self.common(flags)?;
        self.depth += STEP;
        let mask = self.combined_mask(ty, data, &operands);
        self.depth -= STEP;
        mask
    }

    fn combined_mask(&mut self, ty: clif::Type, data: InstructionData, operands: &[Parts]) -> Option<clif::Value> {
        let fits = self.t.type_of(*operands.first()?.first()?).bits() == ty.lane_bits();
        match data {
            InstructionData::FloatCompare { cond, .. } if fits => {
                let [x, y] = [0, 1].map(|at| self.pack(&operands[at]));
                Some(self.t.b.ins().fcmp(cond, x, y))
            }
            InstructionData::IntCompare { cond, .. } if fits => {
                let [x, y] = [0, 1].map(|at| self.pack(&operands[at]));
                Some(self.t.b.ins().icmp(cond, x, y))
            }
            InstructionData::IntCompare { cond: IntCC::Equal, .. } => {
                let is_negation = operands[1].iter().all(|&one| self.t.constant_bits(one) == Some(0));
                let x = self.mask(ty, &operands[0]).filter(|_| is_negation)?;
                Some(self.t.b.ins().bnot(x))
            }
            InstructionData::Binary { opcode: opcode @ (Opcode::Band | Opcode::Bor | Opcode::Bxor), .. } => {
                let (x, y) = (self.mask(ty, &operands[0])?, self.mask(ty, &operands[1])?);
                let (inst, dfg) = self.t.b.ins().Binary(opcode, ty, x, y);
                Some(dfg.first_result(inst))
            }
            _ => None,
        }
    }
}
