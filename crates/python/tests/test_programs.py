"""Compiling and calling."""

import os
import subprocess
import sys
import sysconfig
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import terrace

MOBILENET = Path(__file__).parents[4] / "shared/bench/models/mobilenet_v2"

ARITHMETIC = """
func.func @main(%x: tensor<?x2xf32>, %y: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %0 = stablehlo.subtract %x, %y : tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}
func.func @both(%x: i64, %y: i64) -> (i64, i1) {
  %0 = arith.divsi %x, %y : i64
  %1 = arith.cmpi slt, %x, %y : i64
  return %0, %1 : i64, i1
}"""

LAST = """func.func @main(%x: tensor<4000000xf32>) -> f32 {
  %at = arith.constant 3999999 : index
  %0 = tensor.extract %x[%at] : tensor<4000000xf32>
  return %0 : f32
}"""

SPIN = """func.func @main(%n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.constant 1.0 : f64
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %start) -> f64 {
    %next = math.cos %x : f64
    scf.yield %next : f64
  }
  return %0 : f64
}"""


@pytest.mark.parametrize("rows", [0, 1, 5])
def test_symbolic_sizes_and_any_layout(rows: int) -> None:
    x = np.arange(2 * rows, dtype=np.float32).reshape(2, rows).T
    y = np.ones((rows, 2), ">f4")
    result = terrace.compile(ARITHMETIC, threads=2)(x, y)
    np.testing.assert_array_equal(result, x - 1, strict=True)
    assert result.flags.writeable


def test_other_functions_and_python_numbers(tmp_path: Path) -> None:
    (tmp_path / "a.mlir").write_text(ARITHMETIC)
    both = terrace.compile(tmp_path / "a.mlir")["both"]
    assert both(7, 2) == (3, False)
    with pytest.raises(terrace.Error, match=r"a.mlir:7:8: error: .*zero"):
        both(1, 0)
    with pytest.raises(terrace.Error, match="takes i64 as input #0, but is given f64"):
        both(1.5, 1)
    assert both(1, 2) == (0, True)


def test_wrong_inputs_give_both_sides() -> None:
    program, x = terrace.compile(ARITHMETIC), np.zeros((3, 2), np.float32)
    with pytest.raises(terrace.Error, match=r"takes \(\?x2xf32, \?x2xf32\), but is given 1"):
        program(x)
    with pytest.raises(terrace.Error, match=r"takes \?x2xf32 as input #1, but is given 3x2xf64"):
        program(x, x.astype(np.float64))
    with pytest.raises(terrace.Error, match="stablehlo.subtract"):
        program(x, x[:2])


def test_a_contiguous_input_is_not_copied() -> None:
    program, x = terrace.compile(LAST), np.arange(4_000_000, dtype=np.float32)
    x.flags.writeable = False
    tracemalloc.start()
    assert program(x) == 3_999_999
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.nbytes / 100


def test_the_gil_is_released() -> None:
    call = threading.Thread(target=terrace.compile(SPIN), args=[10_000_000])
    call.start()
    turns = 0
    while call.is_alive():
        turns += 1
        time.sleep(0.001)
    assert turns > 10


def test_endless_recursion_is_an_error_on_any_stack() -> None:
    text = "func.func @main(%x: i32) -> i32 { %0 = call @main(%x) : (i32) -> i32  %1 = arith.xori %0, %x : i32  "
    program, errors = terrace.compile(text + "return %1 : i32 }"), []

    def call() -> None:
        with pytest.raises(terrace.Error) as raised:
            program(1)
        errors.append(raised.value)

    default = threading.stack_size(256 << 10)
    thread = threading.Thread(target=call)
    thread.start()
    threading.stack_size(default)
    thread.join()
    call()
    assert len(errors) == 2


@pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="reads the resident size as Linux gives it")
def test_loading_and_dropping_does_not_grow_memory(tmp_path: Path) -> None:
    weights = np.random.default_rng(0).random(500_000, np.float32)
    module = terrace.parse(
        "func.func @main(%x: tensor<500000xf32>) -> tensor<500000xf32> { return %x : tensor<500000xf32> }"
    )
    (end,) = module.walk("func.return")
    b = terrace.Builder.before(end)
    end.set_operand(0, b.stablehlo.add(end.operands[0], b.stablehlo.constant(weights)))
    (tmp_path / "model.mlirbc").write_bytes(module.to_bytecode())

    def resident_after(rounds: int) -> int:
        for _ in range(rounds):
            np.testing.assert_array_equal(terrace.compile(tmp_path / "model.mlirbc")(weights), 2 * weights)
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    before = resident_after(10)
    assert resident_after(100) - before < 4 * weights.nbytes


@pytest.mark.skipif(not MOBILENET.exists(), reason="the benchmark models are not beside the checkout")
def test_mobilenet() -> None:
    scores = terrace.compile(MOBILENET / "model.mlirbc")(np.load(MOBILENET / "input0.npy"))
    np.testing.assert_allclose(scores, np.load(MOBILENET / "expected0.npy"), rtol=1e-3, atol=1e-5)


def test_jax() -> None:
    jax = pytest.importorskip("jax")

    def f(inputs: dict[str, object], unused: float, *, scale: float) -> dict[str, object]:
        return {"sums": jax.numpy.cumsum(inputs["x"], 0) * scale}

    x = np.arange(6, dtype=np.float32).reshape(3, 2)
    symbolic = jax.ShapeDtypeStruct(jax.export.symbolic_shape("rows, 2"), np.float32)
    for source in (
        jax.jit(f).lower({"x": x}, 0.0, scale=1.0),
        jax.export.export(jax.jit(f), platforms=["cuda", "cpu"])({"x": x}, 0.0, scale=1.0),
        jax.export.export(jax.jit(f))({"x": symbolic}, 0.0, scale=1.0),
    ):
        np.testing.assert_array_equal(terrace.compile(source)({"x": x}, 0.0, scale=2.0)["sums"], 2 * x.cumsum(0))


def test_jax_random_keys_and_shardings() -> None:
    jax = pytest.importorskip("jax")
    mesh = jax.sharding.Mesh(np.array(jax.devices()[:1]), ("all",))
    spread = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("all"))
    f, key = jax.jit(lambda key: jax.random.uniform(key, [4]), out_shardings=spread), jax.random.key(7)
    for source in (f.lower(key), jax.export.export(f)(key)):
        np.testing.assert_array_equal(terrace.compile(source)(key), f(key))


def test_the_commands_are_installed() -> None:
    scripts = Path(sysconfig.get_path("scripts"))
    run = [scripts / "terrace", "run", "-", "-e", "both", "--input", "i64=9", "--input", "i64=2"]
    assert subprocess.run(run, input=ARITHMETIC, text=True, capture_output=True).stdout == "4\n0\n"
    failed = subprocess.run([scripts / "terrace-opt", "-"], input="nonsense", text=True, capture_output=True)
    assert (failed.returncode, failed.stderr.split()[:2]) == (1, ["<stdin>:1:1:", "error:"])


def test_what_is_no_number_or_does_not_fit_is_refused() -> None:
    program = terrace.compile("func.func @main(%x: tensor<1xi8>) -> tensor<1xi8> { return %x : tensor<1xi8> }")
    for wrong in (None, "1"):
        with pytest.raises(TypeError, match="expected numbers"):
            program([wrong])
    with pytest.raises(OverflowError):
        program(list(np.array([300])))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_can_use_and_drop_a_program() -> None:
    ty, x = "tensor<65536xf32>", np.zeros(65536, np.float32)
    text = f"func.func @main(%x: {ty}) -> {ty} {{ %0 = math.exp %x : {ty} return %0 : {ty} }}"
    program = terrace.compile(text, threads=2)
    program(x)
    time.sleep(0.05)
    if (child := os.fork()) == 0:
        faults = []
        sys.unraisablehook = faults.append
        try:
            is_right = program(x)[0] == 1
            del program
            os._exit(0 if is_right and not faults else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
