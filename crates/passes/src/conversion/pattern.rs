//! What a conversion pattern is given, and what it answers.

use std::borrow::Cow;
use std::ops::Index;

use terrace_ir::{Ir, List, Op, Rewritten, Value};

use super::Converter;

/// What a conversion pattern returns. Whatever it changed before it refused is undone.
pub type Converted = Result<Rewritten, Refusal>;

/// Why a pattern does not apply. It is made from a string, so `.ok_or("reason")?` gives one.
#[derive(Clone, Debug)]
pub struct Refusal(pub(super) Cow<'static, str>);

impl From<&'static str> for Refusal {
    fn from(reason: &'static str) -> Self {
        Self(reason.into())
    }
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self(reason.into())
    }
}

/// For each operand of an op, the values of converted type that stand for it. `operands[0]` is the one value of the
/// first operand, and panics if that became several.
pub struct Operands(pub(super) List<List<Value>>);

impl Operands {
    /// The values that stand for the operand at `position`.
    pub fn parts(&self, position: usize) -> &[Value] {
        &self.0[position]
    }

    /// The values that stand for the operands of the definition's group number `group`, one after another.
    pub fn group(&self, ir: &Ir, op: impl Into<Op>, group: usize) -> List<Value> {
        self.0[op.into().operand_range(ir, group)].iter().flatten().copied().collect()
    }

    /// All values, one after another.
    pub fn all(&self) -> List<Value> {
        self.0.iter().flatten().copied().collect()
    }
}

impl Index<usize> for Operands {
    type Output = Value;

    #[track_caller]
    fn index(&self, position: usize) -> &Value {
        match self.parts(position) {
            [only] => only,
            parts => panic!("operand #{position} became {} values: ask for its parts", parts.len()),
        }
    }
}

type Convert = dyn Fn(Op, &Operands, &mut Converter) -> Converted + Send + Sync;

/// A named conversion of one op. It starts with the insertion point before that op and with that op's location.
pub struct ConversionPattern {
    pub(super) name: &'static str,
    pub(super) benefit: u16,
    pub(super) is_recursive: bool,
    pub(super) convert: Box<Convert>,
}

impl ConversionPattern {
    pub(super) fn new(
        name: &'static str,
        convert: impl Fn(Op, &Operands, &mut Converter) -> Converted + Send + Sync + 'static,
    ) -> Self {
        Self { name, benefit: 1, is_recursive: false, convert: Box::new(convert) }
    }

    /// Patterns are tried by falling benefit, and then in the order they were added. The default is 1.
    pub fn set_benefit(&mut self, benefit: u16) -> &mut Self {
        self.benefit = benefit;
        self
    }

    /// Sets the name, which a closure lacks.
    pub fn set_name(&mut self, name: &'static str) -> &mut Self {
        self.name = name;
        self
    }

    /// Lets it be applied to the ops that it creates itself, which must then come closer to being legal.
    pub fn recursive(&mut self) -> &mut Self {
        self.is_recursive = true;
        self
    }
}
