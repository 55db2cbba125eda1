//! Source locations.

use std::num::NonZeroU64;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use terrace_intern::{Interned, hash_of, internable};

use crate::storage::{Entry, keep};
use crate::traversal::Nesting;
use crate::{Attribute, Name};

/// What a [`Location`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LocationKind<'a> {
    /// `unknown`
    Unknown,
    /// `"file":1:2`
    File {
        /// The file's name.
        file: Name,
        /// The line, counted from 1.
        line: u32,
        /// The column, counted from 1.
        column: u32,
    },
    /// `"file":1:2 to 3:4`
    FileRange {
        /// The file's name.
        file: Name,
        /// The first line and column.
        start: (u32, u32),
        /// The last line and column.
        end: (u32, u32),
    },
    /// `"name"(child)`
    Name {
        /// The name.
        name: Name,
        /// What is named.
        child: Location,
    },
    /// `callsite(callee at caller)`
    CallSite {
        /// The place inside the function that was called.
        callee: Location,
        /// The call.
        caller: Location,
    },
    /// `fused<metadata>[locations]`
    Fused {
        /// The places that something came from.
        locations: &'a [Location],
        /// More about how they were fused.
        metadata: Option<Attribute>,
    },
}

impl LocationKind<'_> {
    fn keep(self) -> LocationKind<'static> {
        use LocationKind::*;
        match self {
            Unknown => Unknown,
            File { file, line, column } => File { file, line, column },
            FileRange { file, start, end } => FileRange { file, start, end },
            Name { name, child } => Name { name, child },
            CallSite { callee, caller } => CallSite { callee, caller },
            Fused { locations, metadata } => Fused { locations: keep(locations), metadata },
        }
    }
}

struct LocationFacts {
    nesting: Nesting,
    file_position: Option<(Name, u32, u32)>,
    /// The entry's index in `LOCATIONS`.
    index: OnceLock<usize>,
}

type LocationEntry = Entry<LocationKind<'static>, LocationFacts>;
internable!(LocationEntry);
static LOCATIONS: boxcar::Vec<&'static LocationEntry> = boxcar::Vec::new();

/// A file's name and its index in `FILES`.
type FileEntry = Entry<Name, OnceLock<usize>>;
internable!(FileEntry);
static FILES: boxcar::Vec<Name> = boxcar::Vec::new();

const COLUMN_BITS: u32 = 17;
const LINE_BITS: u32 = 27;
const FILE_BITS: u32 = 19;
const INLINE: u64 = 1 << (FILE_BITS + LINE_BITS + COLUMN_BITS);
const FIRST_INTERNED: u64 = 2;

/// Where a piece of IR came from. It prints as MLIR text.
//
// 1 is the unknown location. With the top bit set, the rest is a file's index, a line and a column. Anything else is
// `FIRST_INTERNED` plus an index in `LOCATIONS`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location(NonZeroU64);

/// Makes locations in one file without looking the file up each time.
#[derive(Clone, Copy, Debug)]
pub struct FileLocations {
    file: Name,
    index: u64,
}

impl FileLocations {
    /// The maker of locations in `file`.
    pub fn new(file: Name) -> Self {
        let make = || Entry { kind: file, facts: OnceLock::new() };
        let entry = Interned::find_or_make(hash_of(&file), |entry: &FileEntry| entry.kind == file, make);
        Self { file, index: *entry.facts.get_or_init(|| FILES.push(file)) as u64 }
    }

    /// `"file":line:column`
    #[inline]
    pub fn at(self, line: u32, column: u32) -> Location {
        if self.index >> FILE_BITS != 0 || line >> LINE_BITS != 0 || column >> COLUMN_BITS != 0 {
            return Location::intern(LocationKind::File { file: self.file, line, column });
        }
        Location::from_bits(INLINE | (self.index << LINE_BITS | u64::from(line)) << COLUMN_BITS | u64::from(column))
    }
}

impl Location {
    #[inline]
    fn from_bits(bits: u64) -> Self {
        NonZeroU64::new(bits).map_or(Self::unknown(), Self)
    }

    fn intern(kind: LocationKind<'_>) -> Self {
        let make = || {
            let (nesting, file_position) = (Nesting::of_location(&kind), first_file_position(kind));
            Entry { kind: kind.keep(), facts: LocationFacts { nesting, file_position, index: OnceLock::new() } }
        };
        let entry = Interned::find_or_make(hash_of(&kind), |entry: &LocationEntry| entry.kind == kind, make).get();
        Self::from_bits(FIRST_INTERNED + *entry.facts.index.get_or_init(|| LOCATIONS.push(entry)) as u64)
    }

    fn entry(self) -> Option<&'static LocationEntry> {
        let bits = self.0.get();
        (FIRST_INTERNED..INLINE).contains(&bits).then(|| LOCATIONS[(bits - FIRST_INTERNED) as usize])
    }

    pub(crate) fn nesting(self) -> Nesting {
        self.entry().map_or(Nesting::LEAF, |entry| entry.facts.nesting)
    }

    /// `loc(unknown)`
    #[inline]
    pub const fn unknown() -> Self {
        Self(NonZeroU64::MIN)
    }

    /// `"file":line:column`. For many locations in one file, [`FileLocations`] is faster.
    pub fn file(file: Name, line: u32, column: u32) -> Self {
        FileLocations::new(file).at(line, column)
    }

    /// The stretch of `file` between two pairs of line and column.
    pub fn file_range(file: Name, start: (u32, u32), end: (u32, u32)) -> Self {
        if start == end {
            return Self::file(file, start.0, start.1);
        }
        Self::intern(LocationKind::FileRange { file, start, end })
    }

    /// `"name"(child)`
    pub fn name(name: Name, child: Location) -> Self {
        Self::intern(LocationKind::Name { name, child })
    }

    /// `callsite(callee at caller)`
    pub fn call_site(callee: Location, caller: Location) -> Self {
        Self::intern(LocationKind::CallSite { callee, caller })
    }

    /// All of `locations` at once. Unknown and repeated ones are dropped, and fusions with the same metadata are
    /// flattened. A single location with no metadata stands for itself.
    pub fn fused(locations: &[Location], metadata: Option<Attribute>) -> Self {
        let mut parts = SmallVec::<[Location; 8]>::new();
        for &location in locations {
            match location.kind() {
                LocationKind::Fused { locations, metadata: inner } if inner == metadata => {
                    parts.extend_from_slice(locations);
                }
                LocationKind::Unknown => {}
                _ => parts.push(location),
            }
        }
        drop_repeats(&mut parts);
        if parts.is_empty() {
            parts.push(Self::unknown());
        }
        match (parts.as_slice(), metadata) {
            (&[only], None) => only,
            (locations, _) => Self::intern(LocationKind::Fused { locations, metadata }),
        }
    }

    /// What it is made of.
    #[inline]
    pub fn kind(self) -> LocationKind<'static> {
        let bits = self.0.get();
        if bits & INLINE == 0 {
            return self.entry().map_or(LocationKind::Unknown, |entry| entry.kind);
        }
        let field = |shift: u32, width: u32| (bits >> shift) as u32 & ((1 << width) - 1);
        LocationKind::File {
            file: FILES[field(LINE_BITS + COLUMN_BITS, FILE_BITS) as usize],
            line: field(COLUMN_BITS, LINE_BITS),
            column: field(0, COLUMN_BITS),
        }
    }

    /// Whether it is `loc(unknown)`.
    #[inline]
    pub fn is_unknown(self) -> bool {
        self == Self::unknown()
    }

    /// The first file, line and column inside it. A callee comes before its caller.
    pub fn file_position(self) -> Option<(Name, u32, u32)> {
        self.entry().map_or_else(|| first_file_position(self.kind()), |entry| entry.facts.file_position)
    }
}

impl Default for Location {
    fn default() -> Self {
        Self::unknown()
    }
}

fn first_file_position(kind: LocationKind<'_>) -> Option<(Name, u32, u32)> {
    match kind {
        LocationKind::Unknown => None,
        LocationKind::File { file, line, column } | LocationKind::FileRange { file, start: (line, column), .. } => {
            Some((file, line, column))
        }
        LocationKind::Name { child, .. } => child.file_position(),
        LocationKind::CallSite { callee, caller } => callee.file_position().or_else(|| caller.file_position()),
        LocationKind::Fused { locations, .. } => locations.iter().find_map(|location| location.file_position()),
    }
}

/// Keeps the first of each location. The usual pair needs no set.
fn drop_repeats(locations: &mut SmallVec<[Location; 8]>) {
    locations.dedup();
    if locations.len() > 2 {
        let mut seen = FxHashSet::default();
        locations.retain(|location| seen.insert(*location));
    }
}
