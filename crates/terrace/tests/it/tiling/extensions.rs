//! Ops that a user defines: one that is tiled, and steps of a script. What handles do as the payload changes.

use expect_test::expect;
use terrace::dialects::arith;
use terrace::dialects::transform::{Outcome, PatternDescriptor, State, Transform};
use terrace::interfaces::{Folded, IteratorType};
use terrace::ir::{List, Mapping, OpState, verify};
use terrace::irdl::{IrdlFile, Natives};
use terrace::prelude::*;
use terrace::text::{Source, parse};
use terrace::tiling::{Tile, TiledOp, Tiling};

use super::{interpret_script, kernel_text};

const DIALECT: &str = r#"irdl.Dialect my {
  irdl.Operation sort_rows {
    irdl.Operands (input: AnyRankedTensor, output: AnyRankedTensor)
    irdl.Results (result: AnyRankedTensor)
    irdl.Traits (Pure)
    irdl.Interfaces (DestinationStyle<output>)
  }
  irdl.Operation remember {
    irdl.Operands (target: AnyType)
  }
  irdl.Operation recall {
    irdl.Operands (target: AnyType)
  }
  irdl.Operation renew {
    irdl.Operands (target: AnyType)
  }
  irdl.Operation discard {
    irdl.Operands (target: AnyType)
    irdl.Effects (Free<target>)
  }
  irdl.Operation products_to_sums {}
}"#;

/// One loop, over the rows.
struct SortRows;

impl SortRows {
    fn rows(ir: &Ir, op: Op, tile: &Tile) -> Tile {
        let width = op.operand(ir, 0).ty(ir).shape().unwrap()[1];
        Tile::new(&[tile.offsets()[0], Folded::index(0)], &[tile.sizes()[0], Folded::index(width)])
    }
}

impl Tiling for SortRows {
    fn iterator_types(&self, _: &Ir, _: Op) -> List<IteratorType> {
        List::from_slice(&[IteratorType::Parallel])
    }

    fn loop_sizes(&self, rw: &mut Rewriter, op: Op) -> List<Folded> {
        List::from_slice(&[Folded::index(op.operand(rw, 0).ty(rw).shape().unwrap()[0])])
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, operands: &[Value], tile: &Tile) -> Result<TiledOp, Diagnostic> {
        let (rows, mut state) = (Self::rows(rw, op, tile), OpState::like(rw, op));
        state.set_operands(operands.iter().map(|&whole| rows.cut(rw, op, whole)).collect::<Result<_, _>>()?);
        state.result_types_mut()[0] = state.operands()[1].ty(rw);
        let tiled = rw.create(&state);
        Ok(TiledOp::new(rw, tiled))
    }

    fn written_part(&self, rw: &mut Rewriter, op: Op, _: usize, tile: &Tile) -> Result<Tile, Diagnostic> {
        Ok(Self::rows(rw, op, tile))
    }

    fn tile_for_part(&self, rw: &mut Rewriter, op: Op, _: usize, part: &Tile) -> Option<Tile> {
        (Self::rows(rw, op, part) == *part).then(|| part.pick(&[0]))
    }
}

/// A step whose only operand is the handle that the function gets.
struct Step(fn(Value, &mut State, &mut Rewriter) -> Outcome);

impl Transform for Step {
    fn apply(&self, op: Op, state: &mut State, rw: &mut Rewriter) -> Outcome {
        self.0(op.operand(state.script(), 0), state, rw)
    }
}

struct Count(i64);

/// Keeps the number of its ops on the handle.
fn remember(handle: Value, state: &mut State, rw: &mut Rewriter) -> Outcome {
    state.set_data(handle, Count(state.ops(rw, handle).len() as i64));
    Ok(())
}

/// Writes that number on the ops.
fn recall(handle: Value, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let count = state.data::<Count>(handle).ok_or_else(|| state.failure("finds nothing remembered"))?.0;
    state.ops(rw, handle).into_iter().for_each(|op| _ = rw.set_attribute(op, "among", Attribute::i64(count)));
    Ok(())
}

/// Moves the uses of each op to a copy, and only then erases it.
fn renew(handle: Value, state: &mut State, rw: &mut Rewriter) -> Outcome {
    for op in state.ops(rw, handle) {
        rw.focus(op);
        let copy = rw.clone_op(op, &mut Mapping::new());
        rw.replace_all_uses(op.result(rw, 0), copy.result(rw, 0));
        rw.erase(op);
    }
    Ok(())
}

fn products_to_sums(_: &Ir, _: Op, patterns: &mut PatternSet) {
    patterns.add(|op: arith::MulI, rw: &mut Rewriter| {
        let sum = arith::AddI::create(rw, op.lhs(rw), op.rhs(rw));
        Some(rw.replace(op, sum))
    });
}

/// The function `@kernel` after `steps`, where `%t` is a handle to its ops that are marked `target`.
pub(super) fn transformed(kernel: &str, steps: &str) -> Result<String, String> {
    let (mut context, mut natives) = (terrace::default_context(), Natives::new());
    natives.model::<dyn Tiling>("my.sort_rows", &SortRows);
    natives.model::<dyn Transform>("my.remember", &Step(remember));
    natives.model::<dyn Transform>("my.recall", &Step(recall));
    natives.model::<dyn Transform>("my.renew", &Step(renew));
    natives.model::<dyn Transform>("my.discard", &Step(|_, _, _| Ok(())));
    natives.model::<dyn PatternDescriptor>("my.products_to_sums", &products_to_sums);
    IrdlFile::new("my.irdl", DIALECT).load(&mut context, natives).unwrap();
    let text = format!(
        r#"!h = !transform.any_op
        module attributes {{transform.with_named_sequence}} {{
          {kernel}
          transform.named_sequence @__transform_main(%root: !h {{transform.readonly}}) {{
            %f = transform.structured.match ops{{["func.func"]}} in %root : (!h) -> !h
            %t = transform.structured.match attributes {{target}} in %root : (!h) -> !h
            {steps}
            transform.yield
          }}
        }}"#
    );
    let mut ir = Ir::new(context);
    let module = parse(&mut ir, Source::new(&text, "test.mlir")).unwrap();
    verify(&ir, module).unwrap();
    interpret_script(&mut ir, module).map(|()| kernel_text(&ir, module))
}

#[test]
fn an_op_of_the_user_is_tiled_and_fused() {
    let kernel = r#"func.func @kernel(%a: tensor<6x4xf32>) -> tensor<6x4xf32> {
        %once = "my.sort_rows"(%a, %a) : (tensor<6x4xf32>, tensor<6x4xf32>) -> tensor<6x4xf32>
        %twice = "my.sort_rows"(%once, %a) {target} : (tensor<6x4xf32>, tensor<6x4xf32>) -> tensor<6x4xf32>
        return %twice : tensor<6x4xf32>
      }"#;
    let steps = "%x:2 = transform.structured.fuse %t tile_sizes [2] {use_forall} : (!h) -> (!h, !h)
        transform.apply_cse to %f : !h";
    expect![[r#"
        func.func @kernel(%arg0: tensor<6x4xf32>) -> tensor<6x4xf32> {
          %0 = scf.forall (%arg1) = (0) to (6) step (2) shared_outs(%arg2 = %arg0) -> (tensor<6x4xf32>) {
            %extracted_slice = tensor.extract_slice %arg0[%arg1, 0] [2, 4] [1, 1] : tensor<6x4xf32> to tensor<2x4xf32>
            %1 = "my.sort_rows"(%extracted_slice, %extracted_slice) : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>
            %extracted_slice_0 = tensor.extract_slice %arg2[%arg1, 0] [2, 4] [1, 1] : tensor<6x4xf32> to tensor<2x4xf32>
            %2 = "my.sort_rows"(%1, %extracted_slice_0) {target} : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>
            scf.forall.in_parallel {
              tensor.parallel_insert_slice %2 into %arg2[%arg1, 0] [2, 4] [1, 1] : tensor<2x4xf32> into tensor<6x4xf32>
            }
          }
          return %0 : tensor<6x4xf32>
        }
    "#]].assert_eq(&transformed(kernel, steps).unwrap());
}

const SQUARES: &str = "func.func @kernel(%x: i32) -> i32 {
    %square = arith.muli %x, %x {target} : i32
    %fourth = arith.muli %square, %square {target} : i32
    return %fourth : i32
  }";

#[test]
fn data_goes_along_with_a_handle() {
    let steps = r#""my.remember"(%t) : (!h) -> ()
        %first, %second = transform.split_handle %t : (!h) -> (!h, !h)
        %typed = transform.cast %second : !h to !transform.op<"arith.muli">
        "my.recall"(%typed) : (!transform.op<"arith.muli">) -> ()"#;
    let text = transformed(SQUARES, steps).unwrap();
    assert!(text.contains("%0, %0 {among = 2") && text.matches("among").count() == 1, "{text}");
    assert!(transformed(SQUARES, r#""my.recall"(%t) : (!h) -> ()"#).unwrap_err().contains("nothing remembered"));
}

#[test]
fn a_handle_follows_moved_uses_and_patterns() {
    let steps = r#""my.renew"(%t) : (!h) -> ()
        transform.apply_patterns to %f { "my.products_to_sums"() : () -> () } : !h
        transform.annotate %t "followed" : !h"#;
    let text = transformed(SQUARES, steps).unwrap();
    assert!(text.matches("followed").count() == 2 && !text.contains("muli"), "{text}");
}

#[test]
fn a_handle_follows_folds_and_casts() {
    let kernel = "func.func @kernel(%a: tensor<4xf32>, %x: i32) -> (tensor<?xf32>, i32) {
        %open = tensor.cast %a : tensor<4xf32> to tensor<?xf32>
        %exp = linalg.exp {target} ins(%open : tensor<?xf32>) outs(%open : tensor<?xf32>) -> tensor<?xf32>
        %zero = arith.constant 0 : i32
        %square = arith.muli %x, %x : i32
        %same = arith.addi %square, %zero {target} : i32
        return %exp, %same : tensor<?xf32>, i32
      }";
    let steps = r#"transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !h
        transform.annotate %t "followed" : !h"#;
    expect![[r#"
        func.func @kernel(%arg0: tensor<4xf32>, %arg1: i32) -> (tensor<?xf32>, i32) {
          %0 = linalg.exp {followed, target} ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) -> tensor<4xf32>
          %cast = tensor.cast %0 : tensor<4xf32> to tensor<?xf32>
          %1 = arith.muli %arg1, %arg1 {followed} : i32
          return %cast, %1 : tensor<?xf32>, i32
        }
    "#]]
    .assert_eq(&transformed(kernel, steps).unwrap());
}

#[test]
fn a_handle_that_a_step_of_the_user_consumes_is_gone() {
    for consumed in ["%t", "%f"] {
        let steps = format!(r#""my.discard"({consumed}) : (!h) -> () transform.annotate %t "late" : !h"#);
        let error = transformed(SQUARES, &steps).unwrap_err();
        assert!(error.starts_with("test.mlir:11:") && error.contains("invalidated"), "{error}");
    }
}
