//! Enums and flag sets: integer attributes that formats spell as keywords.

use terrace_ir::{AttrPrinter, Attribute, Diagnostic, List, Type};
use terrace_irdl_syntax::Enum;
use terrace_text::{AttrParser, Token};

pub(crate) struct EnumDef {
    pub syntax: &'static Enum,
    ty: Type,
    /// What joins flags in the source: the separator without its spaces.
    joint: Option<Token>,
}

/// Whether `width` bits hold `number`, as a signed or as an unsigned one.
pub(crate) fn fits(number: i64, width: u32) -> bool {
    width >= 64 || (-(1i128 << width) / 2..1 << width).contains(&number.into())
}

impl EnumDef {
    pub fn new(syntax: &'static Enum) -> Result<Self, &'static str> {
        if !syntax.cases.iter().all(|case| fits(case.1, syntax.width)) {
            return Err("a case does not fit the enum's type");
        }
        let joint = |separator: &String| Token::punctuation(separator.trim()).ok_or("a separator must be punctuation");
        Ok(Self { syntax, ty: Type::int(syntax.width), joint: syntax.separator.as_ref().map(joint).transpose()? })
    }

    fn cases(&self) -> impl DoubleEndedIterator<Item = (&'static str, u64)> + Clone {
        let mask = u64::MAX >> (64 - self.syntax.width);
        self.syntax.cases.iter().map(move |(keyword, value)| (keyword.text.as_str(), *value as u64 & mask))
    }

    fn value(&self, attribute: Attribute) -> Option<u64> {
        attribute.as_int().filter(|_| attribute.ty() == Some(self.ty)).map(|value| value.low_u64())
    }

    pub fn accepts(&self, attribute: Attribute) -> bool {
        self.value(attribute).is_some_and(|value| match self.joint {
            Some(_) => self.cases().fold(value, |unnamed, (_, bits)| unnamed & !bits) == 0,
            None => self.cases().any(|(_, case)| case == value),
        })
    }

    fn case(&self, keyword: &str) -> Option<u64> {
        self.cases().find(|case| case.0 == keyword).map(|case| case.1)
    }

    /// The attribute for a case, or for flags joined by the separator.
    pub fn attribute(&self, spelling: &str) -> Option<Attribute> {
        let value = match &self.syntax.separator {
            Some(_) if spelling.is_empty() => Some(0),
            Some(separator) => {
                spelling.split(separator.trim()).try_fold(0, |bits, flag| Some(bits | self.case(flag.trim())?))
            }
            None => self.case(spelling),
        };
        value.map(|value| Attribute::int(self.ty, value as i64))
    }

    pub fn starts(&self, parser: &AttrParser) -> bool {
        parser.at(Token::String) || parser.peek_keyword().is_some_and(|keyword| self.case(keyword).is_some())
    }

    /// With `joined`, flags may follow each other outside a string.
    pub fn parse(&self, parser: &mut AttrParser, joined: bool) -> Result<Attribute, Diagnostic> {
        let mut bits = 0;
        loop {
            let position = parser.position();
            let spelling = parser.parse_keyword_or_string().ok();
            let Some(value) = spelling.and_then(|spelling| self.value(self.attribute(&spelling)?)) else {
                let cases: Vec<&str> = self.cases().map(|case| case.0).collect();
                let name = &self.syntax.name.text;
                return Err(
                    parser.error_at(position, format!("expected a {name}, which is one of: {}", cases.join(", ")))
                );
            };
            bits |= value;
            if !self.joint.is_some_and(|joint| joined && parser.eat(joint)) {
                return Ok(Attribute::int(self.ty, bits as i64));
            }
        }
    }

    /// Without `joined`, several flags are printed as one string. A case for several flags is preferred to them.
    pub fn print(&self, printer: &mut AttrPrinter, attribute: Attribute, joined: bool) {
        let Some(mut value) = self.value(attribute) else { return printer.attr(attribute) };
        if let Some((keyword, _)) = self.cases().find(|case| case.1 == value) {
            return printer.keyword_or_string(keyword);
        }
        let groups = self.cases().rev().filter(|case| case.1.count_ones() > 1);
        let mut keywords = List::new();
        for (keyword, bits) in groups.chain(self.cases().filter(|case| case.1.count_ones() == 1)) {
            if value & bits == bits {
                keywords.push(keyword);
                value &= !bits;
            }
        }
        let spelling = keywords.join(self.syntax.separator.as_deref().unwrap_or_default());
        if joined && !spelling.is_empty() { printer.text(&spelling) } else { printer.string_literal(spelling) }
    }
}
