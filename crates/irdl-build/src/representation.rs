//! Which Rust type stands for a property or a parameter.

use terrace_irdl_syntax::{Definition, Expr, PRELUDE};

use crate::Scope;
use crate::names::{camel_case, type_name};

/// How many aliases are followed before a constraint counts as unknown.
const MAX_ALIAS_STEPS: usize = 32;

/// A Rust type, and its conversions from and to an attribute.
pub(crate) struct Representation {
    /// What an accessor returns.
    pub output: String,
    /// What a builder takes.
    pub input: String,
    /// An `Option` of `output`, from `attribute`.
    pub decode: String,
    /// An attribute, from `value`.
    pub encode: String,
}

impl Representation {
    fn new(output: &str, decode: &str, encode: &str) -> Self {
        Self {
            output: output.into(),
            input: output.replace("'static ", ""),
            decode: decode.into(),
            encode: encode.into(),
        }
    }

    fn plain() -> Self {
        Self::new("rt::Attribute", "Some(attribute)", "value")
    }
}

impl<'a> Scope<'a> {
    /// The dialect in which a possibly qualified name is defined, and the name within it.
    fn split(self, name: &'a str) -> (Self, &'a str) {
        let sibling =
            |(prefix, rest): (&str, &'a str)| Some((self.siblings.iter().find(|one| one.name.text == prefix)?, rest));
        name.split_once('.').and_then(sibling).map_or((self, name), |(dialect, rest)| (Self { dialect, ..self }, rest))
    }

    /// `constraint` with the aliases at its head expanded, and the scope of the result.
    pub(crate) fn resolve(mut self, mut constraint: &'a Expr) -> (Self, &'a Expr) {
        for _ in 0..MAX_ALIAS_STEPS {
            let (home, name) = self.split(constraint.head().unwrap_or_default());
            let mut aliases = home.dialect.aliases.iter().chain(&PRELUDE.aliases);
            let Some(alias) = aliases.find(|alias| alias.name.text == name) else { break };
            (self, constraint) = (home, &alias.body);
        }
        (self, constraint)
    }

    pub(crate) fn is_unit(self, constraint: &'a Expr) -> bool {
        self.resolve(constraint).1.head() == Some("UnitAttr")
    }

    pub(crate) fn representation(self, constraint: &'a Expr) -> Representation {
        self.known(constraint, MAX_ALIAS_STEPS).unwrap_or_else(Representation::plain)
    }

    fn known(self, constraint: &'a Expr, steps: usize) -> Option<Representation> {
        let (scope, constraint) = self.resolve(constraint);
        let argument = |position: usize| constraint.children().get(position).and_then(Expr::head);
        let new = Representation::new;
        Some(match (constraint.head()?, argument(0), argument(1)) {
            ("And", ..) => {
                return constraint.children().iter().find_map(|part| scope.known(part, steps.checked_sub(1)?));
            }
            ("IntegerAttr", _, Some("i1")) => new("bool", "attribute.as_bool()", "rt::Attribute::bool(value)"),
            ("IntegerAttr", _, Some("index")) => new("i64", "attribute.as_i64()", "rt::Attribute::index(value)"),
            ("IntegerAttr", _, Some(ty @ ("i8" | "i16" | "i32" | "i64"))) => {
                new("i64", "attribute.as_i64()", &format!("rt::Attribute::int(rt::Type::{ty}(), value)"))
            }
            ("StringAttr" | "SymbolName", ..) => {
                new("&'static str", "rt::text(attribute)", "rt::Attribute::string(value)")
            }
            ("FlatSymbolRefAttr", ..) => {
                new("rt::Name", "attribute.as_flat_symbol_ref()", "rt::Attribute::symbol_ref(value)")
            }
            ("TypeAttr", Some("FunctionType"), _) => {
                new("rt::FunctionType", "attribute.as_type()?.as_function()", "rt::Attribute::of_type(value.into())")
            }
            ("TypeAttr" | "AnyType", ..) => new("rt::Type", "attribute.as_type()", "rt::Attribute::of_type(value)"),
            ("AffineMapAttr", ..) => {
                new("rt::AffineMap", "attribute.as_affine_map()", "rt::Attribute::affine_map(value)")
            }
            ("IntegerSetAttr", ..) => {
                new("rt::IntegerSet", "attribute.as_integer_set()", "rt::Attribute::integer_set(value)")
            }
            ("DictionaryAttr", ..) => new("rt::Dictionary", "attribute.as_dictionary()", "rt::Attribute::from(value)"),
            ("ArrayOf", ..) => new("&'static [rt::Attribute]", "attribute.as_array()", "rt::Attribute::array(value)"),
            ("DenseArrayOf", Some(element @ ("i1" | "i32" | "i64")), _) => {
                let item = if element == "i1" { "bool" } else { element };
                let (decode, encode) =
                    (format!("attribute.as_{item}_array()"), format!("rt::Attribute::{item}_array(value)"));
                new(&format!("&'static [{item}]"), &decode, &encode)
            }
            (name, ..) => return scope.defined(name, steps.checked_sub(1)?),
        })
    }

    /// An enum, or an attribute that only wraps one, is the enum.
    fn defined(self, name: &'a str, steps: usize) -> Option<Representation> {
        let (home, name) = self.split(name);
        let module = format!("super::{}", home.dialect.name.text);
        if home.dialect.enums.iter().any(|definition| definition.name.text == name) {
            let path = format!("{module}::{}", camel_case(name));
            return Some(Representation::new(
                &path,
                &format!("{path}::from_attribute(attribute)"),
                "value.to_attribute()",
            ));
        }
        let wrapper: &Definition = home.dialect.attributes.iter().find(|definition| definition.name.text == name)?;
        let [parameter] = &wrapper.properties[..] else { return None };
        let inner = home.known(&parameter.constraint, steps).filter(|inner| inner.output.starts_with("super::"))?;
        Some(Representation {
            decode: format!("{{ let attribute = *attribute.as_dialect()?.1.first()?; {} }}", inner.decode),
            encode: format!("{module}::{}::get(value)", type_name(wrapper, "Attr")),
            ..inner
        })
    }
}
