//! Writing arithmetic with operators, where each step creates an op.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Sub};

use terrace_dialects_llvm::llvm::{FCmpPredicate, Fcmp, ICmpPredicate};
use terrace_ir::{List, Type, Value};

use crate::emitter::Emitter;

/// Runs a step with the emitter, whose lifetimes it hides.
trait Workspace {
    fn run(&self, step: &dyn Fn(&mut Emitter) -> Value) -> Value;
}

impl Workspace for RefCell<&mut Emitter<'_, '_, '_>> {
    fn run(&self, step: &dyn Fn(&mut Emitter) -> Value) -> Value {
        step(&mut self.borrow_mut())
    }
}

/// A number, a row of numbers or a structure of them. Division is signed.
#[derive(Clone, Copy)]
pub struct Term<'w> {
    value: Value,
    workspace: &'w dyn Workspace,
}

/// Creates the ops of `formula`, applied to `operands`.
pub fn evaluate(b: &mut Emitter, operands: &[Value], formula: impl for<'w> FnOnce(&[Term<'w>]) -> Term<'w>) -> Value {
    let workspace = RefCell::new(b);
    formula(&operands.iter().map(|&value| Term { value, workspace: &workspace }).collect::<List<_>>()).value
}

impl Term<'_> {
    /// What `step` makes of this value.
    pub fn then(self, step: impl Fn(&mut Emitter, Value) -> Value) -> Self {
        Self { value: self.workspace.run(&|b| step(b, self.value)), ..self }
    }

    pub fn value(self) -> Value {
        self.value
    }

    /// The op `mnemonic` of this alone.
    pub fn map(self, mnemonic: &str) -> Self {
        self.then(|b, x| b.apply(mnemonic, &[x]))
    }

    /// The op `mnemonic` of this and `other`.
    pub fn with(self, mnemonic: &str, other: Self) -> Self {
        self.then(|b, x| b.apply(mnemonic, &[x, other.value]))
    }

    /// A constant of the same type.
    pub fn int(self, number: i64) -> Self {
        self.then(|b, like| b.int(like.ty(b), number))
    }

    /// A constant of the same type.
    pub fn float(self, number: f64) -> Self {
        self.then(|b, like| b.float(like.ty(b), number))
    }

    pub fn compare(self, predicate: ICmpPredicate, other: Self) -> Self {
        self.then(|b, x| b.compare(predicate, x, other.value))
    }

    pub fn compare_floats(self, predicate: FCmpPredicate, other: Self) -> Self {
        self.then(|b, x| Fcmp::create(b, x, other.value, predicate).res(b))
    }

    /// Whether this float equals `number`.
    pub fn is(self, number: f64) -> Self {
        self.compare_floats(FCmpPredicate::Oeq, self.float(number))
    }

    pub fn select(self, if_true: Self, if_false: Self) -> Self {
        self.then(|b, condition| b.apply("select", &[condition, if_true.value, if_false.value]))
    }

    /// The conversion `mnemonic` to the type of `like`.
    pub fn convert_like(self, mnemonic: &str, like: Self) -> Self {
        self.then(|b, x| b.emit(mnemonic, like.value.ty(b), &[x]))
    }

    pub fn abs(self) -> Self {
        self.map("intr.fabs")
    }

    pub fn sqrt(self) -> Self {
        self.map("intr.sqrt")
    }

    pub fn exp(self) -> Self {
        self.map("intr.exp")
    }

    pub fn log(self) -> Self {
        self.map("intr.log")
    }

    pub fn sin(self) -> Self {
        self.map("intr.sin")
    }

    pub fn cos(self) -> Self {
        self.map("intr.cos")
    }

    fn arithmetic(self, of_ints: &str, of_floats: &str, other: Self) -> Self {
        let holds_floats = |ty: Type| ty.element_or_self().is_float();
        self.then(|b, x| b.apply(if holds_floats(x.ty(b)) { of_floats } else { of_ints }, &[x, other.value]))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $of_ints:literal $of_floats:literal;)*) => {$(
        impl $operator for Term<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.arithmetic($of_ints, $of_floats, other)
            }
        }
    )*};
}

operators! {
    Add add "add" "fadd";
    Sub sub "sub" "fsub";
    Mul mul "mul" "fmul";
    Div div "sdiv" "fdiv";
    BitAnd bitand "and" "and";
    BitOr bitor "or" "or";
}

/// Of floats.
impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map("fneg")
    }
}
