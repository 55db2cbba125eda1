//! Tensors, and linalg ops on them.

use super::{Generator, Kind, Statement, Type, Value, list, parameter_list, typed_list};

pub(super) const STATEMENTS: &[Statement] = &[
    extract,
    insert,
    extract_slice,
    insert_slice,
    pad,
    reshape,
    generic,
    generic,
    generic,
    matmul,
    convolution,
    transpose,
];

impl Generator {
    /// `[[1, 2], [3, 4]]`
    pub(super) fn literals(&mut self, shape: &[i64], element: &str) -> String {
        match shape {
            [] => self.literal(element),
            [size, rest @ ..] => format!("[{}]", list((0..*size).map(|_| self.literals(rest, element)))),
        }
    }

    fn empty(&mut self, ty: &Type) -> Value {
        self.hidden(ty.clone(), format_args!("tensor.empty() : {ty}"))
    }

    pub(super) fn new_tensor(&mut self, ty: &Type) -> Value {
        let op = match self.rng.u8(..4) {
            0 => format!("arith.constant dense<{}> : {ty}", self.literals(&ty.shape, ty.element)),
            1 => {
                let (element, empty) = (self.number(ty.element), self.empty(ty));
                format!("linalg.fill ins({element} : {}) outs({empty} : {ty}) -> {ty}", ty.element)
            }
            _ => {
                let elements: Vec<Value> = (0..3).map(|_| self.number(ty.element)).collect();
                format!(
                    "tensor.from_elements {} : {ty}",
                    list((0..ty.shape.iter().product()).map(|_: i64| self.pick(&elements)))
                )
            }
        };
        self.define(ty.clone(), op)
    }

    fn tensor(&mut self, shape: &[i64], element: &'static str) -> Value {
        self.value(&Type::array(Kind::Tensor, shape, element))
    }

    fn structured(&mut self, name: &str, inputs: &[Value], output: &Value) {
        let (ty, inputs) = (&output.ty, typed_list(inputs));
        self.define(ty.clone(), format_args!("linalg.{name} ins({inputs}) outs({output} : {ty}) -> {ty}"));
    }
}

fn extract(g: &mut Generator) {
    let tensor = g.array(Kind::Tensor);
    g.element(&tensor);
}

fn insert(g: &mut Generator) {
    let tensor = g.array(Kind::Tensor);
    let (element, indices) = (g.number(tensor.ty.element), g.indices(&tensor.ty.shape));
    g.define(tensor.ty.clone(), format_args!("tensor.insert {element} into {tensor}[{indices}] : {}", tensor.ty));
}

fn extract_slice(g: &mut Generator) {
    let tensor = g.array(Kind::Tensor);
    let [offsets, sizes, steps] = g.slice(&tensor.ty.shape);
    let (slice, ty) = (format!("{tensor}{offsets:?} {sizes:?} {steps:?}"), tensor.ty.with_shape(&sizes));
    g.define(ty.clone(), format_args!("tensor.extract_slice {slice} : {} to {ty}", tensor.ty));
    if g.rng.bool() {
        g.statements(2);
        let part = g.value(&ty);
        g.define(tensor.ty.clone(), format_args!("tensor.insert_slice {part} into {slice} : {ty} into {}", tensor.ty));
    }
}

fn insert_slice(g: &mut Generator) {
    let tensor = g.array(Kind::Tensor);
    let [offsets, sizes, steps] = g.slice(&tensor.ty.shape);
    let (slice, part) = (format!("{tensor}{offsets:?} {sizes:?} {steps:?}"), g.tensor(&sizes, tensor.ty.element));
    g.define(
        tensor.ty.clone(),
        format_args!("tensor.insert_slice {part} into {slice} : {} into {}", part.ty, tensor.ty),
    );
}

fn pad(g: &mut Generator) {
    let Some(tensor) = g.find(|ty| ty.kind == Kind::Tensor && ty.shape.iter().all(|&size| size < 5)) else { return };
    let [low, high] = [(); 2].map(|()| tensor.ty.shape.iter().map(|_| g.rng.i64(0..2)).collect::<Vec<_>>());
    let shape: Vec<i64> = (0..low.len()).map(|dim| low[dim] + tensor.ty.shape[dim] + high[dim]).collect();
    let (indices, element): (Vec<Value>, _) =
        (low.iter().map(|_| g.fresh(Type::number("index"))).collect(), g.number(tensor.ty.element));
    let (body, ty) = (
        format!("^bb0({}): tensor.yield {element} : {}", parameter_list(&indices), element.ty),
        tensor.ty.with_shape(&shape),
    );
    g.define(
        ty.clone(),
        format_args!("tensor.pad {tensor} low{low:?} high{high:?} {{ {body} }} : {} to {ty}", tensor.ty),
    );
}

fn reshape(g: &mut Generator) {
    let tensor = g.array(Kind::Tensor);
    let (op, shape) = match tensor.ty.shape[..] {
        [rows, columns] if rows * columns <= 12 => (format!("collapse_shape {tensor} [[0, 1]]"), vec![rows * columns]),
        [size] => {
            let rows = if size % 2 == 0 { 2 } else { g.pick(&[1, size]) };
            (format!("expand_shape {tensor} [[0, 1]] output_shape [{rows}, {}]", size / rows), vec![rows, size / rows])
        }
        _ => return,
    };
    let ty = tensor.ty.with_shape(&shape);
    g.define(ty.clone(), format_args!("tensor.{op} : {} into {ty}", tensor.ty));
}

/// An elementwise op whose other inputs may be transposed or repeated, or a reduction of integers.
fn generic(g: &mut Generator) {
    let first = g.array(Kind::Tensor);
    let (sizes, element) = (first.ty.shape.clone(), Type::number(first.ty.element));
    let all: Vec<usize> = (0..sizes.len()).collect();
    let some_loops = |g: &mut Generator, may_drop: bool| {
        let mut loops = all.clone();
        g.rng.shuffle(&mut loops);
        loops.truncate(if may_drop && g.rng.u8(..3) == 0 { 1 } else { 2 });
        loops
    };
    let (mut loops, mut operands) = (vec![all.clone()], vec![first]);
    let others = g.rng.usize(..3);
    for at in 0..=others {
        loops.push(some_loops(g, at < others || !element.is_float()));
        operands.push(g.tensor(&loops[at + 1].iter().map(|&index| sizes[index]).collect::<Vec<_>>(), element.element));
    }
    let (kept, mut output) = (&loops[others + 1], operands.remove(others + 1));
    let (reduces, is_fresh) = (kept.len() < all.len(), kept.len() == all.len() && g.rng.bool());
    if is_fresh {
        output = g.empty(&output.ty);
    }
    let dims = |loops: &Vec<usize>| list(loops.iter().map(|index| format!("d{index}")));
    let maps = list(loops.iter().map(|loops| format!("affine_map<({}) -> ({})>", dims(&all), dims(loops))));
    let kinds = list(all.iter().map(|index| if kept.contains(index) { "\"parallel\"" } else { "\"reduction\"" }));
    let (result, arguments): (_, Vec<Value>) =
        (g.fresh(output.ty.clone()), loops.iter().map(|_| g.fresh(element.clone())).collect());
    let header = format!("linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}");
    g.line(format_args!("{result} = {header} ins({}) outs({output} : {}) {{", typed_list(&operands), output.ty));
    g.line(format_args!("^bb0({}):", parameter_list(&arguments)));
    g.nested(&arguments[..arguments.len() - usize::from(reduces || is_fresh)], |g| {
        if g.rng.u8(..4) == 0 {
            let dim = g.rng.usize(..all.len());
            g.define(Type::number("index"), format_args!("linalg.index {dim} : index"));
            g.new_number("i32");
        }
        let mut value = g.compute(&element);
        (0..g.rng.usize(..3)).for_each(|_| value = g.compute(&element));
        if reduces {
            let op = g.pick(&["addi", "addi", "maxsi", "xori", "muli", "minui"]);
            value =
                g.hidden(element.clone(), format_args!("arith.{op} {}, {value} : {element}", arguments[others + 1]));
        }
        g.line(format_args!("linalg.yield {value} : {element}"));
    });
    g.line(format_args!("}} -> {}", result.ty));
    g.scope.push(result);
}

fn matmul(g: &mut Generator) {
    let lhs = g.find(|ty| ty.kind == Kind::Tensor && ty.shape.len() == 2 && !ty.is_float());
    let (lhs, columns) = (lhs.unwrap_or_else(|| g.tensor(&[3, 4], "i32")), g.rng.i64(1..=4));
    let [rhs, output] = [1, 0].map(|dim| g.tensor(&[lhs.ty.shape[dim], columns], "i32"));
    g.structured("matmul", &[lhs, rhs], &output);
}

fn convolution(g: &mut Generator) {
    let image = g.find(|ty| ty.kind == Kind::Tensor && ty.shape.len() == 1 && !ty.is_float());
    let image = image.unwrap_or_else(|| g.tensor(&[5], "i32"));
    let taps = g.rng.i64(1..=image.ty.shape[0]);
    let [filter, output] = [taps, image.ty.shape[0] + 1 - taps].map(|size| g.tensor(&[size], "i32"));
    g.structured("conv_1d", &[image, filter], &output);
}

fn transpose(g: &mut Generator) {
    let Some(input) = g.find(|ty| ty.kind == Kind::Tensor && ty.shape.len() == 2) else { return };
    let output = g.tensor(&[input.ty.shape[1], input.ty.shape[0]], input.ty.element);
    let operands = format!("ins({input} : {}) outs({output} : {})", input.ty, output.ty);
    g.define(output.ty, format_args!("linalg.transpose {operands} permutation = [1, 0]"));
}
