//! Reading the builtin dialect's types, attributes and locations.

use terrace_ir::{Attribute, Child, DenseElements, Dictionary, FileLocations, Location, LocationKind, Name, Type};

use super::Decoder;
use crate::Result;
use crate::format::{FLOAT_CODES, LATER_FLOAT_CODES, SIGNEDNESSES};

impl Decoder<'_> {
    /// `None` if the code is unknown.
    pub(super) fn builtin_type(&mut self) -> Result<Option<Type>> {
        use crate::format::type_code::*;
        let code = self.varint()?;
        let has_extra = matches!(code, MEMREF_IN_SPACE | UNRANKED_MEMREF_IN_SPACE | TENSOR_WITH_ENCODING);
        let extra = has_extra.then(|| self.attribute()).transpose()?;
        Ok(Some(match code {
            INTEGER => {
                let packed: u32 = self.narrow_varint()?;
                Type::integer(packed >> 2, *self.cursor.pick(&SIGNEDNESSES, u64::from(packed & 3), "signedness")?)
            }
            INDEX => Type::index(),
            NONE => Type::none(),
            COMPLEX => Type::complex(self.ty()?),
            TUPLE => Type::tuple(&self.list(Self::ty)?),
            FUNCTION => Type::function(&self.list(Self::ty)?, &self.list(Self::ty)?),
            MEMREF | MEMREF_IN_SPACE => {
                Type::memref_with(&self.list(Self::signed_varint)?, self.ty()?, Some(self.attribute()?), extra)
            }
            UNRANKED_MEMREF | UNRANKED_MEMREF_IN_SPACE => Type::unranked_memref(self.ty()?, extra),
            TENSOR | TENSOR_WITH_ENCODING => {
                Type::tensor_with_encoding(&self.list(Self::signed_varint)?, self.ty()?, extra)
            }
            UNRANKED_TENSOR => Type::unranked_tensor(self.ty()?),
            VECTOR => Type::vector(&self.list(Self::signed_varint)?, self.ty()?),
            SCALABLE_VECTOR => {
                let scalable = self.list(Self::bool)?;
                Type::scalable_vector(&self.list(Self::signed_varint)?, &scalable, self.ty()?)
            }
            _ => {
                let known = FLOAT_CODES.iter().chain(&LATER_FLOAT_CODES).find(|float| float.0 == code);
                return Ok(known.map(|float| Type::float(float.1)));
            }
        }))
    }

    /// An attribute or a location; `None` if the code is unknown.
    pub(super) fn builtin_attribute(&mut self) -> Result<Option<Child>> {
        use crate::format::attribute_code::*;
        Ok(Some(Child::Location(match self.varint()? {
            FILE => self.file_location()?,
            FILE_RANGE => self.file_range()?,
            UNKNOWN => Location::unknown(),
            NAME => Location::name(self.name()?, self.location()?),
            CALL_SITE => Location::call_site(self.location()?, self.location()?),
            code @ (FUSED | FUSED_WITH_METADATA) => self.fused_location(code == FUSED_WITH_METADATA)?,
            code => return Ok(self.builtin_value(code)?.map(Child::Attribute)),
        })))
    }

    fn builtin_value(&mut self, code: u64) -> Result<Option<Attribute>> {
        use crate::format::attribute_code::*;
        Ok(Some(match code {
            UNIT => Attribute::unit(),
            TYPE => Attribute::of_type(self.ty()?),
            STRING => Attribute::bytes(self.string()?),
            TYPED_STRING => Attribute::typed_string(self.string()?, Some(self.ty()?)),
            ARRAY => Attribute::array(&self.list(Self::attribute)?),
            DICTIONARY => Dictionary::new(self.list(|this| Ok((this.name()?, this.attribute()?)))?).into(),
            FLAT_SYMBOL_REF => Attribute::symbol_ref(self.name()?),
            SYMBOL_REF => self.nested_symbol_ref()?,
            INTEGER | FLOAT => self.number(code == FLOAT)?,
            DENSE_ARRAY => self.dense_array()?,
            DENSE_NUMBERS => self.ty().and_then(|ty| self.dense_numbers(ty))?.into(),
            DENSE_STRINGS => self.dense_strings()?.into(),
            DENSE_RESOURCE => {
                let (ty, resource) = (self.ty()?, self.cursor.one_of(&self.file.resources, "resource")?);
                Attribute::dense_resource(ty, resource.ok_or_else(|| self.error("this resource is not builtin"))?)
            }
            SPARSE => Attribute::sparse(self.ty()?, self.dense_part()?, self.dense_part()?),
            DISTINCT => Attribute::distinct(self.attribute()?),
            _ => return Ok(None),
        }))
    }

    fn file_location(&mut self) -> Result<Location> {
        let file = self.name()?;
        let (line, column) = (self.narrow_varint()?, self.narrow_varint()?);
        let latest = &mut self.entries.latest_file;
        latest.take_if(|latest| latest.0 != file);
        Ok(latest.get_or_insert_with(|| (file, FileLocations::new(file))).1.at(line, column))
    }

    fn file_range(&mut self) -> Result<Location> {
        let file = self.name()?;
        Ok(match *self.list(Self::narrow_varint::<u32>)? {
            [] => Location::file(file, 0, 0),
            [line] => Location::file(file, line, 0),
            [line, column] => Location::file(file, line, column),
            [line, column, end_column] => Location::file_range(file, (line, column), (line, end_column)),
            [line, column, end_line, end_column] => Location::file_range(file, (line, column), (end_line, end_column)),
            _ => return Err(self.error("a range of a file has at most four numbers")),
        })
    }

    fn fused_location(&mut self, has_metadata: bool) -> Result<Location> {
        let parts = self.list(Self::location)?;
        for part in &parts {
            // Nested fusions are flattened, which copies their parts.
            if let LocationKind::Fused { locations, .. } = part.kind() {
                self.file.spend(locations.len())?;
            }
        }
        Ok(Location::fused(&parts, has_metadata.then(|| self.attribute()).transpose()?))
    }

    fn nested_symbol_ref(&mut self) -> Result<Attribute> {
        let root: Name = self.name()?;
        let mut path = self.list(|this| this.attribute_as("a symbol", Attribute::as_flat_symbol_ref))?;
        path.insert(0, root);
        Ok(Attribute::nested_symbol_ref(&path))
    }

    /// A type, and an integer or a float of that type.
    pub fn number(&mut self, is_float: bool) -> Result<Attribute> {
        let ty = self.ty()?;
        match (ty.float_format(), ty.constant_width()) {
            (Some(format), _) if is_float => Ok(Attribute::float(ty, self.float(format)?)),
            (None, Some(width)) if !is_float => Ok(Attribute::integer(ty, self.integer(width)?)),
            _ => Err(self.error(format_args!("this number cannot have type {ty}"))),
        }
    }

    fn dense_array(&mut self) -> Result<Attribute> {
        let (element, count, range) = (self.ty()?, self.varint()?, self.cursor.skip_sized()?);
        let size = element.bit_width().filter(|&width| width != 0).map(|width| u64::from(width.div_ceil(8)));
        if size.and_then(|size| size.checked_mul(count)) != Some(range.len() as u64) {
            return Err(self.error(format_args!("{} bytes are not {count} numbers of type {element}", range.len())));
        }
        Ok(Attribute::dense_array(element, &self.bytes[range]))
    }

    fn dense_strings(&mut self) -> Result<DenseElements> {
        let (ty, is_splat) = (self.ty()?, self.varint()? != 0);
        let count = ty.element_count().filter(|_| ty.has_static_shape() && ty.element_or_self().dense_size().is_none());
        let count = count.ok_or_else(|| self.error(format_args!("{ty} cannot be the type of strings")))?;
        let strings: Vec<_> = (0..if is_splat { 1 } else { count }).map(|_| self.string()).collect::<Result<_>>()?;
        Ok(DenseElements::from_strings(ty, &strings, self.blobs()))
    }

    fn dense_part(&mut self) -> Result<DenseElements> {
        self.attribute_as("dense", Attribute::as_dense)
    }
}
