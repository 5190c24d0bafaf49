import json
from pathlib import Path

import numpy as np
import pytest

from tests import models
from tests.checks import assert_bit_equal, run_python
from tflite_wrapper.__main__ import main

X = np.float32([[1, 2, 4, 3]])


@pytest.fixture
def command(runtime, tmp_path, monkeypatch, capsys):
    """Run a command line in a folder with some files, and return what it printed."""
    monkeypatch.chdir(tmp_path)
    for name, content in {
        "double.tflite": models.double(),
        "arithmetic.tflite": models.arithmetic(),
        "quantized.tflite": models.identity("UINT8", (-1, 3), (0.5, 128)),
        "strings.tflite": models.identity("STRING", (1,)),
        "x.bin": X.tobytes(),
        "x.json": b"[[1, 2, 4.0, 3]]",
        "flat.json": b"\xef\xbb\xbf[1, 2,\r\n4, 3]\r\n",
        "broken.json": b"[1,",
        "broken.npy": b"PK\x03\x04junk",
        "custom.tflite": models.with_op("Frobnicate"),
        "where.tflite": models.where(),
    }.items():
        Path(name).write_bytes(content)
    np.save("x.npy", X)
    np.save("float64.npy", X.astype(float))

    def command(line, status=0):
        try:
            assert main(line.split()) == status
        except SystemExit as exit:
            assert exit.code == status  # noqa: PT017
        printed = capsys.readouterr()
        return printed.out + printed.err

    return command


def test_inspect_lists_tensors_signatures_and_the_runtime(command, runtime):
    first, *rest = command("inspect quantized.tflite").splitlines()
    tensor = "0: x (x): UINT8 [1, 3], 3 bytes, declared [-1, 3], scale 0.5, zero point 128"
    assert first.startswith(f"runtime: {runtime} ")
    assert rest == [
        f"input {tensor}",
        f"output {tensor}",
        "signature identity:",
        f"  input {tensor}",
        f"  output {tensor}",
    ]


def test_inspect_json_lists_indexes_in_order_and_signatures_by_name(command):
    report = json.loads(command("inspect arithmetic.tflite --json"))
    assert report["inputs"][1] == {
        "index": 1,
        "name": "a",
        "signature_name": "a",
        "shape": [1],
        "shape_signature": [-1],
        "type": "FLOAT32",
        "bytes": 4,
        "quantization": None,
    }
    assert [each["signature_name"] for each in report["signatures"]["sub"]["inputs"]] == ["a", "b"]


@pytest.mark.parametrize("file", ["x.bin", "x.json", "flat.json", "x.npy"])
def test_run_reads_every_kind_of_file(command, file):
    printed = command(f"run double.tflite --threads 2 {file} --no-xnnpack --out results")
    assert "output 0: y: FLOAT32 [1, 4] values [2.0 4.0 8.0 6.0]\nnative duration: " in printed
    assert_bit_equal(np.load("results/output_0.npy"), X * 2)


def test_run_a_signature_on_a_longer_input(command):
    Path("a.json").write_text(json.dumps(list(range(10))))
    Path("b.json").write_text("[1]")
    printed = command("run arithmetic.tflite a.json b.json --signature sub")
    assert "output 0: result: FLOAT32 [10] min -1.0, mean 3.5, max 8.0 at 9" in printed


def test_run_with_a_delegate(command, plugin):
    printed = command(
        f"run double.tflite x.bin --delegate {plugin.path} --delegate-option offset=9"
    )
    assert "values [11.0 13.0 17.0 15.0]" in printed


def test_inspect_shows_what_a_model_declares_even_if_it_does_not_load(command):
    printed = command("inspect custom.tflite")
    assert "output 0: y: FLOAT32 [1], 4 bytes" in printed
    assert "Frobnicate" in printed.partition("tflite-wrapper: warning:")[2]


def test_a_saved_empty_output_can_be_expected(command):
    Path("none.bin").write_bytes(bytes(4))
    command("run where.tflite none.bin --out .")
    assert "match: 0 of 0" in command("run where.tflite none.bin --expect output_0.npy")


def test_saved_strings_can_be_expected(command):
    Path("words.json").write_text('["ข้าว", ""]', encoding="utf-8")
    command("run strings.tflite words.json --out .")
    assert "match: 0 of 2" in command("run strings.tflite words.json --expect output_0.bin")


@pytest.mark.parametrize(
    ("dump", "flags", "status", "report"),
    [
        ([2, 4, 8, 6], "", 0, "match: 0 of 4 values differ; top class agrees (2)"),
        ([2, 4, 8, 6.5], "", 1, "MISMATCH: 1 of 4 values differ; largest difference 0.5 at [0, 3]"),
        ([2, 4, 8, 6.5], "--tolerance 0.5", 0, "match: 1 of 4 values differ"),
        ([9, 4, 8, 6], "", 1, "top class differs (2 here, 0 expected)"),
        ([np.nan, 4, 8, 6], "--tolerance 1", 1, "largest difference inf"),
    ],
)
def test_expect_compares_with_the_phones_dump(command, dump, flags, status, report):
    np.float32(dump).tofile("phone.bin")
    printed = command(f"run double.tflite x.bin --expect phone.bin {flags}", status)
    assert report in printed
    assert "swapped" not in printed


def test_expect_notices_swapped_bytes(command):
    (X * 2).byteswap().tofile("phone.bin")
    assert "bytes swapped" in command("run double.tflite x.bin --expect phone.bin", 1)


def test_expect_counts_quantized_differences_in_steps(command):
    Path("in.json").write_text("[[0, 1, 255], [3, 2, 1]]")
    Path("phone.bin").write_bytes(bytes([3, 1, 255, 3, 2, 1]))
    printed = command("run quantized.tflite in.json --expect phone.bin", 1)
    assert "largest difference 3 steps at [0, 0]; top class agrees in 2 of 2 rows" in printed


def test_a_warning_is_one_line(command):
    printed = command("run quantized.tflite flat.json")
    assert printed.splitlines()[-1].startswith("tflite-wrapper: warning: An array of shape [4]")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "required"),
        ("inspect missing.tflite", "Could not open"),
        ("inspect double.tflite more", "unrecognized arguments: more"),
        ("run double.tflite x.bin --fast", "unrecognized arguments: --fast"),
        ("inspect x.json", "not a valid Flatbuffer"),
        ("run double.tflite", "has 1 inputs"),
        ("run double.tflite missing.bin", "missing.bin"),
        ("run double.tflite broken.json", "broken.json: Expecting value"),
        ("run double.tflite broken.npy", "broken.npy"),
        ("run double.tflite float64.npy", "astype(np.float32)"),
        ("run quantized.tflite x.bin", "x.bin: It has 16 bytes, not 3."),
        ("run double.tflite x.bin --signature nope", "Signature nope not found"),
        ("run double.tflite x.bin --threads many", "invalid int value"),
        ("run double.tflite x.bin --tolerance -1", "0 or more"),
        ("run double.tflite x.bin --delegate ./missing.so", "Failed to load delegate"),
        ("run double.tflite x.bin --delegate-option a=b", "needs --delegate"),
        ("run double.tflite x.bin --delegate-option a", "KEY=VALUE"),
        ("run double.tflite x.bin --expect x.bin x.bin", "2 to expect"),
        ("run arithmetic.tflite flat.json flat.json --expect x.json", "has the shape [1, 4]"),
        ("run double.tflite x.bin --out x.bin", "x.bin"),
    ],
)
def test_bad_arguments_and_files_give_one_line_and_status_2(command, line, cause):
    (message,) = command(line, 2).splitlines()
    assert message.startswith("tflite-wrapper: error: ")
    assert cause in message


def test_the_package_runs_as_a_module():
    assert "FLOAT32 [1, 10]" in run_python("-m", "tflite_wrapper", "inspect", models.DIGITS).stdout
    assert "Traceback" not in run_python("-m", "tflite_wrapper", "inspect", ".", status=2).stderr
