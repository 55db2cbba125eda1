//! The traits that the framework itself acts on. Dialects may name others; see [`OpDef::has_trait_named`].

#[cfg(doc)]
use super::OpDef;

macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A fact about every op of a kind.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Trait {
            $($(#[$doc])* $name,)*
        }

        impl Trait {
            /// How IRDL spells each trait.
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// The trait that IRDL spells `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

traits! {
    /// Ends a block.
    Terminator,
    /// Its blocks need no terminator.
    NoTerminator,
    /// Hands all its operands to the parent op.
    ReturnLike,
    /// Its regions use no value defined outside.
    IsolatedFromAbove,
    /// Each of its regions has at most one block.
    SingleBlock,
    /// The entry blocks of its regions have no arguments.
    NoRegionArguments,
    /// In its regions, a value may be used before it is defined.
    GraphRegions,
    /// Its block holds symbols, each with a name of its own.
    SymbolTable,
    /// Can be referred to by its `sym_name`.
    Symbol,
    /// Its result is the attribute that it folds to, and it has no operands or effects.
    ConstantLike,
    /// The order of its operands does not matter.
    Commutative,
    /// op(op(x)) = op(x), and op(x, x) = x.
    Idempotent,
    /// op(op(x)) = x.
    Involution,
    /// Its only result is its first operand, unchanged. Matching of constants and producers sees through it.
    ForwardsOperand,
    /// Applies a scalar function to each element of its vector or tensor operands.
    Elementwise,
    /// Neither reads nor writes memory.
    NoMemoryEffect,
    /// Has the effects of the ops in its regions, besides its own.
    RecursiveMemoryEffects,
    /// Can run where it otherwise would not: it always ends, and has no undefined behaviour.
    AlwaysSpeculatable,
    /// Is speculatable if the ops in its regions are.
    RecursivelySpeculatable,
    /// Values defined directly in its regions are affine symbols.
    AffineScope,
    /// Stack allocations in its regions end with it.
    AutomaticAllocationScope,
    /// Its regions may run concurrently with themselves.
    HasParallelRegion,
    /// Its properties are written among its discardable attributes, as those of upstream's run-time ops are.
    PropertiesAsAttributes,
}

impl Trait {
    #[inline]
    pub(super) fn bit(self) -> u32 {
        1 << self as u32
    }
}
