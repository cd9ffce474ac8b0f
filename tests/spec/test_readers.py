"""The readers of formulas, cases, baselines and dialects: right on good input, and clear on anything else."""

import json
import os

import msgspec
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import xcheck
from xcheck.backends.loading import dialect_names, load_dialect, read_dialect
from xcheck.config import load_config
from xcheck.reading import parse_toml
from xcheck.reproduce.source import defines
from xcheck.results.baseline import read_baseline, shipped_baselines
from xcheck.spec.casefile import StoredCase, store_case, to_lists
from xcheck.spec.dtypes import VALUE_DTYPES
from xcheck.spec.files import SPECS
from xcheck.spec.formula import parse_formula
from xcheck.spec.formula_case import load_case, read_case
from xcheck.spec.ops import load_op, op_names

SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
FORMULAS = [load_op(op).formula.text for op in op_names()]
TOKENS = [*"[],:*=()jn0 ", "*a", "*b", "data", "out", "updates", "indices", "*indices", "...", "\0", "\n", "__import__"]


@st.composite
def mangled_formulas(draw):
    text = draw(st.sampled_from(FORMULAS))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(["", *TOKENS])) + text[at + draw(st.integers(0, 3)) :]
    return text


@settings(SEEDED, max_examples=600)
@given(mangled_formulas() | st.text(max_size=40))
def test_a_formula_is_read_or_refused(text):
    try:
        formula = parse_formula(text)
    except xcheck.UsageError as error:
        assert str(error)
    else:
        assert {term for term in formula.data + formula.indices if term.name != "@"} == set(formula.moved)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('formula = "out[j] = data[indices[j]"', "cannot read the formula"),
        ('formula = "out[j] = data[j]"', "exactly one indices"),
        ('formula = "out[j,k] = data[indices[j]]"', "'k' must appear on both sides"),
        ("formula = \"out[j] = data[indices[open('x')]]\"", "neither an axis"),
        ('formula = "out[*a,*j,*b] = data[*a, indices[*j], *b]"', "ambiguous"),
        ('formula = "out[j] = data[indices[j]]"\nattributes = ["axes"]', "axes"),
        ('formulla = "out[j] = data[indices[j]]"', "formulla"),
        ("formula = ", "line 1|end of document"),
        ('formula = "' + "(" * 5000 + '"', "longer than"),
    ],
)
def test_a_malformed_spec_file_is_named(tmp_path, text, message):
    (tmp_path / "op.toml").write_text(text)
    with pytest.raises(xcheck.UsageError, match=rf"op\.toml.*({message})"):
        load_op(tmp_path / "op.toml")


@settings(SEEDED, max_examples=150)
@given(xcheck.strategies.cases("scatter_nd", where={"dtype": list(VALUE_DTYPES)}, gradients=True))
def test_a_stored_case_comes_back_bit_for_bit(example):
    text = json.dumps(msgspec.to_builtins(store_case(example._case)), allow_nan=False)
    back = load_case(msgspec.json.decode(text, type=StoredCase), SPECS)
    assert back.attrs == example.attrs and back.shapes == example._case.shapes
    for name, array in example._case.operands.items():
        assert (back.operands[name].dtype, back.operands[name].tobytes()) == (array.dtype, array.tobytes())


SCALARS = (
    st.none() | st.booleans() | st.integers(-3, 3) | st.integers() | st.floats() | st.sampled_from(["nan", "x", ""])
)
NESTED = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3), max_leaves=6)
OPERANDS = NESTED | st.fixed_dictionaries(
    {}, optional={"dtype": st.sampled_from([*VALUE_DTYPES, "O"]), "shape": NESTED, "values": NESTED, "file": SCALARS}
)
FIELDS = dict.fromkeys(("data", "indices", "updates", "cotangent"), OPERANDS) | {
    "op": st.sampled_from([*op_names(), "x.toml", "\0.toml"]) | SCALARS,
    "attrs": st.dictionaries(st.sampled_from(["axis", "mode", "reduce", "batch_dims", "index_axis"]), NESTED),
    "derivative": st.sampled_from(["backward", "forward_mode", "x"]),
    "wrt": st.lists(st.sampled_from(["data", "indices"])),
    "views": st.dictionaries(st.sampled_from(["data", "cotangent"]), st.sampled_from(["strided", "x"])),
}
GOOD_CASE = {"op": "scatter", "data": [1, 2], "indices": [0], "updates": [5]}


@settings(SEEDED, max_examples=600)
@given(
    st.lists(st.sampled_from(list(FIELDS)), max_size=2).flatmap(
        lambda keys: st.fixed_dictionaries({key: FIELDS[key] for key in keys})
    )
)
def test_a_case_is_read_or_refused(tmp_path_factory, changes):
    path = tmp_path_factory.getbasetemp() / "case.json"
    path.write_text(json.dumps(GOOD_CASE | changes))
    try:
        case = read_case(path)
    except xcheck.UsageError as error:
        assert str(error).startswith(str(path))
    else:
        assert case.indices.dtype.kind in "iu" and len({one.dtype for one in case.operands.values()}) <= 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": [[1], [2, 3]]}, "different lengths"),
        ({"data": {"dtype": "int8", "values": [1, 300]}}, "300 is not a value of dtype int8"),
        ({"data": {"dtype": "float16", "values": [1, 1e9]}}, "not a value of dtype float16"),
        ({"data": {"shape": [10**6, 10**6], "values": []}}, "past the limit"),
        ({"data": {"shape": [3], "values": [1, 2]}}, r"shape \[2\], not \[3\]"),
        ({"data": json.loads("[" * 40 + "]" * 40)}, "nested more than"),
        ({"data": {"file": "../secret.npy"}}, "lies outside"),
        ({"data": {"file": "objects.npy"}}, "objects.npy"),
        ({"indicies": [0]}, "indicies"),
        ({"cotangent": [1]}, "cotangent has shape"),
    ],
)
def test_a_bad_case_is_named(tmp_path, changes, message):
    np.save(tmp_path / "objects.npy", np.array([{}, {}]), allow_pickle=True)
    (tmp_path / "case.json").write_text(json.dumps(GOOD_CASE | changes))
    with pytest.raises(xcheck.UsageError, match=message):
        read_case(tmp_path / "case.json")


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "case.json").write_bytes(json.dumps(GOOD_CASE, indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_case(tmp_path / "case.json").updates.tolist() == [5]
    pointed = {"attrs": {"axis": 0.0}, "indices": {"shape": [1.0], "values": [1.0]}}
    (tmp_path / "case.json").write_text(json.dumps(GOOD_CASE | pointed))
    assert read_case(tmp_path / "case.json").indices.tolist() == [1]
    (tmp_path / "OP.TOML").write_text('formula = "out[j]\xa0= data[indices[j]]"', encoding="utf-8")
    assert xcheck.evaluate(tmp_path / "OP.TOML", [4, 5], [1]).tolist() == [5]
    (tmp_path / "case.json").write_bytes(json.dumps(GOOD_CASE).encode("utf-16"))
    with pytest.raises(xcheck.UsageError, match="UTF-8"):
        read_case(tmp_path / "case.json")


@pytest.mark.parametrize("text", ["[" * 100_000, '{"op": "take", "op": "take"}'])
def test_deep_or_ambiguous_json_is_refused(tmp_path, text):
    (tmp_path / "case.json").write_text(text)
    with pytest.raises(xcheck.UsageError, match=r"too deeply|twice"):
        read_case(tmp_path / "case.json")


@pytest.mark.parametrize("name", dialect_names())
def test_every_api_has_its_function_in_the_adapter(name):
    dialect = load_dialect(name)
    calls = {api.call for api in dialect.apis.values() if api.op != "program"}
    assert [call for call in calls if not defines((*dialect.inherited, dialect.adapter), call)] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"outside_index"', '"outside_indices"', "Did you mean 'outside_index'"),
        ('op = "take"', 'op = "tak"', "numpy.take.*Did you mean 'take'"),
        ('then = "raises"', 'then = "rises"', "rises"),
        ('apis = ["numpy.take"', 'apis = ["numpy.tak"', "Did you mean 'numpy.take'"),
        ('"clip"', '"clamp"', "unknown mode 'clamp'"),
    ],
)
def test_a_malformed_dialect_is_named(tmp_path, old, new, message):
    path = tmp_path / "dialect.toml"
    path.write_text((SPECS / "dialects" / "numpy.toml").read_text().replace(old, new))
    with pytest.raises(xcheck.UsageError, match=rf"dialect\.toml.*{message}"):
        read_dialect("mine", path, path)


def test_known_entries_name_real_apis_and_give_reasons():
    entries = [entry for baseline in shipped_baselines() for entry in baseline.entries]
    assert entries
    for entry in entries:
        assert set(entry.apis) <= set(load_dialect(entry.backend).apis) and len(entry.reason) > 20, entry


def test_a_baseline_with_a_misspelt_feature_is_refused(tmp_path):
    (tmp_path / "known.toml").write_text('[[known]]\napi = "f"\ntrigger = ["negative_indx"]\nreason = "r"')
    with pytest.raises(xcheck.UsageError, match="Did you mean 'negative_index'"):
        read_baseline(tmp_path / "known.toml")
    (tmp_path / "known.toml").write_text('[[known]]\nbackend = "NumPy"\napi = "f"\ntrigger = []\nreason = "r"')
    with pytest.raises(xcheck.UsageError, match="Did you mean 'numpy'"):
        read_baseline(tmp_path / "known.toml")


def data_of(folder, data):
    (folder / "case.json").write_text(json.dumps({"op": "take", "data": data, "indices": [0]}))
    return read_case(folder / "case.json").data


@pytest.mark.parametrize("dtype", VALUE_DTYPES)
def test_a_npy_file_is_held_to_the_rule_for_lists(tmp_path, dtype):
    def outcome(data):
        try:
            return data_of(tmp_path, data | {"dtype": dtype}).tobytes()
        except xcheck.UsageError as error:
            assert f"is not a value of dtype {dtype}" in str(error)
            return None

    floats = [0.9, 1.0, -1.0, 65519.0, 65530.0, 2.0**63, 2.0**64, 1e39, -1e300, np.inf, np.nan]
    arrays = [np.array([1, value, 0]) for value in (*floats, 2, -1, 257, 2**40, 1j, 1e39j, complex(np.inf, 1e39))]
    arrays += [np.array([2**64 - 1], np.uint64), np.array([-3], np.int8), np.array([True]), np.array([1], ">i4")]
    for array in arrays:
        np.save(tmp_path / "data.npy", array)
        assert outcome({"file": "data.npy"}) == outcome({"values": to_lists(array)}), array


@pytest.mark.parametrize(("dtype", "value"), [("int64", 1.7), ("int8", 257), ("float32", 1j), ("float16", 65530.0)])
def test_a_npy_file_is_not_cast_in_silence(tmp_path, dtype, value):
    np.save(tmp_path / "data.npy", [value])
    with pytest.raises(xcheck.UsageError, match=f"data.npy: {value} is not a value of dtype {dtype}"):
        data_of(tmp_path, {"dtype": dtype, "file": "data.npy"})


@pytest.mark.parametrize("dtype", VALUE_DTYPES)
def test_the_narrow_integers_of_a_recording_open_as_any_dtype(tmp_path, dtype):
    np.save(tmp_path / "data.npy", np.array([0, 1], np.int8))
    assert data_of(tmp_path, {"dtype": dtype, "file": "data.npy"}).tolist() == [0, 1]


def test_a_broken_npy_file_is_named(tmp_path):
    path = tmp_path / "data.npy"
    np.save(path, np.ones(2, np.float32))
    good = path.read_bytes()
    template = "{{'descr': {}, 'fortran_order': False, 'shape': {}}}"
    headers = ["{", "(" * 5000, "-" * 5000 + "1", "{[]: 1}", "{1: 1, 'a': 2}", "'''", " a\n  b\n c", "\0", "1"]
    headers += [template.format(descr, "(2,)") for descr in ("()", "[()]", "'V0'", "'<U1'", "'f4,('", "None, 1")]
    headers += [template.format("'<f4'", shape) for shape in ("(-2,)", (2**70,), (2**62, 8), (0, 2**40), (3,), "(1.,)")]
    broken = [good[:length] for length in range(len(good))]
    broken += [good[:8] + len(header).to_bytes(2, "little") + header.encode() + good[-8:] for header in headers]
    for content in broken:
        path.write_bytes(content)
        with pytest.raises(xcheck.UsageError, match=r"data\.npy"):
            data_of(tmp_path, {"file": path.name})
    os.mkfifo(tmp_path / "pipe.npy")
    (tmp_path / "loop.npy").symlink_to("loop.npy")
    for name in ("pipe.npy", "loop.npy", "missing.npy"):
        with pytest.raises(xcheck.UsageError, match=name):
            data_of(tmp_path, {"file": name})


@pytest.mark.parametrize(
    "case",
    [
        {"op": "take", "data": [[1] * 30_000], "indices": [0] * 30_000},
        {"op": "take", "data": {"shape": [1, 30_000, 0], "values": []}, "indices": [0] * 30_000},
        {
            "op": "scatter",
            "attrs": {"updates_fit": "broadcast"},
            "data": [[1] * 30_000],
            "indices": [0] * 30_000,
            "updates": 1,
        },
    ],
)
def test_a_small_case_that_moves_too_much_is_refused(tmp_path, case):
    (tmp_path / "case.json").write_text(json.dumps(case))
    with pytest.raises(xcheck.UsageError, match="past the limit of 16,777,216"):
        read_case(tmp_path / "case.json")
    with pytest.raises(xcheck.UsageError, match="past the limit of 16,777,216"):
        xcheck.check(lambda *operands: None, case["op"], replay=json.dumps(case))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a." * 3000 + "a=1", "16 parts"),
        ("[" + "\"a=\" . ',#' ." * 1500 + "a]", "16 parts"),
        ('x = """\n"""" # "\ny = {' + "a." * 3000 + "a=1}", "16 parts"),
        ("".join(f"[a{number}.b.c.d.e.f.g.h]\n" for number in range(30_000)), "dots and opening brackets"),
        ("a=" + "[" * 5000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_toml_that_would_take_too_much_memory_is_refused(tmp_path, text, message):
    path = tmp_path / "pyproject.toml"
    path.write_text(text)
    for read in (read_baseline, load_op, lambda _: read_dialect("x", path, path), lambda _: load_config(tmp_path)):
        with pytest.raises(xcheck.UsageError, match=message):
            read(path)


def test_dots_in_strings_comments_and_numbers_are_no_key():
    dots = "a." * 40
    text = f'a = "\\"{dots}" # {dots}\nb = \'\'\'\n\'{dots}\'\'\'\nc = """\n""{dots}"""\nd = {[0.5] * 40}'
    assert list(parse_toml(text)) == list("abcd")


@pytest.mark.parametrize("text", ["tool = 1", "[[tool]]", "tool.xcheck = 1", "[[tool.xcheck]]"])
def test_a_pyproject_whose_tool_is_no_table_is_named(tmp_path, text):
    (tmp_path / "pyproject.toml").write_text(text)
    with pytest.raises(xcheck.UsageError, match=r"pyproject\.toml: .* must be tables"):
        load_config(tmp_path)
