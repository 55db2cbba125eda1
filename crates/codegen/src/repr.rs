//! Which machine values stand for a value of each type.

use cranelift_codegen::ir::{self as clif, types};
use terrace_interpreter::ScalarType;
use terrace_ir::{DYNAMIC, FloatFormat, List, Type, list};
use terrace_runtime::{Layout, storage_size};

/// The type of addresses, indices and the words of services.
pub(crate) const WORD: clif::Type = types::I64;
/// Each 64 bits of a wide integer are a part, so this bounds the code for one op.
const MAX_WIDTH: u32 = 1 << 14;
/// Ops on vectors are emitted lane by lane at first, so this bounds their code.
pub(crate) const MAX_LANES: usize = 1 << 12;

/// The kinds of value that can be compiled. In memory, the parts of one follow each other.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Repr {
    /// An integer has zeros above its width, and several words beyond 128 bits. A float that the machine lacks is its bits.
    Scalar(ScalarType),
    /// This many numbers in row-major order: 128 bits to a part if they are the machine's and fill those, or else one.
    Vector(ScalarType, usize),
    /// The extent, the data, and each number of the layout that this type leaves dynamic.
    MemRef(Type),
    /// The address of a descriptor that never changes.
    UnrankedMemRef,
    /// The address of a compiled function.
    Function,
}

impl Repr {
    /// `None` if values of `ty` can't be compiled.
    pub fn of(ty: Type) -> Option<Self> {
        if ty.is_memref() {
            Self::of(ty.element_type()?)?;
            return Some(if ty.is_ranked_memref() { Self::MemRef(ty) } else { Self::UnrankedMemRef });
        }
        if ty.is_vector() {
            let element = ScalarType::of(ty.element_type()?).filter(|&element| Self::of_one_part(element))?;
            return Some(Self::Vector(element, lane_count(ty))).filter(|_| lane_count(ty) <= MAX_LANES);
        }
        if let Some(function) = ty.as_function() {
            let mut signature = function.inputs().iter().chain(function.results());
            return signature.all(|&ty| Self::of(ty).is_some()).then_some(Self::Function);
        }
        ScalarType::of(ty).filter(|&ty| !matches!(ty, ScalarType::Int(width) if width > MAX_WIDTH)).map(Self::Scalar)
    }

    fn of_one_part(ty: ScalarType) -> bool {
        matches!(ty, ScalarType::Int(..=128) | ScalarType::Float(_))
    }

    /// Of a type that [`Repr::of`] has accepted.
    pub fn known(ty: Type) -> Self {
        Self::of(ty).expect("types are checked where their values are defined")
    }

    pub fn parts(self) -> List<clif::Type> {
        match self {
            Self::Scalar(ScalarType::Int(width)) if width > 128 => list![WORD; storage_size(width) / 8],
            Self::Scalar(ScalarType::Int(width)) => list![container(width)],
            Self::Scalar(ScalarType::Float(format)) => list![float_container(format)],
            Self::Scalar(ScalarType::Complex(format)) => list![float_container(format); 2],
            Self::Vector(element, lanes) => {
                let lane = Self::Scalar(element).parts()[0];
                let is_machine = lane.is_float() || matches!(element, ScalarType::Int(8 | 16 | 32 | 64));
                let packed = lane.by(128 / lane.bits()).filter(|_| is_machine);
                let part = packed.filter(|part| lanes.is_multiple_of(part.lane_count() as usize)).unwrap_or(lane);
                list![part; lanes / part.lane_count() as usize]
            }
            Self::MemRef(ty) => list![WORD; 2 + layout_words(ty).iter().filter(|&&word| word == DYNAMIC).count()],
            Self::UnrankedMemRef | Self::Function => list![WORD],
        }
    }

    /// Its parts, with one for each lane of a vector.
    pub fn lanes(self) -> List<clif::Type> {
        match self {
            Self::Vector(element, lanes) => list![Self::Scalar(element).parts()[0]; lanes],
            _ => self.parts(),
        }
    }

    /// The bytes that a value takes in memory.
    pub fn size(self) -> usize {
        self.parts().iter().map(|part| part.bytes() as usize).sum()
    }
}

/// The lanes of a vector type, as far as they can be counted. Any other type has none.
pub(crate) fn lane_count(ty: Type) -> usize {
    let shape = ty.shape().filter(|_| ty.is_vector());
    shape.map_or(0, |shape| shape.iter().fold(1, |lanes, &size| lanes.saturating_mul(size as usize)))
}

/// The parts of several values, one after another.
pub(crate) fn parts_of(types: &[Type]) -> List<clif::Type> {
    types.iter().flat_map(|&ty| Repr::known(ty).parts()).collect()
}

/// The machine type that holds an integer of at most 128 bits.
pub(crate) fn container(width: u32) -> clif::Type {
    clif::Type::int_with_byte_size(storage_size(width) as u16).expect("the width is at most 128")
}

fn float_container(format: FloatFormat) -> clif::Type {
    match format {
        _ if format == FloatFormat::F32 => types::F32,
        _ if format == FloatFormat::F64 => types::F64,
        _ => container(format.width()),
    }
}

/// What a ranked memref type says of its layout, with [`DYNAMIC`] for the rest. No view can be taken of a layout that
/// is not strided, so nothing can tell that its elements are kept in row-major order.
pub(crate) fn static_layout(ty: Type) -> Layout {
    let sizes = ty.shape().expect("the memref is ranked");
    let row_major = || Type::memref(sizes, ty.element_or_self()).strides_and_offset();
    let (strides, offset) = ty.strides_and_offset().or_else(row_major).expect("a memref without a layout is strided");
    Layout { offset, sizes: sizes.into(), strides }
}

/// The offset, the sizes and the strides of [`static_layout`].
pub(crate) fn layout_words(ty: Type) -> Vec<i64> {
    let Layout { offset, sizes, strides } = static_layout(ty);
    [offset].into_iter().chain(sizes).chain(strides).collect()
}
