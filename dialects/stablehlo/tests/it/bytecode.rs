use terrace_bytecode::{Source, WriteOptions};
use terrace_ir::{Diagnostic, Ir, Op};
use terrace_text::PrintOptions;

use crate::{EXPORTED, new_ir, parse};

const NEWEST_ARTIFACT: &[u8] = include_bytes!("exported-1.17.0.mlirbc");

fn text((ir, module): (Ir, Op)) -> String {
    terrace_text::print_to_string(&ir, module, &PrintOptions::default())
}

fn read(bytes: &[u8]) -> Result<String, Diagnostic> {
    let mut ir = new_ir();
    let module = terrace_bytecode::read(&mut ir, Source::new(bytes.to_vec(), "test.mlirbc"))?;
    terrace_ir::verify(&ir, module)?;
    Ok(text((ir, module)))
}

#[test]
fn what_jaxlib_wrote_reads_as_its_source() {
    for file in
        [include_bytes!("exported-jaxlib.mlirbc"), &include_bytes!("exported-0.9.0.mlirbc")[..], NEWEST_ARTIFACT]
    {
        assert_eq!(read(file).unwrap(), text(parse(EXPORTED)));
    }
}

#[test]
fn attributes_are_written_in_their_own_encodings() {
    let ((ir, module), mut bytes) = (parse(EXPORTED), Vec::new());
    terrace_bytecode::encode(&ir, module, &WriteOptions::default()).unwrap().write_to(&mut bytes).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("#stablehlo"));
    assert_eq!(read(&bytes).unwrap(), text((ir, module)));
}

#[test]
fn shardings_are_dropped() {
    let plain = "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }";
    // That function with a mesh, a sharding on its argument, and a sharding constraint on what it returns.
    assert_eq!(read(include_bytes!("sharded-jaxlib.mlirbc")).unwrap(), text(parse(plain)));
}

#[test]
fn a_newer_artifact_is_refused() {
    let mut bytes = NEWEST_ARTIFACT.to_vec();
    let version = bytes.windows(6).position(|window| window == b"1.17.0").unwrap();
    bytes[version] = b'2';
    let error = read(&bytes).unwrap_err().to_string();
    assert!(error.contains("'vhlo'") && error.contains("version 2.17.0 is newer than 1.17"), "{error}");
}

#[test]
fn a_damaged_artifact_never_panics() {
    // A type that holds itself nests as deep as the limit allows.
    let refused = std::thread::Builder::new().stack_size(256 << 20).spawn(count_refusals).unwrap().join().unwrap();
    assert!(refused > NEWEST_ARTIFACT.len());
}

/// Reads the artifact with each byte damaged in two ways.
fn count_refusals() -> usize {
    let mut refused = 0;
    for (position, flipped) in (0..NEWEST_ARTIFACT.len()).flat_map(|position| [(position, 2), (position, 12)]) {
        let mut bytes = NEWEST_ARTIFACT.to_vec();
        bytes[position] ^= flipped;
        refused += usize::from(read(&bytes).is_err());
    }
    refused
}
