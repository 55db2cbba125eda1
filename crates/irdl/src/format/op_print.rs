//! Printing an op by its format.

use terrace_ir::{AttrPrinter, Attribute, Block, Dictionary, Group, Ir, List, Name, Op, Region, Type, Value};
use terrace_text::{OpPrinter, RegionStyle};

use super::elements::LeafWriter;
use super::op::{BoundFormat, Leaf, Typed, Which};
use super::{DirectiveArgument, print_index_list};
use crate::Datum;

struct Writer<'w, 'out> {
    bound: &'w BoundFormat,
    printer: &'w mut OpPrinter<'out>,
    ir: &'out Ir,
    op: Op,
}

pub(super) fn print(bound: &BoundFormat, printer: &mut OpPrinter, op: Op) {
    Writer { bound, ir: printer.ir(), printer, op }.write_all(&bound.format.elements);
}

impl<'out> LeafWriter<'out, Leaf> for Writer<'_, 'out> {
    #[inline]
    fn printer(&mut self) -> &mut AttrPrinter<'out> {
        self.printer
    }

    fn newline(&mut self) {
        self.printer.newline();
    }

    fn is_present(&self, leaf: &Leaf) -> bool {
        let (ir, op) = (self.ir, self.op);
        match *leaf {
            Leaf::Operands(which) => self.operands(which).len() > 0,
            Leaf::Regions(which) => self.regions(which).iter().any(|region| !region.is_empty(ir)),
            Leaf::Successors(which) => !self.successors(which).is_empty(),
            Leaf::Property(slot, _) | Leaf::Flag(slot) => {
                op.property(ir, slot).is_some_and(|value| Some(value) != op.def(ir).properties()[slot].default())
            }
            Leaf::Types(typed, _) => !self.types(typed).is_empty(),
            Leaf::FunctionalType(inputs, results) => !self.types(inputs).is_empty() || !self.types(results).is_empty(),
            Leaf::IndexList { property, .. } => !self.numbers(property).is_empty(),
            Leaf::Custom(_, ref arguments) => {
                arguments.iter().any(|(argument, is_ref)| !is_ref && self.is_present(argument))
            }
            Leaf::Variable(..) => true,
            Leaf::AttrDict { .. } | Leaf::LateAttrDict | Leaf::PropDict => false,
        }
    }

    fn write(&mut self, leaf: &Leaf) {
        let (ir, op, bound) = (self.ir, self.op, self.bound);
        match *leaf {
            Leaf::Operands(which) => self.printer.values(self.operands(which)),
            Leaf::Regions(which) => self.printer.comma_separated(self.regions(which), |printer, region| {
                let is_implicit = |last: Op| {
                    last.operand_count(ir) + last.result_count(ir) + last.attributes(ir).len() == 0
                        && last.successor_count(ir) == 0
                        && last.regions(ir).iter().all(|region| region.is_empty(ir))
                };
                let terminator = region.entry_block(ir).and_then(|block| block.last_op(ir));
                let is_left_out = op.def(ir).implicit_terminator().is_some() && terminator.is_some_and(is_implicit);
                printer.region(region, RegionStyle::FULL.with_terminator(!is_left_out));
            }),
            Leaf::Successors(which) => self.printer.comma_separated(self.successors(which), OpPrinter::successor),
            Leaf::Property(slot, notation) => op
                .property_or_default(ir, slot)
                .into_iter()
                .for_each(|value| notation.print(self.printer, value, false)),
            Leaf::Types(Typed::Operands(which), None) => self.printer.types_of(self.operands(which)),
            Leaf::Types(Typed::Results(which), None) => self.printer.types_of(self.results(which)),
            Leaf::Types(typed, Some(_)) => self.types(typed).into_iter().for_each(|ty| self.printer.ty_stripped(ty)),
            Leaf::FunctionalType(inputs, results) => {
                let (inputs, results) = (self.types(inputs), self.types(results));
                self.printer.function_type(&inputs, &results);
            }
            Leaf::Variable(_, ref term, notation) => {
                let value = bound.evaluate(ir, op, term).and_then(Datum::to_attribute);
                // Only absent operands would have fixed the variable, so any value reads back the same.
                notation.print(self.printer, value.unwrap_or_else(|| Attribute::of_type(Type::none())), true);
            }
            Leaf::AttrDict { keyword } => {
                self.printer.attr_dict_where(op, keyword, |name, value| is_in_dictionary(bound, ir, op, name, value))
            }
            Leaf::PropDict => {
                let unspelt = |&(name, value): &(Name, Attribute)| is_unspelt(bound, ir, op, name, value);
                let elided: List<&str> =
                    op.attributes(ir).iter().filter(|entry| !unspelt(entry)).map(|entry| entry.0.as_str()).collect();
                self.printer.prop_dict(op, &elided);
            }
            Leaf::IndexList { group, property } => {
                self.printer.text("[");
                print_index_list(self.printer, &op.operand_group(ir, group), self.numbers(property));
                self.printer.text("]");
            }
            Leaf::Custom(directive, ref arguments) => {
                let arguments: Vec<_> = arguments.iter().map(|(argument, _)| self.argument(argument)).collect();
                directive.print(self.printer, op, &arguments);
            }
            Leaf::Flag(_) | Leaf::LateAttrDict => {}
        }
    }
}

/// Whether an attribute is neither spelt by the format nor implied as a default.
#[inline]
fn is_unspelt(bound: &BoundFormat, ir: &Ir, op: Op, name: Name, value: Attribute) -> bool {
    !bound.format.elided.contains(&name)
        && !op.def(ir).properties().iter().any(|property| property.name() == name && property.default() == Some(value))
}

#[inline]
fn is_in_dictionary(bound: &BoundFormat, ir: &Ir, op: Op, name: Name, value: Attribute) -> bool {
    if bound.format.has_prop_dict {
        op.def(ir).property_slot(&name).is_none()
    } else {
        is_unspelt(bound, ir, op, name, value)
    }
}

fn select<T: Copy>(all: List<T>, groups: &[Group], which: Which) -> List<T> {
    if let Which::Group(group) = which { all[Group::range(groups, group, all.len(), None)].into() } else { all }
}

impl<'out> Writer<'_, 'out> {
    #[inline]
    fn operands(&self, which: Which) -> impl ExactSizeIterator<Item = Value> + use<'out> {
        let (ir, op) = (self.ir, self.op);
        let range = if let Which::Group(group) = which { op.operand_range(ir, group) } else { 0..op.operand_count(ir) };
        range.map(move |position| op.operand(ir, position))
    }

    #[inline]
    fn types(&self, typed: Typed) -> List<Type> {
        let ir = self.ir;
        match typed {
            Typed::Operands(which) => self.operands(which).map(|operand| operand.ty(ir)).collect(),
            Typed::Results(which) => self.results(which).map(|result| result.ty(ir)).collect(),
        }
    }

    #[inline]
    fn results(&self, which: Which) -> impl Iterator<Item = Value> + use<'out> {
        let (ir, op) = (self.ir, self.op);
        let range = if let Which::Group(group) = which { op.result_range(ir, group) } else { 0..op.result_count(ir) };
        range.map(move |position| op.result(ir, position))
    }

    fn regions(&self, which: Which) -> List<Region> {
        select(self.op.regions(self.ir), self.op.def(self.ir).regions(), which)
    }

    fn successors(&self, which: Which) -> List<Block> {
        select(self.op.successors(self.ir), self.op.def(self.ir).successors(), which)
    }

    fn numbers(&self, property: usize) -> &'static [i64] {
        self.op.property_or_default(self.ir, property).and_then(Attribute::as_i64_array).unwrap_or_default()
    }

    fn argument(&self, leaf: &Leaf) -> DirectiveArgument<Value> {
        let (ir, op, mut argument) = (self.ir, self.op, DirectiveArgument::default());
        match *leaf {
            Leaf::Operands(which) => argument.operands = self.operands(which).collect(),
            Leaf::Regions(which) => argument.regions = self.regions(which),
            Leaf::Successors(which) => argument.successors = self.successors(which),
            Leaf::Types(typed, _) => argument.types = self.types(typed),
            Leaf::Property(slot, _) => argument.attribute = op.property_or_default(ir, slot),
            Leaf::Variable(_, ref term, _) => {
                argument.attribute = self.bound.evaluate(ir, op, term).and_then(Datum::to_attribute)
            }
            _ => {
                let entries = op
                    .attributes(ir)
                    .into_iter()
                    .filter(|&(name, value)| is_in_dictionary(self.bound, ir, op, name, value));
                argument.attribute = Some(Dictionary::new(entries).into());
            }
        }
        argument
    }
}
