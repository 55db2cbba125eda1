//! The interfaces of types and attributes that a definition gives without code.

use terrace_ir::{Attribute, Diagnostic, FloatFormat, Name, Role, Signedness, Specials};
use terrace_irdl_syntax::{Expr, ExprKind};

use crate::Datum;
use crate::format::Notation;
use crate::load::Compiler;

/// The widest integer that a type can act as.
const MAX_WIDTH: i64 = (1 << 24) - 1;

#[derive(Clone, Copy)]
enum DeclaredRole {
    Fixed(Role),
    /// An integer whose width is this parameter.
    Integer(usize, Signedness),
}

/// What `irdl.Interfaces` says about a type or an attribute.
#[derive(Default)]
pub(crate) struct Roles {
    role: Option<DeclaredRole>,
    pub alias: Option<&'static str>,
    pub names: Vec<&'static str>,
}

impl Roles {
    pub fn compile(compiler: &Compiler, is_type: bool) -> Result<Self, Diagnostic> {
        let mut roles = Self::default();
        for listed in &compiler.definition.interfaces {
            let error = |message: &str| compiler.scope.error(listed.position, message);
            let name = listed.head().ok_or_else(|| error("expected the name of an interface"))?;
            roles.names.push(name);
            match (name, listed.children()) {
                ("Alias", [alias]) if alias.as_word().is_some() => roles.alias = alias.as_word(),
                (_, []) => {}
                (_, arguments) => {
                    let role = declared_role(compiler, name, arguments, is_type)?;
                    let role = role
                        .ok_or_else(|| error(&format!("the interface '{name}' does not take these arguments here")))?;
                    if roles.role.replace(role).is_some() {
                        return Err(error("a definition can act as one builtin kind only"));
                    }
                }
            }
        }
        Ok(roles)
    }

    pub fn role(&self, parameters: &[Attribute]) -> Option<Role> {
        match self.role? {
            DeclaredRole::Fixed(role) => Some(role),
            DeclaredRole::Integer(width, signedness) => {
                integer(Datum::from(*parameters.get(width)?).as_int()?, signedness)
            }
        }
    }

    /// Fails if these parameters leave the instance without the role that its definition promises.
    pub fn verify(&self, parameters: &[Attribute]) -> Result<(), String> {
        match self.role(parameters) {
            None if self.role.is_some() => Err(format!("needs a width from 0 to {MAX_WIDTH}")),
            Some(Role::Shaped { shape, element }) => {
                let sizes = parameters[shape].as_i64_array().filter(|_| parameters[element].as_type().is_some());
                let is_valid =
                    sizes.is_some_and(|sizes| sizes.iter().all(|&size| size >= 0 || size == terrace_ir::DYNAMIC));
                if is_valid { Ok(()) } else { Err("needs sizes that are not negative, and an element type".into()) }
            }
            _ => Ok(()),
        }
    }
}

fn integer(width: i64, signedness: Signedness) -> Option<Role> {
    (0..=MAX_WIDTH).contains(&width).then_some(Role::Integer(width as u32, signedness))
}

fn declared_role(
    compiler: &Compiler,
    name: &str,
    arguments: &[Expr],
    is_type: bool,
) -> Result<Option<DeclaredRole>, Diagnostic> {
    let fixed = |role| Some(DeclaredRole::Fixed(role));
    Ok(match (name, arguments, is_type) {
        ("Integer", [width, rest @ ..], true) => {
            let signedness = match rest.iter().map(Expr::as_word).collect::<Vec<_>>()[..] {
                [] => Signedness::Signless,
                [Some("signed")] => Signedness::Signed,
                [Some("unsigned")] => Signedness::Unsigned,
                _ => return Ok(None),
            };
            match width.kind {
                ExprKind::Int(width) => integer(width, signedness).and_then(fixed),
                _ => Some(DeclaredRole::Integer(compiler.property(width)?, signedness)),
            }
        }
        ("Float", _, true) => {
            float_format(Name::new(&compiler.definition.name.text), arguments).map(Role::Float).and_then(fixed)
        }
        ("Shaped" | "TensorLike" | "MemRefLike", [shape, element], true) => {
            let constraint = compiler.signature.slots[compiler.slot(shape)?].constraint();
            let role = Role::Shaped { shape: compiler.property(shape)?, element: compiler.property(element)? };
            fixed(role).filter(|_| matches!(Notation::of(constraint), Notation::DenseArray(ty) if ty.is_int(64)))
        }
        ("Elements", [values], false) => fixed(Role::Elements(compiler.property(values)?)),
        ("Blob", [data], false) => fixed(Role::Blob(compiler.property(data)?)),
        _ => None,
    })
}

/// `Float<exponent bits, precision, bias, specials>`, of which the last two default to IEEE's.
fn float_format(name: Name, arguments: &[Expr]) -> Option<FloatFormat> {
    let number = |position: usize| {
        if let ExprKind::Int(number) = arguments.get(position)?.kind { u16::try_from(number).ok() } else { None }
    };
    let (exponent_bits, precision) =
        (u32::from(number(0).filter(|bits| (2..16).contains(bits))?), u32::from(number(1)?));
    let bias = if arguments.len() > 2 { i32::from(number(2)?) } else { (1 << (exponent_bits - 1)) - 1 };
    let specials = match arguments.iter().skip(3).map(Expr::as_word).collect::<Vec<_>>()[..] {
        [] | [Some("ieee")] => Specials::Ieee,
        [Some("nan_all_ones")] => Specials::NanAllOnes,
        [Some("nan_negative_zero")] => Specials::NanNegativeZero,
        [Some("finite_only")] => Specials::FiniteOnly,
        _ => return None,
    };
    FloatFormat::new(name.as_str(), exponent_bits, precision, bias, specials)
}
