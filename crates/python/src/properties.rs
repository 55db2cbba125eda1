//! Reading a Python value as the kind of attribute that a property's constraint asks for.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString};
use terrace::ir::{Attribute, Context, Name, OpDef, Type};
use terrace_irdl::syntax_of;
use terrace_irdl_syntax::{Dialect, Enum, Expr};

use crate::attributes::{Converter, PyAttribute, TypeLike};
use crate::failure::{Fallible, refusal};

/// How many aliases are followed.
const DEEPEST_ALIAS: u32 = 16;

enum Kind {
    Number(Type),
    DenseArray(Type),
    Unit,
    Symbol,
    Type,
    Case(&'static Enum),
    /// An attribute of this dialect and name, which a string spells the body of.
    Defined(&'static str, &'static str),
}

/// The first kind that `constraint` names, in `dialect`.
fn kind_of(context: &Context, dialect: &'static Dialect, constraint: &'static Expr, depth: u32) -> Option<Kind> {
    let head = constraint.head().filter(|_| depth < DEEPEST_ALIAS)?;
    let (dialect, name) = match head.split_once('.') {
        Some((other, name)) => (syntax_of(context.dialect(other)?)?, name),
        None => (dialect, head),
    };
    if let Some(alias) = dialect.aliases.iter().find(|alias| alias.name.text == name) {
        return kind_of(context, dialect, &alias.body, depth + 1);
    }
    if let Some(cases) = dialect.enums.iter().find(|cases| cases.name.text == name) {
        return Some(Kind::Case(cases));
    }
    if dialect.attributes.iter().any(|attribute| attribute.name.text == name) {
        return Some(Kind::Defined(&dialect.name.text, name));
    }
    Some(match name {
        "I8Attr" => Kind::Number(Type::int(8)),
        "I16Attr" => Kind::Number(Type::int(16)),
        "I32Attr" => Kind::Number(Type::int(32)),
        "I64Attr" => Kind::Number(Type::int(64)),
        "IndexAttr" => Kind::Number(Type::index()),
        "F32Attr" => Kind::Number(Type::f32()),
        "F64Attr" => Kind::Number(Type::f64()),
        "DenseBoolArrayAttr" => Kind::DenseArray(Type::int(1)),
        "DenseI32ArrayAttr" => Kind::DenseArray(Type::int(32)),
        "DenseI64ArrayAttr" => Kind::DenseArray(Type::int(64)),
        "UnitAttr" => Kind::Unit,
        "SymbolRefAttr" | "FlatSymbolRefAttr" => Kind::Symbol,
        "TypeAttr" => Kind::Type,
        "And" => return constraint.children().iter().find_map(|part| kind_of(context, dialect, part, depth + 1)),
        _ => return None,
    })
}

fn kind_of_property(context: &Context, def: &OpDef, name: &str) -> Option<Kind> {
    let dialect = syntax_of(context.dialect(def.dialect())?)?;
    let suffix = def.name().as_str().split_once('.')?.1;
    let properties = &dialect.ops.iter().find(|op| op.name.text == suffix)?.properties;
    kind_of(context, dialect, properties.iter().find(|property| property.name.text == name)?.shown(), 0)
}

impl Converter<'_> {
    /// `value` as the attribute `name` of an op of the kind `def`; `None` to leave that out.
    pub(crate) fn property(&self, def: &OpDef, name: &str, value: &Bound<PyAny>) -> Fallible<Option<Attribute>> {
        if value.is_none() {
            return Ok(None);
        }
        let (py, text) = (value.py(), value.cast::<PyString>().ok().map(|text| text.to_str()).transpose()?);
        let kind = kind_of_property(self.context, def, name).filter(|_| !value.is_instance_of::<PyAttribute>());
        Ok(Some(match (kind, text) {
            (Some(Kind::Unit), _) if value.is_instance_of::<PyBool>() => {
                return Ok(value.is_truthy()?.then(Attribute::unit));
            }
            (Some(Kind::Number(ty)), _) => self.number(value, ty)?,
            (Some(Kind::DenseArray(element)), _) if element.is_int(1) => {
                Attribute::bool_array(&value.extract::<Vec<_>>()?)
            }
            (Some(Kind::DenseArray(element)), _) if element.is_int(32) => {
                Attribute::i32_array(&value.extract::<Vec<_>>()?)
            }
            (Some(Kind::DenseArray(_)), _) => Attribute::i64_array(&value.extract::<Vec<_>>()?),
            (Some(Kind::Symbol), Some(symbol)) => Attribute::symbol_ref(Name::new(symbol)),
            (Some(Kind::Type), _) => Attribute::of_type(self.ty(py, &value.extract::<TypeLike>()?)?),
            (Some(Kind::Case(cases)), Some(keyword)) => case(cases, keyword)?,
            (Some(Kind::Case(cases)), None) => self.number(value, Type::int(cases.width))?,
            // A format may or may not have angle brackets of its own.
            (Some(Kind::Defined(dialect, mnemonic)), Some(body)) => (self
                .parse(py, &format!("#{dialect}.{mnemonic}<{body}>")))
            .or_else(|error| self.parse(py, &format!("#{dialect}<{mnemonic} {body}>")).map_err(|_| error))?,
            _ => self.attribute(value)?,
        }))
    }
}

fn case(cases: &Enum, keyword: &str) -> Fallible<Attribute> {
    let Some(&(_, number)) = cases.cases.iter().find(|case| case.0.text == keyword) else {
        let known: Vec<&str> = cases.cases.iter().map(|case| case.0.text.as_str()).collect();
        return Err(refusal(format!("'{keyword}' is none of {}", known.join(", "))));
    };
    Ok(Attribute::int(Type::int(cases.width), number))
}
