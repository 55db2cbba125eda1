//! Random valid programs, as text.
//!
//! A program has a public `@main` on numbers. Its accesses are in bounds and its loops are short, and it seldom has
//! undefined behaviour. Only integers are reduced, so that no pass may change a result by reordering.

mod buffers;
mod control;
mod scalars;
mod script;
mod tensors;
mod vectors;

use std::fmt::{self, Display, Write};

use fastrand::Rng;

const INTEGERS: &[&str] = &["i8", "i16", "i32", "i32", "i64", "index"];
const FLOATS: &[&str] = &["f32", "f32", "f64"];
/// The element types of arrays.
const ELEMENTS: &[&str] = &["i32", "i32", "f32"];
/// How deeply statements nest.
const MAX_DEPTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Number,
    Tensor,
    Buffer,
    Vector,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Type {
    kind: Kind,
    shape: Vec<i64>,
    element: &'static str,
    /// What follows the element type of a view.
    layout: String,
}

impl Type {
    fn number(element: &'static str) -> Self {
        Self::array(Kind::Number, &[], element)
    }

    fn array(kind: Kind, shape: &[i64], element: &'static str) -> Self {
        Self { kind, shape: shape.into(), element, layout: String::new() }
    }

    fn with_shape(&self, shape: &[i64]) -> Self {
        Self::array(self.kind, shape, self.element)
    }

    fn is_float(&self) -> bool {
        self.element.starts_with('f')
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.kind {
            Kind::Number => return f.write_str(self.element),
            Kind::Tensor => "tensor",
            Kind::Buffer => "memref",
            Kind::Vector => "vector",
        };
        let sizes: String = self.shape.iter().map(|size| format!("{size}x")).collect();
        write!(f, "{name}<{sizes}{}{}>", self.element, self.layout)
    }
}

#[derive(Clone, Debug)]
struct Value {
    name: String,
    ty: Type,
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `%a, %b : A, B`, or nothing.
fn typed_list(values: &[Value]) -> String {
    if values.is_empty() {
        String::new()
    } else {
        format!("{} : {}", list(values), list(values.iter().map(|value| &value.ty)))
    }
}

/// `%a: A, %b: B`
fn parameter_list(values: &[Value]) -> String {
    list(values.iter().map(|value| format!("{value}: {}", value.ty)))
}

/// A generated program.
pub struct Program {
    pub text: String,
    /// The types of the arguments of `@main`.
    pub inputs: Vec<&'static str>,
    /// Whether it holds a script for `--transform-interpreter`.
    pub has_script: bool,
}

type Statement = fn(&mut Generator);

struct Generator {
    rng: Rng,
    text: String,
    /// The values that the next op may use.
    scope: Vec<Value>,
    names: usize,
    depth: usize,
    /// The kinds of statement that this program is made of.
    statements: Vec<Statement>,
    /// The name, the inputs and the result of each function so far.
    functions: Vec<(String, Vec<Type>, Type)>,
}

/// The program of this seed.
pub fn generate(seed: u64) -> Program {
    let (rng, statements) = (Rng::with_seed(seed), scalars::STATEMENTS.to_vec());
    let mut g = Generator {
        rng,
        text: String::new(),
        scope: Vec::new(),
        names: 0,
        depth: 0,
        statements,
        functions: Vec::new(),
    };
    // Leaving whole families out makes the others meet each other more often.
    let families = [control::STATEMENTS, buffers::STATEMENTS, tensors::STATEMENTS, vectors::STATEMENTS];
    let chosen = [4, 2, 3, 1].map(|odds| g.rng.u8(..5) < odds);
    families
        .iter()
        .zip(chosen)
        .filter(|(_, is_chosen)| *is_chosen)
        .for_each(|(family, _)| g.statements.extend(*family));
    (0..g.rng.usize(..3)).for_each(|_| g.helper(chosen[2]));
    let inputs = g.main();
    let has_script = chosen[2] && g.rng.u8(..3) == 0;
    if has_script {
        g.script();
    }
    Program { text: g.text, inputs, has_script }
}

impl Generator {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn line(&mut self, text: impl Display) {
        _ = writeln!(self.text, "{:1$}{text}", "", 2 * self.depth);
    }

    fn fresh(&mut self, ty: Type) -> Value {
        self.names += 1;
        Value { name: format!("%v{}", self.names), ty }
    }

    /// Writes an op with one result, which later ops may use.
    fn define(&mut self, ty: Type, op: impl Display) -> Value {
        let value = self.hidden(ty, op);
        self.scope.push(value.clone());
        value
    }

    /// Writes an op with one result, for the caller alone.
    fn hidden(&mut self, ty: Type, op: impl Display) -> Value {
        let value = self.fresh(ty);
        self.line(format_args!("{value} = {op}"));
        value
    }

    /// Runs `fill` one level deeper, with `arguments` in scope, and forgets what it defines.
    fn nested<T>(&mut self, arguments: &[Value], fill: impl FnOnce(&mut Self) -> T) -> T {
        let visible = self.scope.len();
        self.scope.extend_from_slice(arguments);
        self.depth += 1;
        let outcome = fill(self);
        self.depth -= 1;
        self.scope.truncate(visible);
        outcome
    }

    /// A value in scope, and most often a recent one.
    fn find(&mut self, suits: impl Fn(&Type) -> bool) -> Option<Value> {
        let found: Vec<&Value> = self.scope.iter().rev().filter(|value| suits(&value.ty)).collect();
        let reach = if self.rng.u8(..3) > 0 { found.len().min(3) } else { found.len() };
        self.rng.choice(&found[..reach]).map(|&value| value.clone())
    }

    /// A value of the type `ty`, which is new if there is none.
    fn value(&mut self, ty: &Type) -> Value {
        let found = self.find(|other| other == ty).filter(|_| self.rng.u8(..6) > 0);
        found.unwrap_or_else(|| match ty.kind {
            Kind::Number => self.new_number(ty.element),
            Kind::Tensor => self.new_tensor(ty),
            Kind::Buffer => self.new_buffer(ty),
            Kind::Vector => self.new_vector(ty),
        })
    }

    fn number(&mut self, element: &'static str) -> Value {
        self.value(&Type::number(element))
    }

    fn any_number_type(&mut self) -> Type {
        let types = if self.rng.u8(..4) == 0 { FLOATS } else { INTEGERS };
        Type::number(self.pick(types))
    }

    fn any_array_type(&mut self, kind: Kind) -> Type {
        let shape: Vec<i64> = (0..self.rng.usize(1..=2)).map(|_| self.pick(&[1, 2, 3, 4, 4, 5])).collect();
        Type::array(kind, &shape, self.pick(ELEMENTS))
    }

    fn array(&mut self, kind: Kind) -> Value {
        self.find(|ty| ty.kind == kind).filter(|_| self.rng.u8(..8) > 0).unwrap_or_else(|| {
            let ty = self.any_array_type(kind);
            self.value(&ty)
        })
    }

    fn statements(&mut self, most: usize) {
        for _ in 0..self.rng.usize(1..=most) {
            let is_deep = self.depth > MAX_DEPTH;
            let statement = self.rng.choice(if is_deep { scalars::STATEMENTS } else { &self.statements });
            statement.copied().into_iter().for_each(|statement| statement(self));
        }
    }

    /// The offsets, sizes and strides of a part of `shape`.
    fn slice(&mut self, shape: &[i64]) -> [Vec<i64>; 3] {
        let mut slice = [Vec::new(), Vec::new(), Vec::new()];
        for &whole in shape {
            let (offset, stride) = (self.rng.i64(0..whole), self.pick(&[1, 1, 1, 2]));
            let size = self.rng.i64(1..=(whole - offset - 1) / stride + 1);
            slice.iter_mut().zip([offset, size, stride]).for_each(|(list, entry)| list.push(entry));
        }
        slice
    }

    fn helper(&mut self, has_tensors: bool) {
        let any_type = |g: &mut Self| {
            if has_tensors && g.rng.bool() { g.any_array_type(Kind::Tensor) } else { g.any_number_type() }
        };
        let inputs: Vec<Type> = (0..self.rng.usize(1..=3)).map(|_| any_type(self)).collect();
        let (name, result) = (format!("@helper{}", self.functions.len()), self.pick(&inputs));
        let parameters: Vec<Value> = inputs.iter().map(|ty| self.fresh(ty.clone())).collect();
        self.line(format_args!("func.func private {name}({}) -> {result} {{", parameter_list(&parameters)));
        self.nested(&parameters, |g| {
            g.statements(4);
            let value = g.value(&result);
            g.line(format_args!("return {value} : {result}"));
        });
        self.line("}");
        self.functions.push((name, inputs, result));
    }

    fn main(&mut self) -> Vec<&'static str> {
        let types: Vec<Type> = (0..self.rng.usize(1..=4)).map(|_| self.any_number_type()).collect();
        let parameters: Vec<Value> = types.iter().map(|ty| self.fresh(ty.clone())).collect();
        let earlier = std::mem::take(&mut self.text);
        let results = self.nested(&parameters, |g| {
            g.statements(10);
            if g.rng.u8(..4) == 0 {
                g.branches();
            }
            g.statements(6);
            let results = g.observations();
            g.line(format_args!("return {}", typed_list(&results)));
            results
        });
        let (body, outputs) = (std::mem::replace(&mut self.text, earlier), list(results.iter().map(|value| &value.ty)));
        self.line(format_args!("func.func @main({}) -> ({outputs}) {{\n{body}}}", parameter_list(&parameters)));
        types.iter().map(|ty| ty.element).collect()
    }

    /// Some of the latest numbers, and some elements of the latest arrays.
    fn observations(&mut self) -> Vec<Value> {
        let (numbers, arrays): (Vec<Value>, Vec<Value>) =
            self.scope.iter().rev().cloned().partition(|value| value.ty.kind == Kind::Number);
        let mut results: Vec<Value> = numbers.into_iter().take(12).filter(|_| self.rng.u8(..3) > 0).collect();
        for array in arrays.iter().take(5).flat_map(|array| [array; 2]) {
            results.push(self.element(array));
        }
        results
    }

    /// Reads some element of an array.
    fn element(&mut self, array: &Value) -> Value {
        let (indices, ty) = (self.indices(&array.ty.shape), &array.ty);
        let op = match ty.kind {
            Kind::Buffer => format!("memref.load {array}[{indices}] : {ty}"),
            Kind::Vector => format!("vector.extract {array}[{indices}] : {} from {ty}", ty.element),
            _ => format!("tensor.extract {array}[{indices}] : {ty}"),
        };
        self.define(Type::number(ty.element), op)
    }
}
