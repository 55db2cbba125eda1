//! Between scalars and the tensors of the runtime.

use terrace_interfaces::Scalar;
use terrace_interpreter::ScalarType;
use terrace_runtime::{NumberKind, Tensor};

/// `None` unless `scalar` is an `element`.
pub(crate) fn scalar_to_tensor(scalar: &Scalar, element: NumberKind) -> Option<Tensor<'static>> {
    let ty = Some(ScalarType::from(element)).filter(|ty| ty.holds(scalar))?;
    Tensor::filled(element, &[], |bytes| ty.write(scalar, bytes)).ok()
}

pub(crate) fn tensor_elements<'a>(tensor: &'a Tensor) -> impl Iterator<Item = Scalar> + use<'a> {
    let ty = ScalarType::from(tensor.element());
    tensor.bytes().chunks_exact(ty.size()).map(move |bytes| ty.read(bytes))
}
