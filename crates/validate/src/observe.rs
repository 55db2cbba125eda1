//! Running a function, and recording what a caller can see of that.

use terrace_interfaces::Scalar;
use terrace_interpreter::{Datum, Failure, Fault, Interpreter, Layout, Lifetime, Limits, Memory, Outcome, Shaped};
use terrace_ir::{DYNAMIC, Location, Op, Type, Visibility};

use crate::inputs::{Argument, Contents};
use crate::program::{Program, spell};

/// How much memory one run may take.
const MAX_MEMORY: usize = 256 << 20;

/// Where a function leaves something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Result(usize),
    Buffer(usize),
    Global(String),
    /// What a global held before, which is what a function that does not use it leaves there.
    Initial(String),
}

/// What one run came to.
#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub printed: String,
    /// Whether a tensor or a buffer that it returns is poison as a whole, as after a cast to sizes that it lacks.
    pub has_invalid_array: bool,
    pub outcome: Result<Vec<(Place, Contents)>, Failure>,
}

/// A layout of the memref type `ty` for `shape`. What the type leaves open is row-major.
fn layout_for(ty: Type, shape: &[i64]) -> Outcome<Layout> {
    let mut layout = Layout::row_major(shape);
    if ty.layout().is_none() {
        return Ok(layout);
    }
    let (strides, offset) =
        ty.strides_and_offset().ok_or_else(|| Fault::unsupported(format!("takes '{ty}', which has no strides")))?;
    let mut extent = 1i64;
    for dim in (0..shape.len()).rev() {
        layout.strides[dim] = if strides[dim] == DYNAMIC { extent } else { strides[dim] };
        extent = extent.max(layout.strides[dim].saturating_abs().saturating_mul(shape[dim]));
    }
    layout.offset = if offset == DYNAMIC { 0 } else { offset };
    Ok(layout)
}

fn datum(memory: &mut Memory, ty: Type, contents: &Contents) -> Outcome<Datum> {
    let Some(shape) = &contents.shape else { return Ok(contents.elements[0].clone().into()) };
    if !ty.is_memref() {
        return Ok(Shaped::new(shape, contents.elements.clone())?.into());
    }
    let buffer =
        memory.allocate(ty.element_or_self(), layout_for(ty, shape)?, Lifetime::Manual, Location::unknown())?;
    for (position, element) in buffer.layout().positions().zip(&contents.elements) {
        memory.store(&buffer, position, &element.clone().into())?;
    }
    Ok(buffer.into())
}

/// What cannot be read, such as a buffer that was freed, is poison.
fn contents(memory: &Memory, datum: &Datum) -> Contents {
    let of_shaped =
        |shaped: &Shaped| Contents { shape: Some(shaped.shape().to_vec()), elements: shaped.elements().into() };
    let known = match datum {
        Datum::Scalar(scalar) => Some(Contents::number(scalar.clone())),
        Datum::Shaped(shaped) => Some(of_shaped(shaped)),
        Datum::MemRef(buffer) => memory.elements(buffer).ok().as_ref().map(of_shaped),
        _ => None,
    };
    known.unwrap_or_else(|| Contents::number(Scalar::Poison))
}

/// One function, ready to run.
pub(crate) struct Subject<'a> {
    program: Program<'a>,
    pub function: Op,
    types: &'static [Type],
    /// The symbols that it reaches, some of which may be globals.
    symbols: Vec<(String, Op)>,
}

impl<'a> Subject<'a> {
    pub fn new(program: Program<'a>, function: Op) -> Option<Self> {
        let data = program.reached_from(function).into_iter().filter(|&symbol| symbol.region_count(program.ir) == 0);
        let symbols = data.filter_map(|symbol| Some((spell(&program.path_of(symbol)?), symbol))).collect();
        Some(Self { program, function, types: program.signature(function)?.inputs(), symbols })
    }

    pub fn run(&self, arguments: &[Argument], steps: u64) -> Observation {
        let limits = Limits::default().with_steps(steps).with_memory(MAX_MEMORY).with_call_depth(1000);
        let (mut interpreter, mut printed) = (Interpreter::new(self.program.ir, limits), Vec::new());
        let outcome = self.call(&mut interpreter, arguments, &mut printed);
        let results = self.program.signature(self.function).map_or(&[][..], |signature| signature.results());
        let is_invalid = |(ty, (_, contents)): (&Type, &(Place, Contents))| {
            (ty.is_tensor() || ty.is_memref()) && contents.shape.is_none()
        };
        let has_invalid_array = results.iter().zip(outcome.iter().flatten()).any(is_invalid);
        Observation { has_invalid_array, printed: String::from_utf8_lossy(&printed).into_owned(), outcome }
    }

    fn call(
        &self,
        interpreter: &mut Interpreter,
        arguments: &[Argument],
        printed: &mut Vec<u8>,
    ) -> Result<Vec<(Place, Contents)>, Failure> {
        let mut data: Vec<Datum> = Vec::new();
        for (argument, &ty) in arguments.iter().zip(self.types) {
            let unmade = |_| {
                Fault::unsupported(format!("cannot be given a '{ty}'")).into_failure(self.program.ir, self.function)
            };
            data.push(match argument {
                Argument::Own(contents) => datum(interpreter.memory_mut(), ty, contents).map_err(unmade)?,
                &Argument::SameAs(earlier) => data[earlier].clone(),
            });
        }
        let results = interpreter.call(self.function, &data, printed)?;
        let mut left: Vec<_> =
            results.into_iter().enumerate().map(|(at, result)| (Place::Result(at), result)).collect();
        let buffers = data.into_iter().enumerate().filter(|(_, datum)| matches!(datum, Datum::MemRef(_)));
        left.extend(buffers.map(|(at, buffer)| (Place::Buffer(at), buffer)));
        let mut initial = Vec::new();
        for (name, symbol) in &self.symbols {
            let global = interpreter.memory_mut().global(*symbol, |_| Err(Fault::unsupported("was not used")));
            let Ok(global) = global else { continue };
            left.push((Place::Global(name.clone()), global.into()));
            initial.extend(self.initial_contents(*symbol).map(|contents| (Place::Initial(name.clone()), contents)));
        }
        Ok(left
            .into_iter()
            .map(|(place, datum)| (place, contents(interpreter.memory(), &datum)))
            .chain(initial)
            .collect())
    }

    /// What a global that others can see and that may change starts with.
    fn initial_contents(&self, global: Op) -> Option<Contents> {
        let ir = self.program.ir;
        (global.visibility(ir) == Visibility::Public && global.attribute(ir, "constant").is_none()).then_some(())?;
        let elements = global.attribute(ir, "initial_value")?.as_dense()?;
        let numbers = (0..elements.len()).map(|index| Scalar::from_element(elements, index));
        Some(Contents { shape: Some(elements.ty().shape()?.to_vec()), elements: numbers.collect::<Option<_>>()? })
    }
}
