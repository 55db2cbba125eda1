//! The builders of index arithmetic.

use expect_test::expect;
use terrace::dialects::affine;
use terrace::interfaces::Folded;
use terrace::ir::{AffineExpr, AffineMap};
use terrace::prelude::*;

use crate::{load, print};

const SHIFTED: &str = "func.func @f(%n: index) -> index {
  %next = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%n]
  return %next : index
}";

#[test]
fn builders_create_an_op_only_if_nothing_else_will_do() {
    let (mut ir, module) = load(SHIFTED);
    let apply = module.walk(&ir).find(|op| op.is::<affine::Apply>(&ir)).unwrap();
    let (n, next) = (Folded::Value(apply.operand(&ir, 0)), Folded::Value(apply.result(&ir, 0)));
    let (a, b, rw) = (AffineExpr::dim(0), AffineExpr::dim(1), &mut Rewriter::new(&mut ir));
    let both = AffineMap::new(2, 0, &[a, b]);
    rw.position_after(apply);

    assert_eq!(affine::folded_expr(rw, a - b, &[next, n]), Folded::index(1));
    assert_eq!(affine::folded_expr(rw, a - b, &[next, Folded::index(1)]), n);
    assert_eq!(affine::folded_max(rw, both, &[Folded::index(-3), Folded::index(2)]), Folded::index(2));
    assert_eq!(affine::folded_results(rw, both, &[n, Folded::index(7)])[..], [n, Folded::index(7)]);
    affine::folded_min(rw, both, &[next, Folded::index(8)]);
    affine::folded_expr(rw, a * b, &[next, Folded::index(4)]);

    expect![[r#"
        module {
          func.func @f(%arg0: index) -> index {
            %0 = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%arg0]
            %1 = affine.min affine_map<()[s0] -> (s0 + 1, 8)>()[%arg0]
            %2 = affine.apply affine_map<()[s0] -> (s0 * 4 + 4)>()[%arg0]
            return %0 : index
          }
        }
    "#]]
    .assert_eq(&print(&ir, module));
}

#[test]
fn a_long_chain_of_symbols_verifies() {
    let link =
        |i: usize| format!("%v{} = arith.muli %v{i}, %v{i} : index\n affine.for %j = 0 to %v{} {{}}\n", i + 1, i + 1);
    let chain: String = (0..5_000).map(link).collect();
    let (ir, module) = load(&format!("func.func @f(%v0: index) {{ affine.for %i = 0 to 4 {{ {chain} }} return }}"));
    assert_eq!(module.walk(&ir).filter(|op| op.is::<affine::For>(&ir)).count(), 5_001);
}
