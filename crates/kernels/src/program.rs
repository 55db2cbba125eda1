//! Programs of vector primitives, in SSA form. Every value is a register of 32-bit lanes.

use smallvec::SmallVec;

/// The position of the instruction that gives a value.
pub type Value = u32;

/// The most lanes that a register has.
pub const MAX_LANES: usize = 16;

/// A function that works lane by lane. A truth value has all its bits set, or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    AddF,
    SubF,
    MulF,
    DivF,
    /// `if a < b { a } else { b }`
    MinF,
    /// `if a > b { a } else { b }`
    MaxF,
    Sqrt,
    /// `a * b + c`
    Fma,
    Round(Rounding),
    /// `a * 2^b` for a whole `b`. Only targets with 16 lanes have it.
    Scale,
    /// By a predicate of `arith.cmpf`.
    CompareF(u8),
    AddI,
    SubI,
    MulI,
    MinS,
    MaxS,
    MinU,
    MaxU,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Equal,
    GreaterSigned,
    /// `if a { b } else { c }`
    Select,
    ToFloat,
    ToInt,
    /// The first half of the lanes, as doubles. `ToFloat` does likewise for integers.
    Widen,
    /// The inverse of `Widen`.
    Narrow,
    /// The lanes of `b` whose numbers are in `a`, which is a constant.
    Shuffle,
}

impl Primitive {
    /// Whether it has a form for double precision.
    pub fn is_of_floats(self) -> bool {
        use Primitive::*;
        matches!(self, AddF | SubF | MulF | DivF | MinF | MaxF | Sqrt | Fma | Round(_) | CompareF(_) | ToFloat)
    }
}

/// In the order in which x86 numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    Down,
    Up,
    TowardZero,
}

/// A place relative to one of the pointers that a kernel is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub pointer: usize,
    pub displacement: i32,
    /// How often the pointer has advanced, so that addresses are equal only if they are the same place.
    pub version: u32,
}

/// The elements that the first `lanes` lanes of a register are kept in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub address: Address,
    /// The bytes of an element. Narrow ones are sign-extended when they are read. One of 8 bytes fills two lanes, and
    /// is loaded only with a stride of 0.
    pub size: i32,
    /// The bytes from one lane's element to the next.
    pub stride: i32,
    pub lanes: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    Constant([u32; MAX_LANES]),
    /// It may be delayed until its last use, which comes before its pointer advances and its elements are stored to.
    Load(Access),
    /// The low bits of a pointer, in each lane.
    Counter(Address),
    /// The 4-byte elements at these positions, for so many lanes.
    Gather(Address, Value, i32),
    /// If so said, a primitive of floats works on pairs of lanes, in double precision.
    Apply(Primitive, bool, SmallVec<[Value; 3]>),
    Store(Access, Value),
    Prefetch(Address),
    /// Adds bytes to a pointer.
    Advance(usize, i64),
    /// Starts a loop that runs so often, at least once. A [`Self::Carried`] follows for each of these first values.
    Repeat(i64, Vec<Value>),
    Carried,
    /// Ends the innermost loop, with the next carried values. What it computed stays valid after it.
    End(Vec<Value>),
}

impl Instruction {
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Gather(_, value, _) | Self::Store(_, value) => std::slice::from_ref(value),
            Self::Apply(_, _, values) => values,
            Self::Repeat(_, values) | Self::End(values) => values,
            _ => &[],
        }
    }
}

/// The work of one tile. It is the body of a function of an array of pointers, which it may change, and a count of tiles.
pub struct Program {
    pub instructions: Vec<Instruction>,
    pub pointers: usize,
}

/// The program for each shape of tile that a kernel meets.
pub type Programs = [Option<Program>; 4];
/// Machine code, and where the function of each of the [`Programs`] starts in it.
pub type Encoded = Result<(Vec<u8>, [usize; 4]), String>;
