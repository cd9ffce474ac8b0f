"""Recording needs torch beside xcheck, so the code that is recorded runs in another interpreter."""

import json
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
EXAMPLE = TESTS.parent / "examples" / "porting" / "model.py"
TARGETS = ("-b", "paddle", "-b", "tensorflow", "-b", "torch-onnx")


@pytest.fixture
def python(libraries_python, tmp_path):
    def run(*arguments, status=0):
        done = subprocess.run([libraries_python, *map(str, arguments)], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.mark.slow
def test_the_recorder_in_a_process_with_torch(python, xcheck, tmp_path):
    """Its checks are in recording_checks.py. They leave a recording of GATConv and Mixtral behind."""
    python(
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        TESTS / "support" / "recording_checks.py",
        "--basetemp",
        tmp_path / "t",
    )
    trial = json.loads(xcheck("try", tmp_path / "t" / "libraries", *TARGETS, "--json", status=1).stdout)
    assert len(trial["sites"]) >= 8
    for one in trial["sites"]:
        paddle, tensorflow, onnx = (verdict["word"] for verdict in one["verdicts"])
        # TensorFlow's segment maximum cannot keep the data where no index points.
        assert (paddle, onnx) == ("same", "same"), one
        assert tensorflow == ("no API" if one["site"]["call"] == "scatter_reduce" else "same"), one


@pytest.mark.slow
def test_each_trap_in_the_example_is_pointed_out_at_its_line(python, xcheck, tmp_path):
    assert "loss" in python("-m", "xcheck", "record", EXAMPLE).stdout
    shown = xcheck("try", tmp_path / "recording", *TARGETS, status=1).stdout
    blocks = [" ".join(block.split()) for block in shown.split("\n\n")]

    def said_of(code):
        (line,) = [number for number, text in enumerate(EXAMPLE.read_text().splitlines(), 1) if code in text]
        return " ".join(block for block in blocks if f"model.py:{line}·" in block.replace(" ", ""))

    assert "known fault torch.scatter_reduce" in said_of('"mean"')
    assert "no API" in said_of('"mean"')
    assert "warning a negative index" in said_of("nodes[parents]")
    assert "refused tf.gather_nd" in said_of("nodes[parents]")
    assert "warning duplicate indices under assignment" in said_of(".scatter(")
    assert "differs silently paddle.put_along_axis" in said_of(".scatter(")
    assert said_of("index_select(0, kinds)") == ""
    assert "5 call sites against torch" in shown


def test_a_script_gets_its_arguments_and_its_failure_loses_nothing(python, tmp_path):
    (tmp_path / "helper.py").write_text("import torch\n\ndef pick(): return torch.ones(3)[torch.tensor([1])]\n")
    script = (
        "import os, sys, helper\nhelper.pick()\nprint(sys.argv[1:], __name__)\nos.chdir('..')\nraise KeyError('mine')"
    )
    (tmp_path / "train.py").write_text(script)
    done = python("-m", "xcheck", "record", "--out", "calls", "train.py", "--out", "-h", status=1)
    assert done.stdout == "['--out', '-h'] __main__\n"
    assert "KeyError: 'mine'" in done.stderr and "runpy" not in done.stderr
    recording = json.loads((tmp_path / "calls" / "recording.json").read_text())
    assert not recording["complete"]
    assert [site["origin"] for site in recording["sites"]] == [{"file": "helper.py", "line": 3, "library": ""}]


def test_without_torch_it_says_what_to_do(xcheck, tmp_path):
    done = xcheck("record", EXAMPLE, cwd=tmp_path, status=2)
    assert "Install xcheck in the environment of your model" in done.stderr
    assert not list(tmp_path.iterdir())
