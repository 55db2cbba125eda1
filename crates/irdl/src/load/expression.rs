//! Compiling constraints and expressions: resolving names and expanding aliases.

use std::cell::Cell;
use std::sync::LazyLock;

use terrace_ir::{ApFloat, Attribute, BlobOwner, Context, Diagnostic, FloatFormat, ParametricDef, Type, did_you_mean};
use terrace_irdl_syntax::{Alias, Definition, Expr, ExprKind, Sigil, Text};

use super::scope::PRELUDE_SCOPE;
use super::traits::implied_traits;
use super::{Resolver, Role, Scope, Signature};
use crate::constraint::builtins::{ATTRIBUTE_KINDS, Arguments, BUILTINS, Builtin, TYPE_KINDS, scalar_type};
use crate::constraint::{Constraint, Datum, Slots, Term, functions};
use crate::format::Notation;
use crate::natives::{Listed, ListedArgument};
use crate::parametric::parameter_constraint;

/// How deeply aliases may expand into aliases.
const MAX_ALIAS_DEPTH: usize = 64;
/// How many nodes the constraints of one definition may expand to.
const MAX_NODES: usize = 100_000;

type Result<T> = std::result::Result<T, Diagnostic>;

/// Compiles the parts of one op, type or attribute.
pub(crate) struct Compiler<'a> {
    pub scope: &'static Scope,
    pub definition: &'static Definition,
    pub signature: Signature,
    find: Resolver<'a>,
    nodes: Cell<usize>,
    /// Whether an odd number of `Not`s stands around what is being compiled.
    is_negated: Cell<bool>,
}

/// Where an expression stands: in the definition itself, or in the body of an alias.
#[derive(Clone, Copy)]
struct Frame<'a> {
    scope: &'static Scope,
    /// The alias, its arguments and the frame that they stand in.
    expansion: Option<(&'static Alias, &'static [Expr], &'a Frame<'a>)>,
    depth: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(scope: &'static Scope, find: Resolver<'a>, definition: &'static Definition) -> Self {
        Self {
            scope,
            definition,
            signature: Signature::default(),
            find,
            nodes: Cell::new(0),
            is_negated: Cell::new(false),
        }
    }

    fn top(&self) -> Frame<'static> {
        Frame { scope: self.scope, expansion: None, depth: 0 }
    }

    pub fn constraint(&self, written: &'static Expr) -> Result<Constraint> {
        self.constraint_in(written, &self.top())
    }

    pub fn term(&self, written: &'static Expr) -> Result<Term> {
        self.term_in(written, &self.top())
    }

    /// The slot that an argument of a trait, an interface or an effect names.
    pub fn slot(&self, written: &Expr) -> Result<usize> {
        let name = written.as_word().unwrap_or_default();
        self.signature.find(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.signature.slots.iter().map(|slot| slot.name()));
            self.scope.error(written.position, format!("'{written}' is not an operand, a result or an attribute{hint}"))
        })
    }

    /// What a trait or an interface that was defined in Rust makes of its entry `listed`.
    pub fn build_listed<T>(&self, native: &Listed<T>, listed: &'static Expr) -> Result<T> {
        let definition = self.definition;
        let is_listed = |name: &String| {
            definition
                .traits
                .iter()
                .flat_map(implied_traits)
                .chain(definition.interfaces.iter().filter_map(Expr::head))
                .any(|one| one == name)
        };
        if let Some(missing) = native.requires.iter().find(|name| !is_listed(name)) {
            return Err(self
                .scope
                .error(listed.position, format!("'{listed}' requires '{missing}', which is not listed")));
        }
        let argument = |written: &'static Expr| {
            let name = written.head().unwrap_or_default();
            let region = definition.regions.iter().position(|region| region.name.text == name);
            Ok(match (self.signature.find(name).map(|slot| self.signature.slots[slot].role), region) {
                (Some(Role::Operand(group)), _) => ListedArgument::Operands(group),
                (Some(Role::Result(group)), _) => ListedArgument::Results(group),
                (Some(Role::Property(slot)), _) => ListedArgument::Property(slot),
                (_, Some(group)) => ListedArgument::Regions(group),
                _ => {
                    let value = self.term(written)?.evaluate(&self.empty_slots());
                    ListedArgument::Value(
                        value.ok_or_else(|| self.scope.error(written.position, "expected a constant or a name"))?,
                    )
                }
            })
        };
        let arguments: Vec<_> = listed.children().iter().map(argument).collect::<Result<_>>()?;
        (native.build)(&arguments).map_err(|reason| self.scope.error(listed.position, reason))
    }

    fn count_node(&self, written: &Expr, frame: &Frame) -> Result<()> {
        self.nodes.set(self.nodes.get() + 1);
        if frame.depth > MAX_ALIAS_DEPTH || self.nodes.get() > MAX_NODES {
            return Err(frame.scope.error(written.position, "an alias refers to itself, or expands too far"));
        }
        Ok(())
    }

    /// The dialect that defines a possibly qualified name, and the name within it.
    fn home(&self, name: &'static str, frame: &Frame) -> (&'static Scope, &'static str) {
        let qualified = || {
            let (prefix, rest) = name.split_once('.').filter(|(prefix, _)| *prefix != "builtin")?;
            let is_own = frame.scope.syntax.name.text == prefix;
            Some((if is_own { frame.scope } else { (self.find)(prefix)?.origin::<&'static Scope>()? }, rest))
        };
        qualified().unwrap_or((frame.scope, name))
    }

    /// If `written` names an alias or a parameter of one, compiles what that stands for.
    fn expand<T>(
        &self,
        written: &'static Expr,
        frame: &Frame,
        compile: impl Fn(&'static Expr, &Frame) -> Result<T>,
    ) -> Result<Option<T>> {
        let ExprKind::Name(_, name, arguments) = &written.kind else { return Ok(None) };
        if let Some((alias, given, caller)) = frame.expansion
            && let Some(position) = alias.parameters.iter().position(|parameter| parameter.text == *name)
        {
            return compile(given.get(position).unwrap_or(&ANY), caller).map(Some);
        }
        let (home, name) = self.home(name, frame);
        let Some((scope, alias)) =
            [home, &*PRELUDE_SCOPE].into_iter().find_map(|scope| Some((scope, scope.alias(name)?)))
        else {
            return Ok(None);
        };
        check_count(written, frame, alias.parameters.len())?;
        compile(&alias.body, &Frame { scope, expansion: Some((alias, arguments, frame)), depth: frame.depth + 1 })
            .map(Some)
    }

    fn own_slot(&self, name: &str, frame: &Frame) -> Option<usize> {
        self.signature.find(name).filter(|_| frame.expansion.is_none())
    }

    fn constraint_in(&self, written: &'static Expr, frame: &Frame) -> Result<Constraint> {
        self.count_node(written, frame)?;
        if let ExprKind::Custom(name, arguments) = &written.kind {
            let (home, local) = self.home(name, frame);
            let parts = arguments.iter().map(|argument| self.constraint_in(argument, frame)).collect::<Result<_>>()?;
            let test = home.hook(
                &home.natives.predicates,
                "constraint",
                &Text { text: local.into(), position: written.position },
            )?;
            return Ok(test.map_or_else(|| self.lenient(), |&test| Constraint::Native(test, parts)));
        }
        let ExprKind::Name(sigil, name, arguments) = &written.kind else {
            return self.term_in(written, frame).map(Constraint::Equals);
        };
        if let Some(slot) = self.own_slot(name, frame).filter(|&slot| self.signature.slots[slot].role == Role::Variable)
        {
            let too_early = || frame.scope.error(written.position, format!("'{name}' is used before it is declared"));
            check_count(written, frame, 0)?;
            self.nodes.set(self.nodes.get() + self.signature.slots[slot].constraint().size());
            return Ok(Constraint::Variable(
                slot,
                self.signature.slots[slot].constraint.clone().ok_or_else(too_early)?,
            ));
        }
        if let Some(expanded) = self.expand(written, frame, |body, frame| self.constraint_in(body, frame))? {
            return Ok(expanded);
        }
        let parts = || arguments.iter().map(|argument| self.constraint_in(argument, frame)).collect::<Result<Vec<_>>>();
        let (home, local) = self.home(name, frame);
        if let Some(def) = home.parametric(*sigil, local) {
            check_count(written, frame, def.parameter_names().len())?;
            return Ok(Constraint::instances_of(def, parts()?));
        }
        if let Some(definition) = home.enums.iter().find(|definition| definition.syntax.name.text == local) {
            return check_count(written, frame, 0).map(|()| Constraint::Enum(definition));
        }
        if let Some(&test) = home.natives.predicates.get(local) {
            return Ok(Constraint::Native(
                test,
                self.terms_in(arguments, frame)?.into_iter().map(Constraint::Equals).collect(),
            ));
        }
        if let Some(builtin) = BUILTINS.iter().find(|builtin| builtin.name == name) {
            return self.builtin(builtin, written, frame);
        }
        match (name.as_str(), arguments.len()) {
            ("Any" | "AnyAttr", 0) => Ok(Constraint::Any),
            ("AnyOf", 1..) => parts().map(Constraint::AnyOf),
            ("And" | "AllOf", 1..) => parts().map(Constraint::All),
            ("Not", 1) => {
                let outer = self.is_negated.replace(!self.is_negated.get());
                let inner = self.constraint_in(&arguments[0], frame);
                self.is_negated.set(outer);
                Ok(Constraint::Not(Box::new(inner?)))
            }
            ("AnyOf" | "And" | "AllOf" | "Not", _) => {
                Err(frame.scope.error(written.position, format!("'{name}' has the wrong number of arguments")))
            }
            _ => match builtin_kind(*sigil, name)
                .or_else(|| Some(Constraint::Equals(Term::Constant(Datum::Type(scalar_type(name)?)))))
            {
                Some(constraint) => check_count(written, frame, 0).map(|()| constraint),
                None => self.term_in(written, frame).map(Constraint::Equals),
            },
        }
    }

    /// What stands for a missing hook: whichever answer lets the whole constraint accept.
    fn lenient(&self) -> Constraint {
        if self.is_negated.get() { Constraint::Not(Box::new(Constraint::Any)) } else { Constraint::Any }
    }

    fn builtin(&self, builtin: &'static Builtin, written: &'static Expr, frame: &Frame) -> Result<Constraint> {
        let (mut numbers, mut parts) = (Vec::new(), Vec::new());
        match builtin.arguments {
            Arguments::Numbers => {
                for argument in written.children() {
                    let number =
                        if let Term::Constant(datum) = self.term_in(argument, frame)? { datum.as_int() } else { None };
                    numbers.push(number.ok_or_else(|| frame.scope.error(argument.position, "expected a number"))?);
                }
                if numbers.is_empty() {
                    return Err(frame.scope.error(written.position, format!("'{}' needs a number", builtin.name)));
                }
            }
            Arguments::Parts(projections) => check_count(written, frame, projections.len())?,
            Arguments::Members | Arguments::Hint => check_count(written, frame, 1)?,
        }
        if numbers.is_empty() {
            parts = written.children().iter().map(|part| self.constraint_in(part, frame)).collect::<Result<_>>()?;
        }
        Ok(Constraint::Builtin { builtin, numbers, parts })
    }

    fn terms_in(&self, written: &'static [Expr], frame: &Frame) -> Result<Vec<Term>> {
        written.iter().map(|one| self.term_in(one, frame)).collect()
    }

    fn term_in(&self, written: &'static Expr, frame: &Frame) -> Result<Term> {
        self.count_node(written, frame)?;
        let children = || self.terms_in(written.children(), frame);
        Ok(match &written.kind {
            ExprKind::Int(number) => Term::Constant(Datum::Int(*number)),
            ExprKind::Float(number) => {
                Term::Constant(Attribute::float(Type::f64(), ApFloat::from_f64(FloatFormat::F64, *number)).into())
            }
            ExprKind::Str(text) => Term::Constant(Attribute::string(text).into()),
            ExprKind::List(_) => Term::List(children()?),
            ExprKind::Custom(..) => {
                return Err(frame.scope.error(written.position, "expected a value, but this is a constraint"));
            }
            ExprKind::Binary(op, pair) => {
                Term::Binary(*op, Box::new([self.term_in(&pair[0], frame)?, self.term_in(&pair[1], frame)?]))
            }
            ExprKind::Index(_) => Term::Call(&functions::index, children()?),
            ExprKind::Slice(_) => Term::Call(&functions::slice, children()?),
            ExprKind::Call(name, _) if name == "parse" => Term::Constant(self.parse_literal(written, frame)?.into()),
            ExprKind::Call(name, _) => self.call(name, children()?, written, frame)?,
            ExprKind::Name(sigil, name, _) => self.named_term(*sigil, name, written, frame)?,
        })
    }

    fn call(&self, name: &'static str, arguments: Vec<Term>, written: &Expr, frame: &Frame) -> Result<Term> {
        let (home, local) = self.home(name, frame);
        if let Some(&native) = home.natives.functions.get(local) {
            return Ok(Term::Call(native, arguments));
        }
        let error = |message: String| Err(frame.scope.error(written.position, message));
        let is_group = |slot: usize| matches!(self.signature.slots[slot].role, Role::Operand(_) | Role::Result(_));
        match (functions::function(name), &arguments[..]) {
            (None, _) => error(format!("unknown function '{name}'{}", did_you_mean(name, functions::function_names()))),
            (Some((_, count)), _) if count != arguments.len() => {
                error(format!("'{name}' takes {count} arguments, not {}", arguments.len()))
            }
            (_, &[Term::Slot(slot)]) if name == "type" && is_group(slot) => Ok(Term::Slot(slot)),
            (Some((function, _)), _) => Ok(Term::Call(function, arguments)),
        }
    }

    fn named_term(
        &self,
        sigil: Option<Sigil>,
        name: &'static str,
        written: &'static Expr,
        frame: &Frame,
    ) -> Result<Term> {
        let (first, member) = name.split_once('.').map_or((name, None), |(first, member)| (first, Some(member)));
        if let Some(slot) = self.own_slot(first, frame).filter(|_| sigil.is_none() || self.home(name, frame).1 == name)
        {
            check_count(written, frame, 0)?;
            return match member {
                Some(member) => {
                    Ok(Term::Parameter(Box::new(Term::Slot(slot)), self.member(slot, member, written.position)?.1))
                }
                None => Ok(Term::Slot(slot)),
            };
        }
        if let Some(expanded) = self.expand(written, frame, |body, frame| self.term_in(body, frame))? {
            return Ok(expanded);
        }
        let (home, local) = self.home(name, frame);
        let instance =
            home.parametric(sigil, local).filter(|def| def.parameter_names().len() == written.children().len());
        if let Some(def) = instance {
            return Ok(Term::Instance(def, self.terms_in(written.children(), frame)?));
        }
        let truth = || name.parse().ok().map(Datum::Bool);
        scalar_type(name).map(Datum::Type).or_else(truth).map(Term::Constant).ok_or_else(|| {
            let slots = self.signature.slots.iter().map(|slot| slot.name());
            let standard = standard_constraints().map(|known| -> &str { known });
            let hint = did_you_mean(local, slots.chain(home.names()).chain(standard).filter(|known| *known != local));
            frame.scope.error(written.position, format!("unknown name '{name}'{hint}"))
        })
    }

    /// The definition that a slot's subjects are instances of, and the number of its parameter called `member`.
    pub fn member(
        &self,
        slot: usize,
        member: &str,
        position: terrace_irdl_syntax::Position,
    ) -> Result<(&'static ParametricDef, usize)> {
        let slot = &self.signature.slots[slot];
        let error = |problem: String| self.scope.error(position, format!("'{}' {problem}", slot.name()));
        let (def, _) = slot
            .constraint()
            .parametric()
            .ok_or_else(|| error("is not known to be a dialect's type or attribute".into()))?;
        let names = || def.parameter_names().iter().map(|name| name.as_str());
        let number = names().position(|name| name == member);
        Ok((def, number.ok_or_else(|| error(format!("has no parameter '{member}'{}", did_you_mean(member, names()))))?))
    }

    /// The attribute that a default stands for under `constraint`.
    pub fn value(&self, written: &'static Expr, constraint: &Constraint) -> Result<Attribute> {
        let value = match &written.kind {
            ExprKind::Call(name, _) if name == "parse" => Some(self.parse_literal(written, &self.top())?),
            _ => spelt_value(written, constraint)
                .or_else(|| self.term(written).ok()?.evaluate(&self.empty_slots())?.to_attribute()),
        };
        let value = value.filter(|&value| constraint.accepts(value.into(), &mut self.empty_slots()));
        value.ok_or_else(|| {
            self.scope.error(written.position, format!("the default '{written}' does not meet its constraint"))
        })
    }

    /// `parse("…")`: a type or an attribute of another dialect, in MLIR's own syntax.
    fn parse_literal(&self, call: &Expr, frame: &Frame) -> Result<Attribute> {
        static IMMORTAL: LazyLock<BlobOwner> = LazyLock::new(BlobOwner::new);
        let [Expr { kind: ExprKind::Str(text), .. }] = call.children() else {
            return Err(frame.scope.error(call.position, "'parse' takes one string"));
        };
        let mut context = Context::new();
        context.set_allows_unregistered(true);
        for dialect in text.split(['!', '#']).skip(1).filter_map(|rest| (self.find)(rest.split(['.', '<']).next()?)) {
            context.register(dialect);
        }
        terrace_text::parse_attribute(&context, &IMMORTAL, text)
            .map_err(|error| frame.scope.error(call.position, error.message()))
    }

    fn empty_slots(&self) -> Slots {
        Slots::from_elem(None, self.signature.slots.len())
    }
}

/// The names of the constraints that every dialect can use.
pub fn standard_constraints() -> impl Iterator<Item = &'static str> {
    BUILTINS.iter().map(|builtin| builtin.name).chain(PRELUDE_SCOPE.names()).chain(["Any", "AnyOf", "And", "Not"])
}

static ANY: LazyLock<Expr> = LazyLock::new(|| Expr::name("Any", Default::default()));

/// A default that takes its type from its constraint.
fn spelt_value(written: &Expr, constraint: &Constraint) -> Option<Attribute> {
    let number = |ty: Type, written: &Expr| match (&written.kind, ty.float_format()) {
        (&ExprKind::Int(value), None) => {
            ty.int_width().is_none_or(|width| crate::enums::fits(value, width)).then(|| Attribute::int(ty, value))
        }
        (&ExprKind::Int(value), Some(format)) => Some(Attribute::float(ty, ApFloat::from_f64(format, value as f64))),
        (&ExprKind::Float(value), Some(format)) => Some(Attribute::float(ty, ApFloat::from_f64(format, value))),
        _ => Some(Attribute::bool(written.as_word()?.parse().ok()?)),
    };
    match (Notation::of(constraint), &written.kind) {
        (Notation::Enum(definition), _) => definition.attribute(written.as_word()?),
        (Notation::Number(ty), _) => number(ty, written),
        (Notation::DenseArray(ty), ExprKind::List(items)) => {
            Notation::dense_array(ty, &items.iter().map(|item| number(ty, item)).collect::<Option<Vec<_>>>()?)
        }
        (Notation::Array, ExprKind::List(items)) => {
            let each = constraint
                .find_implied(&|part| if let Constraint::Builtin { parts, .. } = part { parts.first() } else { None });
            let item = |item| spelt_value(item, each.unwrap_or(&Constraint::Any));
            Some(Attribute::array(&items.iter().map(item).collect::<Option<Vec<_>>>()?))
        }
        (Notation::Stripped(def), _) if !def.is_type() && def.parameter_names().len() == 1 => {
            Some(Attribute::dialect(def, &[spelt_value(written, parameter_constraint(def, 0)?)?]))
        }
        (_, ExprKind::Str(text)) => Some(Attribute::string(text)),
        (_, ExprKind::Int(value)) => Some(Attribute::i64(*value)),
        _ => None,
    }
}

fn check_count(written: &Expr, frame: &Frame, most: usize) -> Result<()> {
    match written.children().len() {
        count if count <= most => Ok(()),
        count => {
            let name = written.head().unwrap_or_default();
            Err(frame.scope.error(written.position, format!("'{name}' takes {most} arguments, not {count}")))
        }
    }
}

fn builtin_kind(sigil: Option<Sigil>, name: &'static str) -> Option<Constraint> {
    let kind = name.strip_prefix("builtin.")?;
    let is_among = |kinds: &str| kinds.split_whitespace().any(|known| known == kind);
    let is_type = sigil.map_or_else(|| is_among(TYPE_KINDS), |sigil| sigil == Sigil::Type);
    is_among(if is_type { TYPE_KINDS } else { ATTRIBUTE_KINDS }).then_some(Constraint::Kind { is_type, name })
}
