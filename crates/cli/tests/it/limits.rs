//! Past each limit of docs/limits.md there is a clear message, within 2 GB of memory.

use std::process::Command;

const DEEP: usize = 100_000;

/// Runs `terrace` on `text`, and expects a located message with `words`.
fn check(name: &str, arguments: &str, text: &str, words: &str) {
    let (folder, file) = (env!("CARGO_TARGET_TMPDIR"), format!("limit-{name}.mlir"));
    std::fs::write(format!("{folder}/{file}"), text).unwrap();
    let script = format!("ulimit -v 2000000; exec \"$0\" {arguments} {file} --threads 2 >/dev/null");
    let output = Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_terrace")]).current_dir(folder).output();
    let (status, message) = output.map(|output| (output.status, String::from_utf8(output.stderr).unwrap())).unwrap();
    assert!(message.starts_with(&file) && message.contains(words), "{name}: {message}");
    assert_eq!(status.code(), Some(message.contains("error: ").into()), "{name}");
}

fn attribute(value: &str) -> String {
    format!("module attributes {{a.b = {value}}} {{}}")
}

fn main_of(body: &str) -> String {
    format!("func.func @main() {{\n{body}\nreturn\n}}")
}

#[test]
fn nesting() {
    check("regions", "opt", &"module {".repeat(DEEP), "limit of 1024 levels");
    for (name, value) in [
        ("arrays", "[".repeat(DEEP)),
        ("types", "tuple<".repeat(DEEP)),
        ("locations", format!("loc({}", "callsite(".repeat(DEEP))),
        ("affine", format!("affine_map<(d)[s] -> (d{})>", " floordiv s".repeat(DEEP))),
    ] {
        check(name, "opt", &attribute(&value), "limit of 512 levels");
    }
}

#[test]
fn sizes() {
    let doublings: String = (0..60).map(|n| format!("#a{} = [#a{n}, #a{n}]\n", n + 1)).collect();
    check("aliases", "opt", &format!("#a0 = 1\n{doublings}{}", attribute("#a60")), "limit of 64 MiB");
    check("width", "opt", &attribute("i16777216"), "at most 16777215 bits");
    check("buffer", "run --interpret", &main_of("%0 = memref.alloc() : memref<100000x100000xf32>"), "cannot allocate");
}

#[test]
fn growth() {
    let counting = main_of("affine.for %i = 0 to 1000000000 { vector.print %i : index }");
    check("unroll", "opt --affine-loop-unroll=unroll-factor=-1", &counting, "more than 1048576 ops");
    let twice = |n| {
        format!("func.func private @f{}() {{\ncall @f{n}() : () -> ()\ncall @f{n}() : () -> ()\nreturn\n}}\n", n + 1)
    };
    let calls: String = (0..60).map(twice).collect();
    let program = format!("func.func private @f0()\n{calls}{}", main_of("call @f60() : () -> ()"));
    check("inline", "opt --inline", &program, "would grow too large");
}

#[cfg(feature = "jit")]
#[test]
fn results_of_native_code() {
    let (values, types) = (["%x"; 70_000].join(", "), ["i8"; 70_000].join(", "));
    let many = format!("func.func @many(%x: i8) -> ({types}) {{\nreturn {values} : {types}\n}}\n");
    let call =
        format!("%x = arith.constant 1 : i8\n%r:70000 = call @many(%x) : (i8) -> ({types})\nvector.print %r#0 : i8");
    check("results", "run", &(many + &main_of(&call)), "more than 32768 numbers");
}

#[cfg(feature = "jit")]
#[test]
fn a_function_that_is_too_large_to_optimise_still_runs() {
    let step = |n| {
        format!(
            "%v{} = scf.if %c -> i64 {{\n%0 = arith.addi %v{n}, %v0 : i64\nscf.yield %0 : i64\n}} else {{\nscf.yield %v0 : i64\n}}\n",
            n + 1
        )
    };
    let steps: String = (0..3000).map(step).collect();
    let text = format!("func.func @main(%v0: i64, %c: i1) -> i64 {{\n{steps}return %v3000 : i64\n}}");
    let folder = env!("CARGO_TARGET_TMPDIR");
    std::fs::write(format!("{folder}/many-blocks.mlir"), text).unwrap();
    let printed = crate::printed_by(folder, "run many-blocks.mlir --input i64=3 --input i1=1");
    assert_eq!(printed.trim().trim_start_matches("i64="), "9003");
}

#[test]
fn a_long_chain_is_fused_in_parts() {
    let step = |n| format!("%v{} = arith.addf %v{n}, %v0 : tensor<8xf32>\n", n + 1);
    let steps: String = (0..600).map(step).collect();
    let path = format!("{}/long-chain.mlir", env!("CARGO_TARGET_TMPDIR"));
    let text = format!("func.func @f(%v0: tensor<8xf32>) -> tensor<8xf32> {{\n{steps}return %v600 : tensor<8xf32>\n}}");
    std::fs::write(&path, text).unwrap();
    let arguments = ["opt", "--convert-elementwise-to-linalg", "--linalg-fuse-elementwise-ops", &path];
    let output = Command::new(env!("CARGO_BIN_EXE_terrace")).args(arguments).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap().matches("linalg.generic").count(), 3);
}
