"""The example of a known entry: writing one from a diagnosis, and telling whether a diagnosis is like it."""

import hashlib
import re
from fnmatch import fnmatchcase
from glob import escape
from typing import Any

import msgspec
import numpy as np

from xcheck.backends.dialect import FLAT
from xcheck.results.schema import KnownExample
from xcheck.spec.case import OPERANDS, Case
from xcheck.spec.casefile import StoredCase, in_plain_numpy, period_of, to_lists
from xcheck.spec.dtypes import Array
from xcheck.spec.ops import DEFAULTS
from xcheck.spec.program import DEFAULT_DTYPES
from xcheck.subject.failure import Failure
from xcheck.triage.diagnosis import Diagnosis

_MOST_LISTED = 32  # elements of an output
_LONGEST_PATTERN = 120
# Numbers, shapes, paths and the names of dtypes change with the case or the build, and the bug does not.
_VARYING = re.compile(r"\S*/\S*|\w*\d\w*|[(\[][-\d, ]*[)\]]")


def example_of(diagnosis: Diagnosis) -> KnownExample:
    failure = diagnosis.failure
    victim = None if diagnosis.victim is None else _written(diagnosis.victim)
    example = KnownExample(phase=failure.phase, case=_written(diagnosis.case), victim=victim)
    if failure.lethal or failure.kind == "stray_write":
        example.shows = "hang" if failure.symptom == "hang" else "crash"
    elif diagnosis.races or diagnosis.varies or diagnosis.strays:
        example.shows = "race" if diagnosis.races else "garbage"
    elif failure.outputs:
        example.actual = _outputs(failure)
    else:
        example.error = message_pattern(failure)
    return example


def message_pattern(failure: Failure) -> str:
    return pattern_of(failure.message)


def pattern_of(message: str) -> str:
    wild = _VARYING.sub("*", " ".join(message.split()))
    return re.sub(r"\*[-*:,. ]*\*", "*", wild[:_LONGEST_PATTERN] + "*" * (len(wild) > _LONGEST_PATTERN))


def is_like(example: KnownExample, diagnosis: Diagnosis) -> bool:
    """Whether a diagnosis of the example's case shows what the example says."""
    failures = [one for one in diagnosis.failures if one.phase == example.phase]
    died = [one.symptom for one in failures if one.lethal]
    if example.error is not None:
        return any(has_message(example, one) for one in failures)
    if example.actual is not None:
        return any(_agree(example.actual, _outputs(one)) for one in failures)
    shown = {
        "crash": "wrong" in died or diagnosis.strays,
        "hang": "hang" in died,
        "race": diagnosis.flaky,
        "garbage": diagnosis.varies or "wrong" in died or diagnosis.strays,  # whether stray memory is mapped is luck
    }
    return bool(failures) and shown[str(example.shows)]


def _agree(written: Any, actual: Any) -> bool:
    """In place of a value, * stands for whatever stray memory held."""
    if isinstance(written, dict):
        return written.keys() == actual.keys() and all(_agree(written[name], actual[name]) for name in written)
    if isinstance(written, list):
        return isinstance(actual, list) and len(written) == len(actual) and all(map(_agree, written, actual))
    return written in ("*", actual)


def has_message(example: KnownExample, failure: Failure) -> bool:
    pattern = "*".join(map(escape, str(example.error).split("*")))
    return example.error is not None and fnmatchcase(" ".join(failure.message.split()), pattern)


def stored_case(written: dict[str, Any]) -> StoredCase:
    """The case of an example, for a subject to load."""
    stored = msgspec.convert(written | {"op": ""}, StoredCase)
    stored.attrs = {name: None if value == FLAT else value for name, value in (stored.attrs or {}).items()}
    return stored


def _outputs(failure: Failure) -> dict[str, Any]:
    def written(array: Array) -> Any:
        if array.size <= _MOST_LISTED:
            return to_lists(array)
        canonical = np.where(array != array, np.nan, in_plain_numpy(array)).astype(np.complex128)
        return f"shape {array.shape}, sha256 {hashlib.sha256(canonical.tobytes()).hexdigest()[:12]}"

    return {name: written(stack[0, ...]) for name, stack in failure.outputs.items()}


def _written(case: Case) -> dict[str, Any]:
    """As a person would write it in TOML: without the defaults, and with a long operand as what it repeats."""
    attrs = {name: value for name, value in case.program.attrs.items() if value != DEFAULTS.get(name, ...)}
    fields: dict[str, Any] = {"program": case.program.text or None}
    fields["attrs"] = {name: FLAT if value is None else value for name, value in attrs.items()}
    values = case.program.having("values")
    for name, array in case.operands.items():
        role = case.program.roles.get(name, "values")
        implied = case.dtype.name if role == "values" and name != values[0] else DEFAULT_DTYPES[role]
        holder = fields if name in OPERANDS else fields.setdefault("operands", {})
        holder[name] = _written_operand(array, implied)
    fields["derivative"] = None if case.derivative == "backward" else case.derivative
    fields["wrt"] = list(case.wrt) if 0 < len(case.wrt) < len(values) else None
    fields["views"], fields["mapped"] = case.views, case.mapped
    fields["huge"] = case.huge or None
    return {name: value for name, value in fields.items() if value not in (None, {})}


def _written_operand(array: Array, implied_dtype: str) -> Any:
    operand: dict[str, Any] = {} if array.dtype.name == implied_dtype else {"dtype": array.dtype.name}
    if array.size > _MOST_LISTED and (period := period_of(array)):
        return operand | {"shape": list(array.shape), "repeat": to_lists(array.ravel()[:period])}
    if not array.size:
        return operand | {"shape": list(array.shape), "values": []}
    return operand | {"values": to_lists(array)} if operand else to_lists(array)
