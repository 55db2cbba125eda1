//! Tests of the reader and the writer, on unregistered ops and on a small dialect with encodings of its own.

mod corruption;
mod dialects;
mod lazy;
mod round_trip;
mod toy;

use terrace_bytecode::{Source, WriteOptions, encode, read};
use terrace_ir::{Context, Diagnostic, Ir, Op};
use terrace_text::{PrintOptions, parse, print_to_string};

/// Every part of an op, and every builtin type, attribute and location.
const SAMPLE: &str = include_str!("sample.mlir");

fn parsed(context: &Context, text: &str) -> (Ir, Op) {
    let mut ir = Ir::new(context.clone());
    let module = parse(&mut ir, terrace_text::Source::new(text, "in.mlir")).unwrap();
    (ir, module)
}

fn printed((ir, module): &(Ir, Op)) -> String {
    print_to_string(ir, *module, &PrintOptions::default().with_generic(true).with_debuginfo(true))
}

fn written((ir, module): &(Ir, Op), version: u64) -> Vec<u8> {
    encode(ir, *module, &WriteOptions::default().with_version(version).with_producer("tests")).unwrap().to_vec()
}

fn loaded(context: &Context, bytes: Vec<u8>) -> Result<(Ir, Op), Diagnostic> {
    let mut ir = Ir::new(context.clone());
    read(&mut ir, Source::new(bytes, "in.mlirbc")).map(|module| (ir, module))
}

#[track_caller]
fn error(context: &Context, bytes: Vec<u8>) -> String {
    loaded(context, bytes).err().expect("reading should fail").message().to_owned()
}

/// Runs `test` on a stack that is large enough for the limits on nesting.
fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}
