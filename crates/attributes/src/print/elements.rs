//! The text of dense arrays, and of dense and sparse elements.

use super::AttrPrinter;
use crate::scalar_bytes::{read_float, read_int};
use crate::{DenseArray, DenseElements, Signedness, Type};

const ELIDED: &str = "dense_resource<__elided__>";

fn exceeds(elements: DenseElements, limit: Option<usize>) -> bool {
    !elements.is_splat() && limit.is_some_and(|limit| elements.len() > limit)
}

impl AttrPrinter<'_> {
    pub(super) fn dense_array(&mut self, array: DenseArray<'_>) {
        self.text("array<");
        self.ty(array.element_type());
        if !array.is_empty() {
            self.text(": ");
            self.array_numbers(array);
        }
        self.text(">");
    }

    pub(super) fn array_numbers(&mut self, array: DenseArray<'_>) {
        match array {
            DenseArray::Bool(values) => self.comma_separated(values, |p, &value| p.bool(value)),
            DenseArray::I32(values) => self.comma_separated(values, |p, &value| p.int(value.into())),
            DenseArray::I64(values) => self.comma_separated(values, |p, &value| p.int(value)),
            DenseArray::Other { element, bytes } => {
                let size = element.dense_size().unwrap_or(0);
                self.comma_separated(0..array.len(), |p, index| p.element(element, &bytes[index * size..][..size]));
            }
        }
    }

    pub(super) fn dense(&mut self, elements: DenseElements) {
        if exceeds(elements, self.options.elide_elements_above) {
            return self.text(ELIDED);
        }
        self.enclosed("dense<", ">", |p| p.literal_or_hex(elements));
    }

    pub(super) fn sparse(&mut self, indices: DenseElements, values: DenseElements) {
        if [indices, values].into_iter().any(|part| exceeds(part, self.options.elide_elements_above)) {
            return self.text(ELIDED);
        }
        self.text("sparse<");
        if !indices.is_empty() {
            self.literal(indices);
            self.text(", ");
            self.literal_or_hex(values);
        }
        self.text(">");
    }

    fn literal_or_hex(&mut self, elements: DenseElements) {
        if exceeds(elements, self.options.hex_elements_above) && !elements.holds_strings() {
            self.enclosed("\"0x", "\"", |p| p.hex(&elements.packed_bytes()));
        } else {
            self.literal(elements);
        }
    }

    /// Prints a splat's one element, or all elements in a pair of brackets for each dimension.
    fn literal(&mut self, elements: DenseElements) {
        let (reader, element) = (elements.reader(), elements.element_type());
        if elements.is_splat() {
            return self.element(element, reader.element(0));
        }
        let shape = elements.ty().shape().unwrap_or_default();
        let mut coordinates = vec![0; shape.len()];
        let mut closed = shape.len();
        self.comma_separated(0..elements.len(), |p, index| {
            p.buffer.extend(std::iter::repeat_n(b'[', closed));
            p.element(element, reader.element(index));
            closed = advance(&mut coordinates, shape);
            p.buffer.extend(std::iter::repeat_n(b']', closed));
            p.flush_if_full();
        });
    }

    fn element(&mut self, ty: Type, bytes: &[u8]) {
        if let Some(format) = ty.float_format() {
            self.float(read_float(format, bytes));
        } else if let Some(value) = read_int(ty, bytes) {
            match value.width() {
                1 => self.bool(!value.is_zero()),
                _ => self.wide_int(&value, ty.signedness() != Some(Signedness::Unsigned)),
            }
        } else if let Some(part) = ty.complex_element().filter(|_| ty.dense_size().is_some()) {
            let (real, imaginary) = bytes.split_at(bytes.len() / 2);
            self.enclosed("(", ")", |p| p.separated(",", [real, imaginary], |p, bytes| p.element(part, bytes)));
        } else {
            self.string_literal(bytes);
        }
    }
}

/// Steps to the next element in row-major order, and returns how many dimensions came to their end.
fn advance(coordinates: &mut [i64], shape: &[i64]) -> usize {
    for (ended, (coordinate, &size)) in coordinates.iter_mut().zip(shape).rev().enumerate() {
        *coordinate += 1;
        if *coordinate < size {
            return ended;
        }
        *coordinate = 0;
    }
    shape.len()
}
