//! Making the dialect's types and taking them apart.

use terrace_ir::{Attribute, FloatFormat, Ir, List, Type};
use terrace_irdl::{Datum, Natives};

use super::{ArrayType, Func, FuncType, PtrType, StructType, VoidType};

pub(super) fn bind(natives: &mut Natives) {
    natives.predicate("Compatible", |subject, _| subject.as_type().is_some_and(is_compatible));
    natives.function("flagged", |arguments| Some(Datum::Type(struct_type(&[arguments[0].as_type()?, Type::int(1)]))));
    natives.function("member", |arguments| {
        let position = arguments[1].as_attribute()?.as_i64_array()?;
        member_type(arguments[0].as_type()?, position).map(Datum::Type)
    });
    natives.function("shuffled", |arguments| {
        let (source, mask) = (arguments[0].as_type()?, arguments[1].as_attribute()?.as_i32_array()?);
        let is_valid = source.is_vector() && source.rank() == Some(1) && !mask.is_empty();
        is_valid.then(|| Datum::Type(source.with_shape(&[mask.len() as i64])))
    });
}

/// `!llvm.ptr`
pub fn pointer_type() -> Type {
    PtrType::get(0)
}

/// The structure of `fields` that has no name and is not packed.
pub fn struct_type(fields: &[Type]) -> Type {
    StructType::get(None, false, Some(&as_attributes(fields)))
}

/// Whether LLVM IR has the type.
pub fn is_compatible(ty: Type) -> bool {
    use FloatFormat as F;
    if let Some((def, _)) = ty.as_dialect() {
        return def.dialect() == "llvm"
            && match (ArrayType::cast(ty), StructType::cast(ty), FuncType::cast(ty)) {
                (Some(array), ..) => is_compatible(array.element_type()),
                (_, Some(structure), _) => structure.field_types().into_iter().all(is_compatible),
                (.., Some(function)) => function.input_types().into_iter().chain(function.result()).all(is_compatible),
                _ => true,
            };
    }
    match ty.float_format() {
        Some(format) => [F::F32, F::F64, F::F16, F::BF16, F::F80, F::F128].contains(&format),
        None if ty.is_vector() => ty.rank() == Some(1) && is_compatible(ty.element_or_self()),
        None => ty.is_signless_integer(),
    }
}

/// The type at `position` in nested arrays and structures, if there is one.
pub fn member_type(aggregate: Type, position: &[i64]) -> Option<Type> {
    position.iter().try_fold(aggregate, |ty, &index| match ArrayType::cast(ty) {
        Some(array) => (0..array.num_elements()).contains(&index).then(|| array.element_type()),
        None => StructType::cast(ty)?.fields()?.get(usize::try_from(index).ok()?)?.as_type(),
    })
}

pub(super) fn as_attributes(types: &[Type]) -> List<Attribute> {
    types.iter().copied().map(Attribute::of_type).collect()
}

pub(super) fn as_types(attributes: &[Attribute]) -> List<Type> {
    attributes.iter().filter_map(|attribute| attribute.as_type()).collect()
}

impl StructType {
    /// The types of its fields; none if it is opaque.
    pub fn field_types(self) -> List<Type> {
        as_types(self.fields().unwrap_or_default())
    }
}

impl FuncType {
    /// The type of a function of a fixed number of arguments.
    pub fn of(inputs: &[Type], result: Option<Type>) -> Type {
        Self::get(result.unwrap_or_else(VoidType::get), &as_attributes(inputs), false)
    }

    /// The types of its fixed arguments.
    pub fn input_types(self) -> List<Type> {
        as_types(self.inputs())
    }

    /// What it returns, unless that is `void`.
    pub fn result(self) -> Option<Type> {
        Some(self.return_type()).filter(|&ty| VoidType::cast(ty).is_none())
    }
}

impl Func {
    /// Its type.
    pub fn signature(self, ir: &Ir) -> FuncType {
        FuncType::cast(self.function_type(ir)).expect("the type was verified")
    }
}
