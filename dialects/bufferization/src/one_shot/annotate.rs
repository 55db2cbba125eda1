//! The decisions as attributes on the ops, for reading and testing.

use terrace_interfaces::{Function, Side};
use terrace_ir::{Attribute, Dictionary, Name, Op, Rewriter, Value};
use terrace_text::ValueNames;

use super::Analysis;
use super::calls::returns;
use super::conflicts::Conflict;
use super::interface::{defined_tensors, owner, tensor_operands};
use crate::bufferization::ACCESS;

/// Attributes that are yet to be set.
#[derive(Default)]
pub(super) struct Annotations {
    on_ops: Vec<(Op, String, Attribute)>,
    on_arguments: Vec<(Op, Vec<Dictionary>)>,
}

impl Annotations {
    /// Those for `ops`, which are under `root` and were analyzed.
    pub fn new(analysis: &Analysis, root: Op, ops: &[Op]) -> Self {
        let (ir, options) = (analysis.facts.ir(), analysis.facts.options());
        let mut annotations = Self::default();
        let names = options.dumps_alias_sets.then(|| ValueNames::new(ir, root));
        for &op in ops {
            annotations.add_decisions(analysis, op);
            annotations.add_summary(analysis, op);
            if let Some(names) = &names {
                annotations.add_alias_sets(analysis, names, op);
            }
        }
        if options.prints_conflicts {
            annotations.add_conflicts(analysis);
        }
        annotations
    }

    pub fn apply(self, rw: &mut Rewriter) {
        for (op, name, value) in self.on_ops {
            rw.set_attribute(op, &name, value);
        }
        for (op, attributes) in self.on_arguments {
            if let Some(function) = op.interface::<dyn Function>(rw) {
                function.set_all_attrs(rw, op, Side::Arguments, &attributes);
            }
        }
    }

    fn add_decisions(&mut self, analysis: &Analysis, op: Op) {
        let ir = analysis.facts.ir();
        if tensor_operands(ir, op).next().is_none() {
            return;
        }
        let mut words = vec![Attribute::string("none"); op.operand_count(ir)];
        for operand in tensor_operands(ir, op) {
            words[operand.position()] = Attribute::string(&analysis.in_place.contains(&operand).to_string());
        }
        self.on_ops.push((op, "__inplace_operands_attr__".into(), Attribute::array(&words)));
    }

    fn add_summary(&mut self, analysis: &Analysis, op: Op) {
        let ir = analysis.facts.ir();
        let Some((summary, function)) = analysis.facts.summary(op).zip(op.interface::<dyn Function>(ir)) else {
            return;
        };
        let arguments = summary.arguments.iter().enumerate().map(|(position, access)| {
            let given = function.attrs_at(ir, op, Side::Arguments, position);
            access.map_or(given, |access| given.with(Name::new(ACCESS), Attribute::string(access.keyword())))
        });
        if summary.arguments.iter().any(Option::is_some) {
            self.on_arguments.push((op, arguments.collect()));
        }
        if summary.results.iter().any(|result| result.same_as.is_some()) {
            let numbers =
                summary.results.iter().map(|result| Attribute::i64(result.same_as.map_or(-1, |same| same as i64)));
            let numbers = Attribute::array(&numbers.collect::<Vec<_>>());
            self.on_ops
                .extend(returns(ir, op).first().map(|&first| (first, "__equivalent_func_args__".into(), numbers)));
        }
    }

    fn add_alias_sets(&mut self, analysis: &Analysis, names: &ValueNames, op: Op) {
        fn array(items: impl Iterator<Item = Attribute>) -> Attribute {
            Attribute::array(&items.collect::<Vec<_>>())
        }
        let ir = analysis.facts.ir();
        let set = |value: Value| array(analysis.aliases(value).map(|alias| Attribute::string(&names.of(alias))));
        let sets = |values: &[Value]| array(values.iter().copied().filter(|value| value.ty(ir).is_tensor()).map(set));
        let tensors = defined_tensors(ir, op);
        if tensors.iter().any(|value| value.defining_op(ir).is_some()) {
            self.on_ops.push((op, "__opresult_alias_set_attr__".into(), sets(&op.results(ir))));
        }
        if tensors.iter().any(|value| value.defining_op(ir).is_none()) {
            let regions = op
                .regions(ir)
                .into_iter()
                .map(|region| array(region.blocks(ir).map(|block| sets(&block.arguments(ir)))));
            self.on_ops.push((op, "__bbarg_alias_set_attr__".into(), array(regions)));
        }
    }

    fn add_conflicts(&mut self, analysis: &Analysis) {
        let ir = analysis.facts.ir();
        let place = |value: Value| {
            format!("{} {}", if value.defining_op(ir).is_some() { "result" } else { "bbArg" }, value.position(ir))
        };
        let mut mark = |op: Op, name: String| self.on_ops.push((op, name, Attribute::unit()));
        let (mut overwrites, mut read_only) = (0.., 0..);
        for &(_, conflict) in &analysis.conflicts {
            match conflict {
                Conflict::Overwritten { definition, write, read } => {
                    let number = overwrites.next().unwrap_or(0);
                    mark(write.op(), format!("C_{number}[CONFL-WRITE: {}]", write.position()));
                    mark(read.op(), format!("C_{number}[READ: {}]", read.position()));
                    mark(owner(ir, definition), format!("C_{number}[DEF: {}]", place(definition)));
                }
                Conflict::ReadOnly(value) => {
                    mark(
                        owner(ir, value),
                        format!("W_{}[NOT-WRITABLE: {}]", read_only.next().unwrap_or(0), place(value)),
                    );
                }
                Conflict::Race(_) | Conflict::WrittenTwice(_) => {}
            }
        }
    }
}
