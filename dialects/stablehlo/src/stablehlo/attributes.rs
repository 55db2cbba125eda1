//! The syntax of the attributes.

use terrace_ir::{AttrPrinter, Attribute};
use terrace_irdl::{Natives, ParameterSyntax};
use terrace_text::{AttrParser, Delimiter, ParseResult, Token};

use super::{
    ChannelHandleAttr, ConvAttr, DotAttr, GatherAttr, OutputOperandAliasAttr, ResultAccuracyAttr, ScatterAttr,
    TypeExtensionsAttr,
};
use crate::record::Field::{Any, Float, Int, List};
use crate::record::{Field, Record, numbers, parse_sizes};

const INDEXING: &[Field] = &[List, List, List, List, List, Int];
const RAW_CONV: Record = Record {
    def: ConvAttr::definition,
    fields: &[Int, Int, List, Int, Int, List, Int, Int, List],
    prints_zeros: false,
};

static RECORDS: [(&str, Record); 7] = [
    ("dot", Record { def: DotAttr::definition, fields: &[List; 4], prints_zeros: false }),
    ("gather", Record { def: GatherAttr::definition, fields: INDEXING, prints_zeros: false }),
    ("scatter", Record { def: ScatterAttr::definition, fields: INDEXING, prints_zeros: false }),
    (
        "result_accuracy",
        Record { def: ResultAccuracyAttr::definition, fields: &[Float, Float, Int, Any], prints_zeros: false },
    ),
    ("type_extensions", Record { def: TypeExtensionsAttr::definition, fields: &[List], prints_zeros: true }),
    ("channel_handle", Record { def: ChannelHandleAttr::definition, fields: &[Int, Int], prints_zeros: true }),
    (
        "output_operand_alias",
        Record { def: OutputOperandAliasAttr::definition, fields: &[List, Int, List], prints_zeros: true },
    ),
];

pub(super) fn bind(natives: &mut Natives) {
    RECORDS.iter().for_each(|(name, record)| natives.parameter_syntax(name, record));
    natives.parameter_syntax("bounds", &Bounds);
    natives.parameter_syntax("conv", &Conv);
}

/// `<4, ?>`.
struct Bounds;

impl ParameterSyntax for Bounds {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        Ok(vec![parse_sizes(parser, Delimiter::Angle)?])
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        printer.text("<");
        printer.comma_separated(numbers(parameters[0]), |printer, &size| printer.size(size));
        printer.text(">");
    }
}

/// `<[b, 0, f]x[0, i, o]->[b, 0, f]>`, or `<raw name = value, …>`.
struct Conv;

impl ParameterSyntax for Conv {
    fn parse(&self, parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
        parser.expect(Token::Less)?;
        if parser.eat_keyword("raw") {
            return RAW_CONV.parse_fields(parser);
        }
        let layouts = parse_layouts(parser)?;
        parser.expect(Token::Greater).map(|()| layouts)
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Attribute]) {
        printer.text("<");
        print_layouts(printer, parameters);
        printer.text(">");
    }
}

const LETTERS: [[&str; 2]; 3] = [["b", "f"], ["i", "o"], ["b", "f"]];

/// Reads three layouts, as the parameters of a `#stablehlo.conv`.
pub(super) fn parse_layouts(parser: &mut AttrParser) -> ParseResult<Vec<Attribute>> {
    let input = parse_layout(parser, LETTERS[0])?;
    parser.expect_keyword("x")?;
    let kernel = parse_layout(parser, LETTERS[1])?;
    parser.expect(Token::Arrow)?;
    Ok([input, kernel, parse_layout(parser, LETTERS[2])?].concat())
}

fn parse_layout(parser: &mut AttrParser, letters: [&str; 2]) -> ParseResult<[Attribute; 3]> {
    let position = parser.position();
    let roles: Vec<usize> = parser.collect_list(Delimiter::Square, |parser| match parser.eat_one_of(&letters) {
        Some(letter) => Ok(letter),
        None => parser.parse_integer::<usize>().map(|spatial| spatial.saturating_add(2)),
    })?;
    let mut dims: Vec<i64> = (0..roles.len() as i64).collect();
    dims.sort_by_key(|&dim| roles[dim as usize]);
    if dims.len() < 2 || dims.iter().enumerate().any(|(role, &dim)| roles[dim as usize] != role) {
        let [first, second] = letters;
        return Err(parser.error_at(position, format!("expected '{first}', '{second}' and numbers from 0, once each")));
    }
    Ok([Attribute::i64(dims[0]), Attribute::i64(dims[1]), Attribute::i64_array(&dims[2..])])
}

/// The two named dimensions of a layout, and then its spatial ones.
pub(super) fn layout_dims(layout: &[Attribute]) -> Vec<i64> {
    layout[..2].iter().filter_map(|dim| dim.as_i64()).chain(numbers(layout[2]).iter().copied()).collect()
}

fn spell_layout(layout: &[Attribute], letters: [&str; 2]) -> Option<String> {
    let dims = layout_dims(layout);
    let mut words = vec![None; dims.len()];
    for (role, &dim) in dims.iter().enumerate() {
        let word = letters.get(role).map_or_else(|| (role - 2).to_string(), ToString::to_string);
        *words.get_mut(usize::try_from(dim).ok()?)? = Some(word);
    }
    Some(words.into_iter().collect::<Option<Vec<_>>>()?.join(", "))
}

/// Prints what [`parse_layouts`] reads, or the raw form if a layout is no permutation.
pub(super) fn print_layouts(printer: &mut AttrPrinter, parameters: &[Attribute]) {
    let layouts = parameters.chunks(3).zip(LETTERS).map(|(layout, letters)| spell_layout(layout, letters));
    if let Some([input, kernel, output]) = layouts.collect::<Option<Vec<_>>>().as_deref() {
        return printer.text(&format!("[{input}]x[{kernel}]->[{output}]"));
    }
    printer.text("raw ");
    RAW_CONV.print_fields(printer, parameters);
}
