//! The custom forms that a format cannot describe.

use terrace_ir::{Attribute, List, Op, OpState, Type, TypedOp, Value};
use terrace_irdl::{Directive, DirectiveArgument, Natives};
use terrace_text::{Delimiter, OpParser, OpPrinter, OpSyntax, Operand, ParseResult, RegionStyle, Token};

use super::{AllocaScope, AllocaScopeReturn, GenericAtomicRMW, Prefetch, Transpose};

pub(super) fn bind(natives: &mut Natives) {
    natives.syntax("alloca_scope", &AllocaScopeSyntax);
    natives.syntax("generic_atomic_rmw", &GenericAtomicSyntax);
    natives.syntax("prefetch", &PrefetchSyntax);
    natives.syntax("transpose", &TransposeSyntax);
    natives.directive("TypeAndInitialValue", &TypeAndInitialValue);
}

/// `%buffer[%i, %j]`
pub(super) struct Element {
    buffer: Operand,
    indices: List<Operand>,
}

impl Element {
    pub(super) fn parse(parser: &mut OpParser) -> ParseResult<Self> {
        Ok(Self { buffer: parser.parse_operand()?, indices: parser.parse_operand_list(Delimiter::Square)? })
    }

    /// Adds the buffer, which has type `ty`, and the indices to the operands.
    pub(super) fn resolve(&self, parser: &mut OpParser, ty: Type, state: &mut OpState) -> ParseResult {
        state.operands_mut().push(parser.resolve(self.buffer, ty)?);
        parser.resolve_all(&self.indices, Type::index(), state.operands_mut())
    }

    /// Prints a space, and then a buffer and its indices.
    pub(super) fn print(printer: &mut OpPrinter, operands: &[Value]) {
        printer.text(" ");
        printer.value(operands[0]);
        printer.text("[");
        printer.values(operands[1..].iter().copied());
        printer.text("]");
    }
}

/// `-> (f32) { … }`
struct AllocaScopeSyntax;

impl OpSyntax for AllocaScopeSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        state.set_result_types(parser.parse_optional_arrow_type_list()?);
        let body = parser.parse_region(&[])?;
        parser.ensure_terminator(body, AllocaScopeReturn::definition());
        state.regions_mut().push(body);
        parser.parse_attr_dict(state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, scope) = (printer.ir(), AllocaScope::wrap(op));
        let has_results = op.result_count(ir) > 0;
        printer.text(" ");
        if has_results {
            printer.text(" -> (");
            printer.types(&op.result_types(ir));
            printer.text(")");
        }
        printer.text(" ");
        printer.region(scope.body_region(ir), RegionStyle::WITHOUT_ARGUMENTS.with_terminator(has_results));
        printer.attr_dict(op, &[]);
    }
}

/// `%buffer[%i] : memref<8xf32> { … }`
struct GenericAtomicSyntax;

impl OpSyntax for GenericAtomicSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let element = Element::parse(parser)?;
        let ty = parser.parse_colon_type()?;
        element.resolve(parser, ty, state)?;
        state.result_types_mut().push(ty.element_or_self());
        state.regions_mut().push(parser.parse_region(&[])?);
        parser.parse_attr_dict(state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, atomic) = (printer.ir(), GenericAtomicRMW::wrap(op));
        Element::print(printer, &op.operands(ir));
        printer.text(" : ");
        printer.type_of(atomic.memref(ir));
        printer.text(" ");
        printer.region(atomic.atomic_body(ir), RegionStyle::FULL);
        printer.attr_dict(op, &[]);
    }
}

/// `%buffer[%i], read, locality<3>, data : memref<8xf32>`
struct PrefetchSyntax;

/// Reads a comma and one of two keywords, and tells whether it was the second.
fn parse_choice(parser: &mut OpParser, keywords: [&str; 2]) -> ParseResult<Attribute> {
    parser.expect(Token::Comma)?;
    let chosen = parser.eat_one_of(&keywords);
    let chosen = chosen.ok_or_else(|| parser.expected(format_args!("'{}' or '{}'", keywords[0], keywords[1])))?;
    Ok(Attribute::bool(chosen == 1))
}

impl OpSyntax for PrefetchSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let element = Element::parse(parser)?;
        state.set_attribute("isWrite", parse_choice(parser, ["read", "write"])?);
        parser.expect(Token::Comma)?;
        parser.expect_keyword("locality")?;
        state.set_attribute("localityHint", parser.in_angles(|parser| parser.parse_attribute_of(Type::i32()))?);
        state.set_attribute("isDataCache", parse_choice(parser, ["instr", "data"])?);
        parser.parse_attr_dict(state)?;
        let ty = parser.parse_colon_type()?;
        element.resolve(parser, ty, state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, prefetch) = (printer.ir(), Prefetch::wrap(op));
        Element::print(printer, &op.operands(ir));
        printer.text(if prefetch.is_write(ir) { ", write, locality<" } else { ", read, locality<" });
        printer.int(prefetch.locality_hint(ir));
        printer.text(if prefetch.is_data_cache(ir) { ">, data" } else { ">, instr" });
        printer.attr_dict(op, &["isWrite", "localityHint", "isDataCache"]);
        printer.text(" : ");
        printer.type_of(prefetch.memref(ir));
    }
}

/// `%buffer (i, j) -> (j, i) : memref<…> to memref<…>`
struct TransposeSyntax;

impl OpSyntax for TransposeSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let source = parser.parse_operand()?;
        state.set_attribute("permutation", Attribute::affine_map(parser.parse_affine_map()?));
        parser.parse_attr_dict(state)?;
        let ty = parser.parse_colon_type()?;
        state.operands_mut().push(parser.resolve(source, ty)?);
        parser.expect_keyword("to")?;
        state.result_types_mut().push(parser.parse_type()?);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, transpose) = (printer.ir(), Transpose::wrap(op));
        printer.text(" ");
        printer.value(transpose.source(ir));
        printer.text(&format!(" {}", transpose.permutation(ir)));
        printer.attr_dict(op, &["permutation"]);
        printer.text(" : ");
        printer.type_of(transpose.source(ir));
        printer.text(" to ");
        printer.type_of(transpose.result(ir));
    }
}

/// `memref<2xf32> = dense<[1.0, 2.0]>`, where the value may be `uninitialized` or absent.
struct TypeAndInitialValue;

impl Directive for TypeAndInitialValue {
    fn parse(&self, parser: &mut OpParser, arguments: &mut [DirectiveArgument<Operand>]) -> ParseResult {
        let position = parser.position();
        let ty = parser.parse_type()?;
        let Some(shape) = ty.shape().filter(|_| ty.is_memref() && ty.has_static_shape()) else {
            return Err(parser.error_at(position, format!("expected a memref of static shape, but got '{ty}'")));
        };
        arguments[0].set_attribute(Attribute::of_type(ty));
        if parser.eat(Token::Equal) {
            let is_uninitialized = parser.eat_keyword("uninitialized");
            let tensor = Type::tensor(shape, ty.element_or_self());
            let value = if is_uninitialized { Attribute::unit() } else { parser.parse_attribute_of(tensor)? };
            arguments[1].set_attribute(value);
        }
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, _: Op, arguments: &[DirectiveArgument<Value>]) {
        printer.types(arguments[0].attribute().and_then(Attribute::as_type).as_slice());
        match arguments[1].attribute() {
            Some(value) if value.is_unit() => printer.text(" = uninitialized"),
            Some(value) => {
                printer.text(" = ");
                printer.attr_without_type(value);
            }
            None => {}
        }
    }
}
