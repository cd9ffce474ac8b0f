"""`xcheck.check` against a reference function, on kernels in NumPy."""

import ctypes
import json
import re
import resource
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import assume

import xcheck
from xcheck import Indices, Mask, Offsets, Values
from xcheck.results.baseline import read_baseline, update_baseline

CACHE = {
    "cache": Values("blocks size dim", written=True),
    "key": Values("tokens dim"),
    "slots": Indices("tokens", into="blocks*size", unique=True, padding=-1),
}
BAG = {
    "table": Values("rows dim"),
    "indices": Indices("items", into="rows"),
    "offsets": Offsets("bags+1", into="items"),
}
LOOKUP = {"table": Values("rows dim"), "indices": Indices("items", into="rows")}


def write_cache(cache, key, slots):
    kept = slots >= 0
    cache[slots[kept] // cache.shape[1], slots[kept] % cache.shape[1]] = key[kept]


def bag(table, indices, offsets):
    out = np.zeros((len(offsets) - 1, table.shape[1]), np.float64)
    np.add.at(out, np.repeat(np.arange(len(out)), np.diff(offsets)), table[indices])
    return out.astype(table.dtype)


def lookup(table, indices):
    return table[indices]


@pytest.fixture(autouse=True)
def stop_at_the_first_bug(monkeypatch):
    monkeypatch.setattr("xcheck.testing.check._MOST_BUGS", 1)


def finding(kernel, reference, operands, **options):
    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(kernel, reference=reference, operands=operands, **options)
    return caught.value.findings[0]


def script_status(found):
    done = subprocess.run([sys.executable, "-c", found.script], capture_output=True, text=True)
    assert "NameError" not in done.stderr and "SyntaxError" not in done.stderr, done.stderr
    return done.returncode


def test_operands_are_what_was_declared():
    operands = {
        "x": Values("a 2*b", dtype=np.int32),
        "ids": Indices("n k", into="a", unique="rows", dtype="int32"),
        "ordered": Indices("n", into=5, sorted=True, padding=-1),
        "ends": Offsets("m + 1", into="n"),
        "keep": Mask("n"),
    }

    def kernel(x, ids, ordered, ends, keep, b):
        assert (x.dtype, ids.dtype, ends.dtype, keep.dtype) == (np.int32, np.int32, np.int64, bool)
        assert x.shape[1] == 2 * b and b % 8 == 0 and len(ids) == len(keep) == ends[-1] and ends[0] == 0
        assert (np.diff(np.sort(ids)) > 0).all() and ((ids >= 0) & (ids < len(x))).all()
        assert (np.diff(ordered) >= 0).all() and set(ordered) <= set(range(-1, 5)) and (np.diff(ends) >= 0).all()
        return x[ids[keep]], ends

    def reference(x, ids, ordered, ends, keep):
        return x[ids[keep]], ends

    sizes = {"b": range(8, 513, 8), "k": [1, 2]}
    checked = xcheck.check(kernel, reference=reference, operands=operands, sizes=sizes, cases=300)
    reached = "padding_index sorted_index contention empty_segment all_false_mask empty two_long_axes large_value view"
    assert checked.cases == 300 and set(reached.split()) <= checked.features.keys()


def test_padding_must_be_skipped_and_the_write_must_be_in_place():
    def forgets(cache, key, slots):
        cache[slots // cache.shape[1], slots % cache.shape[1]] = key

    options = {"sizes": {"size": [16, 32]}, "cases": 100}
    assert xcheck.check(write_cache, reference=write_cache, operands=CACHE, **options).features["padding_index"]
    found = finding(forgets, write_cache, CACHE, **options)
    assert (found.output, found.trigger, found.case.operands()["slots"].values) == ("cache", ["padding_index"], [-1])
    assert script_status(found) == 1
    assert (
        finding(lambda cache, *rest: write_cache(cache.copy(), *rest), write_cache, CACHE, **options).output == "cache"
    )


def test_other_operands_must_stay_unchanged():
    def kernel(cache, key, slots):
        write_cache(cache, key, slots)
        key[:1] = 0

    assert finding(kernel, write_cache, CACHE, without=["view"]).kind == "mutation"


@pytest.mark.parametrize("held_to", [{"op": "take"}, {"reference": lookup, "operands": LOOKUP}])
def test_shapes_are_large_in_two_dimensions(held_to):
    def kernel(table, indices):
        out = np.array(table[indices.astype(np.int64)])
        if out.ndim == 2:
            out[32:, 512:] = 0
        return out

    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(kernel, **held_to, cases=1000)
    assert caught.value.findings[0].actual.shape == [33, 513]
    assert "two_long_axes" in caught.value.findings[0].features


def test_each_result_of_a_tuple_is_checked():
    def reference(table, indices):
        return table[indices], np.bincount(indices, minlength=len(table))

    found = finding(lambda table, indices: (table[indices], np.isin(range(len(table)), indices) * 1), reference, LOOKUP)
    assert (found.output, found.trigger) == ("result1", ["duplicate_index"]) and script_status(found) == 1
    assert finding(lookup, reference, LOOKUP).symptom == "missing"


def test_a_copy_must_be_exact_and_so_must_a_sum_of_small_integers():
    assert finding(
        lambda *operands: np.nextafter(lookup(*operands), np.inf, dtype="float32"),
        lookup,
        LOOKUP,
        where={"dtype": "float32"},
    )
    assert finding(lambda *operands: bag(*operands) * np.float32(1 + 2**-23), bag, BAG, where={"dtype": "float32"})


def test_one_lost_item_of_a_long_bag_shows_in_half_precision():
    def kernel(table, indices, offsets):
        is_lost = np.arange(len(indices)) - np.repeat(offsets[:-1], np.diff(offsets)) == 1500
        return bag(np.concatenate([table, 0 * table[:1]]), np.where(is_lost, len(table), indices), offsets)

    assert finding(kernel, bag, BAG, where={"dtype": "float16"}).case.attrs["items"] > 1500


def test_a_tiny_result_is_not_lost_in_the_slack():
    def scaled(table, indices):
        return table[indices] * table.dtype.type(1e-4) / 3

    assert finding(
        lambda *operands: 0 * scaled(*operands), scaled, LOOKUP, where={"dtype": "float16"}, without="large_value"
    )


def test_another_order_and_another_winner_of_a_tie_pass():
    def backwards(table, indices, offsets):
        return bag(table, indices[::-1], offsets[-1] - offsets[::-1])[::-1]

    def last_winner(x):
        return x.shape[1] - 1 - x[:, ::-1].argmax(1)

    assert xcheck.check(backwards, reference=bag, operands=BAG, cases=150).cases == 150
    assert xcheck.check(last_winner, reference=lambda x: x.argmax(1), operands={"x": Values("n k")}, cases=150)
    assert finding(lambda x: x.argmin(1), lambda x: x.argmax(1), {"x": Values("n k")})


@pytest.mark.parametrize("held_to", [{"op": "take"}, {"reference": lookup, "operands": LOOKUP}])
@pytest.mark.parametrize("access", ["read", "write"])
def test_an_access_beside_an_operand_shows(held_to, access):
    def kernel(table, indices):
        after = np.ctypeslib.as_array((ctypes.c_float * 1).from_address(table.ctypes.data + table.nbytes))
        if access == "write":
            after[0] = 1
        return table[indices] + (0 * after[0] if access == "read" else 0)

    where = {"dtype": "float32", "index_dtype": "int64"}
    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(kernel, **held_to, where=where, without=["view", "empty", "zero", "non_finite"])
    (found,) = caught.value.findings
    assert (found.kind, found.shown) == ({"read": "value", "write": "stray_write"}[access], found.runs)
    assert "Guarded" in found.script and script_status(found) == 1


def in_int32(table, indices):
    offsets = indices.astype(np.int32)[..., None] * np.int32(table[0].size) + np.arange(table[0].size, dtype=np.int32)
    return table.reshape(-1)[offsets].reshape(indices.shape + table.shape[1:])


@pytest.mark.parametrize("held_to", [{"op": "take"}, {"reference": lookup, "operands": LOOKUP}])
def test_offsets_in_int32_are_caught_only_by_huge_cases(held_to):
    assert xcheck.check(in_int32, **held_to, without=["negative_index", "empty"], cases=100).cases == 100
    assert xcheck.check(lookup, **held_to, size="huge").features["offset>=2^32"] > 0
    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(in_int32, **held_to, size="huge")
    (found,) = caught.value.findings
    assert "offset>=2^31" in found.trigger and found.case.huge == 31 and script_status(found) == 1


def test_a_huge_case_is_never_resident_and_a_write_to_another_row_shows(tmp_path):
    def measured(cache, key, slots):
        write_cache(cache, key, slots)
        with (tmp_path / "seen").open("a") as file:
            print(cache.size, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=file)

    def also_writes_the_start(cache, key, slots):
        write_cache(cache, key, slots)
        cache[0, 0] = 1 if len(cache) > 10**5 else cache[0, 0]

    xcheck.check(measured, reference=write_cache, operands=CACHE, size="huge")
    elements, kilobytes = np.loadtxt(tmp_path / "seen").max(axis=0)
    assert elements > 2**32 and kilobytes < 2**20
    assert finding(also_writes_the_start, write_cache, CACHE, size="huge").kind == "stray_write"


def test_huge_does_not_pass_without_the_memory(monkeypatch):
    monkeypatch.setattr("xcheck.backends.requests._SHARE_OF_MEMORY", 0.01)
    with pytest.raises(xcheck.UsageError, match="lacks the memory"):
        xcheck.check(lambda table, indices: table.copy()[indices], reference=lookup, operands=LOOKUP, size="huge")


def test_huge_needs_a_reference_that_uses_only_the_indexed_rows():
    def centred(table, indices):
        return table[indices] - table.mean(0)

    with pytest.raises(xcheck.UsageError, match="only the indexed rows"):
        xcheck.check(centred, reference=centred, operands=LOOKUP, size="huge")


@pytest.mark.parametrize("rejects", ["kernel", "reference"])
def test_assume_rejects_a_case(rejects):
    def even(table, indices):
        assume(table.shape[1] % 2 == 0)
        return table[indices]

    def only_even(table, indices):
        return table[indices][:, : table.shape[1] // 2 * 2]

    kernel, reference = (even, lookup) if rejects == "kernel" else (only_even, even)
    assert xcheck.check(kernel, reference=reference, operands=LOOKUP, cases=60).cases == 60
    with pytest.raises(xcheck.UsageError, match=r"assume|no case"):
        never = lambda table, indices: assume(False)  # noqa: E731
        xcheck.check(
            *[never if rejects == "kernel" else lookup],
            reference=never if rejects == "reference" else lookup,
            operands=LOOKUP,
        )


def test_a_finding_replays_and_goes_into_a_baseline(tmp_path):
    def kernel(table, indices, offsets):
        return bag(table, indices, offsets) + (np.diff(offsets) == 0)[:, None].astype(table.dtype)

    with pytest.raises(xcheck.Mismatch) as caught:
        xcheck.check(kernel, reference=bag, operands=BAG, without=["empty"])
    (found,), case = caught.value.findings, re.search(r"replay='(.*)'", str(caught.value))[1]
    assert "empty_segment" in found.trigger and json.loads(case)["attrs"]["dim"] == 1
    assert finding(kernel, bag, BAG, replay=case).id == found.id
    assert xcheck.check(bag, reference=bag, operands=BAG, replay=case, isolate=False).cases == 1

    update_baseline(read_baseline(tmp_path / "known.toml", missing_ok=True), [], [found])
    options = {"without": ["empty"], "baseline": tmp_path / "known.toml", "cases": 80}
    assert xcheck.check(kernel, reference=bag, operands=BAG, **options).known


def test_a_slow_kernel_ends_with_its_budget_and_shows_progress(capfd, tmp_path, monkeypatch):
    """It counts the calls that begin late, and so needs no quick machine."""
    monkeypatch.setattr("xcheck.testing.progress._FIRST_SECONDS", 0.5)
    monkeypatch.setattr("xcheck.testing.check.current_context", xcheck.testing.check.Context)

    def slow(table, indices):
        with (tmp_path / "starts").open("a") as file:
            print(time.time(), file=file)
        time.sleep(0.2)
        return table[indices]

    xcheck.check(slow, "take", where={"index_dtype": "int64"}, seconds=2)
    starts = np.loadtxt(tmp_path / "starts")[1:]  # the first call only warms up
    assert (starts > starts[0] + 2).sum() <= 1 and "xcheck: slow: " in capfd.readouterr().err


def test_a_sleeping_kernel_is_a_hang():
    found = finding(lambda table, indices: time.sleep(10**4) if len(indices) > 1 else table[indices], lookup, LOOKUP)
    assert found.kind == "hang" and "asleep" in found.message


def raises(table, indices):
    raise KeyError("no such row")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": raises}, "the reference raises raised KeyError: 'no such row'"),
        ({"reference": lambda table, indices: ctypes.string_at(0)}, "did not return"),
        ({"reference": lambda table, indices: table.fill(0)}, "not declared with written=True"),
        ({"reference": lambda table, indices: None}, "returns nothing"),
        ({"reference": lambda table: table}, "does not fit"),
        ({"reference": 3}, "not a function"),
        ({"reference": None}, "either an op"),
        ({"op": "take"}, "either an op"),
        ({"operands": None}, "needs operands"),
        ({"operands": LOOKUP | {"table": Values("rows dim", written=True)}}, "never writes to table"),
        ({"operands": LOOKUP | {"table": "rows dim"}}, "operand 'table': it must be Values"),
        ({"operands": LOOKUP | {"table": Values("rows dim-1")}}, "'dim-1' is not a length"),
        ({"operands": LOOKUP | {"table": Values(("rows", "dim"))}}, "a shape is a string"),
        ({"operands": LOOKUP | {"table": Values("rows", dtype="float23")}}, "Did you mean 'float32'"),
        ({"operands": LOOKUP | {"indices": Offsets("a b", into="rows")}}, "offsets have one axis"),
        ({"operands": LOOKUP | {"indices": Indices("9", into=3, unique=True)}}, "leave no case"),
        ({"sizes": {"dimm": [8]}}, "Did you mean 'dim'"),
        ({"sizes": {"dim": [1.5]}}, "must list one or more integers"),
        ({"sizes": {"dim": [10**6], "rows": [10**6]}}, "past the limit"),
        ({"where": {"reduce": "add"}}, "unknown key of where"),
        ({"where": {"dtype": "float8_e4m3fn"}}, "unknown dtype for numpy"),
        ({"in_place": True}, "goes with an op"),
        ({"gradients": True}, "a gradient"),
        ({"env": ["A=1"]}, "not a dict"),
        ({"size": "huge", "sizes": {"rows": [4]}}, "leaves free"),
    ],
)
def test_a_mistake_is_a_usage_error(options, message):
    with pytest.raises(xcheck.UsageError, match=re.escape(message)):
        xcheck.check(lookup, **{"reference": lookup, "operands": LOOKUP, "cases": 10} | options)


def test_an_op_takes_shapes_sizes_and_requirements():
    def kernel(data, indices):
        assert data.ndim == 2 and data.shape[1] % 8 == 0 and len(set(indices.tolist())) < len(indices)
        return data[indices.astype(np.int64)]

    for options in (
        {"shapes": {"data": "rows 8*groups"}},
        {"shapes": {"data": "rows width"}, "sizes": {"width": [8, 4096]}},
    ):
        options["shapes"]["indices"] = "items"
        checked = xcheck.check(
            kernel, "take", **options, requires=["duplicate_index"], without=["negative_index"], cases=200
        )
        assert checked.features["duplicate_index"] == 200


def test_an_op_may_drop_negative_indices():
    def skips(data, indices, updates):
        kept = indices >= 0
        data[indices[kept]] = updates[kept]
        return data

    def forgets(data, indices, updates):
        data[indices] = updates
        return data

    options = {"negative": "drops", "in_place": True, "where": {"index_dtype": "int64"}, "cases": 300}
    assert xcheck.check(skips, "scatter", **options).features["negative_index"]
    with pytest.raises(xcheck.Mismatch, match="a negative index"):
        xcheck.check(forgets, "scatter", **options)
