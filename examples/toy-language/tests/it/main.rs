//! Programs, from their text to what they print.

use std::process::Command;

/// Whether the program ran, and all that was printed.
fn frac(name: &str, source: &str, flags: &[&str]) -> (bool, String) {
    let folder = env!("CARGO_TARGET_TMPDIR");
    std::fs::write(format!("{folder}/{name}"), source).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_frac")).current_dir(folder).arg(name).args(flags).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

const HARMONIC: &str = include_str!("../../harmonic.frac");

#[test]
fn fractions_are_exact() {
    assert_eq!(frac("exact.frac", HARMONIC, &[]), (true, "7381/2520\n5/12\n0\n".into()));
    assert_eq!(frac("sign.frac", "print 2 / (0 - 6)", &[]), (true, "-1/3\n".into()));
}

#[test]
fn built_in_passes_optimise_the_dialect() {
    let (_, text) = frac("emitted.frac", HARMONIC, &["--emit"]);
    assert!(text.contains("frac.div") && !text.contains("call") && !text.contains("frac.mul"), "{text}");
}

#[test]
fn errors_point_into_the_source() {
    for (source, start, cause) in [
        ("print 1 +", "bad.frac:1:10: error:", "expected an expression"),
        ("def f(x) = x + y", "bad.frac:1:16: error:", "nothing is called 'y'"),
        ("def f(x) = x\nprint f(1, 2)", "bad.frac:2:7: error:", "func.call"),
        ("print sum k from 0 to 3 of 1 / k", "bad.frac:1:30: error:", "division by zero"),
        ("print 4294967296 * 4294967296", "bad.frac:1:18: error:", "does not fit"),
    ] {
        let (ran, text) = frac("bad.frac", source, &[]);
        assert!(!ran && text.starts_with(start) && text.contains(cause) && text.contains('^'), "{text}");
    }
}
