//! How LLVM IR spells names, strings and types.

use std::fmt::Write;

use terrace_dialects_llvm::llvm::{ArrayType, FuncType, PtrType, StructType, TargetType, is_compatible};
use terrace_ir::{FloatFormat, Type};

use crate::{Exporter, Spelt};

pub fn quoted(text: impl AsRef<[u8]>) -> String {
    let mut spelt = String::from('"');
    for &byte in text.as_ref() {
        match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\') => spelt.push(byte.into()),
            _ => _ = write!(spelt, "\\{byte:02X}"),
        }
    }
    spelt + "\""
}

/// `name` after `sigil`, in quotes if it needs them.
pub fn identifier(sigil: char, name: &str) -> String {
    let is_plain = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"$._".contains(&byte));
    format!("{sigil}{}", if is_plain { name.into() } else { quoted(name) })
}

/// The words that are not empty, with spaces between.
pub fn words(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The texts, with commas between.
pub fn listed(texts: impl IntoIterator<Item = Spelt>) -> Spelt {
    Ok(texts.into_iter().collect::<Spelt<Vec<_>>>()?.join(", "))
}

/// `members` in the brackets of a value of the array, vector or structure `ty`.
pub fn bracketed(ty: Type, members: &str) -> String {
    match StructType::cast(ty) {
        Some(structure) if structure.packed() => format!("<{{ {members} }}>"),
        Some(_) => format!("{{ {members} }}"),
        None if ty.is_vector() => format!("<{members}>"),
        None => format!("[{members}]"),
    }
}

impl Exporter<'_> {
    pub(crate) fn ty(&mut self, ty: Type) -> Spelt {
        if let Some((def, _)) = ty.as_dialect().filter(|(def, _)| def.dialect() == "llvm") {
            return self.own_type(ty).unwrap_or_else(|| Ok(def.mnemonic().to_string()));
        }
        Ok(match (ty.float_format(), ty.shape()) {
            _ if !is_compatible(ty) => return Err(format!("LLVM has no type '{ty}'")),
            (Some(FloatFormat::F16), _) => "half".into(),
            (Some(FloatFormat::BF16), _) => "bfloat".into(),
            (Some(FloatFormat::F32), _) => "float".into(),
            (Some(FloatFormat::F64), _) => "double".into(),
            (Some(FloatFormat::F80), _) => "x86_fp80".into(),
            (Some(_), _) => "fp128".into(),
            (_, Some(&[lanes])) => {
                format!(
                    "<{}{lanes} x {}>",
                    if ty.is_scalable() { "vscale x " } else { "" },
                    self.ty(ty.element_or_self())?
                )
            }
            _ => match ty.int_width() {
                Some(width @ 1..=0x80_0000) => format!("i{width}"),
                _ => return Err(format!("LLVM has no type '{ty}'")),
            },
        })
    }

    pub(crate) fn types(&mut self, types: &[Type]) -> Spelt {
        listed(types.iter().map(|&ty| self.ty(ty)))
    }

    /// A type of the dialect that has parameters.
    fn own_type(&mut self, ty: Type) -> Option<Spelt> {
        if let Some(pointer) = PtrType::cast(ty) {
            return Some(Ok(words(&["ptr", &address_space(pointer.address_space())])));
        }
        if let Some(array) = ArrayType::cast(ty) {
            return Some(
                self.ty(array.element_type()).map(|element| format!("[{} x {element}]", array.num_elements())),
            );
        }
        (StructType::cast(ty).map(|structure| self.structure(structure)))
            .or_else(|| FuncType::cast(ty).map(|function| self.function_type(function)))
            .or_else(|| TargetType::cast(ty).map(|target| self.target_type(target)))
    }

    fn structure(&mut self, structure: StructType) -> Spelt {
        let ty = structure.into();
        let Some(name) = structure.name() else { return Ok(bracketed(ty, &self.types(&structure.field_types())?)) };
        if !self.structures.contains_key(name) {
            let fields = self.types(&structure.field_types())?;
            let definition = structure.fields().map_or("opaque".into(), |_| bracketed(ty, &fields));
            self.structures.entry(name).or_insert((ty, definition));
        }
        match self.structures[name].0 {
            first if first == ty => Ok(identifier('%', name)),
            first => Err(format!("'{first}' and '{ty}' have the same name")),
        }
    }

    fn function_type(&mut self, function: FuncType) -> Spelt {
        let inputs = function.input_types().into_iter().map(|ty| self.ty(ty));
        let inputs = listed(inputs.chain(function.var_arg().then(|| Ok("...".into()))))?;
        Ok(format!("{} ({inputs})", self.ty(function.return_type())?))
    }

    fn target_type(&mut self, target: TargetType) -> Spelt {
        let types = target.types().iter().filter_map(|ty| ty.as_type()).map(|ty| self.ty(ty));
        let numbers = target.numbers().iter().map(|number| Ok(number.to_string()));
        Ok(format!("target({})", listed([Ok(quoted(target.name()))].into_iter().chain(types).chain(numbers))?))
    }
}

/// Nothing for the default one.
pub fn address_space(number: i64) -> String {
    if number == 0 { String::new() } else { format!("addrspace({number})") }
}
