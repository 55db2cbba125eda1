//! The sets of vector instructions that there is code for.

use std::fmt;
use std::str::FromStr;

use terrace_nest::Target;

/// The vector instructions that kernels are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum InstructionSet {
    /// Vectors of 128 bits, as NEON and SSE have them.
    Portable,
    /// AVX2 with FMA.
    Avx2,
    /// AVX-512 F and DQ.
    Avx512,
}

const NAMES: [(InstructionSet, &str); 3] =
    [(InstructionSet::Portable, "portable"), (InstructionSet::Avx2, "avx2"), (InstructionSet::Avx512, "avx512")];

impl InstructionSet {
    /// The widest that this machine has.
    pub fn host() -> Self {
        #[cfg(all(unix, target_arch = "x86_64"))]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            let has_avx512 = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512dq");
            return if has_avx512 { Self::Avx512 } else { Self::Avx2 };
        }
        Self::Portable
    }

    /// All that this machine has, the narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|(set, _)| set).filter(|&set| set <= Self::host())
    }

    /// The 32-bit lanes of a vector register.
    #[doc(hidden)]
    pub fn lanes(self) -> usize {
        match self {
            Self::Portable => 4,
            Self::Avx2 => 8,
            Self::Avx512 => 16,
        }
    }

    /// The vector registers that a kernel can use.
    #[doc(hidden)]
    pub fn registers(self) -> usize {
        match self {
            Self::Portable if cfg!(target_arch = "x86_64") => 14,
            Self::Portable => 30,
            Self::Avx2 => 16,
            Self::Avx512 => 32,
        }
    }

    pub(crate) fn target(self) -> Target {
        Target { lanes: self.lanes() as i64, registers: self.registers() as i64 }
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(NAMES[*self as usize].1)
    }
}

impl FromStr for InstructionSet {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = NAMES.iter().find(|entry| entry.1 == name);
        found.map(|entry| entry.0).ok_or_else(|| format!("'{name}' is not portable, avx2 or avx512"))
    }
}
