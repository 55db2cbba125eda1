//! The instructions that are neither branches nor calls.

use terrace_dialects_llvm::llvm::{self, AtomicOrdering, FastmathAttr, FastmathFlags};
use terrace_ir::{Attribute, Ir, Op, TypedOp};

use crate::body::Body;
use crate::spelling::{address_space, listed, quoted, words};
use crate::{Exporter, Spelt, unknown};

/// The name of a defined op of the llvm dialect without its prefix; nothing for any other op.
pub fn mnemonic(ir: &Ir, op: Op) -> &'static str {
    op.name(ir).as_str().strip_prefix("llvm.").filter(|_| op.def(ir).is_registered()).unwrap_or_default()
}

/// A property of `op`, and not a discardable attribute of that name.
pub fn property(ir: &Ir, op: Op, name: &str) -> Option<Attribute> {
    op.property_or_default(ir, op.def(ir).property_slot(name)?)
}

/// The keywords that stand between an instruction's name and its operands.
pub fn flags(ir: &Ir, op: Op) -> String {
    const FAST: [(FastmathFlags, &str); 7] = [
        (FastmathFlags::REASSOC, "reassoc"),
        (FastmathFlags::NNAN, "nnan"),
        (FastmathFlags::NINF, "ninf"),
        (FastmathFlags::NSZ, "nsz"),
        (FastmathFlags::ARCP, "arcp"),
        (FastmathFlags::CONTRACT, "contract"),
        (FastmathFlags::AFN, "afn"),
    ];
    const UNITS: [(&str, &str); 6] = [
        ("isExact", "exact"),
        ("isDisjoint", "disjoint"),
        ("nonNeg", "nneg"),
        ("inalloca", "inalloca"),
        ("weak", "weak"),
        ("volatile_", "volatile"),
    ];
    let bits = |name: &str| property(ir, op, name).and_then(Attribute::as_i64).unwrap_or(0);
    let (overflow, wrap) = (bits("overflowFlags"), bits("noWrapFlags"));
    let wraps = [
        (wrap & 1 != 0, "inbounds"),
        (wrap & 3 == 2, "nusw"),
        (wrap & 4 != 0 || overflow & 2 != 0, "nuw"),
        (overflow & 1 != 0, "nsw"),
    ];
    // LLVM only takes these on what gives floats, and on their comparison.
    let gives_floats =
        op.is::<llvm::Fcmp>(ir) || op.iter_results(ir).any(|result| result.ty(ir).element_or_self().is_float());
    let fast = property(ir, op, "fastmathFlags").and_then(FastmathAttr::cast).filter(|_| gives_floats);
    let fast = FAST.map(|(flag, word)| (fast.is_some_and(|fast| fast.value().contains(flag)), word));
    let units = UNITS.map(|(name, word)| (property(ir, op, name).is_some(), word));
    words(&wraps.iter().chain(&fast).chain(&units).filter(|flag| flag.0).map(|flag| flag.1).collect::<Vec<_>>())
}

/// `getelementptr` with its flags, and its arguments. `operands` have their types.
pub fn element_address(
    exporter: &mut Exporter,
    op: llvm::GetElementPtr,
    operands: &[String],
) -> Spelt<(String, String)> {
    let (ir, mut dynamic) = (exporter.ir, operands[1..].iter());
    let indices = op.raw_constant_indices(ir).iter().map(|&index| {
        Ok((index == llvm::DYNAMIC_INDEX).then(|| dynamic.next().cloned()).flatten().unwrap_or(format!("i32 {index}")))
    });
    let arguments = listed([exporter.ty(op.elem_type(ir)), Ok(operands[0].clone())].into_iter().chain(indices))?;
    Ok((words(&["getelementptr", &flags(ir, *op)]), arguments))
}

fn joined(numbers: &[i64]) -> String {
    numbers.iter().map(|number| format!(", {number}")).collect()
}

impl Body<'_, '_> {
    /// What follows the name of the result, if there is one.
    pub fn instruction(&mut self, op: Op) -> Spelt {
        let (ir, name) = (self.ir, mnemonic(self.ir, op));
        if name.is_empty() {
            return Err(unknown(ir, op));
        }
        if name.starts_with("intr.") || matches!(name, "call" | "invoke" | "call_intrinsic" | "inline_asm") {
            return self.call(op);
        }
        let (values, head) = (op.operands(ir), words(&[name, &flags(ir, op)]));
        let result =
            op.iter_results(ir).next().map(|result| self.exporter.ty(result.ty(ir))).transpose()?.unwrap_or_default();
        let position = || joined(property(ir, op, "position").and_then(Attribute::as_i64_array).unwrap_or_default());
        Ok(match name {
            "add" | "sub" | "mul" | "sdiv" | "udiv" | "srem" | "urem" | "shl" | "lshr" | "ashr" | "and" | "or"
            | "xor" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => {
                format!("{head} {}, {}", self.typed(values[0])?, self.name(values[1]))
            }
            "icmp" | "fcmp" => {
                let of_ints = op.cast::<llvm::Icmp>(ir).map(|op| op.predicate(ir).keyword());
                let predicate =
                    of_ints.unwrap_or_else(|| llvm::Fcmp::wrap(op).predicate(ir).keyword()).trim_start_matches('_');
                format!("{head} {predicate} {}, {}", self.typed(values[0])?, self.name(values[1]))
            }
            "sext" | "zext" | "trunc" | "fpext" | "fptrunc" | "sitofp" | "uitofp" | "fptosi" | "fptoui"
            | "ptrtoint" | "inttoptr" | "addrspacecast" | "bitcast" => {
                format!("{head} {} to {result}", self.typed(values[0])?)
            }
            "fneg" | "freeze" | "select" | "extractelement" | "insertelement" | "resume" | "unreachable" => {
                words(&[&head, &self.all_typed(&values)?])
            }
            "extractvalue" | "insertvalue" if position().is_empty() => return Err("it has no position".into()),
            "extractvalue" | "insertvalue" => format!("{head} {}{}", self.all_typed(&values)?, position()),
            "shufflevector" => {
                format!("{head} {}, {}", self.all_typed(&values)?, shuffle_mask(ir, llvm::Shufflevector::wrap(op)))
            }
            "va_arg" => format!("{head} {}, {result}", self.typed(values[0])?),
            "getelementptr" => {
                let operands = values.iter().map(|&value| self.typed(value)).collect::<Spelt<Vec<_>>>()?;
                let (head, arguments) = element_address(self.exporter, llvm::GetElementPtr::wrap(op), &operands)?;
                format!("{head} {arguments}")
            }
            "alloca" => {
                let ty = self.exporter.ty(llvm::Alloca::wrap(op).elem_type(ir))?;
                let space = llvm::PtrType::cast(op.result(ir, 0).ty(ir)).map_or(0, llvm::PtrType::address_space);
                let space = if space == 0 { String::new() } else { format!(", {}", address_space(space)) };
                format!("{head} {ty}, {}{}{space}", self.typed(values[0])?, alignment(ir, op))
            }
            "load" | "store" | "atomicrmw" | "cmpxchg" | "fence" => self.memory_access(op, &result)?,
            "landingpad" => {
                let mut line =
                    words(&[&head, &result, if llvm::Landingpad::wrap(op).cleanup(ir) { "cleanup" } else { "" }]);
                for clause in values {
                    let kind = if llvm::ArrayType::cast(clause.ty(ir)).is_some() { "filter" } else { "catch" };
                    line = format!("{line} {kind} {}", self.typed(clause)?);
                }
                line
            }
            _ => return Err(unknown(ir, op)),
        })
    }

    fn memory_access(&mut self, op: Op, result: &str) -> Spelt {
        let (ir, name) = (self.ir, mnemonic(self.ir, op));
        let orderings = ["ordering", "success_ordering", "failure_ordering"].map(|name| {
            let ordering = property(ir, op, name).and_then(AtomicOrdering::from_attribute);
            ordering.filter(|&ordering| ordering != AtomicOrdering::NotAtomic).map_or("", AtomicOrdering::keyword)
        });
        let (orderings, is_transfer) = (words(&orderings), matches!(name, "load" | "store"));
        if orderings.is_empty() && !is_transfer {
            return Err("it needs an ordering".into());
        }
        if !orderings.is_empty() && is_transfer && alignment(ir, op).is_empty() {
            return Err("it is atomic, and so needs an alignment".into());
        }
        let scope = property(ir, op, "syncscope").and_then(Attribute::as_str).filter(|_| !orderings.is_empty());
        let mut line = words(&[
            name,
            if is_transfer && !orderings.is_empty() { "atomic" } else { "" },
            &flags(ir, op),
            op.cast::<llvm::Atomicrmw>(ir).map_or("", |op| op.bin_op(ir).keyword().trim_start_matches('_')),
            &if name == "load" { format!("{result},") } else { String::new() },
            &self.all_typed(&op.operands(ir))?,
            &scope.map(|scope| format!("syncscope({})", quoted(scope))).unwrap_or_default(),
            &orderings,
        ]) + &alignment(ir, op);
        let marks = [("nontemporal", "nontemporal", "!{i32 1}"), ("invariant", "invariant.load", "!{}")];
        for (_, kind, node) in marks.into_iter().filter(|mark| property(ir, op, mark.0).is_some()) {
            line = format!("{line}, !{kind} {}", self.exporter.metadata.node(node.into()));
        }
        Ok(line)
    }
}

fn alignment(ir: &Ir, op: Op) -> String {
    let bytes = property(ir, op, "alignment").and_then(Attribute::as_i64).filter(|&bytes| bytes > 0);
    bytes.map(|bytes| format!(", align {bytes}")).unwrap_or_default()
}

fn shuffle_mask(ir: &Ir, op: llvm::Shufflevector) -> String {
    let (mask, is_scalable) = (op.mask(ir), op.v1(ir).ty(ir).is_scalable());
    let ty = format!("<{}{} x i32>", if is_scalable { "vscale x " } else { "" }, mask.len());
    if is_scalable || mask.iter().all(|&lane| lane == 0) {
        return ty + " zeroinitializer";
    }
    let lanes = mask.iter().map(|&lane| if lane < 0 { "i32 poison".into() } else { format!("i32 {lane}") });
    format!("{ty} <{}>", lanes.collect::<Vec<_>>().join(", "))
}
