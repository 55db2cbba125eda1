//! The types of an op's results, as far as its operands, properties and regions tell them.

use terrace_interfaces::InferType;
use terrace_ir::{Arity, Attribute, DYNAMIC, Diagnostic, Ir, List, Op, OpDef, OpState, Presence, Type};
use terrace_irdl::Natives;

use super::subject::*;
use super::{indexing, numerics, regions, shapes, windows};
use crate::stablehlo::FftType;

/// Where the element types of the results come from.
#[derive(Clone, Copy)]
pub(crate) enum Elements {
    /// The operand at this position.
    Of(usize),
    Bool,
    /// The real part of the first operand.
    Real,
    Complex,
    /// One result for each operand.
    Each,
    /// What the last region returns.
    Returned,
    /// Whoever made the op chose them. Such an op is refined, but needs its result types to be built.
    Chosen,
}

/// How the result types of some ops are found.
pub(crate) struct Rule(Method);

enum Method {
    /// All results have one shape.
    Shaped(Elements, fn(Subject) -> Check<Vec<i64>>),
    Types(fn(Subject) -> Check<List<Type>>),
}

const fn shaped(elements: Elements, shape: fn(Subject) -> Check<Vec<i64>>) -> Rule {
    Rule(Method::Shaped(elements, shape))
}

const fn types(types: fn(Subject) -> Check<List<Type>>) -> Rule {
    Rule(Method::Types(types))
}

use Elements::{Bool, Chosen, Complex, Each, Of, Real, Returned};

static STABLEHLO: &[(&str, Rule)] = &[
    (
        "add and atan2 cbrt ceil cholesky cosine count_leading_zeros divide exponential exponential_minus_one floor log \
         log_plus_one logistic maximum minimum multiply negate not or popcnt power reduce_precision remainder \
         round_nearest_afz round_nearest_even rsqrt shift_left shift_right_arithmetic shift_right_logical sign sine sqrt \
         subtract tan tanh xor collective_broadcast collective_permute cross-replica-sum",
        shaped(Of(0), common),
    ),
    ("compare is_finite", shaped(Bool, common)),
    ("abs real imag", shaped(Real, common)),
    ("complex", shaped(Complex, common)),
    ("convert", shaped(Chosen, common)),
    ("bitcast_convert", shaped(Chosen, bitcast)),
    ("select", shaped(Of(1), |op| common_shape(&op.operands()[1..]))),
    ("clamp", shaped(Of(1), shapes::clamp)),
    ("broadcast", shaped(Of(0), shapes::broadcast)),
    ("transpose", shaped(Of(0), shapes::transpose)),
    ("reverse", shaped(Of(0), shapes::reverse)),
    ("slice", shaped(Of(0), shapes::slice)),
    ("dynamic_slice", shaped(Of(0), shapes::dynamic_slice)),
    ("dynamic_update_slice", shaped(Of(0), shapes::dynamic_update_slice)),
    ("pad", shaped(Of(0), shapes::pad)),
    ("dynamic_pad", shaped(Chosen, shapes::dynamic_pad)),
    ("concatenate", shaped(Of(0), shapes::concatenate)),
    ("dynamic_iota dynamic_reshape dynamic_broadcast_in_dim rng", shaped(Chosen, last_operand)),
    ("gather", shaped(Of(0), indexing::gather)),
    ("dynamic_gather", shaped(Chosen, indexing::gather)),
    ("scatter", shaped(Returned, first_half_shape)),
    ("reduce", shaped(Returned, regions::reduced)),
    ("reduce_window", shaped(Returned, windows::pooled_inputs)),
    ("select_and_scatter", shaped(Returned, first)),
    ("map", shaped(Returned, common)),
    ("sort", shaped(Each, common)),
    ("convolution", shaped(Of(0), windows::convolution)),
    ("dynamic_conv", shaped(Chosen, windows::convolution)),
    ("dot", shaped(Of(0), numerics::dot)),
    ("dot_general", shaped(Of(0), numerics::dot_general)),
    ("triangular_solve", shaped(Of(0), numerics::triangular_solve)),
    ("batch_norm_inference", shaped(Of(0), first)),
    ("batch_norm_training batch_norm_grad", types(|op| Ok([0, 1, 1].map(|at| op.operand(at)).into_iter().collect()))),
    ("fft", types(fft)),
    ("while optimization_barrier", types(|op| Ok(op.operands()))),
    ("if case", types(branches)),
    ("tuple", types(|op| one(Type::tuple(&op.operands())))),
    ("get_tuple_element", types(|op| one(regions::member(op.operand(0), op.int("index").as_slice())?))),
    ("get_dimension_size", types(|_| one(Type::tensor(&[], Type::int(32))))),
];

static CHLO: &[(&str, Rule)] = &[
    (
        "acos acosh asin asinh atan atanh bessel_i1e conj cosh sinh tan square digamma erf erf_inv erfc lgamma \
         _asin_acos_kernel next_after polygamma zeta mulhi",
        shaped(Of(0), common),
    ),
    ("is_inf is_neg_inf is_pos_inf", shaped(Bool, common)),
    (
        "broadcast_add broadcast_atan2 broadcast_divide broadcast_maximum broadcast_minimum broadcast_multiply \
         broadcast_next_after broadcast_power broadcast_remainder broadcast_subtract broadcast_polygamma broadcast_zeta \
         broadcast_and broadcast_or broadcast_xor broadcast_shift_left broadcast_shift_right_arithmetic \
         broadcast_shift_right_logical broadcast_select",
        shaped(Of(1), shapes::implicit_broadcast),
    ),
    ("broadcast_complex", shaped(Complex, shapes::implicit_broadcast)),
    ("broadcast_compare", shaped(Bool, shapes::implicit_broadcast)),
    ("constant_like", shaped(Chosen, common)),
    ("ragged_dot", shaped(Of(0), numerics::ragged_dot)),
    ("top_k", types(top_k)),
];

/// Each op of `dialect` that has a rule, without the dialect's prefix.
fn rules(dialect: &str) -> impl Iterator<Item = (&'static str, &'static Rule)> {
    let table = match dialect {
        "stablehlo" => STABLEHLO,
        "chlo" => CHLO,
        _ => &[],
    };
    table.iter().flat_map(|(names, rule)| names.split(' ').map(move |name| (name, rule)))
}

pub(super) fn bind(natives: &mut Natives, dialect: &str) {
    for (name, rule) in rules(dialect).filter(|(_, rule)| !matches!(rule.0, Method::Shaped(Chosen, _))) {
        natives.model::<dyn InferType>(&format!("{dialect}.{name}"), rule);
    }
}

impl Rule {
    /// The rule for ops of the kind `def`.
    pub(crate) fn of(def: &OpDef) -> Option<&'static Self> {
        let (dialect, suffix) = def.name().as_str().split_once('.')?;
        rules(dialect).find(|rule| rule.0 == suffix).map(|rule| rule.1)
    }

    /// The result types that `op` would have if its results kept their element types and told nothing else.
    pub(crate) fn refined(&self, ir: &Ir, op: Op) -> Check<List<Type>> {
        examine(ir, op, |op| match self.0 {
            Method::Shaped(_, shape) => with_shape(op, op.results(), shape),
            Method::Types(types) => types(op),
        })
    }
}

impl InferType for Rule {
    fn infer(&self, ir: &Ir, state: &OpState) -> Check<List<Type>> {
        let op = Subject { ir, state };
        is_complete(op)?;
        match self.0 {
            Method::Shaped(elements, shape) => with_shape(op, elements.find(op)?, shape),
            Method::Types(types) => types(op),
        }
    }

    fn are_compatible(&self, inferred: &[Type], actual: &[Type]) -> bool {
        all_compatible("", inferred, actual).is_ok()
    }

    /// The verifiers check the same, and allow a wider element type where the specification does.
    fn verify(&self, _: &Ir, _: Op) -> Result<(), Diagnostic> {
        Ok(())
    }
}

/// Checks that an op that was never verified has all that a rule reads.
fn is_complete(op: Subject) -> Check {
    let (def, count) = (op.state.def(), op.state.operands().len());
    let fewest = def.operands().iter().filter(|group| group.arity() == Arity::One).count();
    let is_variadic = fewest < def.operands().len();
    ensure!(count == fewest || (is_variadic && count > fewest), "needs {fewest} operands, not {count}");
    for (property, value) in def.properties().iter().zip(op.state.properties()) {
        ensure!(value.is_some() || property.presence() != Presence::Required, "needs '{}'", property.name());
    }
    Ok(())
}

impl Elements {
    /// For each result, a type that has its elements.
    fn find(self, op: Subject) -> Check<List<Type>> {
        ensure!(!op.state.operands().is_empty(), "needs at least one input");
        match self {
            Of(operand) => one(op.operand(operand)),
            Bool => one(Type::int(1)),
            Real => one(shapes::real_element(op.operand(0))),
            Complex => one(Type::complex(op.operand(0).element_or_self())),
            Each => Ok(op.operands()),
            Returned => Ok(op.signature(op.state.regions().len().saturating_sub(1))?.1),
            Chosen => Ok(op.results()),
        }
    }
}

fn with_shape(op: Subject, elements: List<Type>, shape: fn(Subject) -> Check<Vec<i64>>) -> Check<List<Type>> {
    let (operands, elements) = (op.operands(), elements.into_iter().map(Type::element_or_self));
    ensure!(operands.iter().all(|ty| ty.is_tensor()), "needs tensors, not {operands:?}");
    if !operands.iter().all(|ty| ty.is_ranked_tensor()) {
        return Ok(elements.map(Type::unranked_tensor).collect());
    }
    let sizes = shape(op)?;
    ensure!(sizes.iter().all(|&size| size >= 0 || size == DYNAMIC), "would have the negative sizes {sizes:?}");
    Ok(elements.map(|element| Type::tensor(&sizes, element)).collect())
}

fn one(ty: Type) -> Check<List<Type>> {
    Ok(List::from_elem(ty, 1))
}

fn common(op: Subject) -> Check<Vec<i64>> {
    common_shape(&op.operands())
}

fn first(op: Subject) -> Check<Vec<i64>> {
    Ok(op.shape(0).to_vec())
}

/// The shape that the last operand holds.
fn last_operand(op: Subject) -> Check<Vec<i64>> {
    Ok(op.constant(op.state.operands().len() - 1).unwrap_or_else(|| shape(op.result()).to_vec()))
}

/// A last dimension appears or disappears as elements are split or joined.
fn bitcast(op: Subject) -> Check<Vec<i64>> {
    let (from, to, mut sizes) = (shapes::bits(op.operand(0)), shapes::bits(op.result()), first(op)?);
    if from > to {
        sizes.push((from / to).into());
    } else if from < to {
        sizes.pop();
    }
    Ok(sizes)
}

fn fft(op: Subject) -> Check<List<Type>> {
    let (operand, mut sizes) = (op.operand(0), first(op)?);
    let lengths = op.list("fft_length").last().filter(|&&length| length >= 0);
    let (last, &length) = sizes.last_mut().zip(lengths).ok_or("needs a dimension to transform")?;
    let element;
    (*last, element) = match op.choice("fft_type", FftType::from_attribute).map(FftType::keyword) {
        Some("RFFT") => (if length == 0 { 0 } else { length / 2 + 1 }, Type::complex(operand.element_or_self())),
        Some("IRFFT") => (length, shapes::real_element(operand)),
        _ => return one(operand),
    };
    one(Type::tensor(&sizes, element))
}

/// A size is known if all branches agree on it.
fn branches(op: Subject) -> Check<List<Type>> {
    let mut joined = op.signature(0)?.1;
    for region in 1..op.state.regions().len() {
        let returned = op.signature(region)?.1;
        let elements = |types: &[Type]| types.iter().map(|&ty| (ty.element_or_self(), ty.rank())).collect::<Vec<_>>();
        ensure!(elements(&returned) == elements(&joined), "has branches that give {joined:?} and {returned:?}");
        for (known, ty) in joined.iter_mut().zip(returned).filter(|(known, ty)| **known != *ty) {
            let sizes = shape(*known).iter().zip(shape(ty)).map(|(&a, &b)| if a == b { a } else { DYNAMIC });
            *known = Type::tensor(&sizes.collect::<Vec<_>>(), ty.element_or_self());
        }
    }
    Ok(joined)
}

fn top_k(op: Subject) -> Check<List<Type>> {
    let k = op.attribute("k").and_then(Attribute::as_i64).filter(|&k| k >= 0).ok_or("needs a count as 'k'")?;
    let result = |element| match op.operand(0).shape() {
        Some([outer @ .., _]) => Type::tensor(&[outer, &[k]].concat(), element),
        _ => Type::unranked_tensor(element),
    };
    Ok([op.operand(0).element_or_self(), Type::int(32)].into_iter().map(result).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_is_for_an_op_and_every_elementwise_op_has_one() {
        for dialect in [crate::stablehlo::DIALECT.get(), crate::chlo::DIALECT.get()] {
            for (name, _) in rules(&dialect.name()) {
                assert!(dialect.op(&format!("{}.{name}", dialect.name())).is_some(), "{name}");
            }
            for def in dialect.ops().iter().filter(|def| def.has_trait_named("Elementwise")) {
                assert!(Rule::of(def).is_some() || def.name().contains("quantize"), "{}", def.name());
            }
        }
    }
}
