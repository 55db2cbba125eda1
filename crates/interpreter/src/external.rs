//! Calls of functions that the runtime provides.

use terrace_interfaces::Scalar;
use terrace_ir::{FunctionType, List, Op, Type};
use terrace_runtime_base::{Argument, Array, MathFunction, NumberKind, Parameter, Utility};

use crate::{Datum, Fault, Machine, Outcome, ScalarType, Shaped, number_kind};

/// A function that the runtime provides for a declaration.
#[derive(Clone, Copy, Debug)]
pub enum External {
    /// One of mlir-runner's utilities.
    Utility(Utility),
    /// A function of C's math library.
    Math(MathFunction),
}

impl External {
    /// The function called `name`, if there is one. It is an error if it can't have `signature`.
    pub fn find(name: &str, signature: FunctionType) -> Result<Option<Self>, String> {
        let (external, parameters, result) = if let Some(utility) = Utility::named(name) {
            (Self::Utility(utility), utility.parameters(), utility.result())
        } else if let Some(function) = MathFunction::named(name) {
            let kind = NumberKind::Float(function.format());
            (Self::Math(function), vec![Parameter::Number(kind); function.arity()], Some(kind))
        } else {
            return Ok(None);
        };
        let all_suit = |types: &[Type], parameters: &[Parameter]| {
            types.len() == parameters.len() && types.iter().zip(parameters).all(|(&ty, &one)| suits(ty, one))
        };
        let results = signature.results();
        if all_suit(signature.inputs(), &parameters)
            && (results.is_empty() || all_suit(results, result.map(Parameter::Number).as_slice()))
        {
            return Ok(Some(external));
        }
        let parameters: Vec<_> = parameters.into_iter().map(spelling).collect();
        let (declared, result) =
            (Type::from(signature), result.map_or("()".into(), |kind| spelling(Parameter::Number(kind))));
        Err(format!(
            "calls @{name}, which is declared as '{declared}' but has the type '({}) -> {result}'",
            parameters.join(", ")
        ))
    }
}

fn suits(ty: Type, parameter: Parameter) -> bool {
    let is_like = |ty: Type, kind: NumberKind| match ScalarType::of(ty) {
        Some(int @ ScalarType::Int(_)) => {
            let is_integer = !matches!(kind, NumberKind::Float(_) | NumberKind::Complex(_));
            is_integer && int.size() == kind.size()
        }
        _ => number_kind(ty) == Some(kind),
    };
    let is_array = ty.is_memref() || ty.is_tensor();
    match parameter {
        Parameter::Number(kind) => is_like(ty, kind),
        Parameter::Elements(kind) => is_array && is_like(ty.element_or_self(), kind),
        Parameter::Shape => is_array,
        Parameter::Text => ScalarType::of(ty) == Some(ScalarType::Int(64)),
    }
}

fn spelling(parameter: Parameter) -> String {
    match parameter {
        Parameter::Number(NumberKind::Float(format)) => format.to_string(),
        Parameter::Number(NumberKind::Complex(format)) => format!("complex<{format}>"),
        Parameter::Number(integer) => format!("i{}", 8 * integer.size()),
        Parameter::Elements(kind) => format!("memref<*x{}>", spelling(Parameter::Number(kind))),
        Parameter::Shape => "memref<*x…>".into(),
        Parameter::Text => "index".into(),
    }
}

impl Machine<'_> {
    pub(crate) fn call_external(
        &mut self,
        function: Op,
        signature: FunctionType,
        data: &[Datum],
    ) -> Outcome<List<Datum>> {
        let name = function.symbol_name(self.ir).map_or("", |name| name.as_str());
        let missing =
            || Fault::unsupported(format!("calls @{name}, which has no body and is not known to the interpreter"));
        let bits = match External::find(name, signature).map_err(Fault::unsupported)?.ok_or_else(missing)? {
            External::Math(function) => match data.iter().map(word).collect::<Outcome<List<_>>>() {
                Ok(arguments) => function.call(&arguments),
                Err(_) => return Ok(signature.results().iter().map(|_| Datum::POISON).collect()),
            },
            External::Utility(utility) => {
                let given = utility.parameters().into_iter().zip(data).zip(signature.inputs());
                let arguments =
                    given.map(|((parameter, datum), ty)| self.argument(parameter, datum, ty.element_or_self()));
                utility.call(&arguments.collect::<Outcome<Vec<_>>>()?, self.out)?
            }
        };
        let results = signature.results().iter().filter_map(|&ty| ScalarType::of(ty));
        Ok(results.map(|ty| ty.read(&bits.to_le_bytes()).into()).collect())
    }

    fn argument(&self, parameter: Parameter, datum: &Datum, element: Type) -> Outcome<Argument> {
        let bytes = |elements: &Shaped| defined_bytes(elements, element);
        let (address, layout, bytes) = match (parameter, datum) {
            (Parameter::Number(_), _) => return word(datum).map(Argument::Number),
            (Parameter::Text, _) => {
                let text = self.memory.string_at(word(datum)?);
                return text
                    .map(Argument::Text)
                    .ok_or_else(|| Fault::undefined("is not given the address of a string"));
            }
            (Parameter::Shape, Datum::MemRef(memref)) => (self.memory.address(memref), memref.layout(), Vec::new()),
            (Parameter::Shape, Datum::Shaped(tensor)) => (0, tensor.layout(), Vec::new()),
            (_, Datum::MemRef(memref)) => {
                (self.memory.address(memref), memref.layout(), bytes(&self.memory.elements(memref)?)?)
            }
            (_, Datum::Shaped(tensor)) => (0, tensor.layout(), bytes(tensor)?),
            _ => return Err(Fault::poison("passes poison to an external function")),
        };
        Ok(Argument::Array(Array::new(address, layout.clone(), bytes)))
    }

    /// Prints a number of type `ty` as `vector.print` does.
    pub fn print_scalar(&mut self, scalar: &Scalar, ty: Type) -> Outcome {
        let unprintable = || Fault::unsupported(format!("cannot print '{ty}'"));
        let (stored, kind) = ScalarType::of(ty).zip(number_kind(ty)).ok_or_else(unprintable)?;
        if *scalar == Scalar::Poison {
            return Err(Fault::poison("prints poison, or memory that was never written"));
        }
        let mut bytes = vec![0; stored.size()];
        stored.write(scalar, &mut bytes);
        Ok(kind.print(&bytes, self.out)?)
    }
}

fn word(datum: &Datum) -> Outcome<u64> {
    match datum.as_scalar() {
        Some(Scalar::Int(value)) => Ok(value.low_u64()),
        Some(Scalar::Float(value)) => Ok(value.to_bits() as u64),
        _ => Err(Fault::poison("passes poison to an external function")),
    }
}

fn defined_bytes(array: &Shaped, element: Type) -> Outcome<Vec<u8>> {
    let ty = ScalarType::of(element).expect("the signature was checked");
    if let Some((_, indices)) =
        array.elements().iter().zip(array.layout().indices()).find(|(one, _)| **one == Scalar::Poison)
    {
        return Err(Fault::poison(format!("passes on the element {indices:?}, which is poison or was never written")));
    }
    let mut bytes = vec![0; array.elements().len() * ty.size()];
    bytes.chunks_exact_mut(ty.size()).zip(array.elements()).for_each(|(bytes, element)| ty.write(element, bytes));
    Ok(bytes)
}
