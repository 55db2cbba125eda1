//! The C header of an object file.

use terrace_ir::FloatFormat;
use terrace_runtime::native::Signature;
use terrace_runtime::{NumberKind, TensorType};

use crate::host_features;

/// One argument of the typed call.
struct Parameter {
    declaration: String,
    /// The `terrace_tensor` that stands for it.
    tensor: String,
    /// What is done with that after the call.
    afterwards: String,
}

/// Declares the runtime, `NAME_program`, and `NAME_call` with a parameter for each input and result.
pub(crate) fn header(name: &str, signature: &Signature) -> String {
    let inputs: Vec<_> = signature.input_types.iter().enumerate().map(|(at, ty)| input(at, ty)).collect();
    let results: Vec<_> = signature.result_types.iter().enumerate().map(|(at, ty)| result(at, ty)).collect();
    let parameters: String = inputs.iter().chain(&results).map(|one| format!(",\n    {}", one.declaration)).collect();
    // C has no empty arrays.
    let [input_list, result_list] =
        [&inputs, &results].map(|all| all.iter().map(|one| format!("{}, ", one.tensor)).collect::<String>() + "{0, 0}");
    let afterwards: String = results.iter().map(|one| &one.afterwards[..]).collect();
    let (version, features, runtime) =
        (env!("CARGO_PKG_VERSION"), host_features().join(" "), include_str!("terrace.h"));
    format!(
        "/* Written by Terrace {version}. Link with the object file, and with libterrace_c.a of the same release.
   The code needs: {features}. */

{runtime}
#ifndef TERRACE_PROGRAM_{name}_H
#define TERRACE_PROGRAM_{name}_H

#ifdef __cplusplus
extern \"C\" const terrace_program {name}_program;
#else
extern const terrace_program {name}_program;
#endif

/* Calls a model of {name}_program, and gives 0 on success. */
static inline int {name}_call(
    terrace_model *model{parameters}) {{
  terrace_tensor inputs[] = {{{input_list}}};
  terrace_tensor results[] = {{{result_list}}};
  int status = terrace_call(model, inputs, results);
{afterwards}  return status;
}}

#endif
"
    )
}

fn is_static(ty: &TensorType) -> bool {
    ty.shape().iter().all(|&size| size >= 0)
}

fn input(position: usize, ty: &TensorType) -> Parameter {
    let (name, element, rank) = (format!("input{position}"), element_type(ty.element()), ty.shape().len());
    let is_number = rank == 0 && element != "void" && !matches!(ty.element(), NumberKind::Complex(_));
    let (declaration, tensor) = match is_static(ty) {
        true if is_number => (format!("{element} {name}"), format!("{{&{name}, 0}}")),
        true => (format!("const {element} *{name}"), format!("{{(void *){name}, 0}}")),
        false => (
            format!("const {element} *{name}, const int64_t {name}_shape[{rank}]"),
            format!("{{(void *){name}, {name}_shape}}"),
        ),
    };
    Parameter { declaration: format!("{declaration} /* {ty} */"), tensor, afterwards: String::new() }
}

fn result(position: usize, ty: &TensorType) -> Parameter {
    let (name, element) = (format!("result{position}"), element_type(ty.element()));
    let (pointee, data, afterwards) = match is_static(ty) {
        true => (&element[..], &name[..], String::new()),
        false => ("terrace_tensor", "0", format!("  *{name} = results[{position}];\n")),
    };
    Parameter { declaration: format!("{pointee} *{name} /* {ty} */"), tensor: format!("{{{data}, 0}}"), afterwards }
}

/// A complex number is two floats, and a float that C lacks is its bits.
fn element_type(element: NumberKind) -> String {
    match element {
        NumberKind::Unsigned(1) => "bool".into(),
        NumberKind::Float(format) | NumberKind::Complex(format) if format == FloatFormat::F32 => "float".into(),
        NumberKind::Float(format) | NumberKind::Complex(format) if format == FloatFormat::F64 => "double".into(),
        NumberKind::Signed(..=64) => format!("int{}_t", 8 * element.size()),
        NumberKind::Unsigned(_) | NumberKind::Float(_) if element.size() <= 8 => {
            format!("uint{}_t", 8 * element.size())
        }
        _ => "void".into(),
    }
}
