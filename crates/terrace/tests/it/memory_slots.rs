//! `--sroa` and `--mem2reg` on random and on very deep control flow.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrace::dialects::memref;
use terrace::prelude::*;

use crate::range_programs::run;
use crate::{load, optimize};

const BLOCKS: u8 = 9;

/// Blocks that load and store three elements and branch anywhere, until a fourth element has counted to 40.
fn tangle(blocks: &[[u8; 5]]) -> String {
    let mut text = String::from("func.func @main(%a: i8, %b: i8) {\n%m = memref.alloca() : memref<4xi8>\n");
    for at in 0..4 {
        text += &format!("%i{at} = arith.constant {at} : index\n%n{at} = arith.constant {at} : i8\n");
        text += &format!("memref.store %n{at}, %m[%i{at}] : memref<4xi8>\n");
    }
    text += "%end = arith.constant 40 : i8\ncf.br ^b0\n^exit:\nreturn\n";
    for (at, &[read, written, kind, first, second]) in blocks.iter().enumerate() {
        let (read, written, first, second) = (read % 3, written % 3, first % BLOCKS, second % BLOCKS);
        text += &format!(
            "^b{at}:
            %x{at} = memref.load %m[%i{read}] : memref<4xi8>
            vector.print %x{at} : i8
            %old{at} = memref.load %m[%i3] : memref<4xi8>
            %new{at} = arith.addi %old{at}, %n1 : i8
            memref.store %new{at}, %m[%i3] : memref<4xi8>\n"
        );
        if kind % 3 == 0 {
            text += &format!("memref.store %new{at}, %m[%i{written}] : memref<4xi8>\n");
        }
        let odd = (0..40)
            .filter(|count: &u32| (count * count + u32::from(kind)) % 7 < 3)
            .map(|count| format!(", {count}: ^b{second}"));
        text += &format!("cf.switch %new{at} : i8, [default: ^b{first}, 40: ^exit{}]\n", odd.collect::<String>());
    }
    text + "}"
}

fn has_allocation(ir: &Ir, module: Op) -> bool {
    module.walk(ir).any(|op| op.is::<memref::Alloca>(ir))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Default::default()
    })]

    #[test]
    fn promotion_keeps_what_is_printed(blocks: [[u8; 5]; BLOCKS as usize]) {
        let (mut ir, module) = load(&tangle(&blocks));
        let expected = run(&ir, module, [0, 0]);
        optimize(&mut ir, module, "sroa,mem2reg");
        prop_assert!(expected.1 && !has_allocation(&ir, module));
        prop_assert_eq!(run(&ir, module, [0, 0]), expected);
    }
}

#[test]
fn loops_nested_thousands_deep_are_promoted() {
    const DEPTH: usize = 5_000;
    let mut text =
        String::from("func.func @main(%a: i8, %again: i1) {\n%m = memref.alloca() : memref<i8>\ncf.br ^in0\n");
    text.extend((0..DEPTH).map(|at| format!("^in{at}:\ncf.br ^in{}\n", at + 1)));
    text += &format!(
        "^in{DEPTH}:\n%x = memref.load %m[] : memref<i8>\nmemref.store %a, %m[] : memref<i8>\ncf.br ^out{DEPTH}\n"
    );
    text.extend((1..=DEPTH).map(|at| format!("^out{at}:\ncf.cond_br %again, ^in{at}, ^out{}\n", at - 1)));
    let (mut ir, module) = load(&(text + "^out0:\nreturn\n}"));
    optimize(&mut ir, module, "mem2reg");
    let with_argument = module.walk(&ir).filter(|op| {
        op.next(&ir).is_none() && op.parent_block(&ir).is_some_and(|block| block.argument_count(&ir) == 1)
    });
    assert_eq!(with_argument.count(), DEPTH);
    assert!(!has_allocation(&ir, module));
}
