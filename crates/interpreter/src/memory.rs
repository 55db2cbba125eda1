//! Allocations whose lifetimes, bounds and unwritten bytes are tracked.

use std::ops::Range;

use rustc_hash::FxHashMap;
use terrace_interfaces::Scalar;
use terrace_ir::{Attribute, Location, Op, Type};

use crate::{Datum, FailureKind, Fault, Layout, Lifetime, MemRef, Outcome, ScalarType, Shaped, place_elements};

/// Allocations get addresses that are this far apart, and so are aligned to anything up to it.
const PAGE: u64 = 4096;
/// The bytes that an element takes if it is neither a number nor a vector of them.
const OBJECT_SIZE: usize = 8;

struct Allocation {
    address: u64,
    lifetime: Lifetime,
    created: Location,
    /// Its contents, or where it ended.
    contents: Result<Box<Contents>, Location>,
}

#[derive(Default)]
struct Contents {
    bytes: Vec<u8>,
    /// For each byte, whether it holds part of a number that is not poison.
    defined: Vec<bool>,
    /// Elements that are not numbers, by their first byte.
    objects: FxHashMap<usize, Datum>,
    is_constant: bool,
}

/// How the values of an element type are kept.
#[derive(Clone, Copy)]
enum Element {
    Scalar(ScalarType),
    Vector(ScalarType, &'static [i64], usize),
    Object,
}

impl Element {
    #[inline]
    fn of(ty: Type) -> Self {
        let vector = || {
            let count = ty.element_count().filter(|_| ty.is_vector() && !ty.is_scalable())?;
            Some(Self::Vector(ScalarType::of(ty.element_type()?)?, ty.shape()?, u32::try_from(count).ok()? as usize))
        };
        ScalarType::of(ty).map(Self::Scalar).or_else(vector).unwrap_or(Self::Object)
    }

    #[inline]
    fn size(self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, _, count) => scalar.size() * count,
            Self::Object => OBJECT_SIZE,
        }
    }
}

impl Contents {
    #[inline]
    fn read(&self, ty: ScalarType, start: usize) -> Scalar {
        if self.defined[start..start + ty.size()].contains(&false) {
            Scalar::Poison
        } else {
            ty.read(&self.bytes[start..])
        }
    }

    #[inline]
    fn write(&mut self, ty: ScalarType, start: usize, value: &Scalar) {
        ty.write(value, &mut self.bytes[start..]);
        self.defined[start..start + ty.size()].fill(!matches!(value, Scalar::Poison));
    }

    #[inline]
    fn range(&self, memref: &MemRef, position: i64, size: usize) -> Outcome<Range<usize>> {
        let start = position.checked_mul(size as i64).and_then(|bytes| bytes.checked_add(memref.origin));
        let range = start.and_then(|start| usize::try_from(start).ok()).map(|start| start..start + size);
        let outside = || Fault::undefined("is out of bounds: the view reaches outside its allocation");
        range.filter(|range| range.end <= self.bytes.len()).ok_or_else(outside)
    }
}

/// All that a program has allocated. Memory that was never written reads as poison.
pub struct Memory {
    allocations: Vec<Allocation>,
    scoped: Vec<usize>,
    globals: FxHashMap<Op, MemRef>,
    next_address: u64,
    room: usize,
}

impl Memory {
    pub(crate) fn new(room: usize) -> Self {
        Self { allocations: Vec::new(), scoped: Vec::new(), globals: FxHashMap::default(), next_address: PAGE, room }
    }

    pub(crate) fn has_room_for(&self, bytes: usize) -> bool {
        bytes <= self.room
    }

    /// Allocates memory for the elements of `layout`, on behalf of the op at `location`.
    pub fn allocate(
        &mut self,
        element: Type,
        layout: Layout,
        lifetime: Lifetime,
        location: Location,
    ) -> Outcome<MemRef> {
        let (before, after) = layout.allocation(Element::of(element).size()).map_err(Fault::undefined)?;
        let size = before.saturating_add(after);
        if !self.has_room_for(size) {
            return Err(Fault::new(FailureKind::LimitReached, format!("cannot allocate {size} bytes")));
        }
        let contents = Contents { bytes: vec![0; size], defined: vec![false; size], ..Contents::default() };
        let (allocation, address) = (self.allocations.len(), self.next_address);
        self.allocations.push(Allocation { address, lifetime, created: location, contents: Ok(Box::new(contents)) });
        self.next_address = (address + size as u64 + 1).next_multiple_of(PAGE);
        self.room -= size;
        if lifetime == Lifetime::Scoped {
            self.scoped.push(allocation);
        }
        Ok(MemRef { allocation, origin: before as i64, element, layout })
    }

    /// The memory of the global `symbol`, which `create` makes the first time.
    pub fn global(&mut self, symbol: Op, create: impl FnOnce(&mut Self) -> Outcome<MemRef>) -> Outcome<MemRef> {
        if !self.globals.contains_key(&symbol) {
            let memref = create(self)?;
            self.globals.insert(symbol, memref);
        }
        Ok(self.globals[&symbol].clone())
    }

    /// Fills all of a new allocation with `elements`, or else zeros. A constant one can't be written afterwards.
    pub fn initialize(&mut self, memref: &MemRef, elements: Option<Attribute>, is_constant: bool) -> Outcome {
        let (contents, size) = (self.contents_mut(memref)?, Element::of(memref.element).size());
        if let Some(elements) = elements {
            let origin = memref.origin as usize;
            place_elements(elements, &memref.layout, size, &mut contents.bytes, origin).map_err(Fault::unsupported)?;
        }
        contents.defined.fill(true);
        contents.is_constant = is_constant;
        Ok(())
    }

    /// Frees the allocation that `memref` views, on behalf of the op at `location`.
    pub fn free(&mut self, memref: &MemRef, location: Location) -> Outcome {
        let allocation = &self.allocations[memref.allocation];
        match (allocation.lifetime, &allocation.contents) {
            (Lifetime::Global, _) => Err(Fault::undefined("frees a global")),
            (Lifetime::Scoped, _) => {
                Err(Fault::undefined("frees stack memory").with_note(allocation.created, "allocated here"))
            }
            (_, &Err(freed)) => {
                Err(Fault::undefined("frees memory that was already freed").with_note(freed, "freed here"))
            }
            (_, Ok(_)) => {
                self.end(memref.allocation, location);
                Ok(())
            }
        }
    }

    fn end(&mut self, allocation: usize, location: Location) {
        let contents = std::mem::replace(&mut self.allocations[allocation].contents, Err(location));
        self.room += contents.map_or(0, |contents| contents.bytes.len());
    }

    pub(crate) fn enter_scope(&self) -> usize {
        self.scoped.len()
    }

    pub(crate) fn leave_scope(&mut self, mark: usize, location: Location) {
        self.scoped.split_off(mark).into_iter().for_each(|allocation| self.end(allocation, location));
    }

    /// Where each allocation was made that the program has yet to free.
    pub fn leaks(&self) -> impl Iterator<Item = Location> {
        let is_leaked =
            |allocation: &&Allocation| allocation.lifetime == Lifetime::Manual && allocation.contents.is_ok();
        self.allocations.iter().filter(is_leaked).map(|allocation| allocation.created)
    }

    /// The address that the positions of `memref` count from. It is the same in every run.
    pub fn address(&self, memref: &MemRef) -> u64 {
        self.allocations[memref.allocation].address.wrapping_add_signed(memref.origin)
    }

    /// The bytes from `address` up to a zero.
    pub(crate) fn string_at(&self, address: u64) -> Option<Vec<u8>> {
        let allocation = self.allocations[..self.allocations.partition_point(|one| one.address <= address)].last()?;
        let bytes = allocation.contents.as_ref().ok()?.bytes.get((address - allocation.address) as usize..)?;
        Some(std::ffi::CStr::from_bytes_until_nul(bytes).ok()?.to_bytes().into())
    }

    #[inline]
    fn contents(&self, memref: &MemRef) -> Outcome<&Contents> {
        let allocation = &self.allocations[memref.allocation];
        allocation.contents.as_deref().map_err(|&ended| dangling(allocation.lifetime, ended))
    }

    #[inline]
    fn contents_mut(&mut self, memref: &MemRef) -> Outcome<&mut Contents> {
        let allocation = &mut self.allocations[memref.allocation];
        match &mut allocation.contents {
            Ok(contents) if contents.is_constant => Err(Fault::undefined("writes to a constant global")),
            Ok(contents) => Ok(contents),
            Err(ended) => Err(dangling(allocation.lifetime, *ended)),
        }
    }

    /// The element at a position of `memref`.
    #[inline]
    pub fn load(&self, memref: &MemRef, position: i64) -> Outcome<Datum> {
        let (contents, element) = (self.contents(memref)?, Element::of(memref.element));
        let range = contents.range(memref, position, element.size())?;
        Ok(match element {
            Element::Scalar(ty) => contents.read(ty, range.start).into(),
            Element::Vector(ty, shape, _) => {
                Shaped::new(shape, range.step_by(ty.size()).map(|start| contents.read(ty, start)).collect())?.into()
            }
            Element::Object => contents.objects.get(&range.start).cloned().unwrap_or(Datum::POISON),
        })
    }

    /// Sets the element at a position of `memref`.
    #[inline]
    pub fn store(&mut self, memref: &MemRef, position: i64, value: &Datum) -> Outcome {
        let (contents, element) = (self.contents_mut(memref)?, Element::of(memref.element));
        let range = contents.range(memref, position, element.size())?;
        match (element, value) {
            (Element::Scalar(ty), Datum::Scalar(scalar)) => contents.write(ty, range.start, scalar),
            (Element::Vector(ty, ..), Datum::Shaped(vector)) => {
                range.step_by(ty.size()).zip(vector.elements()).for_each(|(start, one)| contents.write(ty, start, one));
            }
            _ => {
                contents.objects.insert(range.start, value.clone());
                contents.defined[range].fill(false);
            }
        }
        Ok(())
    }

    /// Copies the elements of `source` to `target`, which has the same shape.
    pub fn copy(&mut self, source: &MemRef, target: &MemRef) -> Outcome {
        let (from, to) = (source.layout(), target.layout());
        if from.sizes != to.sizes {
            return Err(Fault::undefined(format!(
                "copies a memref of shape {:?} to one of shape {:?}",
                from.sizes, to.sizes
            )));
        }
        from.positions()
            .zip(to.positions())
            .try_for_each(|(from, to)| self.store(target, to, &self.load(source, from)?))
    }

    /// The elements of a memref of numbers.
    pub fn elements(&self, memref: &MemRef) -> Outcome<Shaped> {
        Shaped::element_count(&memref.layout.sizes)?;
        let elements = memref.layout.positions().map(|position| self.load(memref, position)?.into_element());
        Shaped::new(&memref.layout.sizes, elements.collect::<Outcome<_>>()?)
    }
}

#[cold]
fn dangling(lifetime: Lifetime, ended: Location) -> Fault {
    match lifetime {
        Lifetime::Scoped => {
            Fault::undefined("uses stack memory whose scope has ended").with_note(ended, "this was its scope")
        }
        _ => Fault::undefined("uses memory that was freed").with_note(ended, "freed here"),
    }
}
