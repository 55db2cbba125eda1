//! Visiting and replacing the parts of types, attributes and locations.

use smallvec::SmallVec;

use crate::{Attribute, AttributeKind, Dictionary, Location, LocationKind, Type, TypeKind};

/// A direct part of a type, an attribute or a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Child {
    /// A type.
    Type(Type),
    /// An attribute.
    Attribute(Attribute),
    /// A location.
    Location(Location),
}

impl Child {
    /// Visits its own direct parts, in the order in which they print.
    pub fn for_each_child(self, mut visit: impl FnMut(Child)) {
        match self {
            Self::Type(ty) => type_children(ty.kind(), &mut visit),
            Self::Attribute(attr) => attribute_children(attr.kind(), &mut visit),
            Self::Location(location) => location_children(&location.kind(), &mut visit),
        }
    }

    fn nesting(self) -> Nesting {
        match self {
            Self::Type(ty) => ty.nesting(),
            Self::Attribute(attr) => attr.nesting(),
            Self::Location(location) => location.nesting(),
        }
    }
}

/// Says what each direct part becomes. To go deeper, a method calls `replace_children` on its argument.
pub trait Replacer {
    /// What `ty` becomes.
    fn ty(&mut self, ty: Type) -> Type {
        ty
    }

    /// What `attr` becomes.
    fn attr(&mut self, attr: Attribute) -> Attribute {
        attr
    }

    /// What `location` becomes.
    fn location(&mut self, location: Location) -> Location {
        location
    }
}

/// What is known about everything inside a type, an attribute or a location.
#[derive(Clone, Copy)]
pub(crate) struct Nesting {
    depth: u32,
    has_symbol_ref: bool,
}

impl Nesting {
    pub(crate) const LEAF: Self = Self { depth: 1, has_symbol_ref: false };

    pub(crate) fn of_type(kind: &TypeKind<'_>) -> Self {
        Self::above(|visit| type_children(kind, visit))
    }

    pub(crate) fn of_attribute(kind: &AttributeKind<'_>) -> Self {
        let mut nesting = Self::above(|visit| attribute_children(kind, visit));
        nesting.has_symbol_ref |= matches!(kind, AttributeKind::SymbolRef(_));
        nesting
    }

    pub(crate) fn of_location(kind: &LocationKind<'_>) -> Self {
        Self::above(|visit| location_children(kind, visit))
    }

    fn above(children: impl FnOnce(&mut dyn FnMut(Child))) -> Self {
        let mut nesting = Self::LEAF;
        children(&mut |child| {
            let inner = child.nesting();
            nesting.depth = nesting.depth.max(inner.depth.saturating_add(1));
            nesting.has_symbol_ref |= inner.has_symbol_ref;
        });
        nesting
    }
}

fn type_children(kind: &TypeKind<'_>, visit: &mut dyn FnMut(Child)) {
    use TypeKind::*;
    let mut parts = |types: &[Type], attrs: &[Attribute]| {
        types.iter().for_each(|&ty| visit(Child::Type(ty)));
        attrs.iter().for_each(|&attr| visit(Child::Attribute(attr)));
    };
    match *kind {
        Index | None | Integer { .. } | Float(_) | Opaque { .. } => {}
        Complex(element) | UnrankedTensor { element } | Vector { element, .. } => parts(&[element], &[]),
        Tuple(types) => parts(types, &[]),
        Function { inputs, results } => {
            parts(inputs, &[]);
            parts(results, &[]);
        }
        Tensor { element, encoding: attr, .. } | UnrankedMemRef { element, space: attr } => {
            parts(&[element], attr.as_slice());
        }
        MemRef { element, layout, space, .. } => {
            parts(&[element], layout.as_slice());
            parts(&[], space.as_slice());
        }
        Dialect { parameters, .. } => parts(&[], parameters),
    }
}

fn attribute_children(kind: &AttributeKind<'_>, visit: &mut dyn FnMut(Child)) {
    use AttributeKind::*;
    match *kind {
        Unit | SymbolRef(_) | AffineMap(_) | IntegerSet(_) | Strided { .. } => {}
        Integer { ty, .. } | Float { ty, .. } | Type(ty) | Sparse { ty, .. } | DenseResource { ty, .. } => {
            visit(Child::Type(ty));
        }
        String { ty, .. } | Bytes { ty, .. } | Opaque { ty, .. } => ty.into_iter().map(Child::Type).for_each(visit),
        Array(items) | Dialect { parameters: items, .. } => items.iter().copied().map(Child::Attribute).for_each(visit),
        Dictionary(dictionary) => dictionary.entries().iter().for_each(|entry| visit(Child::Attribute(entry.1))),
        DenseArray(array) => visit(Child::Type(array.element_type())),
        Dense(elements) => visit(Child::Type(elements.ty())),
        Distinct { referenced, .. } => visit(Child::Attribute(referenced)),
        Location(location) => visit(Child::Location(location)),
    }
}

fn location_children(kind: &LocationKind<'_>, visit: &mut dyn FnMut(Child)) {
    match *kind {
        LocationKind::Unknown | LocationKind::File { .. } | LocationKind::FileRange { .. } => {}
        LocationKind::Name { child, .. } => visit(Child::Location(child)),
        LocationKind::CallSite { callee, caller } => [callee, caller].into_iter().map(Child::Location).for_each(visit),
        LocationKind::Fused { locations, metadata } => {
            let locations = locations.iter().copied().map(Child::Location);
            metadata.map(Child::Attribute).into_iter().chain(locations).for_each(visit);
        }
    }
}

/// Gives each handle the queries that all three share.
macro_rules! nested {
    ($($handle:ident),*) => {$(
        impl $handle {
            /// Visits its direct parts, in the order in which they print.
            pub fn for_each_child(self, visit: impl FnMut(Child)) {
                Child::$handle(self).for_each_child(visit);
            }

            /// How deep its parts nest: 1 if it has none. It takes constant time.
            pub fn depth(self) -> u32 {
                self.nesting().depth
            }

            /// Whether it is or holds a symbol reference, at any depth. It takes constant time.
            pub fn contains_symbol_ref(self) -> bool {
                self.nesting().has_symbol_ref
            }
        }
    )*};
}

nested!(Type, Attribute, Location);

fn replace_each<T: Copy>(items: &[T], replace: impl FnMut(T) -> T) -> SmallVec<[T; 8]> {
    items.iter().copied().map(replace).collect()
}

impl Type {
    /// The same kind of type, with each direct part replaced.
    pub fn replace_children(self, new: &mut dyn Replacer) -> Type {
        use TypeKind::*;
        match *self.kind() {
            Index | None | Integer { .. } | Float(_) | Opaque { .. } => self,
            Complex(element) => Self::complex(new.ty(element)),
            Tuple(types) => Self::tuple(&replace_each(types, |ty| new.ty(ty))),
            Function { inputs, results } => {
                Self::function(&replace_each(inputs, |ty| new.ty(ty)), &replace_each(results, |ty| new.ty(ty)))
            }
            Tensor { shape, element, encoding } => {
                Self::tensor_with_encoding(shape, new.ty(element), encoding.map(|attr| new.attr(attr)))
            }
            UnrankedTensor { element } | Vector { element, .. } => self.with_element_type(new.ty(element)),
            MemRef { shape, element, layout, space } => {
                let element = new.ty(element);
                Self::memref_with(shape, element, layout.map(|attr| new.attr(attr)), space.map(|attr| new.attr(attr)))
            }
            UnrankedMemRef { element, space } => {
                Self::unranked_memref(new.ty(element), space.map(|attr| new.attr(attr)))
            }
            Dialect { def, parameters } => Self::dialect(def, &replace_each(parameters, |attr| new.attr(attr))),
        }
    }
}

impl Attribute {
    /// The same kind of attribute, with each direct part replaced. Numbers and elements keep their types, since those
    /// say how to read their bits.
    pub fn replace_children(self, new: &mut dyn Replacer) -> Attribute {
        use AttributeKind as Kind;
        match *self.kind() {
            Kind::String { value, ty: Some(ty) } => Self::typed_string(value.as_bytes(), Some(new.ty(ty))),
            Kind::Bytes { value, ty: Some(ty) } => Self::typed_string(value, Some(new.ty(ty))),
            Kind::Opaque { dialect, text, ty: Some(ty) } => Self::opaque(dialect, text, Some(new.ty(ty))),
            Kind::Type(ty) => new.ty(ty).into(),
            Kind::Array(items) => Self::array(&replace_each(items, |attr| new.attr(attr))),
            Kind::Dictionary(dictionary) => {
                Dictionary::new(dictionary.entries().iter().map(|&(name, attr)| (name, new.attr(attr)))).into()
            }
            Kind::Distinct { id, referenced } => Self::intern(Kind::Distinct { id, referenced: new.attr(referenced) }),
            Kind::Location(location) => new.location(location).into(),
            Kind::Dialect { def, parameters } => Self::dialect(def, &replace_each(parameters, |attr| new.attr(attr))),
            _ => self,
        }
    }
}

impl Location {
    /// The location with each direct part replaced.
    pub fn replace_children(self, new: &mut dyn Replacer) -> Location {
        match self.kind() {
            LocationKind::Unknown | LocationKind::File { .. } | LocationKind::FileRange { .. } => self,
            LocationKind::Name { name, child } => Self::name(name, new.location(child)),
            LocationKind::CallSite { callee, caller } => Self::call_site(new.location(callee), new.location(caller)),
            LocationKind::Fused { locations, metadata } => {
                let metadata = metadata.map(|attr| new.attr(attr));
                Self::fused(&replace_each(locations, |location| new.location(location)), metadata)
            }
        }
    }
}
