//! `classify MODEL`: prints the best class for each line of numbers on standard input.
//!
//! The model is text, bytecode or a `.trc` file, and takes and gives one tensor of `f32`.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use terrace::run::{CompileOptions, Model, Tensor};

fn main() -> ExitCode {
    classify().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn classify() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: classify MODEL")?;
    let mut model = Model::open(path, &CompileOptions::default())?;
    let ([input], [_]) = (model.input_types(), model.result_types()) else {
        return Err("the model must take one tensor and give one".into());
    };
    let shape = input.shape().to_vec();

    // Each call writes over the results of the one before, so it allocates nothing.
    let (mut results, mut out) = (Vec::new(), io::stdout());
    for line in io::stdin().lines() {
        let numbers: Vec<f32> = line?.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        model.call_into(&[Tensor::from_slice(&shape, &numbers)?], &mut results, &mut out)?;
        let scores = results[0].as_slice::<f32>()?.iter().enumerate();
        let (class, score) = scores.max_by(|a, b| a.1.total_cmp(b.1)).ok_or("the model gave no scores")?;
        writeln!(out, "class {class}: {score:.3}")?;
    }
    Ok(())
}
