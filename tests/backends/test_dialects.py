"""Dialects hold the real frameworks to what their docs promise, and to no more."""

import json
import sys

import pytest

from xcheck.backends.contract import Contract
from xcheck.backends.loading import load_dialect, read_dialect
from xcheck.errors import UsageError
from xcheck.spec.conditions import Condition
from xcheck.spec.vocabulary import with_implied

pytestmark = pytest.mark.slow

MINUS_ONE_READS_ZERO = """
import torch

def spoil(index):
    if isinstance(index, tuple):
        return tuple(map(spoil, index))
    return torch.where(index == -1, 0, index) if torch.is_tensor(index) and index.dtype.is_signed else index

def plant(owner, name):
    right = getattr(owner, name)
    setattr(owner, name, lambda data, index, *rest, **options: right(data, spoil(index), *rest, **options))

plant(torch.Tensor, "__getitem__")
plant(torch.Tensor, "__setitem__")
plant(torch, "index_put")
plant(torch, "take_along_dim")
"""


def apis(*names):
    return [part for name in names for part in ("--api", name)]


def found(report, api, kind, *features):
    wanted = Condition.parse(features)
    return any(
        (finding["api"], finding["kind"]) == (api, kind) and wanted.holds(frozenset(finding["features"]))
        for finding in report["findings"]
    )


def ruling(backend, api, *features, device="cpu", mode="eager"):
    dialect = load_dialect(backend)
    contract = Contract(dialect, dialect.apis[api], dialect.file.version, ["vjp"], device, mode)
    contract.learn(dict.fromkeys(["negative index", "index past the end", "index before the start"], "clamps"))
    return contract.rule_on(with_implied(["mode=raise", *features]))


def planted(xcheck, folder, source, *arguments):
    (folder / "vendor.py").write_text(source)
    run = ("run", *arguments, "--import", "vendor", "-j", "1", "--out", "report")
    xcheck(*run, cwd=folder, env={"PYTHONPATH": str(folder)}, status=1)
    return json.loads((folder / "report" / "report.json").read_text())


# Apart, since __setitem__ is a form of index_put, and a bug that they share is reported once.
@pytest.mark.parametrize(
    "names", [("torch.Tensor.__getitem__", "torch.index_put", "torch.take_along_dim"), ("torch.Tensor.__setitem__",)]
)
def test_a_misread_negative_index_is_a_finding_where_the_docs_refer_to_numpy(xcheck, python_of, tmp_path, names):
    backend = f"torch={python_of('torch')}"
    report = planted(xcheck, tmp_path, MINUS_ONE_READS_ZERO, "-b", backend, *apis(*names), "--cases", "200")
    assert [name for name in names if not found(report, name, "value", "negative_index")] == []


def test_numpy_must_refuse_an_outside_index_along_an_axis(xcheck, tmp_path):
    source = (
        "import numpy as np\nright = np.take_along_axis\n"
        "np.take_along_axis = lambda x, index, axis: right(x, index.astype(int) % (x.shape[axis] or 1), axis)\n"
    )
    report = planted(xcheck, tmp_path, source, "-b", f"numpy={sys.executable}", *apis("numpy.take_along_axis"))
    assert found(report, "numpy.take_along_axis", "accepts_invalid", "outside_index")


def test_torch_accepts_an_outside_index_and_spoils_an_untouched_infinity(campaign):
    _, report = campaign("-b", "torch", *apis("torch.take_along_dim", "torch.scatter_reduce"), "-j", "1")
    assert found(report, "torch.take_along_dim", "accepts_invalid", "outside_index")
    assert found(report, "torch.scatter_reduce", "value", "reduce=mean", "dtype=complex64|complex128", "non_finite")


def test_tensorflow_refuses_a_valid_index_into_empty_data(campaign):
    _, report = campaign("-b", "tensorflow", *apis("tf.gather_nd"), "-j", "1")
    assert found(report, "tf.gather_nd", "rejects_valid", "empty_data")


def test_paddle_refuses_a_single_tuple(campaign):
    _, report = campaign("-b", "paddle", *apis("paddle.index_put"), "--size", "small", "--cases", "400", "-j", "1")
    assert found(report, "paddle.index_put", "rejects_valid", "scalar_index")


def test_paddle_gives_the_wrong_shape_for_tuples_of_length_0(xcheck, tmp_path):
    operands = {"data": [1.0, 2.0], "indices": [[], []], "updates": [[10.0, 20.0], [30.0, 40.0]]}
    (tmp_path / "case.json").write_text(json.dumps({"op": "scatter_nd", "attrs": {"reduce": "add"}, **operands}))
    shown = xcheck("try", tmp_path / "case.json", "-b", "paddle", status=1).stdout
    assert "[41., 62.]" in shown and "paddle.scatter_nd_add" in shown


def test_mxnet_refuses_a_negative_index_that_its_docs_allow(campaign):
    _, report = campaign("-b", "mxnet", *apis("mxnet.np.take"), "-j", "1")
    assert found(report, "mxnet.np.take", "rejects_valid", "negative_index")


@pytest.mark.parametrize(
    ("backend", "api", "features", "status"),
    [
        ("paddle", "paddle.index_put_", "negative_index", "defined"),
        ("paddle", "paddle.index_add", "negative_index", "unspecified"),
        ("paddle", "paddle.scatter_nd", "scalar_index", "defined"),
        ("paddle", "paddle.scatter_nd_add", "scalar_index", "unsupported"),
        ("paddle", "paddle.gather", "dtype=float16", "unsupported"),
        ("paddle", "paddle.take_along_axis", "dtype=float16", "defined"),
        ("tensorflow", "tf.scatter_nd", "index_dtype=int16", "defined"),
        ("tensorflow", "tf.experimental.numpy.take_along_axis", "index_past_end", "must_raise"),
        ("torch", "torch.Tensor.index_put_", "index_past_end", "must_raise"),
        ("torch", "torch.index_put", "index_past_end index_dtype=int16", "not_run"),
        ("torch", "torch.index_add", "negative_index", "unspecified"),
        ("torch-onnx", "torch.index_put", "negative_index", "defined"),
        ("jax", "jax.Array.at", "index_past_end", "defined"),
        ("numpy", "numpy.take", "index_dtype=uint64", "defined"),
    ],
)
def test_an_input_has_the_class_that_the_docs_give_it(backend, api, features, status):
    assert ruling(backend, api, *features.split()).status == status


def test_a_dtype_for_gpus_only_is_promised_there():
    assert ruling("paddle", "paddle.gather", "dtype=float16", device="cuda").status == "defined"


@pytest.mark.parametrize("api", ["tf.gather", "tf.gather_nd", "tf.scatter_nd", "tf.math.unsorted_segment_sum"])
def test_an_outside_index_under_xla_has_no_right_value_or_gradient(api):
    assert ruling("tensorflow", api, "index_past_end", mode="compiled").status == "unspecified"
    assert ruling("tensorflow", api, "index_past_end", "backward", mode="compiled").status == "not_run"


def test_an_extending_dialect_must_ask_for_tuples_of_length_0_itself():
    name = "torch.Tensor.__getitem__"
    assert [load_dialect(one).apis[name].empty_tuples for one in ("torch", "torch-onnx")] == ["single", "none"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('empty_tuples = "any"', "needs an op whose indices are tuples"),
        ('[[rules]]\nsource = ""\nexcluding = ["g"]', "'g'"),
    ],
)
def test_a_key_that_cannot_apply_is_refused(tmp_path, lines, message):
    path = tmp_path / "dialect.toml"
    path.write_text(
        f'module = "m"\nversion = "1"\n[[apis]]\nname = "f"\ncall = "f"\nop = "take"\nsource = ""\n{lines}\n'
    )
    with pytest.raises(UsageError, match=message):
        read_dialect("m", path, tmp_path / "adapter.py")
