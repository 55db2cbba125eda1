//! The regions of globals and aliases, which become constant expressions.

use rustc_hash::FxHashMap;
use terrace_dialects_llvm::llvm;
use terrace_ir::{Diagnostic, Op, Region, Type, TypedOp, Value};

use crate::constants::{ZERO, members};
use crate::instructions::{element_address, mnemonic};
use crate::spelling::{bracketed, listed};
use crate::{Exporter, Spelt, refusal};

/// The most members that an aggregate may have for one of them to be set.
const MAX_MEMBERS: usize = 1 << 24;

#[derive(Clone)]
enum Constant {
    Whole(String),
    Members(Vec<Constant>),
}

impl Constant {
    /// The member at `position` of this constant of type `ty`.
    fn member(&mut self, ty: Type, position: &[i64]) -> Spelt<&mut Self> {
        let Some((&first, rest)) = position.split_first() else { return Ok(self) };
        let (types, count) =
            members(ty).filter(|members| members.1 <= MAX_MEMBERS).ok_or("its aggregate is too large")?;
        if matches!(self, Self::Whole(text) if matches!(text.as_str(), "undef" | "poison" | ZERO)) {
            *self = Self::Members(vec![self.clone(); count]);
        }
        match self {
            Self::Members(all) => {
                let member = all.get_mut(first as usize).ok_or("its position is out of range")?;
                member.member(types[first as usize % types.len()], rest)
            }
            Self::Whole(_) => Err("an initializer can only set the members of zero, undef or poison".into()),
        }
    }
}

type Known = FxHashMap<Value, Constant>;

impl Exporter<'_> {
    /// What `region` returns, after its type.
    pub(crate) fn initializer(&mut self, region: Region) -> Result<String, Diagnostic> {
        let (ir, mut known, mut returned) = (self.ir, Known::default(), String::new());
        for op in region.ops(ir) {
            let refuse = |reason: String| refusal(ir, op, &reason);
            if op.is::<llvm::Return>(ir) {
                returned = self.known_value(op.operand(ir, 0), &known).map_err(refuse)?;
            } else {
                let constant = self.evaluate(op, &mut known).map_err(refuse)?;
                known.insert(op.result(ir, 0), constant);
            }
        }
        Ok(returned)
    }

    fn evaluate(&mut self, op: Op, known: &mut Known) -> Spelt<Constant> {
        let ir = self.ir;
        if let Some(text) = self.constant_op(op) {
            return text.map(Constant::Whole);
        }
        if matches!(op.def(ir).tag(), llvm::Insertvalue::TAG | llvm::Insertelement::TAG | llvm::Extractvalue::TAG) {
            return self.select_member(op, known);
        }
        let operands = op.iter_operands(ir).map(|value| self.known_value(value, known)).collect::<Spelt<Vec<_>>>()?;
        Ok(Constant::Whole(match mnemonic(ir, op) {
            name @ ("trunc" | "ptrtoint" | "inttoptr" | "bitcast" | "addrspacecast") => {
                format!("{name} ({} to {})", operands[0], self.ty(op.result(ir, 0).ty(ir))?)
            }
            name @ ("add" | "sub" | "xor") => format!("{name} ({})", operands.join(", ")),
            "getelementptr" => {
                let (head, arguments) = element_address(self, llvm::GetElementPtr::wrap(op), &operands)?;
                format!("{head} ({arguments})")
            }
            _ => return Err("LLVM has no such constant expression".into()),
        }))
    }

    fn select_member(&mut self, op: Op, known: &mut Known) -> Spelt<Constant> {
        let (ir, source) = (self.ir, op.operand(self.ir, 0));
        let lane = || op.operand(ir, 2).defined_by::<llvm::Constant>(ir)?.value(ir).as_i64().map(|lane| vec![lane]);
        let position = op.attribute(ir, "position").and_then(|path| Some(path.as_i64_array()?.to_vec())).or_else(lane);
        let position = position.ok_or("its lane is not a plain number")?;
        // A chain of insertions takes linear time, since each takes over the aggregate.
        let whole = if source.single_use(ir).is_some() { known.remove(&source) } else { known.get(&source).cloned() };
        let mut whole = whole.ok_or("its operand is no constant")?;
        let member = whole.member(source.ty(ir), &position)?;
        if op.is::<llvm::Extractvalue>(ir) {
            return Ok(member.clone());
        }
        *member = known.get(&op.operand(ir, 1)).ok_or("its operand is no constant")?.clone();
        Ok(whole)
    }

    fn known_value(&mut self, value: Value, known: &Known) -> Spelt {
        self.spell(known.get(&value).ok_or("its operand is no constant")?, value.ty(self.ir))
    }

    fn spell(&mut self, constant: &Constant, ty: Type) -> Spelt {
        let text = match constant {
            Constant::Whole(text) => text.clone(),
            Constant::Members(all) => {
                let (types, _) = members(ty).unwrap_or_default();
                bracketed(
                    ty,
                    &listed(all.iter().zip(types.iter().cycle()).map(|(member, &ty)| self.spell(member, ty)))?,
                )
            }
        };
        Ok(format!("{} {text}", self.ty(ty)?))
    }
}
