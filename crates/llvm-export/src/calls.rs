//! Calls of functions, intrinsics and assembly.
//!
//! An intrinsic is called by its plain name: LLVM declares it, and adds the suffix for its types.

use terrace_dialects_llvm::llvm::{self, TailCallKind, TailcallkindAttr};
use terrace_interfaces::Side;
use terrace_ir::{Attribute, List, Op, TypedOp, Value};

use crate::Spelt;
use crate::attributes::{convention, of_function};
use crate::body::Body;
use crate::instructions::{flags, mnemonic, property};
use crate::spelling::{identifier, listed, quoted, words};

/// The properties that intrinsics take as arguments after their operands, in this order.
const IMMEDIATES: &str = "len isVolatile rows columns lhs_rows lhs_columns rhs_columns is_int_min_poison is_zero_poison \
    bit rw hint cache pos prob failureKind";

impl Body<'_, '_> {
    pub fn call(&mut self, op: Op) -> Spelt {
        let ir = self.ir;
        let result = op.iter_results(ir).next().map_or_else(llvm::VoidType::get, |result| result.ty(ir));
        let ty = property(ir, op, "var_callee_type").and_then(Attribute::as_type).unwrap_or(result);
        let (callee, arguments) = self.callee_and_arguments(op)?;
        let tail =
            property(ir, op, "TailCallKind").or(property(ir, op, "tail_call_kind")).and_then(TailcallkindAttr::cast);
        let is_invoke = op.is::<llvm::Invoke>(ir);
        let edges = is_invoke.then(|| format!("to {} unwind {}", self.label(op, 0), self.label(op, 1)));
        Ok(words(&[
            tail.map(TailcallkindAttr::value)
                .filter(|&kind| kind != TailCallKind::None)
                .map_or("", TailCallKind::keyword),
            if is_invoke { "invoke" } else { "call" },
            &flags(ir, op),
            &convention(ir, op),
            &self.exporter.parameter_attributes(op, Side::Results, 0)?,
            &self.exporter.ty(ty)?,
            &format!("{callee}({})", arguments.join(", ")),
            &of_function(ir, op)?,
            &self.bundles(op)?,
            &edges.unwrap_or_default(),
        ]))
    }

    fn callee_and_arguments(&mut self, op: Op) -> Spelt<(String, Vec<String>)> {
        let ir = self.ir;
        let has_bundles = op.def(ir).property_slot("op_bundle_sizes").is_some();
        let mut values = if has_bundles { op.operand_group(ir, 0) } else { op.operands(ir) };
        let callee = match (mnemonic(ir, op), property(ir, op, "callee").and_then(Attribute::as_flat_symbol_ref)) {
            (_, Some(name)) if self.exporter.module.find_symbol(ir, name).is_none() => {
                return Err(format!("there is no function '{name}'"));
            }
            (_, Some(name)) => identifier('@', &name),
            ("call" | "invoke", _) => self.name(values.remove(0)).into(),
            ("call_intrinsic", _) => match llvm::CallIntrinsic::wrap(op).intrin(ir) {
                name if name.starts_with("llvm.") => identifier('@', name),
                name => return Err(format!("the name '{name}' does not start with 'llvm.'")),
            },
            ("inline_asm", _) => self.assembly(llvm::InlineAsm::wrap(op)),
            (name, _) => return self.intrinsic(op, name.trim_start_matches("intr."), &values),
        };
        Ok((callee, self.arguments(op, &values)?))
    }

    fn arguments(&mut self, op: Op, values: &[Value]) -> Spelt<Vec<String>> {
        let of_assembly = property(self.ir, op, "operand_attrs").and_then(Attribute::as_array).unwrap_or_default();
        let argument = |(position, &value): (usize, &Value)| {
            let pointee =
                of_assembly.get(position).and_then(|given| given.as_dictionary()?.get("elementtype")?.as_type());
            let attributes = match pointee {
                Some(ty) => format!("elementtype({})", self.exporter.ty(ty)?),
                None => self.exporter.parameter_attributes(op, Side::Arguments, position)?,
            };
            Ok(words(&[&self.exporter.ty(value.ty(self.ir))?, &attributes, self.name(value)]))
        };
        values.iter().enumerate().map(argument).collect()
    }

    fn assembly(&self, op: llvm::InlineAsm) -> String {
        let ir = self.ir;
        words(&[
            "asm",
            if op.has_side_effects(ir) { "sideeffect" } else { "" },
            if op.is_align_stack(ir) { "alignstack" } else { "" },
            if op.asm_dialect(ir) == Some(llvm::AsmDialect::Intel) { "inteldialect" } else { "" },
            &format!("{}, {}", quoted(op.asm_string(ir)), quoted(op.constraints(ir))),
        ])
    }

    fn intrinsic(&mut self, op: Op, name: &str, values: &[Value]) -> Spelt<(String, Vec<String>)> {
        let (ir, mut arguments) = (self.ir, self.arguments(op, values)?);
        for value in IMMEDIATES.split(' ').filter_map(|name| property(ir, op, name)) {
            arguments.push(self.exporter.typed_constant(value, value.ty().ok_or("it has a property with no type")?)?);
        }
        if let Some(size) = property(ir, op, "size").and_then(Attribute::as_i64) {
            arguments.insert(arguments.len() - 1, format!("i64 {size}"));
        }
        if let Some(bytes) = property(ir, op, "alignment").and_then(Attribute::as_i64) {
            // The masked accesses: one that reads has its address first, and one that writes second.
            let position = 1 - op.result_count(ir);
            let (ty, address) = (self.exporter.ty(values[position].ty(ir))?, self.name(values[position]));
            arguments[position] = format!("{ty} align {} {address}", bytes.max(1));
            if let Some(result) = op.iter_results(ir).next().filter(|_| values.len() == 2) {
                arguments.push(self.exporter.ty(result.ty(ir))? + " poison");
            }
        }
        let mode = property(ir, op, "roundingmode").and_then(llvm::RoundingMode::from_attribute);
        let exceptions = property(ir, op, "fpExceptionBehavior").and_then(llvm::FPExceptionBehavior::from_attribute);
        arguments.extend(mode.map(|mode| format!("metadata !\"round.{}\"", mode.keyword())));
        arguments.extend(exceptions.map(|behavior| format!("metadata !\"fpexcept.{}\"", behavior.keyword())));
        let name = match name {
            "vastart" | "vaend" | "vacopy" => format!("va_{}", &name[2..]),
            "ssa.copy" => return Err("LLVM no longer has this intrinsic".into()),
            _ => name.into(),
        };
        Ok((format!("@llvm.{name}"), arguments))
    }

    fn bundles(&mut self, op: Op) -> Spelt {
        let ir = self.ir;
        let Some(tags @ [_, ..]) = property(ir, op, "op_bundle_tags").and_then(Attribute::as_array) else {
            return Ok(String::new());
        };
        let sizes = property(ir, op, "op_bundle_sizes").and_then(Attribute::as_i32_array).unwrap_or_default();
        let mut operands = op.operand_group(ir, op.def(ir).operands().len() - 1).into_iter();
        let bundles = tags.iter().zip(sizes).map(|(tag, &size)| {
            let values: List<Value> = operands.by_ref().take(size as usize).collect();
            Ok(format!("{}({})", quoted(tag.as_bytes().unwrap_or_default()), self.all_typed(&values)?))
        });
        Ok(format!("[ {} ]", listed(bundles)?))
    }
}
