//! Loads a dialect of fractions from IRDL, converts each fraction to two integers, and runs the result.
//!
//! Run it with `cargo run --example toy`.

use std::error::Error;
use std::io::Write;

use terrace::conversion::{Conversion, Converted, Converter, Operands, TypeConverter};
use terrace::dialects::{arith, vector};
use terrace::ir::verify;
use terrace::irdl::{IrdlFile, Natives};
use terrace::prelude::*;
use terrace::run::Runner;
use terrace::text::{PrintOptions, Source, parse, print};

/// A fraction is its two parts.
fn lower_make(op: Op, operands: &Operands, rw: &mut Converter) -> Converted {
    Ok(rw.replace_with_parts(op, &[[operands[0], operands[1]]]))
}

/// a/b + c/d => (a*d + c*b) / (b*d)
fn lower_add(op: Op, operands: &Operands, rw: &mut Converter) -> Converted {
    let [a, b, c, d] = operands.all()[..] else { return Err("expected two fractions".into()) };
    let [ad, cb, bd] = [(a, d), (c, b), (b, d)].map(|(x, y)| arith::MulI::create(rw, x, y).result(rw));
    let numerator = arith::AddI::create(rw, ad, cb).result(rw);
    Ok(rw.replace_with_parts(op, &[[numerator, bd]]))
}

fn lower_print(op: Op, operands: &Operands, rw: &mut Converter) -> Converted {
    for &part in operands.parts(0) {
        vector::Print::create(rw, Some(part));
    }
    Ok(rw.erase(op))
}

fn lowering() -> Conversion {
    let mut types = TypeConverter::new();
    types.add_expansion(|ty, _| (ty.as_dialect()?.0.full_name() == "toy.fraction").then(|| vec![Type::int(64); 2]));

    let mut conversion = Conversion::new(types);
    conversion.illegal(&["toy"]).legal(&["arith", "vector"]).convert_structure();
    conversion.add_for("toy.make", lower_make);
    conversion.add_for("toy.add", lower_add);
    conversion.add_for("toy.print", lower_print);
    conversion
}

/// Writes the lowered program to `out`, and then what it prints.
pub fn lower_and_run(out: &mut (dyn Write + Send)) -> Result<(), Box<dyn Error>> {
    let mut context = terrace::default_context();
    IrdlFile::new("toy.irdl", include_str!("toy.irdl")).load(&mut context, Natives::new())?;

    let mut ir = Ir::new(context);
    let module = parse(&mut ir, Source::new(include_str!("harmonic.mlir"), "harmonic.mlir"))?;
    verify(&ir, module)?;

    lowering().apply_fully(&mut Rewriter::new(&mut ir), module)?;
    verify(&ir, module)?;
    print(&ir, module, &PrintOptions::default(), out)?;

    Runner::interpreted().run(&mut ir, module, &[], out)?;
    Ok(())
}

#[cfg(not(test))]
fn main() -> Result<(), Box<dyn Error>> {
    lower_and_run(&mut std::io::stdout())
}
