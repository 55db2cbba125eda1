//! Loops that become kernels must give the same bits, and loops that cannot must stay.

use terrace::ir::FloatFormat;
use terrace::run::{CompileOptions, InstructionSet, NumberKind, Tensor};

use super::{Dice, compile, elements, has_op, interpret};
use crate::{load, optimize};

const SIDE: usize = 21;
const INDICES: [&str; 8] = ["%i, %j", "%i, %j", "%i, %j", "%j, %i", "%i - 1, %j", "%i, %j + 1", "%i, 0", "20 - %j, 3"];
const STEP_INDICES: [&str; 4] = ["%i, %k", "%k, %j", "%j, %k", "%k, %k"];

/// One store in the loops of `%i` and `%j`, perhaps after or inside a loop of `%k`.
fn statement(dice: &mut Dice, number: usize) -> String {
    let mut load = |name: &str, indices: &[&str]| {
        format!("%{name}# = affine.load {}[{}] : !m\n", dice.pick(&["%a", "%b", "%b", "%c"]), dice.pick(indices))
    };
    let (operands, steps) =
        (load("x", &INDICES) + &load("y", &INDICES), load("u", &STEP_INDICES) + &load("v", &STEP_INDICES));
    let (target, product) = (
        format!("{}[{}] : !m", dice.pick(&["%a", "%c", "%c"]), dice.pick(&INDICES)),
        "%p# = arith.mulf %u#, %v# : f32\n",
    );
    let text = match dice.below(3) {
        0 => format!("{operands}%r# = arith.subf %x#, %y# : f32\naffine.store %r#, {target}\n"),
        1 => format!(
            "affine.for %k = 0 to 7 {{\n{steps}{product}%t# = affine.load {target}\n\
             %r# = arith.addf %t#, %p# : f32\naffine.store %r#, {target}\n}}\n"
        ),
        _ => format!(
            "{operands}%s# = affine.for %k = 1 to 20 step 3 iter_args(%t# = %x#) -> f32 {{\n{steps}{product}\
             %n# = arith.addf %t#, %p# : f32\naffine.yield %n# : f32\n}}\n%r# = arith.mulf %s#, %y# : f32\naffine.store %r#, {target}\n"
        ),
    };
    text.replace('#', &number.to_string())
}

fn program(dice: &mut Dice) -> String {
    let separator = dice.pick(&["", "}\naffine.for %j = 0 to 19 {\n"]);
    let statements: Vec<String> = (0..1 + dice.below(2)).map(|number| statement(dice, number)).collect();
    let copy = |name: &str| {
        format!(
            "%{name} = memref.alloc() : !m\nbufferization.materialize_in_destination %{name}_in in writable %{name} : (!t, !m) -> ()\n"
        )
    };
    format!(
        "!m = memref<{SIDE}x{SIDE}xf32>\n!t = tensor<{SIDE}x{SIDE}xf32>\n\
         func.func @main(%a_in: !t, %b_in: !t, %c_in: !t) -> (!t, !t) {{\n{}\
         affine.for %i = 1 to 21 {{\naffine.for %j = 0 to 20 {{\n{}}}\n}}\n\
         %a_out = bufferization.to_tensor %a restrict : !m to !t\n%c_out = bufferization.to_tensor %c restrict : !m to !t\n\
         return %a_out, %c_out : !t, !t\n}}",
        ["a", "b", "c"].map(copy).concat(),
        statements.join(separator)
    )
}

#[test]
fn raised_loops_give_the_same_bits() {
    const PASSES: &str = "lower-affine,convert-to-kernel,kernel-pack";
    let (mut dice, mut raised, mut kept) = (Dice(7), 0, 0);
    for _ in 0..150 {
        let text = program(&mut dice);
        let mut fill = |bytes: &mut [u8]| {
            bytes
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|to| *to = (dice.below(2001) as f32 / 3001.0 - 0.33).to_le_bytes())
        };
        let inputs = [(); 3]
            .map(|()| Tensor::filled(NumberKind::Float(FloatFormat::F32), &[SIDE as i64; 2], &mut fill).unwrap());
        let (mut ir, module) = load(&text);
        optimize(&mut ir, module, PASSES);
        if !has_op(&ir, module, "kernel.nest") {
            kept += 1;
            continue;
        }
        raised += 1;
        let (ir, module) = load(&text);
        let expected = interpret(&ir, module, &inputs);
        for instructions in InstructionSet::available() {
            let results = compile(&text, PASSES, &CompileOptions::default().with_instruction_set(instructions))
                .call(&inputs)
                .unwrap();
            assert!(
                results.iter().map(elements).eq(expected.iter().cloned()),
                "{instructions} gives other results for\n{text}"
            );
        }
    }
    assert!(raised >= 15 && kept >= 15, "{raised} programs were raised, and {kept} kept");
}
