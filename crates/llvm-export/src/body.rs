//! The blocks of a function. Their arguments become phi nodes.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use terrace_dialects_llvm::llvm;
use terrace_interfaces::Branch;
use terrace_ir::{Attribute, Block, Diagnostic, Ir, List, Op, Region, TypedOp, Value};

use crate::instructions::mnemonic;
use crate::metadata::Subprogram;
use crate::spelling::listed;
use crate::{Exporter, Spelt, refusal};

/// The ops that only carry hints, or information for a debugger, that is not translated.
const SILENT: [&str; 5] =
    ["blocktag", "intr.dbg.value", "intr.dbg.declare", "intr.dbg.label", "intr.experimental.noalias.scope.decl"];

pub struct Body<'e, 'ir> {
    pub exporter: &'e mut Exporter<'ir>,
    pub ir: &'ir Ir,
    region: Region,
    subprogram: Option<Subprogram>,
    /// The register or the constant that each value is.
    names: FxHashMap<Value, String>,
    numbers: FxHashMap<Block, usize>,
    /// For each block, the labels that it is entered from, and what each passes.
    incoming: FxHashMap<Block, Vec<(String, List<Value>)>>,
    /// The edges, by terminator and successor, that have a block of their own, and its label.
    detours: FxHashMap<(Op, usize), String>,
}

impl<'e, 'ir> Body<'e, 'ir> {
    pub fn new(
        exporter: &'e mut Exporter<'ir>,
        function: llvm::Func,
        subprogram: Option<Subprogram>,
    ) -> Result<Self, Diagnostic> {
        let (ir, region) = (exporter.ir, function.body(exporter.ir));
        let numbers = region.blocks(ir).zip(0..).collect();
        let (names, incoming, detours) = Default::default();
        let mut body = Self { exporter, ir, region, subprogram, names, numbers, incoming, detours };
        region.blocks(ir).filter_map(|block| block.last_op(ir)).for_each(|exit| body.record_edges(exit));
        body.name_values()?;
        Ok(body)
    }

    /// A phi node tells edges apart by the block that they leave, so a second one that passes other values takes a detour.
    fn record_edges(&mut self, exit: Op) {
        let ir = self.ir;
        let (Some(branch), Some(source)) = (exit.interface::<dyn Branch>(ir), exit.parent_block(ir)) else { return };
        let mut first_edges = FxHashMap::default();
        for (successor, target) in exit.successors(ir).into_iter().enumerate() {
            let (passed, mut label) = (branch.forwarded(ir, exit, successor), format!("b{}", self.numbers[&source]));
            if *first_edges.entry(target).or_insert_with(|| passed.clone()) != passed {
                label = format!("{label}.{successor}");
                self.detours.insert((exit, successor), label.clone());
            }
            self.incoming.entry(target).or_default().push((label, passed));
        }
    }

    fn name_values(&mut self) -> Result<(), Diagnostic> {
        let (ir, mut registers) = (self.ir, (0_usize..).map(|number| format!("%v{number}")));
        for block in self.region.blocks(ir) {
            for (position, argument) in block.arguments(ir).into_iter().enumerate() {
                let name = match block.is_entry(ir) {
                    true => Some(format!("%a{position}")),
                    false => self.incoming.get(&block).and_then(|_| registers.next()),
                };
                self.names.insert(argument, name.unwrap_or_else(|| "poison".into()));
            }
            for op in block.ops(ir) {
                let constant = self.exporter.constant_op(op).transpose().map_err(|reason| refusal(ir, op, &reason))?;
                self.names.extend(op.iter_results(ir).zip(constant.into_iter().chain(&mut registers)));
            }
        }
        Ok(())
    }

    pub fn name(&self, value: Value) -> &str {
        &self.names[&value]
    }

    /// `value` after its type.
    pub fn typed(&mut self, value: Value) -> Spelt {
        Ok(format!("{} {}", self.exporter.ty(value.ty(self.ir))?, self.name(value)))
    }

    pub fn all_typed(&mut self, values: &[Value]) -> Spelt {
        listed(values.iter().map(|&value| self.typed(value)))
    }

    /// `label %b1`, for an edge of `exit`.
    pub fn label(&self, exit: Op, successor: usize) -> String {
        match self.detours.get(&(exit, successor)) {
            Some(label) => format!("label %{label}"),
            None => format!("label %b{}", self.numbers[&exit.successor(self.ir, successor)]),
        }
    }

    pub fn write(mut self, out: &mut String) -> Result<(), Diagnostic> {
        let ir = self.ir;
        for block in self.region.blocks(ir) {
            _ = writeln!(out, "b{}:", self.numbers[&block]);
            self.write_phis(block, out)?;
            for op in block.ops(ir) {
                self.write_op(op, out).map_err(|reason| refusal(ir, op, &reason))?;
            }
        }
        Ok(())
    }

    fn write_phis(&mut self, block: Block, out: &mut String) -> Result<(), Diagnostic> {
        let Some(edges) = self.incoming.get(&block) else { return Ok(()) };
        for (position, argument) in block.arguments(self.ir).into_iter().enumerate() {
            let ty = self.exporter.ty(argument.ty(self.ir));
            let ty = ty.map_err(|reason| Diagnostic::error(argument.location(self.ir), reason))?;
            let choices =
                edges.iter().map(|(label, passed)| format!("[ {}, %{label} ]", self.names[&passed[position]]));
            _ = writeln!(out, "  {} = phi {ty} {}", self.names[&argument], choices.collect::<Vec<_>>().join(", "));
        }
        Ok(())
    }

    fn write_op(&mut self, op: Op, out: &mut String) -> Spelt<()> {
        let (ir, result) = (self.ir, op.iter_results(self.ir).next());
        if SILENT.contains(&mnemonic(ir, op)) || result.is_some_and(|result| !self.name(result).starts_with('%')) {
            return Ok(());
        }
        let mut line = match op.def(ir).tag() {
            llvm::Return::TAG | llvm::Br::TAG | llvm::CondBr::TAG | llvm::Switch::TAG | llvm::Indirectbr::TAG => {
                self.terminator(op)?
            }
            _ => self.instruction(op)?,
        };
        let weights = op.attribute(ir, "branch_weights").and_then(Attribute::as_i32_array).unwrap_or_default();
        if weights.len() == op.successor_count(ir) && !weights.is_empty() {
            let weights: String = weights.iter().map(|weight| format!(", i32 {weight}")).collect();
            _ = write!(line, ", !prof {}", self.exporter.metadata.node(format!("!{{!\"branch_weights\"{weights}}}")));
        }
        if let Some(subprogram) = &self.subprogram {
            _ = write!(line, ", !dbg {}", self.exporter.metadata.location(subprogram, op.location(ir)));
        }
        _ = match result {
            Some(result) => writeln!(out, "  {} = {line}", self.name(result)),
            None => writeln!(out, "  {line}"),
        };
        for (successor, target) in op.successors(ir).into_iter().enumerate() {
            if let Some(label) = self.detours.get(&(op, successor)) {
                if op.is::<llvm::Indirectbr>(ir) || op.is::<llvm::Invoke>(ir) {
                    return Err("it passes different values to one block".into());
                }
                _ = writeln!(out, "{label}:\n  br label %b{}", self.numbers[&target]);
            }
        }
        Ok(())
    }

    fn terminator(&mut self, op: Op) -> Spelt {
        let ir = self.ir;
        let labels: Vec<String> = (0..op.successor_count(ir)).map(|successor| self.label(op, successor)).collect();
        Ok(match op.def(ir).tag() {
            llvm::Br::TAG => format!("br {}", labels[0]),
            llvm::Return::TAG if op.operand_count(ir) == 0 => "ret void".into(),
            llvm::Return::TAG => format!("ret {}", self.typed(op.operand(ir, 0))?),
            llvm::CondBr::TAG => format!("br {}, {}", self.typed(op.operand(ir, 0))?, labels.join(", ")),
            llvm::Indirectbr::TAG => format!("indirectbr {}, [{}]", self.typed(op.operand(ir, 0))?, labels.join(", ")),
            _ => {
                let (value, mut seen) = (op.operand(ir, 0), rustc_hash::FxHashSet::default());
                let (ty, mut cases) = (self.exporter.ty(value.ty(ir))?, String::new());
                for (case, label) in llvm::Switch::wrap(op).cases(ir).into_iter().zip(&labels[1..]) {
                    _ = write!(cases, " {ty} {}, {label}", case.display(true));
                    if let Some(twice) = seen.replace(case) {
                        return Err(format!("it has two cases for {}", twice.display(true)));
                    }
                }
                format!("switch {}, {} [{cases} ]", self.typed(value)?, labels[0])
            }
        })
    }
}
