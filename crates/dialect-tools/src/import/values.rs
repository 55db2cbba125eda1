//! Enums, values of plain C++ types, and defaults.

use super::Importer;
use super::constraint::Constraint;
use super::cpp::{self, between, normalize};
use super::draft::{braced, name, quoted};
use super::records::Record;

/// C++'s integers, and the types of the attributes that hold them.
const INTEGERS: &[(&str, &str)] = &[
    ("int8_t", "i8"),
    ("int16_t", "i16"),
    ("int32_t", "i32"),
    ("int", "i32"),
    ("int64_t", "i64"),
    ("uint8_t", "ui8"),
    ("uint16_t", "ui16"),
    ("uint32_t", "ui32"),
    ("unsigned", "ui32"),
    ("uint64_t", "ui64"),
    ("size_t", "ui64"),
];

impl<'a> Importer<'a> {
    /// Defines an enum at its first use.
    pub(super) fn enumeration(&mut self, info: Record<'a>) -> Constraint {
        if let Some(known) = self.translated.get(info.name()) {
            return known.clone();
        }
        let title = self.fresh_name(info.text("className"));
        let mut keywords = std::collections::HashSet::new();
        let distinct = info.records("enumerants").filter(|case| keywords.insert(case.text("str")));
        let cases: Vec<_> = distinct
            .map(|case| format!("{} = {}", name(case.text("str")), case.number("value").unwrap_or(0)))
            .collect();
        let width = info.number("bitwidth").unwrap_or(32);
        let opening = match info.exact_text("separator") {
            None => format!("irdl.Enum {title} : i{width}"),
            Some("|") => format!("irdl.Flags {title} : i{width}"),
            Some(separator) => format!("irdl.Flags {title} : i{width} separator {}", quoted(separator)),
        };
        self.draft.enums.push(braced(opening, &cases));
        self.translated.insert(info.name(), Constraint::word(&title));
        Constraint::word(title)
    }

    /// The constraint on an attribute that holds a value of the C++ type `class`, if formats spell both alike.
    pub(super) fn value_of_class(&mut self, class: &str) -> Option<Constraint> {
        let class = normalize(class);
        let class = between(class.trim_start_matches("::"), "std::optional<", ">").unwrap_or(&class);
        let number = |head, ty| Some(Constraint::of(head, [Constraint::any(), Constraint::word(ty)]));
        match class.trim_start_matches("::") {
            "bool" => Some(Constraint::word("BoolAttr")),
            "float" => number("FloatAttr", "f32"),
            "double" => number("FloatAttr", "f64"),
            "StringRef" | "std::string" => Some(Constraint::word("StringAttr")),
            class if let Some(integer) = INTEGERS.iter().find(|integer| integer.0 == class) => {
                number("IntegerAttr", integer.1)
            }
            class => self.class(class).or_else(|| Some(self.enumeration(self.find_class("EnumInfo", class)?))),
        }
    }

    /// A default that is written in C++, as IRDL writes it. `storage` is the class that holds it.
    pub(super) fn default_value(&self, code: &str, info: Option<Record>, storage: &str) -> Option<String> {
        let normal = normalize(code);
        let keyword = |symbol: &str| {
            let case = info?.records("enumerants").find(|case| case.text("symbol") == cpp::unqualified(symbol));
            case.map(|case| case.text("str"))
        };
        match normal.as_str() {
            _ if let Some(info) = info => {
                let keywords: Option<Vec<_>> = normal.split('|').map(keyword).collect();
                Some(name(&keywords?.join(info.text("separator"))))
            }
            "true" | "false" => Some(normal),
            _ if let Some(items) = between(&normal, "{", "}") => {
                Some(format!("{:?}", cpp::integers(items).filter(|_| storage.ends_with("ArrayAttr"))?))
            }
            _ if let Some(text) = between(code, "\"", "\"") => (!text.contains(['\\', '"'])).then(|| quoted(text)),
            _ if let Some(number) = cpp::integer(&normal) => Some(number.to_string()),
            _ => {
                let number: f64 = normal.trim_end_matches('f').parse().ok()?;
                Some(format!("{number:?}")).filter(|text| text.contains('.') && !text.contains('e'))
            }
        }
    }
}
