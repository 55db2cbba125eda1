//! The arguments that functions are run on.

use std::fmt::{self, Display};

use fastrand::Rng;
use terrace_interfaces::{Scalar, constant_value};
use terrace_interpreter::ScalarType;
use terrace_ir::{ApFloat, ApInt, DYNAMIC, FloatFormat, Ir, Op, Type};

use crate::Settings;

/// A function whose arguments have more elements is not run.
const MAX_ELEMENTS: u64 = 1 << 18;
/// How many elements all the samples of one function have, if that makes them fewer than was asked.
const ELEMENT_BUDGET: u64 = 1 << 15;
/// An `index` has this many bits of its 64: loops and affine maps take it that indices do not overflow.
const INDEX_BITS: u32 = 32;
/// How many elements of one value a message shows.
const SHOWN_ELEMENTS: usize = 24;

/// A number, or the contents of a vector, a tensor or a buffer.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub shape: Option<Vec<i64>>,
    pub elements: Vec<Scalar>,
}

impl Contents {
    pub fn number(scalar: Scalar) -> Self {
        Self { shape: None, elements: vec![scalar] }
    }
}

pub(crate) fn spell_scalar(scalar: &Scalar) -> String {
    let float = |value: &ApFloat| match value.format().width() {
        ..=32 => format!("{:?}", value.to_f32()),
        _ => format!("{:?}", value.to_f64()),
    };
    match scalar {
        Scalar::Int(value) => value.display(value.width() > 1).to_string(),
        Scalar::Float(value) => float(value),
        Scalar::Complex(real, imaginary) => format!("({}, {})", float(real), float(imaginary)),
        Scalar::Poison => "poison".into(),
    }
}

impl Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.elements.iter().take(SHOWN_ELEMENTS).map(spell_scalar).collect::<Vec<_>>().join(", ");
        let Some(shape) = &self.shape else { return f.write_str(&shown) };
        let shape = shape.iter().map(i64::to_string).collect::<Vec<_>>().join("x");
        write!(f, "{shape}[{shown}{}]", if self.elements.len() > SHOWN_ELEMENTS { ", ..." } else { "" })
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Own(Contents),
    /// The very buffer that an earlier argument is.
    SameAs(usize),
}

impl Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Own(contents) => contents.fmt(f),
            Self::SameAs(earlier) => write!(f, "the buffer of argument #{earlier}"),
        }
    }
}

/// How the numbers of one input are picked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mood {
    /// Small ones, which make good sizes, indices and trip counts, and floats that add up exactly.
    Small,
    /// The edges of their types, and the function's own constants.
    Boundary,
    /// Any of those, or any bits.
    Mixed,
}

impl Mood {
    fn for_one_number(self, rng: &mut Rng) -> Self {
        if self == Self::Mixed { [Self::Small, Self::Boundary, Self::Mixed][rng.usize(..3)] } else { self }
    }
}

/// The inputs for one function.
pub(crate) struct Inputs {
    types: Vec<(Type, ScalarType)>,
    /// The integers that the function holds.
    constants: Vec<i64>,
    /// The static sizes in its signature, which a dynamic size often has to equal.
    sizes: Vec<i64>,
    aliases_buffers: bool,
    /// Whether floats stay moderate, because results are compared within a tolerance.
    is_tame: bool,
    seed: u64,
    pub is_exhaustive: bool,
    pub count: u64,
}

fn bit_count(ty: ScalarType) -> u64 {
    match ty {
        ScalarType::Int(width) => width.into(),
        ScalarType::Float(format) => format.width().into(),
        ScalarType::Complex(format) => 2 * u64::from(format.width()),
    }
}

fn from_bits(ty: ScalarType, mut bits: impl FnMut(u32) -> u128) -> Scalar {
    let mut float = |format: FloatFormat| ApFloat::from_bits(format, bits(format.width()));
    match ty {
        ScalarType::Float(format) => Scalar::Float(float(format)),
        ScalarType::Complex(format) => Scalar::Complex(float(format), float(format)),
        ScalarType::Int(width) => Scalar::Int(ApInt::from_u128(width, bits(width.min(128)))),
    }
}

impl Inputs {
    /// Fails, with the reason, if it cannot make arguments of `types`.
    pub fn new(ir: &Ir, function: Op, types: &[Type], is_tame: bool, settings: &Settings) -> Result<Self, String> {
        let with_element = |&ty: &Type| match ScalarType::of(ty.element_or_self()) {
            Some(element) if !ty.is_scalable() => Ok((ty, element)),
            _ => Err(format!("no value of the type '{ty}' can be made")),
        };
        let types: Vec<_> = types.iter().map(with_element).collect::<Result<_, _>>()?;
        let shapes = types.iter().map(|(ty, _)| ty.shape().unwrap_or_default());
        let least_size = |&size: &i64| if size == DYNAMIC { 4 } else { size as u64 };
        let elements = shapes
            .clone()
            .map(|shape| shape.iter().map(least_size).fold(1, u64::saturating_mul))
            .fold(0, u64::saturating_add);
        if elements > MAX_ELEMENTS {
            return Err(format!("its arguments have more than {MAX_ELEMENTS} elements"));
        }
        let is_plain = |(ty, _): &(Type, ScalarType)| !ty.is_memref() && (!ty.is_shaped() || ty.has_static_shape());
        let bits: u64 = types.iter().map(|&(ty, element)| ty.element_count().unwrap_or(1) * bit_count(element)).sum();
        let is_exhaustive = types.iter().all(is_plain)
            && bits <= u64::from(settings.exhaustive_bits.min(32))
            && !(is_tame && types.iter().any(|(_, element)| !matches!(element, ScalarType::Int(_))));
        let samples = (settings.samples as u64).min((ELEMENT_BUDGET / elements.max(1)).max(2));
        let results = function.walk(ir).flat_map(|op| op.iter_results(ir));
        Ok(Self {
            constants: results.filter_map(|value| constant_value(ir, value)?.as_i64()).collect(),
            sizes: shapes.flatten().copied().filter(|size| (0..=16).contains(size)).collect(),
            aliases_buffers: settings.aliases_buffers,
            count: if is_exhaustive { 1 << bits } else { samples },
            seed: settings.seed,
            is_tame,
            is_exhaustive,
            types,
        })
    }

    /// The input of this number, below `count`.
    pub fn get(&self, number: u64) -> Vec<Argument> {
        if self.is_exhaustive { self.enumerated(number) } else { self.sampled(number) }
    }

    fn enumerated(&self, mut number: u64) -> Vec<Argument> {
        let mut take = |width: u32| {
            let bits = number & ((1 << width) - 1);
            number >>= width;
            u128::from(bits)
        };
        let mut argument = |&(ty, element): &(Type, ScalarType)| {
            let elements = (0..ty.element_count().unwrap_or(1)).map(|_| from_bits(element, &mut take)).collect();
            Argument::Own(Contents { shape: ty.shape().map(Vec::from), elements })
        };
        self.types.iter().map(&mut argument).collect()
    }

    fn sampled(&self, number: u64) -> Vec<Argument> {
        let rng = &mut Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ number.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let mood = [Mood::Small, Mood::Boundary, Mood::Small, Mood::Mixed][number as usize % 4];
        let any_size =
            |rng: &mut Rng| rng.choice(&self.sizes).copied().filter(|_| rng.bool()).unwrap_or_else(|| rng.i64(0..=5));
        // Sizes that must agree seldom would by chance.
        let shared_size = (rng.u8(..4) > 0).then(|| any_size(rng));
        let aliases = self.aliases_buffers && rng.u8(..4) == 0;
        let mut arguments = Vec::new();
        for (position, &(ty, element)) in self.types.iter().enumerate() {
            let is_twin =
                |earlier: &usize| self.types[*earlier].0 == ty && matches!(arguments[*earlier], Argument::Own(_));
            let twins: Vec<usize> = (0..position).filter(is_twin).collect();
            if let Some(twin) = rng.choice(twins).filter(|_| aliases && ty.is_memref() && rng.u8(..3) > 0) {
                arguments.push(Argument::SameAs(twin));
                continue;
            }
            let written =
                ty.shape().map_or_else(|| vec![DYNAMIC; rng.usize(..3) * usize::from(ty.is_shaped())], Vec::from);
            let mut room = MAX_ELEMENTS as i64 / written.iter().filter(|&&size| size > 0).product::<i64>();
            let mut size = |&size: &i64| {
                let chosen =
                    if size == DYNAMIC { shared_size.unwrap_or_else(|| any_size(rng)).min(room.max(1)) } else { size };
                room /= if size == DYNAMIC { chosen.max(1) } else { 1 };
                chosen
            };
            let shape: Vec<i64> = written.iter().map(&mut size).collect();
            let is_size = ty.is_index() && mood == Mood::Small && rng.u8(..3) == 0;
            let mut draw = || match shared_size.filter(|_| is_size) {
                Some(size) => Scalar::Int(ApInt::from_i64(64, size)),
                None if ty.element_or_self().is_index() => Scalar::Int(self.integer(rng, INDEX_BITS, mood).sext(64)),
                None => self.scalar(rng, element, mood),
            };
            let elements = (0..shape.iter().product::<i64>()).map(|_| draw()).collect();
            arguments.push(Argument::Own(Contents { shape: ty.is_shaped().then_some(shape), elements }));
        }
        arguments
    }

    fn scalar(&self, rng: &mut Rng, ty: ScalarType, mood: Mood) -> Scalar {
        match ty {
            ScalarType::Int(width) => Scalar::Int(self.integer(rng, width, mood)),
            ScalarType::Float(format) => Scalar::Float(self.float(rng, format, mood)),
            ScalarType::Complex(format) => {
                Scalar::Complex(self.float(rng, format, mood), self.float(rng, format, mood))
            }
        }
    }

    fn integer(&self, rng: &mut Rng, width: u32, mood: Mood) -> ApInt {
        let mood = mood.for_one_number(rng);
        let near = |rng: &mut Rng, value: ApInt| value.add(&ApInt::from_i64(width, [0, 0, 1, -1][rng.usize(..4)]));
        let center = match (mood, rng.u8(..6)) {
            _ if width == 0 => return ApInt::zero(0),
            (Mood::Small, 0) => return ApInt::from_i64(width, rng.i64(-9..=40)),
            (Mood::Small, _) => return ApInt::from_i64(width, rng.i64(0..=4)),
            (Mood::Mixed, _) => {
                return ApInt::from_le_bytes(width, &(0..width.div_ceil(8)).map(|_| rng.u8(..)).collect::<Vec<_>>());
            }
            (_, 0) => ApInt::signed_min(width),
            (_, 1) => ApInt::signed_max(width),
            (_, 2) => ApInt::one(width).shl(rng.u32(..width)),
            (_, 3) => ApInt::from_i64(width, rng.choice(&self.constants).copied().unwrap_or(2)),
            _ => ApInt::zero(width),
        };
        near(rng, center)
    }

    fn float(&self, rng: &mut Rng, format: FloatFormat, mood: Mood) -> ApFloat {
        let is_negative = format.has_sign() && rng.bool();
        let signed = |value: f64| ApFloat::from_f64(format, if is_negative { -value } else { value });
        match (mood.for_one_number(rng), rng.u8(..8)) {
            (Mood::Small, _) => signed(f64::from(rng.u8(1..=32)) / 8.0),
            _ if self.is_tame => signed(0.25 + rng.f64() * 4.0),
            (Mood::Mixed, 0..4) => signed(rng.f64() * 100.0),
            (Mood::Mixed, _) => ApFloat::from_bits(format, rng.u128(..) >> (128 - format.width())),
            (_, 0) if format.has_nan() => ApFloat::nan(format),
            (_, 1) if format.has_infinity() => ApFloat::inf(format, is_negative),
            (_, 2) => ApFloat::largest(format, is_negative),
            (_, 3) => ApFloat::smallest(format, is_negative),
            (_, 4) => signed(0.5),
            (_, 5) => signed(1.0),
            _ => signed(0.0),
        }
    }
}
