//! The numbers and the functions that a nest computes with.

/// The type of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// An integer of 1, 8, 16 or 32 bits.
    Int(u8),
    /// IEEE single precision.
    F32,
    /// IEEE double precision, the only one that takes two lanes of 32 bits.
    F64,
    /// IEEE half precision.
    F16,
    /// The upper half of single precision.
    BF16,
}

impl Scalar {
    /// The bytes that a number takes in memory.
    pub fn size(self) -> i64 {
        match self {
            Self::Int(width) => width.div_ceil(8).into(),
            Self::F32 => 4,
            Self::F64 => 8,
            Self::F16 | Self::BF16 => 2,
        }
    }
}

macro_rules! functions {
    ($($variant:ident $name:literal $cost:literal,)*) => {
        /// A function of numbers, which means what the op of its name does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function {
            $(#[doc = $name] $variant,)*
            /// arith.cmpf, with the number of its predicate
            CmpF(u8),
            /// arith.cmpi, with the number of its predicate
            CmpI(u8),
        }

        impl Function {
            /// The function of the op `name`, which may have a `predicate`.
            pub fn named(name: &str, predicate: Option<u8>) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    "arith.cmpf" => predicate.map(Self::CmpF),
                    "arith.cmpi" => predicate.map(Self::CmpI),
                    _ => None,
                }
            }

            /// The name of its op.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::CmpF(_) => "arith.cmpf",
                    Self::CmpI(_) => "arith.cmpi",
                }
            }

            /// About how many vector additions take as long.
            pub fn cost(self) -> u32 {
                match self {
                    $(Self::$variant => $cost,)*
                    Self::CmpF(_) | Self::CmpI(_) => 2,
                }
            }
        }
    };
}

functions! {
    AddF "arith.addf" 1,
    SubF "arith.subf" 1,
    MulF "arith.mulf" 1,
    DivF "arith.divf" 8,
    NegF "arith.negf" 1,
    MaximumF "arith.maximumf" 3,
    MinimumF "arith.minimumf" 3,
    MaxNumF "arith.maxnumf" 4,
    MinNumF "arith.minnumf" 4,
    AbsF "math.absf" 1,
    CopySign "math.copysign" 3,
    Fma "math.fma" 1,
    Sqrt "math.sqrt" 10,
    Rsqrt "math.rsqrt" 18,
    Floor "math.floor" 1,
    Ceil "math.ceil" 1,
    Trunc "math.trunc" 1,
    RoundEven "math.roundeven" 1,
    Exp "math.exp" 18,
    ExpM1 "math.expm1" 30,
    Log "math.log" 32,
    Log1p "math.log1p" 48,
    Sin "math.sin" 50,
    Cos "math.cos" 50,
    PowF "math.powf" 80,
    Tanh "math.tanh" 22,
    Erf "math.erf" 24,
    Erfc "math.erfc" 48,
    AddI "arith.addi" 1,
    SubI "arith.subi" 1,
    MulI "arith.muli" 1,
    AndI "arith.andi" 1,
    OrI "arith.ori" 1,
    XOrI "arith.xori" 1,
    ShLI "arith.shli" 1,
    ShRUI "arith.shrui" 1,
    ShRSI "arith.shrsi" 1,
    MaxSI "arith.maxsi" 1,
    MinSI "arith.minsi" 1,
    MaxUI "arith.maxui" 1,
    MinUI "arith.minui" 1,
    AbsI "math.absi" 2,
    Select "arith.select" 1,
    SIToFP "arith.sitofp" 1,
    UIToFP "arith.uitofp" 5,
    FPToSI "arith.fptosi" 1,
    ExtSI "arith.extsi" 0,
    ExtUI "arith.extui" 1,
    TruncI "arith.trunci" 2,
    ExtF "arith.extf" 0,
    TruncF "arith.truncf" 4,
    Bitcast "arith.bitcast" 0,
}

impl Function {
    /// Whether there is vector code for it, with a first operand of the type `from` and a result of the type `to`.
    pub fn takes(self, from: Scalar, to: Scalar) -> bool {
        use Function::*;
        match self {
            // By way of `f32` these would round twice.
            SIToFP | UIToFP if from == Scalar::Int(32) && to == Scalar::BF16 => false,
            Fma if matches!(to, Scalar::F16 | Scalar::BF16) => false,
            _ if from != Scalar::F64 && to != Scalar::F64 => true,
            Exp | ExpM1 | Log | Log1p | Sin | Cos | PowF | Tanh | Erf | Erfc | FPToSI | Bitcast => false,
            UIToFP => from != Scalar::Int(32),
            TruncF => to == Scalar::F32,
            _ => true,
        }
    }

    /// Whether it can combine the terms of a reduction in any order, but for rounding.
    pub fn is_combiner(self) -> bool {
        use Function::*;
        matches!(self, AddF | MulF | MaximumF | MinimumF | MaxNumF | MinNumF)
            || matches!(self, AddI | MulI | AndI | OrI | XOrI | MaxSI | MinSI | MaxUI | MinUI)
    }
}
