//! Constants and `select`.

use terrace_dialects_base::arith;
use terrace_dialects_core::memref;
use terrace_ir::{Attribute, Diagnostic, InsertionPoint, Ir, List, Name, Op, Rewriter, Type, TypedOp, Use, Value};

use super::Models;
use crate::one_shot::{Alias, BufferTypes, Bufferizable, Bufferizer, Facts};

pub(super) const MODELS: Models = &[(arith::Constant::NAME, &Constant), (arith::Select::NAME, &Select)];

/// A constant lives in a global, which equal constants share.
struct Constant;

impl Bufferizable for Constant {
    fn is_writable(&self, _: &Facts, _: Value) -> bool {
        false
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let ty = buffers.type_of(rw, op.result(rw, 0))?;
        let elements = op.attribute(rw, "value").filter(|value| value.is_elements() && ty.has_static_shape());
        let (table, elements) = op.enclosing_symbol_table(rw).zip(elements).ok_or_else(|| {
            op.error(rw, "cannot become a global: that needs elements of a static shape, and a module around it")
        })?;
        let name = global_for(rw, buffers, table, elements, ty).sym_name(rw);
        let buffer = memref::GetGlobal::create(rw, ty, Name::new(name)).result(rw);
        buffers.replace(rw, op, &[buffer])
    }
}

fn global_for(rw: &mut Rewriter, buffers: &mut Bufferizer, table: Op, elements: Attribute, ty: Type) -> memref::Global {
    let (alignment, block) = (buffers.alignment(), table.symbol_block(rw).expect("the table holds the constant"));
    let known = buffers.globals.entry(table).or_insert_with(|| {
        let globals = block
            .ops(rw)
            .filter_map(|op| op.cast::<memref::Global>(rw))
            .filter(|global| global.alignment(rw) == alignment);
        globals.filter_map(|global| Some((global.constant_elements(rw)?, global))).collect()
    });
    if let Some(&global) = known.get(&elements).filter(|global| global.type_(rw) == ty) {
        return global;
    }
    let sizes: Vec<String> = ty.shape().unwrap_or_default().iter().map(i64::to_string).collect();
    let stem = format!("__constant_{}x{}", sizes.join("x"), ty.element_or_self());
    let (mut name, tried) = (stem.clone(), buffers.suffixes.entry(stem.clone()).or_default());
    while block.find_symbol(rw, Name::new(&name)).is_some() {
        name = format!("{stem}_{tried}");
        *tried += 1;
    }
    let mut state = memref::Global::state(&name, ty);
    state.set_attribute("sym_visibility", Attribute::string("private"));
    state.set_attribute("constant", Attribute::unit());
    state.set_attribute("initial_value", as_plain_tensor(elements));
    if let Some(bytes) = alignment {
        state.set_attribute("alignment", Attribute::i64(bytes));
    }
    let global = memref::Global::wrap(rw.at(InsertionPoint::start(rw, block), |rw| rw.create(&state)));
    known.insert(elements, global);
    global
}

/// `elements` without the encoding of their type, which the value of a global does not have.
fn as_plain_tensor(elements: Attribute) -> Attribute {
    let encoded = elements.as_dense().zip(elements.ty().filter(|ty| ty.encoding().is_some()));
    encoded.map_or(elements, |(dense, ty)| {
        dense.reshape(Type::tensor(ty.shape().unwrap_or_default(), ty.element_or_self())).into()
    })
}

struct Select;

impl Bufferizable for Select {
    fn reads(&self, _: &Facts, operand: Use) -> bool {
        operand.position() == 0
    }

    fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
        operand.op().iter_results(facts.ir()).filter(|_| operand.position() > 0).map(Alias::candidate).collect()
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        types.merged(ir, value.defining_op(ir)?.iter_operands(ir).skip(1))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        if op.operand(rw, 0).ty(rw).is_tensor() {
            return Err(op.error(rw, "selects element by element, which must first become a linalg op"));
        }
        buffers.pass_to(rw, op, 1..3, &[op.result(rw, 0); 2])?;
        buffers.retype(rw, op)
    }
}
