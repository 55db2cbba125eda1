//! The `dlti` dialect.

mod verify;

use terrace_interfaces::DataLayoutSpec;
use terrace_ir::{AttrPrinter, Attribute, List, VerifyDiscardable};
use terrace_irdl::{Natives, ParameterDirective, StaticDialect};
use terrace_text::{AttrParser, Delimiter, ParseResult, Token};

include!(concat!(env!("OUT_DIR"), "/dlti.rs"));

/// The `dlti` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

fn bind(natives: &mut Natives) {
    natives.parameter_directive("Entries", &Entries);
    natives.parameter_verifier("key_is_not_empty", verify::key_is_not_empty);
    natives.parameter_verifier("keys_are_unique", verify::keys_are_unique);
    natives.model::<dyn DataLayoutSpec>("#dlti.dl_spec", &Entries);
    natives.model::<dyn VerifyDiscardable>("dlti", &verify::OnOps);
}

/// The keys and values of an array of `#dlti.dl_entry`.
fn pairs(entries: Attribute) -> List<(Attribute, Attribute)> {
    let entries =
        entries.as_array().unwrap_or_default().iter().filter_map(|entry| entry.as_dialect().map(|found| found.1));
    entries.map(|entry| (entry[0], entry[1])).collect()
}

/// A list of entries, each written `key = value` or in full.
struct Entries;

impl DataLayoutSpec for Entries {
    fn entries(&self, spec: Attribute) -> List<(Attribute, Attribute)> {
        spec.as_dialect()
            .and_then(|(_, parameters)| parameters.first())
            .map_or_else(List::new, |&entries| pairs(entries))
    }
}

impl ParameterDirective for Entries {
    fn parse(&self, parser: &mut AttrParser, parameters: &mut [Option<Attribute>]) -> ParseResult {
        let entry = |parser: &mut AttrParser| {
            let (position, key) = (parser.position(), parser.parse_attribute()?);
            if DlEntryAttr::cast(key).is_some() {
                return Ok(key);
            }
            parser.expect(Token::Equal)?;
            let entry = DlEntryAttr::get(key, parser.parse_attribute()?);
            entry.verify().map(|()| entry).map_err(|problem| parser.error_at(position, problem))
        };
        let entries: Vec<_> =
            if parser.at(Token::Greater) { Vec::new() } else { parser.collect_list(Delimiter::None, entry)? };
        parameters[0] = Some(Attribute::array(&entries));
        Ok(())
    }

    fn print(&self, printer: &mut AttrPrinter, parameters: &[Option<Attribute>]) {
        printer.comma_separated(parameters[0].map(pairs).unwrap_or_default(), |printer, (key, value)| {
            printer.attr(key);
            printer.text(" = ");
            printer.attr(value);
        });
    }
}
