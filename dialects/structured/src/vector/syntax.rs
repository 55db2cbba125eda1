//! The custom forms that a format cannot describe.

use terrace_ir::{AffineMap, Attribute, Dictionary, InsertionPoint, List, Name, Op, OpState, Region, Type, TypedOp};
use terrace_irdl::Natives;
use terrace_text::{Delimiter, OpParser, OpPrinter, OpSyntax, Operand, ParseResult, Token};

use super::build::outer_product_type;
use super::shape::sizes;
use super::transfer::{mask_type, transfer_rank};
use super::{Contraction, IteratorType, IteratorTypeAttr, Mask, OuterProduct, Transfer, TransferRead, Yield};

pub(super) fn bind(natives: &mut Natives) {
    natives.syntax("contract", &ContractionSyntax);
    natives.syntax("mask", &MaskSyntax);
    natives.syntax("outerproduct", &OuterProductSyntax);
    natives.syntax("transfer", &TransferSyntax);
}

/// `: a, b`
fn parse_two_types(parser: &mut OpParser) -> ParseResult<[Type; 2]> {
    let first = parser.parse_colon_type()?;
    parser.expect(Token::Comma)?;
    Ok([first, parser.parse_type()?])
}

/// `, %value`, if a comma is next.
fn parse_extra_operand(parser: &mut OpParser) -> ParseResult<Option<Operand>> {
    parser.eat(Token::Comma).then(|| parser.parse_operand()).transpose()
}

/// `{indexing_maps = …, iterator_types = ["reduction"]} %a, %b, %acc : vector<…>, vector<…> into f32`
struct ContractionSyntax;

fn iterator_attribute(written: Attribute) -> Option<Attribute> {
    match written.as_str()? {
        "parallel" => Some(IteratorTypeAttr::get(IteratorType::Parallel)),
        "reduction" => Some(IteratorTypeAttr::get(IteratorType::Reduction)),
        _ => None,
    }
}

impl OpSyntax for ContractionSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let position = parser.position();
        let traits = parser.parse_attribute()?.as_dictionary();
        let traits = traits.ok_or_else(|| parser.error_at(position, "expected a dictionary of maps and iterators"))?;
        traits.entries().iter().for_each(|(name, value)| state.set_attribute(name.as_str(), *value));
        let operands = parser.parse_operand_list(Delimiter::None)?;
        parser.parse_attr_dict(state)?;
        let written = state.attribute("iterator_types").and_then(Attribute::as_array);
        let iterators =
            written.and_then(|all| all.iter().copied().map(iterator_attribute).collect::<Option<List<_>>>());
        let complaint = r#"expected 'iterator_types' to be a list of "parallel" and "reduction""#;
        let iterators = iterators.ok_or_else(|| parser.error_at(position, complaint))?;
        state.set_attribute("iterator_types", Attribute::array(&iterators));
        let [lhs, rhs] = parse_two_types(parser)?;
        // Upstream lets the accumulator's type follow, and takes the result's instead.
        if parser.eat(Token::Comma) {
            parser.parse_type()?;
        }
        parser.expect_keyword("into")?;
        let result = parser.parse_type()?;
        state.result_types_mut().push(result);
        parser.resolve_each(&operands, &[lhs, rhs, result], state.operands_mut())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        const TRAITS: [&str; 3] = ["indexing_maps", "iterator_types", "kind"];
        let ir = printer.ir();
        let iterators = Contraction::wrap(op).iterators(ir);
        let written: List<_> = iterators.iter().map(|iterator| Attribute::string(iterator.keyword())).collect();
        let traits: Dictionary =
            op.attributes(ir).into_iter().filter(|(name, _)| TRAITS.contains(&name.as_str())).collect();
        printer.text(" ");
        printer.attr(traits.with(Name::new("iterator_types"), Attribute::array(&written)).into());
        printer.text(" ");
        printer.values(op.iter_operands(ir));
        printer.attr_dict(op, &TRAITS);
        printer.text(" : ");
        printer.types_of(op.iter_operands(ir).take(2));
        printer.text(" into ");
        printer.types_of(op.iter_results(ir));
    }
}

/// `%a, %b, %acc : vector<2xf32>, vector<3xf32>`
struct OuterProductSyntax;

impl OpSyntax for OuterProductSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let operands = parser.parse_operand_list(Delimiter::None)?;
        parser.parse_attr_dict(state)?;
        let position = parser.position();
        let [lhs, rhs] = parse_two_types(parser)?;
        if !lhs.is_vector() {
            return Err(parser.error_at(position, format!("expected a vector type, but got '{lhs}'")));
        }
        let types = [lhs, rhs, outer_product_type(lhs, rhs)];
        state.result_types_mut().push(types[2]);
        parser.resolve_each(&operands, &types[..operands.len().clamp(2, 3)], state.operands_mut())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        printer.text(" ");
        printer.values(op.iter_operands(ir));
        printer.attr_dict(op, if OuterProduct::wrap(op).acc(ir).is_some() { &[] } else { &["kind"] });
        printer.text(" : ");
        printer.types_of(op.iter_operands(ir).take(2));
    }
}

/// `%base[%i], %padding, %mask : memref<…>, vector<…>` or `%vector, %base[%i], %mask : vector<…>, memref<…>`
struct TransferSyntax;

/// Fills in the permutation map and the `in_bounds` flags if they were left out, and returns the map.
fn complete_transfer(state: &mut OpState, base: Type, vector: Type) -> Result<AffineMap, String> {
    if !(base.is_ranked_memref() || base.is_ranked_tensor()) || !vector.is_vector() {
        return Err(format!("expected a ranked memref or tensor and a vector, but got '{base}' and '{vector}'"));
    }
    let map = match state.attribute("permutation_map") {
        Some(given) => given.as_affine_map().ok_or("expected 'permutation_map' to be an affine map")?,
        None => {
            let rank = transfer_rank(base, vector).filter(|&rank| rank <= sizes(base).len());
            let rank = rank.ok_or_else(|| format!("expected a 'permutation_map' from '{base}' to '{vector}'"))?;
            AffineMap::minor_identity(sizes(base).len() as u32, rank as u32)
        }
    };
    state.set_attribute("permutation_map", Attribute::affine_map(map));
    if state.attribute("in_bounds").is_none() {
        state.set_attribute("in_bounds", Attribute::array(&vec![Attribute::bool(false); map.result_count()]));
    }
    Ok(map)
}

impl OpSyntax for TransferSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let is_read = std::ptr::eq(state.def(), TransferRead::definition());
        let first = parser.parse_operand()?;
        let base = if is_read { first } else { parser.expect(Token::Comma).and_then(|()| parser.parse_operand())? };
        let indices = parser.parse_operand_list(Delimiter::Square)?;
        let padding = is_read.then(|| parser.expect(Token::Comma).and_then(|()| parser.parse_operand())).transpose()?;
        let mask = parse_extra_operand(parser)?;
        parser.parse_attr_dict(state)?;
        let position = parser.position();
        let types = parse_two_types(parser)?;
        let [base_type, vector] = if is_read { types } else { [types[1], types[0]] };
        let map = complete_transfer(state, base_type, vector).map_err(|reason| parser.error_at(position, reason))?;
        if is_read {
            state.result_types_mut().push(vector);
            state.set_operand_segments(&[1, indices.len(), 1, mask.iter().len()]);
        } else {
            state.operands_mut().push(parser.resolve(first, vector)?);
            state.result_types_mut().extend(base_type.is_tensor().then_some(base_type));
            state.set_operand_segments(&[1, 1, indices.len(), mask.iter().len()]);
        }
        state.operands_mut().push(parser.resolve(base, base_type)?);
        parser.resolve_all(&indices, Type::index(), state.operands_mut())?;
        parser.resolve_all(padding.as_slice(), base_type.element_or_self(), state.operands_mut())?;
        mask.map_or(Ok(()), |mask| parser.resolve_all(&[mask], mask_type(vector, map), state.operands_mut()))
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        let Some(transfer) = Transfer::of(ir, op) else { return };
        let (leading, indices) = (transfer.base_position() + 1, transfer.indices(ir));
        printer.text(" ");
        printer.values(op.iter_operands(ir).take(leading));
        printer.text("[");
        printer.values(indices.iter().copied());
        printer.text("]");
        for operand in op.iter_operands(ir).skip(leading + indices.len()) {
            printer.text(", ");
            printer.value(operand);
        }
        let mut elided = List::from_elem("operandSegmentSizes", 1);
        elided.extend(transfer.permutation_map(ir).is_minor_identity().then_some("permutation_map"));
        elided.extend((!transfer.in_bounds_flags(ir).contains(&true)).then_some("in_bounds"));
        printer.attr_dict(op, &elided);
        printer.text(" : ");
        printer.types_of(op.iter_operands(ir).take(leading).chain(op.iter_results(ir)).take(2));
    }
}

/// `%mask, %passthru { vector.transfer_read … } : vector<4xi1> -> vector<4xf32>`
struct MaskSyntax;

/// Ends a region of one op with a yield of its results, and any other with an empty yield.
fn terminate_mask(parser: &mut OpParser, region: Region) {
    let rw = parser.rewriter();
    if let Some(block) = region.single_block(rw)
        && let Some(only) = block.first_op(rw).filter(|op| op.next(rw).is_none() && !op.is::<Yield>(rw))
    {
        let results = only.results(rw);
        rw.at(InsertionPoint::End(block), |rw| Yield::create(rw, &results));
    }
    parser.ensure_terminator(region, Yield::definition());
}

impl OpSyntax for MaskSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (mask, passthru) = (parser.parse_operand()?, parse_extra_operand(parser)?);
        let region = parser.parse_region(&[])?;
        terminate_mask(parser, region);
        state.regions_mut().push(region);
        parser.parse_attr_dict(state)?;
        let ty = parser.parse_colon_type()?;
        state.set_result_types(parser.parse_optional_arrow_type_list()?);
        state.operands_mut().push(parser.resolve(mask, ty)?);
        let Some(passthru) = passthru else { return Ok(()) };
        let complaint = "expected a result type for the values that are passed through";
        let ty = state.result_types().first().ok_or_else(|| parser.error_at(passthru.position(), complaint))?;
        parser.resolve_all(&[passthru], *ty, state.operands_mut())
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let (ir, mask) = (printer.ir(), Mask::wrap(op));
        printer.text(" ");
        printer.values(op.iter_operands(ir));
        printer.text(" { ");
        if let Some(first) = mask.body(ir).first_op(ir) {
            printer.op_without_results(first);
        }
        printer.text(" }");
        printer.attr_dict(op, &[]);
        printer.text(" : ");
        printer.type_of(mask.mask(ir));
        printer.optional_arrow_types(&op.result_types(ir));
    }
}
