//! From the value that passes work on to a `kernel.nest`.

use terrace_dialects_base::arith;
use terrace_ir::{AffineExpr, AffineMap, ApFloat, Attribute, InsertionPoint, OpState, Rewriter, Type, Value};
use terrace_nest::{Function, Linear, Node, Scalar};

use super::{Buffers, Counter, Gather, Nest, Read, Reduce, Write};

pub fn affine_expr(linear: &Linear) -> AffineExpr {
    let terms = linear.strides.iter().zip(0..).map(|(&stride, counter)| AffineExpr::dim(counter) * stride);
    terms.fold(AffineExpr::constant(0), |sum, term| sum + term) + linear.offset
}

fn affine_map(linear: &Linear) -> AffineMap {
    AffineMap::new(linear.strides.len() as u32, 0, &[affine_expr(linear)])
}

fn scalar_type(ty: Scalar) -> Type {
    match ty {
        Scalar::Int(width) => Type::int(width.into()),
        Scalar::F32 => Type::f32(),
        Scalar::F64 => Type::f64(),
        Scalar::F16 => Type::f16(),
        Scalar::BF16 => Type::bf16(),
    }
}

/// Creates the op for a constant or a function. A reduction gives one step of itself.
pub fn emit_node(rw: &mut Rewriter, node: &Node, ty: Scalar, operands: &[Value]) -> Value {
    let ty = scalar_type(ty);
    let function = match (node, ty.float_format()) {
        (&Node::Constant(bits), Some(format)) => {
            return arith::constant(rw, Attribute::float(ty, ApFloat::from_bits(format, bits.into())));
        }
        (&Node::Constant(bits), None) => return arith::constant_int(rw, ty, (bits as i32).into()),
        (Node::Apply(function, _) | Node::Reduce(function, _), _) => *function,
        _ => unreachable!("other nodes depend on where they are"),
    };
    let mut state = OpState::new(rw.context().op_def(function.name()).expect("arith and math are built in"));
    state.set_operands(operands.into());
    state.set_result_types([ty].into_iter().collect());
    if let Function::CmpF(predicate) | Function::CmpI(predicate) = function {
        state.set_attribute("predicate", Attribute::i64(predicate.into()));
    }
    rw.create(&state).result(rw, 0)
}

impl Nest {
    /// Creates the op for `nest`, which reads the values that `buffers` has for its numbers.
    pub fn build(rw: &mut Rewriter, nest: &terrace_nest::Nest, buffers: &Buffers, output: Value) -> Self {
        let result_type = Some(output.ty(rw)).filter(|ty| ty.is_tensor());
        let op = Self::create(rw, result_type, &[], output, &[], &[]);
        op.assign(rw, nest, buffers);
        op
    }

    /// The type of the elements of `nest`.
    pub(crate) fn element_type(nest: &terrace_nest::Nest) -> Type {
        scalar_type(nest.element())
    }

    /// Makes it compute `nest` instead.
    pub fn assign(self, rw: &mut Rewriter, nest: &terrace_nest::Nest, buffers: &Buffers) {
        let (inputs, (parallel, reduction)) = (nest.buffers(), nest.sizes.split_at(nest.parallel));
        rw.clear_region(self.body(rw));
        rw.set_operands(
            self,
            &inputs.iter().map(|&input| buffers.value(input)).chain([self.output(rw)]).collect::<Vec<_>>(),
        );
        rw.set_attribute(self, "parallel", Attribute::i64_array(parallel));
        rw.set_attribute(self, "reduction", Attribute::i64_array(reduction));
        rw.set_attribute(self, "ordered", nest.is_ordered.then(Attribute::unit));
        let block = rw.append_block(self.body(rw), &[]);
        rw.set_current_location(self.location(rw));
        rw.at(InsertionPoint::start(rw, block), |rw| {
            let input = |buffer| inputs.iter().position(|&input| input == buffer).expect("all are listed") as i64;
            let mut values = Vec::<Value>::new();
            for (id, node) in nest.body.nodes().enumerate() {
                let (ty, operands) =
                    (nest.body.ty(id), node.operands().iter().map(|&operand| values[operand]).collect::<Vec<_>>());
                values.push(match *node {
                    Node::Counter(ref value) => Counter::create(rw, affine_map(value)).result(rw),
                    Node::Load(buffer, ref position) => {
                        Read::create(rw, scalar_type(ty), input(buffer), affine_map(position)).result(rw)
                    }
                    Node::Gather { buffer, last, .. } => {
                        Gather::create(rw, scalar_type(ty), operands[0], input(buffer), last.into()).result(rw)
                    }
                    Node::Reduce(function, _) => {
                        Reduce::create(rw, operands[0], operands[1], function.name()).result(rw)
                    }
                    Node::Constant(_) | Node::Apply(..) => emit_node(rw, node, ty, &operands),
                });
            }
            Write::create(rw, values[nest.result()], affine_map(&nest.write));
        });
    }
}
