//! Writing the builtin dialect's types, attributes and locations.

use terrace_ir::{AffineMap, Attribute, AttributeKind, DenseElements, Location, LocationKind, Type, TypeKind};

use super::Encoder;
use crate::format::{FLOAT_CODES, SIGNEDNESSES, attribute_code};

impl Encoder<'_> {
    /// Returns false if the type has no encoding.
    pub(super) fn builtin_type(&mut self, ty: Type) -> bool {
        use crate::format::type_code::*;
        match *ty.kind() {
            TypeKind::Index => self.varint(INDEX),
            TypeKind::None => self.varint(NONE),
            TypeKind::Integer { width, signedness } => {
                let low_bits = SIGNEDNESSES.iter().take_while(|&&other| other != signedness).count();
                self.code(INTEGER).varint(u64::from(width) << 2 | low_bits as u64);
            }
            TypeKind::Float(format) => match FLOAT_CODES.iter().find(|float| float.1 == format) {
                Some(&(code, _)) => self.varint(code),
                None => return false,
            },
            TypeKind::Complex(part) => self.code(COMPLEX).ty(part),
            TypeKind::Tuple(types) => self.code(TUPLE).list(types, Self::ty),
            TypeKind::Function { inputs, results } => {
                self.code(FUNCTION).list(inputs, Self::ty);
                self.list(results, Self::ty);
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.code_with(encoding, TENSOR_WITH_ENCODING, TENSOR).shape(shape, element);
            }
            TypeKind::UnrankedTensor { element } => self.code(UNRANKED_TENSOR).ty(element),
            TypeKind::MemRef { shape, element, layout, space } => {
                self.code_with(space, MEMREF_IN_SPACE, MEMREF).shape(shape, element);
                self.attribute(
                    layout.unwrap_or_else(|| Attribute::affine_map(AffineMap::identity(shape.len() as u32))),
                );
            }
            TypeKind::UnrankedMemRef { element, space } => {
                self.code_with(space, UNRANKED_MEMREF_IN_SPACE, UNRANKED_MEMREF).ty(element);
            }
            TypeKind::Vector { shape, scalable, element } if ty.is_scalable() => {
                self.code(SCALABLE_VECTOR).list(scalable, Self::bool);
                self.shape(shape, element);
            }
            TypeKind::Vector { shape, element, .. } => self.code(VECTOR).shape(shape, element),
            _ => return false,
        }
        true
    }

    /// Returns false if the attribute has no encoding.
    pub(super) fn builtin_attribute(&mut self, attribute: Attribute) -> bool {
        use attribute_code::*;
        match *attribute.kind() {
            AttributeKind::Unit => self.varint(UNIT),
            AttributeKind::Integer { ty, value } => self.typed(INTEGER, ty).integer(value),
            AttributeKind::Float { ty, value } => self.typed(FLOAT, ty).float(*value),
            AttributeKind::String { value, ty } => self.string_attribute(value.as_bytes(), ty),
            AttributeKind::Bytes { value, ty } => self.string_attribute(value, ty),
            AttributeKind::Type(ty) => self.code(TYPE).ty(ty),
            AttributeKind::Array(items) => self.code(ARRAY).list(items, Self::attribute),
            AttributeKind::Dictionary(dictionary) => self.code(DICTIONARY).list(dictionary.entries(), |this, entry| {
                this.name(entry.0);
                this.attribute(entry.1);
            }),
            AttributeKind::SymbolRef(&[name]) => self.code(FLAT_SYMBOL_REF).name(name),
            AttributeKind::SymbolRef([root, nested @ ..]) => {
                self.code(SYMBOL_REF).name(*root);
                self.list(nested, |this, name| this.attribute(Attribute::symbol_ref(name)));
            }
            AttributeKind::DenseArray(array) => {
                let bytes = array.bytes();
                self.typed(DENSE_ARRAY, array.element_type()).out.count(array.len());
                self.out.count(bytes.len());
                self.out.bytes(&bytes);
            }
            AttributeKind::Dense(elements) if elements.holds_strings() => self.dense_strings(elements),
            AttributeKind::Dense(elements) => self.typed(DENSE_NUMBERS, elements.ty()).blob(elements.packed_bytes()),
            AttributeKind::Sparse { ty, indices, values } => {
                self.typed(SPARSE, ty).attribute(indices.into());
                self.attribute(values.into());
            }
            AttributeKind::DenseResource { ty, resource } => {
                let number = self.resources.number(resource);
                self.typed(DENSE_RESOURCE, ty).out.count(number);
            }
            AttributeKind::Distinct { referenced, .. } => self.code(DISTINCT).attribute(referenced),
            _ => return false,
        }
        true
    }

    pub(super) fn builtin_location(&mut self, location: Location) {
        use attribute_code::*;
        match location.kind() {
            LocationKind::Unknown => self.varint(UNKNOWN),
            LocationKind::File { file, line, column } => {
                self.code(FILE).name(file);
                self.varint(line.into());
                self.varint(column.into());
            }
            LocationKind::FileRange { file, start, end } => {
                let numbers: &[u32] =
                    if start.0 == end.0 { &[start.0, start.1, end.1] } else { &[start.0, start.1, end.0, end.1] };
                self.code(FILE_RANGE).name(file);
                self.list(numbers, |this, number| this.varint(number.into()));
            }
            LocationKind::Name { name, child } => {
                self.code(NAME).name(name);
                self.location(child);
            }
            LocationKind::CallSite { callee, caller } => {
                self.code(CALL_SITE).location(callee);
                self.location(caller);
            }
            LocationKind::Fused { locations, metadata } => {
                self.code(if metadata.is_some() { FUSED_WITH_METADATA } else { FUSED }).list(locations, Self::location);
                metadata.into_iter().for_each(|metadata| self.attribute(metadata));
            }
            kind => unreachable!("{kind:?} has no encoding"),
        }
    }

    fn code(&mut self, code: u64) -> &mut Self {
        self.varint(code);
        self
    }

    /// One code and `attribute` if there is that, and else another code.
    fn code_with(&mut self, attribute: Option<Attribute>, with: u64, without: u64) -> &mut Self {
        match attribute {
            Some(attribute) => self.code(with).attribute(attribute),
            None => self.varint(without),
        }
        self
    }

    fn typed(&mut self, code: u64, ty: Type) -> &mut Self {
        self.code(code).ty(ty);
        self
    }

    fn shape(&mut self, shape: &[i64], element: Type) {
        self.list(shape, Self::signed_varint);
        self.ty(element);
    }

    fn string_attribute(&mut self, value: &[u8], ty: Option<Type>) {
        self.code(if ty.is_some() { attribute_code::TYPED_STRING } else { attribute_code::STRING }).string(value);
        ty.into_iter().for_each(|ty| self.ty(ty));
    }

    fn dense_strings(&mut self, elements: DenseElements) {
        self.typed(attribute_code::DENSE_STRINGS, elements.ty()).varint(elements.is_splat().into());
        match elements.splat_value() {
            Some(value) => self.string(value.as_bytes().unwrap_or_default()),
            None => elements.iter().for_each(|value| self.string(value.as_bytes().unwrap_or_default())),
        }
    }
}
