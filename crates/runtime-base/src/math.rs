//! C's mathematical functions, which give the same results on every machine.

use terrace_numeric::FloatFormat;

/// A function of the C math library that takes and returns floats of one format.
#[derive(Clone, Copy, Debug)]
pub enum MathFunction {
    /// Such as `sinf`.
    UnaryF32(extern "C" fn(f32) -> f32),
    /// Such as `sin`.
    UnaryF64(extern "C" fn(f64) -> f64),
    /// Such as `powf`.
    BinaryF32(extern "C" fn(f32, f32) -> f32),
    /// Such as `pow`.
    BinaryF64(extern "C" fn(f64, f64) -> f64),
    /// `fmaf`.
    TernaryF32(extern "C" fn(f32, f32, f32) -> f32),
    /// `fma`.
    TernaryF64(extern "C" fn(f64, f64, f64) -> f64),
}

/// `libm`, whose `acosh` gives numbers for some large negative arguments, with that mended.
mod library {
    pub use libm::*;

    pub fn acosh(x: f64) -> f64 {
        if x < 1.0 { f64::NAN } else { libm::acosh(x) }
    }

    pub fn acoshf(x: f32) -> f32 {
        if x < 1.0 { f32::NAN } else { libm::acoshf(x) }
    }
}

/// Returns from the enclosing function if `$wanted` is among the names.
macro_rules! find {
    ($wanted:ident, $variant:ident, $float:ty, $arguments:tt: $($name:ident)*) => {
        $(if $wanted == stringify!($name) {
            return Some(Self::$variant(find!(@wrap $name, $float, $arguments)));
        })*
    };
    (@wrap $name:ident, $float:ty, ($($argument:ident),*)) => {{
        extern "C" fn wrapper($($argument: $float),*) -> $float {
            library::$name($($argument),*)
        }
        wrapper
    }};
}

impl MathFunction {
    /// The function that C calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        find!(name, UnaryF32, f32, (x): acosf acoshf asinf asinhf atanf atanhf cbrtf ceilf cosf coshf erff erfcf expf
            exp2f exp10f expm1f fabsf floorf lgammaf logf log10f log1pf log2f rintf roundf roundevenf sinf sinhf sqrtf
            tanf tanhf tgammaf truncf);
        find!(name, UnaryF64, f64, (x): acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10
            expm1 fabs floor lgamma log log10 log1p log2 rint round roundeven sin sinh sqrt tan tanh tgamma trunc);
        find!(name, BinaryF32, f32, (x, y): atan2f copysignf fdimf fmaxf fminf fmodf hypotf nextafterf powf remainderf);
        find!(name, BinaryF64, f64, (x, y): atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder);
        find!(name, TernaryF32, f32, (x, y, z): fmaf);
        find!(name, TernaryF64, f64, (x, y, z): fma);
        None
    }

    /// The format of its arguments and its result.
    pub fn format(self) -> FloatFormat {
        match self {
            Self::UnaryF32(_) | Self::BinaryF32(_) | Self::TernaryF32(_) => FloatFormat::F32,
            Self::UnaryF64(_) | Self::BinaryF64(_) | Self::TernaryF64(_) => FloatFormat::F64,
        }
    }

    /// The number of its arguments.
    pub fn arity(self) -> usize {
        match self {
            Self::UnaryF32(_) | Self::UnaryF64(_) => 1,
            Self::BinaryF32(_) | Self::BinaryF64(_) => 2,
            Self::TernaryF32(_) | Self::TernaryF64(_) => 3,
        }
    }

    /// Where compiled code finds it.
    pub fn address(self) -> usize {
        match self {
            Self::UnaryF32(function) => function as usize,
            Self::UnaryF64(function) => function as usize,
            Self::BinaryF32(function) => function as usize,
            Self::BinaryF64(function) => function as usize,
            Self::TernaryF32(function) => function as usize,
            Self::TernaryF64(function) => function as usize,
        }
    }

    /// The bits of its result, from the bits of its arguments.
    pub fn call(self, arguments: &[u64]) -> u64 {
        let single = |position: usize| f32::from_bits(arguments[position] as u32);
        let double = |position: usize| f64::from_bits(arguments[position]);
        match self {
            Self::UnaryF32(function) => function(single(0)).to_bits().into(),
            Self::UnaryF64(function) => function(double(0)).to_bits(),
            Self::BinaryF32(function) => function(single(0), single(1)).to_bits().into(),
            Self::BinaryF64(function) => function(double(0), double(1)).to_bits(),
            Self::TernaryF32(function) => function(single(0), single(1), single(2)).to_bits().into(),
            Self::TernaryF64(function) => function(double(0), double(1), double(2)).to_bits(),
        }
    }
}
