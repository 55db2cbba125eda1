//! Shapes that an op of the user's infers, and the checks of shapes at run time.

use terrace::interfaces::{InferShapedType, ShapeComponents};
use terrace::ir::{DYNAMIC, List, verify};
use terrace::prelude::*;
use terrace::text::{Source, parse};

use crate::range_programs::run;
use crate::{load, optimize, print};

struct Reshaped;

impl InferShapedType for Reshaped {
    fn infer_components(&self, ir: &Ir, op: Op) -> Result<List<ShapeComponents>, String> {
        Ok([ShapeComponents::new(None, op.operand(ir, 0).ty(ir).element_type())].into_iter().collect())
    }

    fn reify_shape_tensor(&self, rw: &mut Rewriter, op: Op, _: Value) -> Option<Value> {
        Some(op.operand(rw, 1))
    }
}

fn load_reshape() -> (Ir, Op) {
    let text = "func.func @size(%t: tensor<*xf32>, %shape: tensor<?xindex>, %i: index) -> index {
          %r = tensor.reshape %t(%shape) : (tensor<*xf32>, tensor<?xindex>) -> tensor<*xf32>
          %size = tensor.dim %r, %i : tensor<*xf32>
          return %size : index
        }";
    let mut context = terrace::default_context();
    context.attach::<dyn InferShapedType>("tensor.reshape", &Reshaped);
    let mut ir = Ir::new(context);
    let module = parse(&mut ir, Source::new(text, "test.mlir")).unwrap();
    verify(&ir, module).unwrap();
    (ir, module)
}

#[test]
fn a_size_is_extracted_from_the_reified_shape() {
    let (mut ir, module) = load_reshape();
    optimize(&mut ir, module, "resolve-shaped-type-result-dims");
    let text = print(&ir, module);
    assert!(text.contains("tensor.extract %arg1[%arg2]") && !text.contains("reshape"), "{text}");
}

#[test]
fn components_rule_out_types() {
    let known = ShapeComponents::new(Some([2, DYNAMIC].into_iter().collect()), Some(Type::index()));
    assert!(known.admits(Type::memref(&[DYNAMIC, 3], Type::index())));
    for other in
        [Type::memref(&[3, 3], Type::index()), Type::memref(&[2], Type::index()), Type::memref(&[2, 3], Type::int(8))]
    {
        assert!(!known.admits(other), "{other}");
    }
}

#[test]
fn a_checked_slice_stops_the_program_exactly_when_it_is_out_of_bounds() {
    let (mut ir, module) = load(
        "func.func @main(%a: i8, %b: i8) {
          %offset = arith.index_cast %a : i8 to index
          %size = arith.index_cast %b : i8 to index
          %whole = tensor.empty() : tensor<6xf32>
          %part = tensor.extract_slice %whole[%offset] [%size] [2] : tensor<6xf32> to tensor<?xf32>
          return
        }",
    );
    // The slice itself is unused and goes, so only an assertion can stop the program.
    optimize(&mut ir, module, "generate-runtime-verification,cse");
    assert!(!print(&ir, module).contains("= tensor.extract_slice"));
    for (offset, size) in (-1..8).flat_map(|offset| (-1..5).map(move |size| (offset, size))) {
        let fits = (0..=6).contains(&offset) && size >= 0 && (0..size).all(|at| offset + 2 * at < 6);
        assert_eq!(run(&ir, module, [offset, size]).1, fits, "{size} from {offset}");
    }
}
