//! The interfaces through which a dialect gives its syntax.

use terrace_ir::{Attribute, Ir, Op, OpState, Region, interface};

use crate::{AttrParser, Namer, OpParser, OpPrinter, ParseResult};

/// The custom form of an op. An op without it has only the generic form.
pub trait OpSyntax: Send + Sync {
    /// Reads what follows the op's name into `state`. A trailing location is left to the caller.
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult;

    /// Prints what follows the op's name, starting with the space after it. The op has been verified.
    fn print(&self, printer: &mut OpPrinter, op: Op);
}
interface!(OpSyntax);

/// Names for what an op defines, used in the custom form in place of numbers. The printer makes them unique.
pub trait AsmNames: Send + Sync {
    /// Names results of `op`. A named result starts a group, which runs up to the next named one.
    fn name_results(&self, _ir: &Ir, _op: Op, _namer: &mut Namer) {}

    /// Names blocks of `region`, which belongs to `op`, and arguments of those blocks.
    fn name_region(&self, _ir: &Ir, _op: Op, _region: Region, _namer: &mut Namer) {}
}
interface!(AsmNames);

/// How a dialect's type or attribute is read. Without it, the parameters are a list of attributes in angle brackets.
pub trait ParametricSyntax: Send + Sync {
    /// Reads what follows the mnemonic, and gives the parameters. The caller verifies them.
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>>;
}
interface!(ParametricSyntax);
