//! The `chlo` dialect.

use terrace_bytecode::DialectBytecode;
use terrace_interfaces::{InlineAnywhere, Inliner};
use terrace_ir::{Ir, Op, Region, Value};
use terrace_irdl::{Directive, DirectiveArgument, Natives, StaticDialect};
use terrace_text::{AsmNames, Namer, OpParser, OpPrinter, Operand, ParseResult};

use crate::encoding::{Encoding, Encodings, Part};
use crate::record::{Field, Record};

include!(concat!(env!("OUT_DIR"), "/chlo.rs"));

/// The `chlo` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&crate::stablehlo::DIALECT], bind);

/// Its other attributes are stored as text.
static ENCODINGS: Encodings = Encodings {
    attributes: &[
        Encoding::new(0, ComparisonDirectionAttr::definition, &[Part::Case]),
        Encoding::new(1, ComparisonTypeAttr::definition, &[Part::Case]),
    ],
    types: &[],
};

fn bind(natives: &mut Natives) {
    natives.model::<dyn DialectBytecode>("chlo", &ENCODINGS);
    natives.parameter_syntax(
        "ragged_dot",
        &Record { def: RaggedDotAttr::definition, fields: &[Field::List; 6], prints_zeros: false },
    );
    crate::stablehlo::verify::bind_chlo(natives);
    natives.directive("ScanTypes", &ScanSyntax);
    natives.model::<dyn AsmNames>("chlo.scan", &ScanSyntax);
    natives.model::<dyn Inliner>("chlo", &InlineAnywhere);
}

/// The signature of a scan, whose last results are the carried values, and the names of its arguments.
struct ScanSyntax;

impl Directive for ScanSyntax {
    fn parse(&self, parser: &mut OpParser, arguments: &mut [DirectiveArgument<Operand>]) -> ParseResult {
        let (position, (operands, results)) = (parser.position(), parser.parse_signature()?);
        let (inputs, inits) = (arguments[0].operands().len(), arguments[1].operands().len());
        if operands.len() != inputs + inits || results.len() < inits {
            return Err(parser.error_at(position, "expected a type for each operand, and a result for each init"));
        }
        let (operands, results) = (operands.split_at(inputs), results.split_at(results.len() - inits));
        for (argument, types) in arguments[2..].iter_mut().zip([operands.0, operands.1, results.0, results.1]) {
            argument.set_types(types.into());
        }
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op, _: &[DirectiveArgument<Value>]) {
        printer.functional_type(op);
    }
}

impl AsmNames for ScanSyntax {
    fn name_region(&self, ir: &Ir, op: Op, region: Region, namer: &mut Namer) {
        let inputs = op.operand_range(ir, 0).len();
        for (position, argument) in region.arguments(ir).into_iter().enumerate() {
            namer.value(argument, if position < inputs { "input" } else { "carry" });
        }
    }
}
