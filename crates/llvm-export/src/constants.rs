//! Constants, which LLVM IR writes where they are used.

use std::fmt::Write;

use terrace_dialects_llvm::llvm::{self, ArrayType, StructType};
use terrace_ir::{ApInt, Attribute, AttributeKind, DenseElements, FloatFormat, List, Op, Type, TypedOp};

use crate::spelling::{bracketed, identifier, listed, quoted};
use crate::{Exporter, Spelt};

pub const ZERO: &str = "zeroinitializer";

/// The types of the members of a vector, an array or a structure, and how many there are.
pub fn members(ty: Type) -> Option<(List<Type>, usize)> {
    match (ArrayType::cast(ty), StructType::cast(ty)) {
        (Some(array), _) => Some((List::from_slice(&[array.element_type()]), array.num_elements() as usize)),
        (_, Some(structure)) => Some((structure.field_types(), structure.field_types().len())),
        _ => Some((List::from_slice(&[ty.element_type()?]), *ty.shape()?.first()? as usize)),
    }
}

/// A number of type `ty` that has these bits.
fn number(bits: &ApInt, ty: Type) -> Spelt {
    let Some(format) = ty.float_format() else {
        let width = ty.int_width().ok_or_else(|| format!("a number is no '{ty}'"))?;
        let value = match bits.width() {
            given if given > width => bits.trunc(width),
            1 => bits.zext(width),
            _ => bits.sext(width),
        };
        return Ok(if width == 1 { (!value.is_zero()).to_string() } else { value.display(true).to_string() });
    };
    let bits =
        bits.to_u128().filter(|_| bits.width() == format.width()).ok_or_else(|| format!("its value is no '{ty}'"))?;
    Ok(match format {
        FloatFormat::F16 => format!("0xH{bits:04X}"),
        FloatFormat::BF16 => format!("0xR{bits:04X}"),
        FloatFormat::F32 => double(widen(bits as u32)),
        FloatFormat::F64 => double(bits as u64),
        FloatFormat::F80 => format!("0xK{bits:020X}"),
        _ => format!("0xL{:016X}{:016X}", bits as u64, bits >> 64),
    })
}

/// The bits of the double that equals a float, or has its payload.
fn widen(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        nan if nan.is_nan() => u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29,
        value => f64::from(value).to_bits(),
    }
}

/// In decimal where a few digits are exact.
fn double(bits: u64) -> String {
    let value = f64::from_bits(bits);
    if value.abs() < 1e9 && (value * 256.0).fract() == 0.0 { format!("{value:?}") } else { format!("0x{bits:016X}") }
}

/// The numbers of dense elements, one after another; the one of a splat repeats.
struct Numbers<'a> {
    bytes: &'a [u8],
    width: u32,
    next: usize,
}

impl Numbers<'_> {
    fn take(&mut self) -> ApInt {
        let size = self.width.div_ceil(8) as usize;
        let start = self.next * size % self.bytes.len().max(1);
        self.next += 1;
        ApInt::from_le_bytes(self.width, &self.bytes[start..start + size])
    }
}

/// How many numbers a value of type `ty` holds, where a scalable vector counts as the least it can be.
fn number_count(ty: Type) -> Option<usize> {
    let Some((types, count)) = members(ty) else { return Some(1) };
    let one_round = types.iter().try_fold(0, |sum: usize, &ty| sum.checked_add(number_count(ty)?))?;
    one_round.checked_mul(count / types.len().max(1))
}

/// The most numbers that a splat other than zero is written out as.
const MAX_SPLAT: usize = 1 << 28;

impl Exporter<'_> {
    /// What the result of `op` is, if `op` is a constant.
    pub(crate) fn constant_op(&mut self, op: Op) -> Option<Spelt> {
        let ir = self.ir;
        Some(Ok(match op.def(ir).tag() {
            llvm::Constant::TAG => {
                return Some(self.constant(llvm::Constant::wrap(op).value(ir), op.result(ir, 0).ty(ir)));
            }
            llvm::Zero::TAG if llvm::PtrType::cast(op.result(ir, 0).ty(ir)).is_some() => "null".into(),
            llvm::Zero::TAG => ZERO.into(),
            llvm::Undef::TAG => "undef".into(),
            llvm::Poison::TAG => "poison".into(),
            llvm::MlirNone::TAG => "none".into(),
            llvm::AddressOf::TAG => identifier('@', &llvm::AddressOf::wrap(op).global_name(ir)),
            llvm::DsoLocalEquivalent::TAG => {
                format!(
                    "dso_local_equivalent {}",
                    identifier('@', &llvm::DsoLocalEquivalent::wrap(op).function_name(ir))
                )
            }
            llvm::Blockaddress::TAG => return Some(self.block_address(op).ok_or("no block has its tag".into())),
            _ => return None,
        }))
    }

    fn block_address(&self, op: Op) -> Option<String> {
        let (ir, address) = (self.ir, llvm::BlockaddressAttr::cast(llvm::Blockaddress::wrap(op).block_addr(self.ir))?);
        let function: llvm::Func = self.module.find_symbol(ir, address.function())?.cast(ir)?;
        let is_tag = |op: Op| op.cast::<llvm::Blocktag>(ir).is_some_and(|tag| tag.tag(ir) == address.tag());
        let number = function.body(ir).blocks(ir).position(|block| block.ops(ir).any(is_tag))?;
        Some(format!("blockaddress({}, %b{number})", identifier('@', &address.function())))
    }

    /// `value` as a `ty`, without that type.
    pub(crate) fn constant(&mut self, value: Attribute, ty: Type) -> Spelt {
        let mismatch = || format!("its value is no '{ty}'");
        match *value.kind() {
            AttributeKind::Integer { value, .. } if !ty.is_float() => number(value, ty),
            AttributeKind::Float { value, .. } => {
                number(&ApInt::from_u128(value.format().width(), value.to_bits()), ty)
            }
            AttributeKind::String { .. } | AttributeKind::Bytes { .. } => {
                Ok(format!("c{}", quoted(value.as_bytes().unwrap_or_default())))
            }
            AttributeKind::SymbolRef(&[name]) => Ok(identifier('@', &name)),
            AttributeKind::Array(items) => {
                let (types, _) = members(ty).filter(|members| members.1 == items.len()).ok_or_else(mismatch)?;
                let typed = items.iter().zip(types.iter().cycle()).map(|(&item, &ty)| self.typed_constant(item, ty));
                Ok(bracketed(ty, &listed(typed)?))
            }
            AttributeKind::Dense(dense) => self.elements(dense, ty),
            AttributeKind::DenseResource { ty: shaped, resource } => {
                let blob = resource.blob().ok_or_else(|| format!("the resource '{}' has no data", resource.key()))?;
                self.elements(DenseElements::from_bytes(shaped, blob, self.ir.blobs())?, ty)
            }
            AttributeKind::Sparse { ty: shaped, indices, values } => {
                let dense = self.scatter(shaped, indices, values).ok_or_else(mismatch)?;
                self.elements(dense, ty)
            }
            _ if llvm::ZeroAttr::cast(value).is_some() => Ok(ZERO.into()),
            _ if llvm::UndefAttr::cast(value).is_some() => Ok("undef".into()),
            _ if llvm::PoisonAttr::cast(value).is_some() => Ok("poison".into()),
            _ => Err(mismatch()),
        }
    }

    pub(crate) fn typed_constant(&mut self, value: Attribute, ty: Type) -> Spelt {
        Ok(format!("{} {}", self.ty(ty)?, self.constant(value, ty)?))
    }

    /// Sparse elements, with the zeros between them.
    fn scatter(&self, ty: Type, indices: DenseElements, values: DenseElements) -> Option<DenseElements> {
        let (shape, size, given) = (ty.shape()?, ty.element_or_self().dense_size()?, values.bytes());
        let mut bytes = vec![0; ty.element_count().filter(|&count| count <= MAX_SPLAT as u64)? as usize * size];
        let mut indices = indices.ints()?;
        for value in given.chunks(size.max(1)).cycle().take(values.len()) {
            let position =
                shape.iter().try_fold(0, |position, size| Some(position * size + indices.next()?.to_i64()?))?;
            bytes.get_mut(position as usize * size..)?.get_mut(..size)?.copy_from_slice(value);
        }
        DenseElements::from_bytes(ty, bytes, self.ir.blobs()).ok()
    }

    fn elements(&mut self, dense: DenseElements, ty: Type) -> Spelt {
        let element = dense.element_type();
        let (part, parts) = element.complex_element().map_or((element, 1), |part| (part, 2));
        let width = part.constant_width().ok_or("its elements are no numbers")?;
        let (bytes, wanted) = (dense.bytes(), number_count(ty));
        if !dense.is_splat() && wanted != dense.len().checked_mul(parts) {
            return Err(format!("its {} elements do not make a '{ty}'", dense.len()));
        }
        if bytes.iter().all(|&byte| byte == 0) {
            return Ok(ZERO.into());
        }
        if dense.is_splat() && wanted.is_none_or(|count| count > MAX_SPLAT) {
            return Err(format!("it repeats a number more than {MAX_SPLAT} times"));
        }
        let mut text = String::new();
        self.write_numbers(&mut Numbers { bytes: &bytes, width, next: 0 }, ty, &mut text)?;
        Ok(text)
    }

    fn write_numbers(&mut self, numbers: &mut Numbers, ty: Type, text: &mut String) -> Spelt<()> {
        let Some((types, count)) = members(ty) else {
            *text += &number(&numbers.take(), ty)?;
            return Ok(());
        };
        let names = types.iter().map(|&ty| self.ty(ty)).collect::<Spelt<Vec<_>>>()?;
        if ty.is_vector() && numbers.bytes.len() == numbers.width.div_ceil(8) as usize {
            _ = write!(text, "splat ({} {})", names[0], number(&numbers.take(), types[0])?);
            return Ok(());
        }
        if ty.is_scalable() {
            return Err("the lanes of a scalable constant must be equal".into());
        }
        let brackets = bracketed(ty, "|");
        let (open, close) = brackets.split_once('|').unwrap_or_default();
        *text += open;
        for (position, (&member, name)) in types.iter().zip(&names).cycle().take(count).enumerate() {
            _ = write!(text, "{}{name} ", if position > 0 { ", " } else { "" });
            self.write_numbers(numbers, member, text)?;
        }
        *text += close;
        Ok(())
    }
}
