//! The numbers that the format fixes.

use terrace_ir::{FloatFormat, Signedness};

/// The latest version of the format. Every earlier one can be read and written too.
pub const NEWEST_VERSION: u64 = 6;

pub(crate) const MAGIC: &[u8] = b"ML\xEFR";
pub(crate) const PADDING: u8 = 0xCB;
pub(crate) const BUILTIN: &str = "builtin";

/// Whether `bytes` start as bytecode does, which no text can.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The first version that has each feature.
pub(crate) mod since {
    pub const DIALECT_VERSIONS: u64 = 1;
    pub const NESTED_SECTIONS: u64 = 2;
    pub const USE_LIST_ORDERS: u64 = 3;
    pub const OPTIONAL_ARGUMENT_LOCATIONS: u64 = 4;
    pub const OP_NAME_COUNT: u64 = 4;
    pub const PROPERTIES: u64 = 5;
    pub const INLINE_SEGMENT_SIZES: u64 = 6;
}

/// The first byte of a section.
pub(crate) mod section {
    pub const STRINGS: u8 = 0;
    pub const DIALECTS: u8 = 1;
    pub const ENTRIES: u8 = 2;
    pub const ENTRY_SIZES: u8 = 3;
    pub const IR: u8 = 4;
    pub const RESOURCES: u8 = 5;
    pub const RESOURCE_SIZES: u8 = 6;
    pub const DIALECT_VERSION: u8 = 7;
    pub const PROPERTIES: u8 = 8;
    pub const COUNT: usize = 9;
    /// Added if an alignment and padding follow the length.
    pub const ALIGNED: u8 = 0x80;
}

/// The bits that say which parts an op has.
pub(crate) mod has {
    pub const ATTRIBUTES: u8 = 1;
    pub const RESULTS: u8 = 1 << 1;
    pub const OPERANDS: u8 = 1 << 2;
    pub const SUCCESSORS: u8 = 1 << 3;
    pub const REGIONS: u8 = 1 << 4;
    pub const USE_LIST_ORDERS: u8 = 1 << 5;
    pub const PROPERTIES: u8 = 1 << 6;
}

/// The kinds of resources.
pub(crate) mod resource_kind {
    pub const BLOB: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const STRING: u8 = 2;
}

/// The first number of a builtin attribute or location.
pub(crate) mod attribute_code {
    pub const ARRAY: u64 = 0;
    pub const DICTIONARY: u64 = 1;
    pub const STRING: u64 = 2;
    pub const TYPED_STRING: u64 = 3;
    pub const FLAT_SYMBOL_REF: u64 = 4;
    pub const SYMBOL_REF: u64 = 5;
    pub const TYPE: u64 = 6;
    pub const UNIT: u64 = 7;
    pub const INTEGER: u64 = 8;
    pub const FLOAT: u64 = 9;
    pub const CALL_SITE: u64 = 10;
    pub const FILE: u64 = 11;
    pub const FUSED: u64 = 12;
    pub const FUSED_WITH_METADATA: u64 = 13;
    pub const NAME: u64 = 14;
    pub const UNKNOWN: u64 = 15;
    pub const DENSE_RESOURCE: u64 = 16;
    pub const DENSE_ARRAY: u64 = 17;
    pub const DENSE_NUMBERS: u64 = 18;
    pub const DENSE_STRINGS: u64 = 19;
    pub const SPARSE: u64 = 20;
    pub const DISTINCT: u64 = 21;
    pub const FILE_RANGE: u64 = 22;
}

/// The first number of a builtin type.
pub(crate) mod type_code {
    pub const INTEGER: u64 = 0;
    pub const INDEX: u64 = 1;
    pub const FUNCTION: u64 = 2;
    pub const BF16: u64 = 3;
    pub const F16: u64 = 4;
    pub const F32: u64 = 5;
    pub const F64: u64 = 6;
    pub const F80: u64 = 7;
    pub const F128: u64 = 8;
    pub const COMPLEX: u64 = 9;
    pub const MEMREF: u64 = 10;
    pub const MEMREF_IN_SPACE: u64 = 11;
    pub const NONE: u64 = 12;
    pub const TENSOR: u64 = 13;
    pub const TENSOR_WITH_ENCODING: u64 = 14;
    pub const TUPLE: u64 = 15;
    pub const UNRANKED_MEMREF: u64 = 16;
    pub const UNRANKED_MEMREF_IN_SPACE: u64 = 17;
    pub const UNRANKED_TENSOR: u64 = 18;
    pub const VECTOR: u64 = 19;
    pub const SCALABLE_VECTOR: u64 = 20;
}

/// The float types that have a code. The others are stored as text.
pub(crate) const FLOAT_CODES: [(u64, FloatFormat); 6] = [
    (type_code::BF16, FloatFormat::BF16),
    (type_code::F16, FloatFormat::F16),
    (type_code::F32, FloatFormat::F32),
    (type_code::F64, FloatFormat::F64),
    (type_code::F80, FloatFormat::F80),
    (type_code::F128, FloatFormat::F128),
];

/// The codes that releases after MLIR 22 give the other float types. They are read, but never written.
pub(crate) const LATER_FLOAT_CODES: [(u64, FloatFormat); 12] = [
    (21, FloatFormat::TF32),
    (22, FloatFormat::F8E5M2),
    (23, FloatFormat::F8E4M3),
    (24, FloatFormat::F8E4M3FN),
    (25, FloatFormat::F8E5M2FNUZ),
    (26, FloatFormat::F8E4M3FNUZ),
    (27, FloatFormat::F8E4M3B11FNUZ),
    (28, FloatFormat::F8E3M4),
    (29, FloatFormat::F4E2M1FN),
    (30, FloatFormat::F6E2M3FN),
    (31, FloatFormat::F6E3M2FN),
    (32, FloatFormat::F8E8M0FNU),
];

/// By the two low bits of an integer type's number.
pub(crate) const SIGNEDNESSES: [Signedness; 3] = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned];
