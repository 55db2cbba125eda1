//! The custom forms of the ops that access buffers.

use terrace_ir::{Attribute, List, Op, OpState, Type, TypedOp, Value};
use terrace_text::{Delimiter, OpParser, OpPrinter, OpSyntax, Operand, ParseResult, Token};

use super::{parse_index, parse_inline_map};
use crate::affine::maps::{DmaOperands, dma_map_names, sole_map};
use crate::affine::{Access, AppliedMap, DmaStart, Prefetch, Store, VectorLoad, VectorStore};

/// `%buffer[%i + 1]`, before the type of the buffer is known.
struct Element(Operand, AppliedMap);

impl Element {
    fn parse(parser: &mut OpParser) -> ParseResult<Self> {
        Ok(Self(parser.parse_operand()?, parse_inline_map(parser, Delimiter::Square)?))
    }

    /// Reads the type of the buffer, and adds the buffer, the indices and the map to `state`.
    fn finish(self, parser: &mut OpParser, state: &mut OpState, map_name: &str) -> ParseResult<Type> {
        let (position, ty) = (parser.position(), parser.parse_type()?);
        if !ty.is_ranked_memref() {
            return Err(parser.error_at(position, format_args!("expected a ranked memref type, but got '{ty}'")));
        }
        state.operands_mut().push(parser.resolve(self.0, ty)?);
        state.operands_mut().extend_from_slice(self.1.operands());
        state.set_attribute(map_name, Attribute::affine_map(self.1.map()));
        Ok(ty)
    }
}

fn print_element(printer: &mut OpPrinter, memref: Value, indices: &AppliedMap) {
    printer.text(" ");
    printer.value(memref);
    printer.text("[");
    printer.affine_map_of_operands(indices.map(), indices.operands());
    printer.text("]");
}

/// `%value, %buffer[%i] : memref<8xf32>, vector<4xf32>`, where only a store has the value and only a vector its type.
pub(super) struct AccessSyntax;

impl OpSyntax for AccessSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (tag, mut stored) = (state.def().tag(), None);
        if tag == Store::TAG || tag == VectorStore::TAG {
            stored = Some(parser.parse_operand()?);
            parser.expect(Token::Comma)?;
        }
        let element = Element::parse(parser)?;
        parser.parse_attr_dict(state)?;
        parser.expect(Token::Colon)?;
        let mut moved = element.finish(parser, state, "map")?.element_or_self();
        if tag == VectorLoad::TAG || tag == VectorStore::TAG {
            parser.expect(Token::Comma)?;
            moved = parser.parse_type()?;
        }
        match stored {
            Some(stored) => state.operands_mut().insert(0, parser.resolve(stored, moved)?),
            None => state.result_types_mut().push(moved),
        }
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        let access = Access::of(ir, op).expect("only loads and stores have this syntax");
        if access.is_write() {
            printer.text(" ");
            printer.value(access.value(ir));
            printer.text(",");
        }
        print_element(printer, access.memref(ir), &access.indices(ir));
        printer.attr_dict(op, &["map"]);
        printer.text(" : ");
        printer.types_of(std::iter::once(access.memref(ir)).chain(access.is_vector(ir).then(|| access.value(ir))));
    }
}

/// `%buffer[%i], read, locality<3>, data : memref<8xf32>`
pub(super) struct PrefetchSyntax;

/// `, keyword`, as whether it is the second of the two.
fn parse_either(parser: &mut OpParser, keywords: [&str; 2]) -> ParseResult<Attribute> {
    parser.expect(Token::Comma)?;
    let found = parser
        .eat_one_of(&keywords)
        .ok_or_else(|| parser.expected(format_args!("'{}' or '{}'", keywords[0], keywords[1])))?;
    Ok(Attribute::bool(found == 1))
}

impl OpSyntax for PrefetchSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let element = Element::parse(parser)?;
        state.set_attribute("isWrite", parse_either(parser, ["read", "write"])?);
        parser.expect(Token::Comma)?;
        parser.expect_keyword("locality")?;
        state.set_attribute("localityHint", parser.in_angles(|parser| parser.parse_attribute_of(Type::i32()))?);
        state.set_attribute("isDataCache", parse_either(parser, ["instr", "data"])?);
        parser.parse_attr_dict(state)?;
        parser.expect(Token::Colon)?;
        element.finish(parser, state, "map").map(drop)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, prefetch) = (printer.ir(), Prefetch::wrap(op));
        print_element(printer, prefetch.memref(ir), &sole_map(ir, op));
        printer.text(if prefetch.is_write(ir) { ", write, locality<" } else { ", read, locality<" });
        printer.int(prefetch.locality_hint(ir));
        printer.text(if prefetch.is_data_cache(ir) { ">, data" } else { ">, instr" });
        printer.attr_dict(op, &["map", "isWrite", "localityHint", "isDataCache"]);
        printer.text(" : ");
        printer.type_of(prefetch.memref(ir));
    }
}

/// `%source[%i], %target[%j], %tag[0], %count : types`, or the same from the tag on.
pub(super) struct DmaSyntax;

impl OpSyntax for DmaSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (names, mut elements) = (dma_map_names(state.def().tag() == DmaStart::TAG), Vec::new());
        for _ in names {
            elements.push(Element::parse(parser)?);
            parser.expect(Token::Comma)?;
        }
        let mut counts = List::from_slice(&[parse_index(parser)?]);
        if parser.eat(Token::Comma) {
            let strides = parser.parse_operand_list(Delimiter::None)?;
            parser.resolve_all(&strides, Type::index(), &mut counts)?;
        }
        for (position, (element, name)) in elements.into_iter().zip(names).enumerate() {
            parser.expect(if position == 0 { Token::Colon } else { Token::Comma })?;
            element.finish(parser, state, name)?;
        }
        state.operands_mut().extend(counts);
        Ok(())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let DmaOperands { buffers, counts } = DmaOperands::of(printer.ir(), op).expect("the op is verified");
        for (memref, indices) in &buffers {
            print_element(printer, *memref, indices);
            printer.text(",");
        }
        printer.text(" ");
        printer.values(counts);
        printer.text(" : ");
        printer.types_of(buffers.iter().map(|&(memref, _)| memref));
    }
}
