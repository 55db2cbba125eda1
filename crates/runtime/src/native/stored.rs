//! A loaded program as bytes: the data of its globals, a description of all else, and a trailer.

use std::io::{self, Write};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Global, Image, Instance, SharedBytes};
use crate::Buffer;

/// What the address of a stored program must be a multiple of.
pub const STORED_ALIGNMENT: usize = 4096;
const DATA_ALIGNMENT: usize = 64;
/// The length of the description, and its checksum.
const TRAILER_SIZE: usize = 8 + 4;

/// What an error needs to know of an op.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredSite {
    /// The op's name.
    pub name: String,
    /// Its file, line and column.
    pub place: Option<(String, u32, u32)>,
}

/// What is stored beside an image.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notes {
    /// The entry function.
    pub entry: StoredSite,
    /// The op that asks for each service.
    pub sites: Vec<StoredSite>,
    /// The bytecode of the ops that have only reference semantics. It is empty if there are none.
    pub reference_ops: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
enum StoredGlobal {
    Zeros { size: usize, alignment: usize },
    Variable { data: Range<usize>, alignment: usize },
    Constant(Range<usize>),
}

impl Instance {
    /// Writes all that [`restore`] needs, with the globals as they are now. No global may hold an address.
    pub fn save(&self, notes: &Notes, includes_code: bool, out: &mut dyn Write) -> io::Result<()> {
        let (mut globals, mut end) = (Vec::new(), 0usize);
        let mut write = |bytes: &[u8], alignment: usize| {
            let start = end.next_multiple_of(alignment.clamp(DATA_ALIGNMENT, STORED_ALIGNMENT));
            out.write_all(&[0; STORED_ALIGNMENT][..start - end])?;
            end = start + bytes.len();
            out.write_all(bytes).map(|()| start..end)
        };
        for (number, global) in self.image().globals.iter().enumerate() {
            let bytes = self.variable(number).unwrap_or_default();
            globals.push(match *global {
                Global::Constant(ref bytes) => StoredGlobal::Constant(write((**bytes).as_ref(), 1)?),
                Global::Variable { size, alignment, .. } if bytes.iter().all(|&byte| byte == 0) => {
                    StoredGlobal::Zeros { size, alignment }
                }
                Global::Variable { alignment, .. } => {
                    StoredGlobal::Variable { data: write(bytes, alignment)?, alignment }
                }
            });
        }
        let code = if includes_code { &self.image().code[..] } else { &[] };
        let description = postcard::to_stdvec(&(self.image(), code, globals, notes)).map_err(io::Error::other)?;
        let trailer = [&(description.len() as u64).to_le_bytes()[..], &crc32fast::hash(&description).to_le_bytes()];
        out.write_all(&description).and_then(|()| out.write_all(&trailer.concat()))
    }
}

/// Reads what [`Instance::save`] wrote, unless it is damaged. The data of globals is not looked at: `share` gives a
/// range of `bytes` for a constant, and `map` may give one that can be written without changing them.
pub fn restore(
    bytes: &[u8],
    share: &dyn Fn(Range<usize>) -> SharedBytes,
    map: &dyn Fn(Range<usize>) -> Option<Buffer>,
) -> Option<(Image, Notes)> {
    let (rest, trailer) = bytes.split_last_chunk::<TRAILER_SIZE>()?;
    let length = usize::try_from(u64::from_le_bytes(*trailer.first_chunk()?)).ok()?;
    let (data, description) = rest.split_at(rest.len().checked_sub(length)?);
    if crc32fast::hash(description).to_le_bytes() != *trailer.last_chunk()? {
        return None;
    }
    let (image, code, globals, notes): (Image, &[u8], Vec<StoredGlobal>, Notes) =
        postcard::from_bytes(description).ok()?;
    let place = |global: StoredGlobal| match global {
        StoredGlobal::Zeros { size, alignment } => Some(Global::Variable { size, alignment, contents: None }),
        StoredGlobal::Constant(range) => data.get(range.clone()).map(|_| Global::Constant(share(range))),
        StoredGlobal::Variable { data: range, alignment } => {
            let stored = data.get(range.clone())?;
            let mapped = (stored.len() >= STORED_ALIGNMENT && alignment <= STORED_ALIGNMENT).then(|| map(range));
            let contents = mapped.flatten().or_else(|| {
                let mut copy = Buffer::zeroed(stored.len(), alignment).ok()?;
                copy.copy_from_slice(stored);
                Some(copy)
            });
            Some(Global::Variable { size: stored.len(), alignment, contents: Some(contents?) })
        }
    };
    Some((Image { code: code.into(), globals: globals.into_iter().map(place).collect::<Option<_>>()?, ..image }, notes))
}
