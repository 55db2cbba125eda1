//! Buffers, their views, and affine loops over them.

use super::{Generator, Kind, Statement, Type, Value, list};

pub(super) const STATEMENTS: &[Statement] = &[load, load, store, store, view, copy, affine_nest, affine_nest];

impl Generator {
    /// A buffer with every element written.
    pub(super) fn new_buffer(&mut self, ty: &Type) -> Value {
        let (op, element) = (self.pick(&["alloc", "alloca"]), self.number(ty.element));
        let buffer = self.define(ty.clone(), format_args!("memref.{op}() : {ty}"));
        if ty.shape.iter().product::<i64>() == 1 {
            let indices = self.indices(&ty.shape);
            self.line(format_args!("memref.store {element}, {buffer}[{indices}] : {ty}"));
        } else {
            self.line(format_args!("linalg.fill ins({element} : {}) outs({buffer} : {ty})", ty.element));
        }
        buffer
    }

    /// Indices into `shape`, as affine expressions of two loop counters that are below `trips`.
    fn affine_indices(&mut self, shape: &[i64], counters: &[Value], trips: &[i64]) -> String {
        let mut index = |&size: &i64| {
            let at = self.rng.usize(..counters.len());
            match size - trips[at] {
                room @ 0.. if self.rng.u8(..4) > 0 => format!("{} + {}", counters[at], self.rng.i64(0..=room)),
                _ => {
                    let expression = self.affine_expression(1);
                    format!(
                        "{} mod {size}",
                        expression.replace("d0", &counters[0].name).replace("d1", &counters[at].name)
                    )
                }
            }
        };
        list(shape.iter().map(&mut index))
    }
}

fn load(g: &mut Generator) {
    let buffer = g.array(Kind::Buffer);
    g.element(&buffer);
}

fn store(g: &mut Generator) {
    let buffer = g.array(Kind::Buffer);
    let (element, indices) = (g.number(buffer.ty.element), g.indices(&buffer.ty.shape));
    g.line(format_args!("memref.store {element}, {buffer}[{indices}] : {}", buffer.ty));
}

fn view(g: &mut Generator) {
    let Some(buffer) = g.find(|ty| ty.kind == Kind::Buffer && ty.layout.is_empty()) else { return };
    let ([offsets, sizes, steps], shape) = (g.slice(&buffer.ty.shape), &buffer.ty.shape);
    let strides = (0..shape.len()).map(|dim| shape[dim + 1..].iter().product::<i64>());
    let offset: i64 = strides.clone().zip(&offsets).map(|(stride, offset)| stride * offset).sum();
    let layout =
        format!(", strided<[{}], offset: {offset}>", list(strides.zip(&steps).map(|(stride, step)| stride * step)));
    let ty = Type { layout, ..buffer.ty.with_shape(&sizes) };
    g.define(
        ty.clone(),
        format_args!("memref.subview {buffer}{offsets:?} {sizes:?} {steps:?} : {} to {ty}", buffer.ty),
    );
}

/// The target is new, since a copy between buffers that overlap has no meaning.
fn copy(g: &mut Generator) {
    let source = g.array(Kind::Buffer);
    let target = g.new_buffer(&source.ty.with_shape(&source.ty.shape));
    g.line(format_args!("memref.copy {source}, {target} : {} to {}", source.ty, target.ty));
}

fn affine_nest(g: &mut Generator) {
    let buffers = [g.array(Kind::Buffer), g.array(Kind::Buffer)];
    for _ in 0..g.rng.usize(1..=2) {
        let trips: Vec<i64> = (0..g.rng.usize(1..=2)).map(|_| g.rng.i64(1..=4)).collect();
        let counters: Vec<Value> = trips.iter().map(|_| g.fresh(Type::number("index"))).collect();
        counters
            .iter()
            .zip(&trips)
            .for_each(|(counter, trips)| g.line(format_args!("affine.for {counter} = 0 to {trips} {{")));
        g.nested(&counters, |g| {
            for stores in [false, g.rng.bool(), g.rng.bool(), true] {
                let buffer = g.pick(&buffers);
                let access =
                    format!("{buffer}[{}] : {}", g.affine_indices(&buffer.ty.shape, &counters, &trips), buffer.ty);
                let element = Type::number(buffer.ty.element);
                if stores {
                    let value = g.compute(&element);
                    g.line(format_args!("affine.store {value}, {access}"));
                } else {
                    g.define(element, format_args!("affine.load {access}"));
                }
            }
        });
        g.line("}".repeat(trips.len()));
    }
}
