//! Whole ops, regions and blocks.

use terrace_ir::{Block, Child, List, Op, Region, Trait};

use super::op_printer::{OpPrinter, RegionStyle};
use crate::OpSyntax;

impl OpPrinter<'_> {
    /// Prints a whole op: its results, its custom or generic form, and its location if locations are printed.
    pub fn op(&mut self, op: Op) {
        let (ir, debuginfo) = (self.ir(), self.plan.options.debuginfo);
        if let Some(survey) = self.survey {
            if debuginfo {
                survey.borrow_mut().visit(Child::Location(op.location(ir)), true);
            }
            if op.region_count(ir) > 0 || survey.borrow_mut().census.op_has_aliases(ir, op) {
                self.op_without_results(op);
            }
            return;
        }
        if op.result_count(ir) > 0 {
            self.plan.names.print_results(ir, op, self);
            self.text(" = ");
        }
        self.op_without_results(op);
        if debuginfo {
            self.optional_location(op.location(ir));
        }
    }

    /// Prints the name of `op` and what follows it, in the custom form if it has one.
    pub fn op_without_results(&mut self, op: Op) {
        let ir = self.ir();
        let syntax = if self.plan.options.generic { None } else { op.interface::<dyn OpSyntax>(ir) };
        let Some(syntax) = syntax else {
            self.string_literal(op.name(ir).as_str());
            return self.generic_form(op);
        };
        let def = op.def(ir);
        let name = def.name().as_str();
        let short = self
            .place
            .default_dialect
            .filter(|&dialect| dialect == def.dialect())
            .and_then(|dialect| name.get(dialect.len() + 1..).filter(|short| !short.contains('.')));
        self.text(short.unwrap_or(name));
        syntax.print(self, op);
    }

    /// Prints what follows the name in the generic form.
    pub fn generic_form(&mut self, op: Op) {
        let ir = self.ir();
        if self.survey.is_some() {
            return self.survey_generic_form(op);
        }
        self.text("(");
        self.values(op.iter_operands(ir));
        self.text(")");
        if op.successor_count(ir) > 0 {
            self.text("[");
            self.comma_separated(op.successors(ir), Self::successor);
            self.text("]");
        }
        let has_one_dictionary = op.has_trait(ir, terrace_ir::Trait::PropertiesAsAttributes);
        if op.def(ir).is_registered() {
            if !has_one_dictionary {
                self.prop_dict(op, &[]);
            }
        } else if let Some(properties) = op.property(ir, 0) {
            self.text(" <");
            self.attr(properties);
            self.text(">");
        }
        if op.region_count(ir) > 0 {
            self.text(" (");
            self.comma_separated(op.regions(ir), |printer, region| printer.region(region, RegionStyle::GENERIC));
            self.text(")");
        }
        if has_one_dictionary {
            self.attr_dict(op, &[])
        } else {
            self.optional_dictionary(op.discardable(ir).entries())
        }
        self.text(" : ");
        self.functional_type(op);
    }

    /// MLIR numbers aliases in this order, and passes over the properties of an unregistered op.
    fn survey_generic_form(&mut self, op: Op) {
        for region in op.regions(self.ir()) {
            self.region(region, RegionStyle::GENERIC);
        }
        self.functional_type(op);
        self.attr_dict(op, &[]);
    }

    /// Prints `{ blocks }`.
    pub fn region(&mut self, region: Region, style: RegionStyle) {
        if self.plan.options.skip_regions {
            return self.text("{...}");
        }
        let ir = self.ir();
        let default_dialect = region.parent_op(ir).and_then(|op| op.def(ir).default_dialect());
        let outer_dialect = std::mem::replace(&mut self.place.default_dialect, default_dialect);
        self.text("{");
        self.annotate(|annotator| region.entry_block(ir).map_or(Vec::new(), |entry| annotator.block_notes(ir, entry)));
        self.text("\n");
        for (position, block) in region.blocks(ir).enumerate() {
            let is_entry = position == 0;
            if !is_entry
                || style.entry_arguments && block.argument_count(ir) > 0
                || style.empty_block && block.is_empty(ir)
            {
                self.block_header(block, is_entry);
            }
            let omitted =
                block.last_op(ir).filter(|op| is_entry && !style.terminator && op.has_trait(ir, Trait::Terminator));
            let ops = block.ops(ir).take_while(|&op| Some(op) != omitted);
            self.indented(|printer| match printer.threads {
                Some(threads) => printer.lines_in_parallel(ops, threads),
                None => ops.for_each(|op| printer.line(op)),
            });
        }
        self.indentation();
        self.text("}");
        self.place.default_dialect = outer_dialect;
        if !self.place.shadows.is_empty() {
            for argument in region.arguments(ir) {
                self.place.shadows.remove(&argument);
            }
        }
    }

    #[inline]
    pub(super) fn line(&mut self, op: Op) {
        self.indentation();
        self.op(op);
        let ir = self.ir();
        self.annotate(|annotator| annotator.op_notes(ir, op));
        self.text("\n");
        self.flush_if_full();
    }

    /// `^bb1(%0: i32):  // pred: ^bb0`
    fn block_header(&mut self, block: Block, is_entry: bool) {
        let ir = self.ir();
        self.indentation();
        self.successor(block);
        if block.argument_count(ir) > 0 {
            self.text("(");
            self.comma_separated(block.arguments(ir), Self::argument);
            self.text(")");
        }
        self.text(":");
        let mut predecessors: List<Block> = block.predecessors(ir).collect();
        predecessors.sort_by_key(|&block| self.plan.names.block_position(block));
        match predecessors.len() {
            0 if is_entry => {}
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => {
                self.text("  // ");
                self.unsigned(count as u64);
                self.text(" preds: ");
            }
        }
        self.comma_separated(predecessors, Self::successor);
        if !is_entry {
            self.annotate(|annotator| annotator.block_notes(ir, block));
        }
        self.text("\n");
    }
}
