//! How large and how aligned types are on the target that a module describes.

use terrace_ir::{Attribute, Ir, List, Op, Type, interface};

/// An attribute that lists facts about the target. On an op, it holds for all that is inside.
pub trait DataLayoutSpec: Send + Sync {
    /// Each key, which is a type or a string, with its value.
    fn entries(&self, spec: Attribute) -> List<(Attribute, Attribute)>;
}
interface!(DataLayoutSpec);

/// A dialect's type that takes up memory.
pub trait DataLayoutType: Send + Sync {
    /// How many bits a value has.
    fn size_in_bits(&self, ty: Type, layout: &DataLayout) -> Option<u64>;

    /// The bytes to which its address must be aligned.
    fn abi_alignment(&self, ty: Type, layout: &DataLayout) -> Option<u64>;
}
interface!(DataLayoutType);

/// The layout in force at an op: what the ops around it specify, the innermost first, and else upstream's defaults.
pub struct DataLayout<'a> {
    ir: &'a Ir,
    entries: Vec<(Attribute, Attribute)>,
}

impl<'a> DataLayout<'a> {
    /// The layout inside `op`.
    pub fn of(ir: &'a Ir, op: Op) -> Self {
        let attributes = op.self_and_ancestors(ir).flat_map(|scope| scope.discardable(ir).entries());
        let specs = attributes
            .filter_map(|&(_, spec)| Some(ir.context().attribute_interface::<dyn DataLayoutSpec>(spec)?.entries(spec)));
        Self { ir, entries: specs.flatten().collect() }
    }

    /// The value for a key, which is a string or a type.
    pub fn entry(&self, key: Attribute) -> Option<Attribute> {
        self.entries.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    /// Whether the most significant byte comes first.
    pub fn is_big_endian(&self) -> bool {
        self.entry(Attribute::string("dlti.endianness")).and_then(Attribute::as_str) == Some("big")
    }

    /// How many bits an `index` has.
    pub fn index_width(&self) -> u32 {
        self.entry(Attribute::of_type(Type::index())).and_then(|width| width.as_i64()?.try_into().ok()).unwrap_or(64)
    }

    /// How many bits a value of `ty` has, if it has a layout. The innermost size of a vector is padded to a power of 2.
    pub fn size_in_bits(&self, ty: Type) -> Option<u64> {
        if let Some(model) = self.ir.context().type_interface::<dyn DataLayoutType>(ty) {
            model.size_in_bits(ty, self)
        } else if let Some(part) = ty.complex_element() {
            let bits = self.size_in_bits(part)?;
            Some(bits.next_multiple_of(8 * self.preferred_alignment(part)?) + bits)
        } else if ty.is_vector() && !ty.is_scalable() {
            let innermost = ty.shape()?.last().map_or(1, |&size| size as u64);
            let padded = (ty.element_count()? / innermost).checked_mul(innermost.checked_next_power_of_two()?)?;
            padded.checked_mul(8 * self.size(ty.element_type()?)?)
        } else {
            if ty.is_index() { Some(self.index_width()) } else { ty.bit_width() }.map(u64::from)
        }
    }

    /// How many bytes a value of `ty` takes.
    pub fn size(&self, ty: Type) -> Option<u64> {
        self.size_in_bits(ty).map(|bits| bits.div_ceil(8))
    }

    /// The bytes to which the address of a `ty` must be aligned.
    pub fn abi_alignment(&self, ty: Type) -> Option<u64> {
        self.alignment(ty, false)
    }

    /// The bytes to which the address of a `ty` is best aligned.
    pub fn preferred_alignment(&self, ty: Type) -> Option<u64> {
        self.alignment(ty, true)
    }

    fn alignment(&self, ty: Type, is_preferred: bool) -> Option<u64> {
        if let Some(model) = self.ir.context().type_interface::<dyn DataLayoutType>(ty) {
            return model.abi_alignment(ty, self);
        }
        if let Some(part) = ty.complex_element().or_else(|| ty.is_index().then(|| Type::int(self.index_width()))) {
            return self.alignment(part, is_preferred);
        }
        let Some(bits) = self.alignment_entry(ty).and_then(Attribute::as_dense) else {
            let is_wide_integer = !is_preferred && ty.int_width().is_some_and(|width| width >= 64);
            return if is_wide_integer { Some(4) } else { self.size(ty)?.checked_next_power_of_two() };
        };
        let position = if is_preferred { bits.len().checked_sub(1)? } else { 0 };
        Some((bits.ints()?.nth(position)?.to_u64()? / 8).max(1))
    }

    /// An integer without an entry of its own takes that of the next wider one, or else of the widest.
    fn alignment_entry(&self, ty: Type) -> Option<Attribute> {
        let Some(width) = ty.int_width() else { return self.entry(Attribute::of_type(ty)) };
        let integers = self.entries.iter().filter_map(|&(key, value)| Some((key.as_type()?.int_width()?, value)));
        integers.min_by_key(|&(other, _)| (other < width, other.abs_diff(width))).map(|entry| entry.1)
    }
}
