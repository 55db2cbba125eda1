//! The text of types.

use super::AttrPrinter;
use crate::{Child, Signedness, Type, TypeKind};

impl AttrPrinter<'_> {
    /// Prints a type, or its alias.
    pub fn ty(&mut self, ty: Type) {
        self.aliased(Child::Type(ty), |p| p.spell_type(ty));
    }

    /// Prints a dialect's type without dialect and mnemonic, unless nothing would be left. Other types print as usual.
    pub fn ty_stripped(&mut self, ty: Type) {
        self.aliased(Child::Type(ty), |p| {
            if !ty.as_dialect().is_some_and(|instance| p.stripped_instance(instance)) {
                p.spell_type(ty);
            }
        });
    }

    /// Prints `i32, f32`.
    pub fn types(&mut self, types: &[Type]) {
        self.comma_separated(types, |p, &ty| p.ty(ty));
    }

    /// Prints what follows a function's arrow: in parentheses, unless it is one type and not a function.
    pub fn function_results(&mut self, results: &[Type]) {
        match *results {
            [only] if only.as_function().is_none() => self.ty(only),
            _ => self.enclosed("(", ")", |p| p.types(results)),
        }
    }

    /// Prints `(inputs) -> results`.
    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) {
        self.enclosed("(", ") -> ", |p| p.types(inputs));
        self.function_results(results);
    }

    pub(super) fn spell_type(&mut self, ty: Type) {
        match *ty.kind() {
            TypeKind::Index => self.text("index"),
            TypeKind::None => self.text("none"),
            TypeKind::Integer { width, signedness } => {
                match signedness {
                    Signedness::Signless => self.text("i"),
                    Signedness::Signed => self.text("si"),
                    Signedness::Unsigned => self.text("ui"),
                }
                self.unsigned(width.into());
            }
            TypeKind::Float(format) => self.text(format.name()),
            TypeKind::Complex(part) => self.enclosed("complex<", ">", |p| p.ty(part)),
            TypeKind::Tuple(types) => self.enclosed("tuple<", ">", |p| p.types(types)),
            TypeKind::Function { inputs, results } => self.function_type(inputs, results),
            TypeKind::Tensor { element, .. } | TypeKind::UnrankedTensor { element } => {
                self.enclosed("tensor<", ">", |p| p.shaped_body(ty, element));
            }
            TypeKind::MemRef { element, .. } | TypeKind::UnrankedMemRef { element, .. } => {
                self.enclosed("memref<", ">", |p| p.shaped_body(ty, element));
            }
            TypeKind::Vector { element, .. } => self.enclosed("vector<", ">", |p| p.shaped_body(ty, element)),
            TypeKind::Opaque { dialect, text } => self.dialect_item("!", dialect, |p| p.text(&text)),
            TypeKind::Dialect { def, parameters } => self.instance(def, parameters),
        }
    }

    fn shaped_body(&mut self, ty: Type, element: Type) {
        match ty.shape() {
            Some(shape) => self.leading_sizes(shape, ty.scalable_dims()),
            None => self.text("*x"),
        }
        self.ty(element);
        if let Some(encoding) = ty.encoding() {
            self.text(", ");
            self.attr(encoding);
        }
        for attr in [ty.layout(), ty.memory_space()].into_iter().flatten() {
            self.text(", ");
            self.attr_without_default_type(attr);
        }
    }

    fn leading_sizes(&mut self, shape: &[i64], scalable: &[bool]) {
        for (dimension, &size) in shape.iter().enumerate() {
            if scalable.get(dimension) == Some(&true) {
                self.enclosed("[", "]", |p| p.size(size));
            } else {
                self.size(size);
            }
            self.text("x");
        }
    }
}
