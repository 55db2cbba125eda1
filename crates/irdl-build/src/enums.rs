//! Rust types for `irdl.Enum` and `irdl.Flags`.

use terrace_irdl_syntax::Enum;

use crate::emit;
use crate::names::{camel_case, snake_case};

pub(crate) fn generate(out: &mut String, definition: &Enum) {
    let is_flags = definition.separator.is_some();
    let case = |(keyword, value): &(terrace_irdl_syntax::Text, i64)| {
        let name = if is_flags { snake_case(&keyword.text).to_ascii_uppercase() } else { camel_case(&keyword.text) };
        format!("{name} = {value} as {:?}", keyword.text)
    };
    let cases: Vec<String> = definition.cases.iter().map(case).collect();
    let (kind, name) = (if is_flags { "typed_flags" } else { "typed_enum" }, camel_case(&definition.name.text));
    emit!(out, "rt::{kind}!({name}, {}, {});", definition.width, cases.join(", "));
}
