//! What the ops do when they run. A pure op that goes out of bounds gives poison.

use std::sync::Arc;

use terrace_interfaces::Scalar;
use terrace_interpreter::{Datum, Extents, Fault, Layout, Machine, Outcome, ScalarType, Shaped, meaning, meaning_for};
use terrace_ir::{Op, Region, TypedOp, Value, list};
use terrace_irdl::Natives;

use super::{
    Bitcast, Cast, CollapseShape, Concat, Dim, Empty, ExpandShape, Extract, ExtractSlice, FromElements, Gather,
    Generate, Insert, InsertSlice, Pad, Rank, Reshape, Scatter, Splat,
};
use crate::shaped::drop_dims;
use crate::shaped::interpret::{check_expansion, dim, groups, numbers, rank};

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([
        meaning_for(Rank::NAME, rank),
        meaning_for(Dim::NAME, dim),
        meaning(|op: Empty, m| Shaped::splat(&sizes(m, op, &op.dynamic_sizes(m.ir()))?, Scalar::Poison)),
        meaning(|op: Splat, m| {
            Shaped::splat(&sizes(m, op, &op.dynamic_sizes(m.ir()))?, m.take(op.input(m.ir())).into_element()?)
        }),
        meaning(from_elements),
        meaning(generate),
        meaning(pad),
        meaning(concat),
        meaning(|op: Cast, m| reshaped(m, op, Extents::from(m.shape(op.source(m.ir()))?))),
        meaning(bitcast),
        meaning(expand_shape),
        meaning(|op: CollapseShape, m| {
            reshaped(m, op, groups(op.reassociation(m.ir())).collapse_shape(m.shape(op.src(m.ir()))?))
        }),
        meaning(reshape),
        meaning(extract),
        meaning(insert),
        meaning(extract_slice),
        meaning(insert_slice),
        meaning(gather),
        meaning(scatter),
    ]);
}

/// The shape of the result of `op`.
fn sizes(m: &Machine, op: impl Into<Op>, dynamic: &[Value]) -> Outcome<Extents> {
    m.mixed(op.into().result(m.ir(), 0).ty(m.ir()).shape().unwrap_or_default(), dynamic)
}

fn owned(m: &mut Machine, value: Value) -> Outcome<Shaped> {
    m.shaped(value).map(Arc::unwrap_or_clone)
}

/// The positions of a box within `whole`.
fn box_in(whole: &Shaped, offsets: &[i64], sizes: &[i64], steps: &[i64]) -> Outcome<Layout> {
    let last = |((&offset, &size), &step): ((&i64, &i64), &i64)| {
        offset.saturating_add(size.saturating_sub(1).saturating_mul(step))
    };
    Shaped::element_count(sizes)?;
    if !sizes.contains(&0) {
        whole.position(offsets)?;
        whole.position(&offsets.iter().zip(sizes).zip(steps).map(last).collect::<Extents>())?;
    }
    Ok(whole.layout().slice(offsets, sizes, steps))
}

fn dense_box_in(whole: &Shaped, offsets: &[i64], sizes: &[i64]) -> Outcome<Layout> {
    box_in(whole, offsets, sizes, &vec![1; sizes.len()])
}

fn read_box<'a>(whole: &'a Shaped, part: &Layout) -> impl Iterator<Item = Scalar> + use<'a> {
    part.positions().map(|position| whole.elements()[position as usize].clone())
}

fn write_box(whole: &mut Shaped, part: &Layout, elements: &[Scalar]) -> Outcome {
    if part.element_count() != Some(elements.len()) {
        return Err(Fault::poison(format!(
            "puts {} elements into a slice of the shape {:?}",
            elements.len(),
            part.sizes
        )));
    }
    part.positions()
        .zip(elements)
        .for_each(|(position, element)| whole.elements_mut()[position as usize] = element.clone());
    Ok(())
}

fn from_elements(op: FromElements, m: &mut Machine) -> Outcome<Shaped> {
    let elements = m.take_all(&op.elements(m.ir())).into_iter().map(Datum::into_element);
    Shaped::new(&sizes(m, op, &[])?, elements.collect::<Outcome<_>>()?)
}

/// A tensor whose elements `body` computes from their indices, where `is_wanted` says so.
fn tabulate(m: &mut Machine, shape: &[i64], body: Region, is_wanted: impl Fn(&[i64]) -> bool) -> Outcome<Shaped> {
    let mut result = Shaped::splat(shape, Scalar::Poison)?;
    for (position, indices) in result.layout().indices().enumerate().filter(|(_, indices)| is_wanted(indices)) {
        let arguments = indices.into_iter().map(Datum::index).collect();
        result.elements_mut()[position] = m.run_region(body, arguments)?.remove(0).into_element()?;
    }
    Ok(result)
}

fn generate(op: Generate, m: &mut Machine) -> Outcome<Shaped> {
    tabulate(m, &sizes(m, op, &op.dynamic_extents(m.ir()))?, op.body(m.ir()), |_| true)
}

fn pad(op: Pad, m: &mut Machine) -> Outcome<Shaped> {
    let (ir, source) = (m.ir(), m.shaped(op.source(m.ir()))?);
    let (low, high) = (m.mixed(op.static_low(ir), &op.low(ir))?, m.mixed(op.static_high(ir), &op.high(ir))?);
    let shape: Extents =
        (0..low.len()).map(|at| source.shape()[at].saturating_add(low[at]).saturating_add(high[at])).collect();
    m.expect_shape(&shape, op.result(ir))?;
    let is_padding = |indices: &[i64]| {
        (0..low.len()).any(|at| !(0..source.shape()[at]).contains(&indices[at].saturating_sub(low[at])))
    };
    let mut padded = tabulate(m, &shape, op.body(ir), is_padding)?;
    let inner = dense_box_in(&padded, &low, source.shape())?;
    write_box(&mut padded, &inner, source.elements()).map(|()| padded)
}

fn concat(op: Concat, m: &mut Machine) -> Outcome<Shaped> {
    let inputs = op.inputs(m.ir()).into_iter().map(|input| m.shaped(input)).collect::<Outcome<Vec<_>>>()?;
    let (dimension, mut shape) = (op.dim(m.ir()) as usize, inputs[0].shape().clone());
    shape[dimension] = inputs.iter().fold(0, |sum, input| input.shape()[dimension].saturating_add(sum));
    m.expect_shape(&shape, op.result(m.ir()))?;
    let (mut joined, mut offsets): (_, Extents) = (Shaped::splat(&shape, Scalar::Poison)?, list![0; shape.len()]);
    for input in inputs {
        shape[dimension] = input.shape()[dimension];
        let part = dense_box_in(&joined, &offsets, &shape)?;
        write_box(&mut joined, &part, input.elements())?;
        offsets[dimension] += shape[dimension];
    }
    Ok(joined)
}

/// The elements of the first operand of `op`, under `shape`.
fn reshaped(m: &mut Machine, op: impl Into<Op>, shape: Extents) -> Outcome<Shaped> {
    let (ir, op) = (m.ir(), op.into());
    m.expect_shape(&shape, op.result(ir, 0))?;
    Shaped::new(&shape, owned(m, op.operand(ir, 0))?.into_elements())
}

fn expand_shape(op: ExpandShape, m: &mut Machine) -> Outcome<Shaped> {
    let ir = m.ir();
    let shape = m.mixed(op.static_output_shape(ir), &op.output_shape(ir))?;
    check_expansion(&groups(op.reassociation(ir)), m.shape(op.src(ir))?, &shape)?;
    reshaped(m, op, shape)
}

fn reshape(op: Reshape, m: &mut Machine) -> Outcome<Shaped> {
    let shape = numbers(&*m.shaped(op.shape(m.ir()))?)?;
    reshaped(m, op, shape)
}

fn bitcast(op: Bitcast, m: &mut Machine) -> Outcome<Shaped> {
    let (ir, mut tensor) = (m.ir(), owned(m, op.source(m.ir()))?);
    let ty = ScalarType::of(op.dest(ir).ty(ir).element_or_self()).expect("the elements are numbers");
    let mut bytes = vec![0; ty.size()];
    for element in tensor.elements_mut().iter_mut().filter(|element| **element != Scalar::Poison) {
        ty.write(element, &mut bytes);
        *element = ty.read(&bytes);
    }
    Ok(tensor)
}

fn extract(op: Extract, m: &mut Machine) -> Outcome<Scalar> {
    let tensor = m.shaped(op.tensor(m.ir()))?;
    Ok(tensor.elements()[tensor.position(&m.indices(&op.indices(m.ir()))?)?].clone())
}

fn insert(op: Insert, m: &mut Machine) -> Outcome<Shaped> {
    let (ir, mut tensor) = (m.ir(), owned(m, op.dest(m.ir()))?);
    let position = tensor.position(&m.indices(&op.indices(ir))?)?;
    tensor.elements_mut()[position] = m.take(op.scalar(ir)).into_element()?;
    Ok(tensor)
}

fn extract_slice(op: ExtractSlice, m: &mut Machine) -> Outcome<Shaped> {
    let (source, [offsets, sizes, steps]) = (m.shaped(op.source(m.ir()))?, m.slice(*op)?);
    let elements = read_box(&source, &box_in(&source, &offsets, &sizes, &steps)?).collect();
    Shaped::new(&drop_dims(&sizes, &op.dropped_dims(m.ir())), elements)
}

fn insert_slice(op: InsertSlice, m: &mut Machine) -> Outcome<Shaped> {
    let mut tensor = owned(m, op.dest(m.ir()))?;
    insert_into(m, *op, &mut tensor).map(|()| tensor)
}

/// Writes the source of an `insert_slice` or a `parallel_insert_slice` to its slice of `whole`.
pub(crate) fn insert_into(m: &mut Machine, op: Op, whole: &mut Shaped) -> Outcome {
    let (source, [offsets, sizes, steps]) = (m.shaped(op.operand(m.ir(), 0))?, m.slice(op)?);
    write_box(whole, &box_in(whole, &offsets, &sizes, &steps)?, source.elements())
}

/// The slice of `whole` at each list of coordinates, which fix the dimensions `dims`.
fn slices_at(whole: &Shaped, dims: &[i64], coordinates: &Shaped) -> Outcome<Vec<Layout>> {
    let slice = |coordinates: &[i64]| {
        let (mut offsets, mut sizes): (Extents, _) = (list![0; whole.shape().len()], whole.shape().clone());
        for (&dimension, &coordinate) in dims.iter().zip(coordinates) {
            (offsets[dimension as usize], sizes[dimension as usize]) = (coordinate, 1);
        }
        dense_box_in(whole, &offsets, &sizes)
    };
    numbers(coordinates)?.chunks(dims.len().max(1)).map(slice).collect()
}

fn gather(op: Gather, m: &mut Machine) -> Outcome<Shaped> {
    let (ir, dims) = (m.ir(), op.gather_dims(m.ir()));
    let (source, coordinates) = (m.shaped(op.source(ir))?, m.shaped(op.indices(ir))?);
    let mut shape = Extents::from(&coordinates.shape()[..coordinates.shape().len() - 1]);
    let keeps_rank = op.result(ir).ty(ir).rank() == Some(shape.len() + source.shape().len());
    let size = |(dimension, &size)| if dims.contains(&dimension) { keeps_rank.then_some(1) } else { Some(size) };
    shape.extend((0..).zip(source.shape()).filter_map(size));
    Shaped::element_count(&shape)?;
    Shaped::new(
        &shape,
        slices_at(&source, dims, &coordinates)?.iter().flat_map(|slice| read_box(&source, slice)).collect(),
    )
}

fn scatter(op: Scatter, m: &mut Machine) -> Outcome<Shaped> {
    let ir = m.ir();
    let (source, coordinates, mut tensor) =
        (m.shaped(op.source(ir))?, m.shaped(op.indices(ir))?, owned(m, op.dest(ir))?);
    let slices = slices_at(&tensor, op.scatter_dims(ir), &coordinates)?;
    let chunks = source.elements().chunks(source.elements().len().div_ceil(slices.len().max(1)).max(1));
    slices.iter().zip(chunks).try_for_each(|(slice, elements)| write_box(&mut tensor, slice, elements)).map(|()| tensor)
}
