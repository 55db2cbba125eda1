//! Programs as Cranelift's vectors of four lanes, which every processor that it knows has.

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{
    self as clif, AbiParam, BlockArg, Endianness, InstBuilder, MemFlagsData, Signature, types,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};

use crate::program::{Access, Address, Encoded, Instruction, Primitive, Program, Programs, Rounding, Value};

const LANES: usize = 4;
const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

pub fn encode(programs: &Programs) -> Encoded {
    let mut flags = settings::builder();
    flags
        .set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" })
        .map_err(|error| error.to_string())?;
    let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())?;
    let (mut code, mut entries) = (Vec::new(), [0; 4]);
    for (program, entry) in programs.iter().zip(&mut entries) {
        let Some(program) = program else { continue };
        let mut context = Context::for_function(Function::translate(program, &*isa));
        let compiled =
            context.compile(&*isa, &mut ControlPlane::default()).map_err(|error| format!("{:?}", error.inner))?;
        if !compiled.buffer.relocs().is_empty() {
            return Err("this processor lacks vector instructions that a kernel needs".into());
        }
        code.resize(code.len().next_multiple_of(64), 0);
        *entry = code.len();
        code.extend(compiled.code_buffer());
    }
    Ok((code, entries))
}

struct Function<'a> {
    b: FunctionBuilder<'a>,
    program: &'a Program,
    has_fma: bool,
    pointers: Vec<Variable>,
    /// Each with the lanes that its instruction gave it.
    values: Vec<Option<clif::Value>>,
    /// The heads of the loops that have not ended. The first parameter of each counts down.
    loops: Vec<clif::Block>,
}

impl Function<'_> {
    fn translate(program: &Program, isa: &dyn TargetIsa) -> clif::Function {
        let (mut function, mut context) = (clif::Function::new(), FunctionBuilderContext::new());
        function.signature =
            Signature { params: vec![AbiParam::new(types::I64); 2], ..Signature::new(isa.default_call_conv()) };
        let mut b = FunctionBuilder::new(&mut function, &mut context);
        let entry = b.create_block();
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        let (array, tiles) = (b.block_params(entry)[0], b.block_params(entry)[1]);
        let pointer = |number: usize| {
            let (variable, start) =
                (b.declare_var(types::I64), b.ins().load(types::I64, MEMORY, array, 8 * number as i32));
            b.def_var(variable, start);
            variable
        };
        let (pointers, values) = ((0..program.pointers).map(pointer).collect(), vec![None; program.instructions.len()]);
        let mut this = Function { b, program, has_fma: isa.has_native_fma(), pointers, values, loops: Vec::new() };
        this.begin_loop(&[tiles]);
        for (position, instruction) in program.instructions.iter().enumerate() {
            this.values[position] = this.instruction(position, instruction).or(this.values[position]);
        }
        this.end_loop(&[]);
        this.b.ins().return_(&[]);
        this.b.seal_all_blocks();
        this.b.finalize(isa.frontend_config());
        function
    }

    fn begin_loop(&mut self, arguments: &[clif::Value]) -> Vec<clif::Value> {
        let head = self.b.create_block();
        self.b.ins().jump(head, &arguments.iter().copied().map(BlockArg::Value).collect::<Vec<_>>());
        self.b.switch_to_block(head);
        self.loops.push(head);
        arguments
            .iter()
            .map(|&argument| self.b.append_block_param(head, self.b.func.dfg.value_type(argument)))
            .collect()
    }

    fn end_loop(&mut self, next: &[Value]) {
        let (head, after) = (self.loops.pop().expect("a loop was begun"), self.b.create_block());
        let counter = self.b.block_params(head)[0];
        let left = self.b.ins().iadd_imm_s(counter, -1);
        let arguments: Vec<_> =
            [left].into_iter().chain(next.iter().map(|&value| self.floats(value))).map(BlockArg::Value).collect();
        self.b.ins().brif(left, head, &arguments, after, &[]);
        self.b.switch_to_block(after);
    }

    fn typed(&mut self, value: Value, ty: clif::Type) -> clif::Value {
        let native = match &self.program.instructions[value as usize] {
            // Made at each use, a constant does not hold a register.
            Instruction::Constant(lanes) => {
                let bytes: Vec<u8> = lanes[..LANES].iter().flat_map(|lane| lane.to_le_bytes()).collect();
                let constant = self.b.func.dfg.constants.insert(bytes.into());
                self.b.ins().vconst(ty, constant)
            }
            _ => self.values[value as usize].expect("a value comes before its uses"),
        };
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        if self.b.func.dfg.value_type(native) == ty { native } else { self.b.ins().bitcast(ty, flags, native) }
    }

    fn floats(&mut self, value: Value) -> clif::Value {
        self.typed(value, types::F32X4)
    }

    fn integers(&mut self, value: Value) -> clif::Value {
        self.typed(value, types::I32X4)
    }

    /// A vector of the first `count` lanes, with the first one in the rest.
    fn by_lanes(&mut self, count: i32, mut lane: impl FnMut(&mut FunctionBuilder, u8) -> clif::Value) -> clif::Value {
        let first = lane(&mut self.b, 0);
        (1..count as u8).fold(self.b.ins().splat(types::I32X4, first), |vector, number| {
            let scalar = lane(&mut self.b, number);
            self.b.ins().insertlane(vector, scalar, number)
        })
    }

    fn base(&mut self, address: Address) -> clif::Value {
        self.b.use_var(self.pointers[address.pointer])
    }

    fn instruction(&mut self, position: usize, instruction: &Instruction) -> Option<clif::Value> {
        match *instruction {
            Instruction::Constant(_) | Instruction::Carried | Instruction::Prefetch(_) => {}
            Instruction::Load(access) => return Some(self.load(access)),
            Instruction::Apply(primitive, is_double, ref operands) => {
                return Some(self.primitive(primitive, is_double, operands));
            }
            Instruction::Counter(address) => {
                let base = self.base(address);
                return Some(self.by_lanes(1, |b, _| b.ins().ireduce(types::I32, base)));
            }
            Instruction::Gather(address, positions, lanes) => {
                let (base, positions) = (self.base(address), self.integers(positions));
                return Some(self.by_lanes(lanes, |b, lane| {
                    let position = b.ins().extractlane(positions, lane);
                    let position = b.ins().sextend(types::I64, position);
                    let bytes = b.ins().imul_imm_s(position, 4);
                    let element = b.ins().iadd(base, bytes);
                    b.ins().load(types::I32, MEMORY, element, address.displacement)
                }));
            }
            Instruction::Store(access, value) => self.store(access, value),
            Instruction::Advance(pointer, bytes) => {
                let before = self.b.use_var(self.pointers[pointer]);
                let after = self.b.ins().iadd_imm_s(before, bytes);
                self.b.def_var(self.pointers[pointer], after);
            }
            Instruction::Repeat(count, ref first) => {
                let count = self.b.ins().iconst(types::I64, count);
                let arguments: Vec<_> =
                    [count].into_iter().chain(first.iter().map(|&value| self.floats(value))).collect();
                for (number, parameter) in self.begin_loop(&arguments).into_iter().enumerate().skip(1) {
                    self.values[position + number] = Some(parameter);
                }
            }
            Instruction::End(ref next) => self.end_loop(next),
        }
        None
    }

    fn load(&mut self, access: Access) -> clif::Value {
        let (base, start) = (self.base(access.address), access.address.displacement);
        if access.size == 4 && access.stride == 4 && access.lanes == LANES as i32 {
            return self.b.ins().load(types::F32X4, MEMORY, base, start);
        } else if access.size == 8 {
            let element = self.b.ins().load(types::F64, MEMORY, base, start);
            return self.b.ins().splat(types::F64X2, element);
        }
        self.by_lanes(if access.stride == 0 { 1 } else { access.lanes }, |b, lane| {
            let offset = start + i32::from(lane) * access.stride;
            match access.size {
                1 => b.ins().sload8(types::I32, MEMORY, base, offset),
                2 => b.ins().sload16(types::I32, MEMORY, base, offset),
                _ => b.ins().load(types::I32, MEMORY, base, offset),
            }
        })
    }

    fn store(&mut self, access: Access, value: Value) {
        let (base, start, vector) = (
            self.base(access.address),
            access.address.displacement,
            self.typed(value, if access.size == 8 { types::I64X2 } else { types::I32X4 }),
        );
        if access.size == 4 && access.stride == 4 && access.lanes == LANES as i32 {
            self.b.ins().store(MEMORY, vector, base, start);
            return;
        }
        for lane in 0..access.lanes {
            let (scalar, offset) = (self.b.ins().extractlane(vector, lane as u8), start + lane * access.stride);
            match access.size {
                1 => self.b.ins().istore8(MEMORY, scalar, base, offset),
                2 => self.b.ins().istore16(MEMORY, scalar, base, offset),
                _ => self.b.ins().store(MEMORY, scalar, base, offset),
            };
        }
    }

    fn primitive(&mut self, primitive: Primitive, is_double: bool, operands: &[Value]) -> clif::Value {
        use Primitive::*;
        let ty = match primitive {
            ToFloat => types::I32X4,
            _ if is_double || primitive == Narrow => types::F64X2,
            _ if primitive.is_of_floats() || matches!(primitive, ToInt | Widen) => types::F32X4,
            _ => types::I32X4,
        };
        let natives: Vec<_> = operands.iter().map(|&operand| self.typed(operand, ty)).collect();
        let [a, b, c] = std::array::from_fn(|position| natives[position.min(natives.len() - 1)]);
        let ins = self.b.ins();
        match primitive {
            AddF => ins.fadd(a, b),
            SubF => ins.fsub(a, b),
            MulF => ins.fmul(a, b),
            DivF => ins.fdiv(a, b),
            MinF | MaxF => {
                let is_first = ins.fcmp(if primitive == MinF { FloatCC::LessThan } else { FloatCC::GreaterThan }, a, b);
                let [a, b] = [operands[0], operands[1]].map(|operand| self.typed(operand, ty.as_int()));
                self.b.ins().bitselect(is_first, a, b)
            }
            Sqrt => ins.sqrt(a),
            Fma if self.has_fma => ins.fma(a, b, c),
            Fma => {
                let product = ins.fmul(a, b);
                self.b.ins().fadd(product, c)
            }
            Round(Rounding::NearestEven) => ins.nearest(a),
            Round(Rounding::Down) => ins.floor(a),
            Round(Rounding::Up) => ins.ceil(a),
            Round(Rounding::TowardZero) => ins.trunc(a),
            CompareF(predicate) => self.compare(predicate, a, b),
            AddI => ins.iadd(a, b),
            SubI => ins.isub(a, b),
            MulI => ins.imul(a, b),
            MinS => ins.smin(a, b),
            MaxS => ins.smax(a, b),
            MinU => ins.umin(a, b),
            MaxU => ins.umax(a, b),
            And => ins.band(a, b),
            Or => ins.bor(a, b),
            Xor => ins.bxor(a, b),
            ShiftLeft | ShiftRight | ShiftRightSigned => self.shift(primitive, a, operands[1]),
            Equal => ins.icmp(IntCC::Equal, a, b),
            GreaterSigned => ins.icmp(IntCC::SignedGreaterThan, a, b),
            Select => ins.bitselect(a, b, c),
            Widen => ins.fvpromote_low(a),
            Narrow => ins.fvdemote(a),
            ToFloat if is_double => {
                let wide = ins.swiden_low(a);
                self.b.ins().fcvt_from_sint(types::F64X2, wide)
            }
            ToFloat => ins.fcvt_from_sint(types::F32X4, a),
            ToInt => ins.fcvt_to_sint_sat(types::I32X4, a),
            Shuffle => {
                let Instruction::Constant(order) = self.program.instructions[operands[0] as usize] else {
                    unreachable!("it is a constant")
                };
                self.by_lanes(LANES as i32, |builder, lane| {
                    builder.ins().extractlane(b, order[usize::from(lane)] as u8)
                })
            }
            Scale => unreachable!("it needs 16 lanes"),
        }
    }

    /// From 8 on, a predicate is the negation of an ordered one. Not every processor has the others as instructions.
    fn compare(&mut self, predicate: u8, a: clif::Value, b: clif::Value) -> clif::Value {
        use FloatCC::*;
        let ordered: [&[FloatCC]; 8] = [
            &[],
            &[Equal],
            &[GreaterThan],
            &[GreaterThanOrEqual],
            &[LessThan],
            &[LessThanOrEqual],
            &[LessThan, GreaterThan],
            &[LessThan, GreaterThanOrEqual],
        ];
        let conditions = ordered[usize::from(predicate)
            .checked_sub(8)
            .map_or(predicate.into(), |unordered| [6, 5, 4, 3, 2, 1, 7, 0][unordered])];
        let parts: Vec<_> = conditions.iter().map(|&condition| self.b.ins().fcmp(condition, a, b)).collect();
        let holds = parts.into_iter().reduce(|one, other| self.b.ins().bor(one, other));
        let holds = holds.unwrap_or_else(|| self.by_lanes(1, |b, _| b.ins().iconst(types::I32, 0)));
        if predicate < 8 { holds } else { self.b.ins().bnot(holds) }
    }

    /// Cranelift shifts all lanes by the same amount.
    fn shift(&mut self, primitive: Primitive, vector: clif::Value, amounts: Value) -> clif::Value {
        let shift = |b: &mut FunctionBuilder, value, amount| match primitive {
            Primitive::ShiftLeft => b.ins().ishl(value, amount),
            Primitive::ShiftRight => b.ins().ushr(value, amount),
            _ => b.ins().sshr(value, amount),
        };
        if let Instruction::Constant(lanes) = self.program.instructions[amounts as usize] {
            let amount = self.b.ins().iconst(types::I32, i64::from(lanes[0]));
            return shift(&mut self.b, vector, amount);
        }
        let amounts = self.integers(amounts);
        self.by_lanes(LANES as i32, |b, lane| {
            let [value, amount] = [vector, amounts].map(|operand| b.ins().extractlane(operand, lane));
            shift(b, value, amount)
        })
    }
}
