//! The parts of a format that are written in Rust.

use terrace_ir::{AttrPrinter, Attribute, Block, DYNAMIC, List, Op, Region, Type, Value};
use terrace_text::{AttrParser, Delimiter, OpParser, OpPrinter, Operand, ParseResult};

/// One argument of `custom<name>(…)`. Only the member that fits what the format names is used: operands for
/// `$operand`, types for `type(…)`, the attribute for `$property` and, as a dictionary, for `attr-dict`.
#[derive(Clone)]
pub struct DirectiveArgument<V> {
    pub(crate) operands: List<V>,
    pub(crate) types: List<Type>,
    pub(crate) attribute: Option<Attribute>,
    pub(crate) regions: List<Region>,
    pub(crate) successors: List<Block>,
}

impl<V> DirectiveArgument<V> {
    /// The members of an operand group.
    #[inline]
    pub fn operands(&self) -> &[V] {
        &self.operands
    }

    /// The [`operands`](Self::operands), for changing.
    #[inline]
    pub fn operands_mut(&mut self) -> &mut List<V> {
        &mut self.operands
    }

    /// The types of a group.
    #[inline]
    pub fn types(&self) -> &[Type] {
        &self.types
    }

    /// The [`types`](Self::types), for changing.
    #[inline]
    pub fn types_mut(&mut self) -> &mut List<Type> {
        &mut self.types
    }

    /// Replaces the [`types`](Self::types).
    #[inline]
    pub fn set_types(&mut self, types: List<Type>) {
        self.types = types;
    }

    /// A property.
    #[inline]
    pub fn attribute(&self) -> Option<Attribute> {
        self.attribute
    }

    /// Replaces the [`attribute`](Self::attribute).
    #[inline]
    pub fn set_attribute(&mut self, attribute: impl Into<Option<Attribute>>) {
        self.attribute = attribute.into();
    }

    /// The members of a region group.
    #[inline]
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// The [`regions`](Self::regions), for changing.
    #[inline]
    pub fn regions_mut(&mut self) -> &mut List<Region> {
        &mut self.regions
    }

    /// The members of a successor group.
    #[inline]
    pub fn successors(&self) -> &[Block] {
        &self.successors
    }

    /// The [`successors`](Self::successors), for changing.
    #[inline]
    pub fn successors_mut(&mut self) -> &mut List<Block> {
        &mut self.successors
    }
}

impl<V> Default for DirectiveArgument<V> {
    fn default() -> Self {
        Self {
            operands: List::new(),
            types: List::new(),
            attribute: None,
            regions: List::new(),
            successors: List::new(),
        }
    }
}

/// `custom<name>(…)` in the format of an op.
pub trait Directive: Send + Sync {
    /// Fills in `arguments`, of which those written as `ref(…)` already hold what was parsed earlier.
    fn parse(&self, parser: &mut OpParser, arguments: &mut [DirectiveArgument<Operand>]) -> ParseResult;

    /// Prints `arguments`, which belong to `op`.
    fn print(&self, printer: &mut OpPrinter, op: Op, arguments: &[DirectiveArgument<Value>]);

    /// Whether it comes next, where it is the first element of an optional group.
    fn starts(&self, _parser: &OpParser) -> bool {
        true
    }

    /// How many arguments it takes, if that is fixed. A format that gives another number does not load.
    fn argument_count(&self) -> Option<usize> {
        None
    }
}

/// `custom<name>(…)` in the format of a type or an attribute.
pub trait ParameterDirective: Send + Sync {
    /// Fills in `parameters`, of which those written as `ref(…)` already hold what was parsed earlier.
    fn parse(&self, parser: &mut AttrParser, parameters: &mut [Option<Attribute>]) -> ParseResult;

    /// Prints `parameters`.
    fn print(&self, printer: &mut AttrPrinter, parameters: &[Option<Attribute>]);

    /// Whether it comes next, where it is the first element of an optional group.
    fn starts(&self, _parser: &AttrParser) -> bool {
        true
    }
}

/// Reads a list such as `[%a, 4]`: its operands, and its numbers with [`DYNAMIC`] in the place of each operand.
pub fn parse_index_list(parser: &mut OpParser, delimiter: Delimiter) -> ParseResult<(List<Operand>, List<i64>)> {
    let (mut operands, mut numbers) = (List::new(), List::new());
    parser.comma_list(delimiter, |parser| {
        let operand = parser.parse_optional_operand()?;
        if operand.is_none() && !parser.at_integer() {
            return Err(parser.expected("an SSA value or an integer"));
        }
        numbers.push(if operand.is_some() { DYNAMIC } else { parser.parse_integer_or_dynamic()? });
        operands.extend(operand);
        Ok(())
    })?;
    Ok((operands, numbers))
}

/// Prints what [`parse_index_list`] reads, without the delimiters.
pub fn print_index_list(printer: &mut OpPrinter, operands: &[Value], numbers: &[i64]) {
    let mut operands = operands.iter();
    printer.comma_separated(numbers, |printer, &number| match (number == DYNAMIC).then(|| operands.next()).flatten() {
        Some(&operand) => printer.value(operand),
        None => printer.int(number),
    });
}
