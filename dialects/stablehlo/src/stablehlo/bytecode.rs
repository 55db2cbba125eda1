//! How bytecode stores the types and attributes.

use terrace_bytecode::DialectBytecode;

use super::*;
use crate::encoding::Part::{Attribute, Bool, Case, Float, Int, Ints, OneType, Type};
use crate::encoding::{Encoding, Encodings, Part};

const INDEXING: &[Part] = &[Ints, Ints, Ints, Ints, Ints, Int];

static ENCODINGS: Encodings = Encodings {
    attributes: &[
        Encoding::new(1, ChannelHandleAttr::definition, &[Int, Int]),
        Encoding::new(2, ComparisonDirectionAttr::definition, &[Case]),
        Encoding::new(3, ComparisonTypeAttr::definition, &[Case]),
        Encoding::new(4, ConvAttr::definition, &[Int, Int, Ints, Int, Int, Ints, Int, Int, Ints]),
        Encoding::new(5, DotAttr::definition, &[Ints; 4]),
        Encoding::new(6, FftTypeAttr::definition, &[Case]),
        Encoding::new(7, GatherAttr::definition, INDEXING),
        Encoding::new(8, PrecisionAttr::definition, &[Case]),
        Encoding::new(9, RngAlgorithmAttr::definition, &[Case]),
        Encoding::new(10, RngDistributionAttr::definition, &[Case]),
        Encoding::new(11, ScatterAttr::definition, INDEXING),
        Encoding::new(12, TransposeAttr::definition, &[Case]),
        Encoding::new(13, BoundsAttr::definition, &[Ints]),
        Encoding::new(13, TypeExtensionsAttr::definition, &[Ints]),
        Encoding::new(14, OutputOperandAliasAttr::definition, &[Ints, Int, Ints]),
        Encoding::new(15, DotAlgorithmAttr::definition, &[Type, Type, Type, Int, Int, Int, Bool]),
        Encoding::new(16, ResultAccuracyModeAttr::definition, &[Case]),
        Encoding::new(17, ResultAccuracyAttr::definition, &[Float, Float, Int, Attribute]),
    ],
    types: &[Encoding::new(0, TokenType::definition, &[]), Encoding::new(1, FutureType::definition, &[OneType])],
};

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn DialectBytecode>("stablehlo", &ENCODINGS);
}
