//! The `frac` dialect: what its IRDL file cannot say.

use terrace::dialects::arith;
use terrace::interfaces::{Canonicalize, constant_int, create_inferred};
use terrace::ir::{Context, OpState, interface};
use terrace::irdl::{IrdlFile, Natives};
use terrace::prelude::*;

/// A numerator and a denominator.
pub type Parts = [Value; 2];

/// An op on two fractions. The patterns and the lowering know such ops by this alone.
pub trait Arithmetic: Send + Sync {
    /// The right operand that leaves the left one as it is.
    fn identity(&self) -> i64;

    /// Computes the result, which need not be in lowest terms.
    fn compute(&self, rw: &mut Rewriter, lhs: Parts, rhs: Parts) -> Parts;
}
interface!(Arithmetic);

enum Operator {
    Add,
    Sub,
    Mul,
    Div,
}

impl Arithmetic for Operator {
    fn identity(&self) -> i64 {
        match self {
            Self::Add | Self::Sub => 0,
            Self::Mul | Self::Div => 1,
        }
    }

    fn compute(&self, rw: &mut Rewriter, [a, b]: Parts, [c, d]: Parts) -> Parts {
        let [ac, ad, bc, bd] = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| arith::MulI::create(rw, x, y).result(rw));
        match self {
            Self::Add => [arith::AddI::create(rw, ad, bc).result(rw), bd],
            Self::Sub => [arith::SubI::create(rw, ad, bc).result(rw), bd],
            Self::Mul => [ac, bd],
            Self::Div => [ad, bc],
        }
    }
}

const OPERATORS: [(&str, &Operator); 4] = [
    ("frac.add", &Operator::Add),
    ("frac.sub", &Operator::Sub),
    ("frac.mul", &Operator::Mul),
    ("frac.div", &Operator::Div),
];

/// The built-in dialects, and `frac`.
pub fn context() -> Result<Context, Diagnostic> {
    let (mut context, mut natives) = (terrace::default_context(), Natives::new());
    for (name, operator) in OPERATORS {
        natives.model::<dyn Arithmetic>(name, operator);
    }
    natives.model::<dyn Canonicalize>("frac", &add_patterns);
    IrdlFile::new("frac.irdl", include_str!("frac.irdl")).load(&mut context, natives)?;
    Ok(context)
}

/// `!frac.number`.
pub fn number(ir: &Ir) -> Type {
    Type::dialect(ir.context().type_def("frac.number").expect("frac is loaded"), &[])
}

/// Creates the op of this dialect that is called `name`.
pub fn create(rw: &mut Rewriter, name: &str, operands: &[Value]) -> Op {
    let state = OpState::named(rw.context(), name).expect("frac defines the op");
    create_inferred(rw, &mut state.with_operands(operands))
}

fn add_patterns(patterns: &mut PatternSet) {
    for (name, _) in OPERATORS {
        patterns.add_for(name, drop_identity);
    }
    patterns.add_for("frac.floor", floor_of_integer);
}

/// The integer that `number` was made from.
fn as_integer(ir: &Ir, number: Value) -> Option<Value> {
    number.defining_op(ir).filter(|op| op.name(ir) == "frac.from_integer").map(|op| op.operand(ir, 0))
}

/// x + 0 => x, x * 1 => x, and so on.
fn drop_identity(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let rhs = constant_int(rw, as_integer(rw, op.operand(rw, 1))?)?;
    (rhs == op.interface::<dyn Arithmetic>(rw)?.identity()).then(|| rw.replace(op, op.operand(rw, 0)))
}

/// floor(from_integer(n)) => n
fn floor_of_integer(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let integer = as_integer(rw, op.operand(rw, 0))?;
    Some(rw.replace(op, integer))
}
