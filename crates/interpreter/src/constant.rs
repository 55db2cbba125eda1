//! Values from attributes.

use terrace_interfaces::Scalar;
use terrace_ir::{ApInt, Attribute, AttributeKind, Ir, Op, Type};

use crate::encoding::read_float;
use crate::{Datum, Fault, Layout, Outcome, ScalarType, Shaped};

/// What `constant`, an attribute of `op`, stands for as a value of type `ty`.
pub(crate) fn constant_datum(ir: &Ir, op: Op, constant: Attribute, ty: Type) -> Outcome<Datum> {
    if constant.is_elements() {
        let (element, shape) = shaped_parts(constant).map_err(Fault::unsupported)?;
        let mut bytes = vec![0; Shaped::element_count(shape)? * element.size()];
        write_elements(constant, &mut bytes).map_err(Fault::unsupported)?;
        let elements = bytes.chunks_exact(element.size()).map(|bytes| element.read(bytes));
        return Ok(Shaped::new(shape, elements.collect())?.into());
    }
    let function = || op.resolve_symbol(ir, constant).filter(|_| ty.as_function().is_some()).map(Datum::Function);
    let datum = constant_scalar(constant).map(Datum::Scalar).or_else(function);
    datum.ok_or_else(|| Fault::unsupported(format!("cannot be interpreted: its constant of type '{ty}' is not known")))
}

/// The number that an attribute stands for.
pub fn constant_scalar(constant: Attribute) -> Option<Scalar> {
    match constant.as_array() {
        Some([real, imaginary]) => Some(Scalar::Complex(real.as_float()?, imaginary.as_float()?)),
        _ => constant.as_float().map(Scalar::Float).or_else(|| constant.as_int().cloned().map(Scalar::Int)),
    }
}

fn shaped_parts(elements: Attribute) -> Result<(ScalarType, &'static [i64]), String> {
    let ty = elements.ty().ok_or("has a constant without a type")?;
    let parts = ScalarType::of(ty.element_or_self()).zip(ty.shape());
    parts.ok_or_else(|| format!("has a constant of type '{ty}', which cannot be run"))
}

/// Puts the elements of a dense, sparse or resource attribute, of `size` bytes each, where `layout` says. `bytes` are
/// zeros, and position 0 is at `origin` in them.
pub fn place_elements(
    elements: Attribute,
    layout: &Layout,
    size: usize,
    bytes: &mut [u8],
    origin: usize,
) -> Result<(), String> {
    let total = layout.element_count().unwrap_or(0).saturating_mul(size);
    if total > bytes.len() {
        return Err("has a layout in which elements overlap".into());
    }
    if *layout == Layout::row_major(&layout.sizes) {
        return write_elements(elements, &mut bytes[origin..origin + total]);
    }
    let mut dense = vec![0; total];
    write_elements(elements, &mut dense)?;
    for (position, element) in layout.positions().zip(dense.chunks(size)) {
        bytes[origin.wrapping_add_signed(position as isize * size as isize)..][..size].copy_from_slice(element);
    }
    Ok(())
}

/// Lays elements out in row-major order in `bytes`, which are zeros and fit them exactly.
fn write_elements(elements: Attribute, bytes: &mut [u8]) -> Result<(), String> {
    let elements = elements.stored_elements();
    let (element, shape) = shaped_parts(elements)?;
    if let AttributeKind::Sparse { indices, values, .. } = *elements.kind() {
        let (layout, rank) = (Layout::row_major(shape), shape.len());
        let count = indices.ty().shape().and_then(|shape| shape.first()).map_or(0, |&count| count as usize);
        for entry in (0..count).rev() {
            let index =
                |dimension| indices.int(entry * rank + dimension).and_then(|index| index.to_i64()).unwrap_or(-1);
            let position = layout.position(&(0..rank).map(index).collect::<Vec<_>>());
            let (position, value) =
                position.ok().zip(constant_scalar(values.get(entry))).ok_or("has an invalid sparse constant")?;
            element.write(&value, &mut bytes[position as usize * element.size()..]);
        }
        return Ok(());
    }
    let source = match elements.as_dense() {
        Some(dense) => dense.bytes(),
        None => elements.blob().ok_or("has a constant without data")?,
    };
    let packed_size = elements.ty().and_then(|ty| ty.element_or_self().dense_size()).unwrap_or(1).max(1);
    let (count, is_splat) = (bytes.len() / element.size(), elements.as_dense().is_some_and(|dense| dense.is_splat()));
    if !is_splat && source.len() != count * packed_size {
        return Err(format!("has a constant with {} bytes of data for {count} elements", source.len()));
    }
    if source.len() == bytes.len() && !matches!(element, ScalarType::Int(width) if width % 8 != 0) {
        bytes.copy_from_slice(&source);
    } else if source.iter().any(|&byte| byte != 0) {
        for (target, packed) in bytes.chunks_exact_mut(element.size()).zip(source.chunks_exact(packed_size).cycle()) {
            element.write(&unpack(element, packed), target);
        }
    }
    Ok(())
}

/// Attributes store numbers in as few whole bytes as they need.
fn unpack(ty: ScalarType, bytes: &[u8]) -> Scalar {
    let (real, imaginary) = bytes.split_at(bytes.len() / 2);
    match ty {
        ScalarType::Int(width) => Scalar::Int(ApInt::from_le_bytes(width, bytes)),
        ScalarType::Float(format) => Scalar::Float(read_float(format, bytes)),
        ScalarType::Complex(format) => Scalar::Complex(read_float(format, real), read_float(format, imaginary)),
    }
}
