"""Small changes to a call that no API of a backend can make, such as a person who ports it would try."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xcheck.derived.any_case import features_of
from xcheck.generate.space import Space
from xcheck.spec.case import Case
from xcheck.spec.formula_case import FormulaCase
from xcheck.spec.ops import DEFAULTS

OPTIONS = ("include_self", "mode", "alpha")  # the one that matters least first


def changed_calls(case: Case, spaces: list[Space]) -> Iterator[tuple[str, Case]]:
    """Each with its change in words, the least change first."""
    if isinstance(case, FormulaCase) and case.op.scatters:
        own = [space for space in spaces if any(one.get("reduce") == case.reduce for one in space.variants)]
        for value in dict.fromkeys(space.fixed_value(case.dtype) for space in own if space.fixed_data is not None):
            data = np.full_like(case.data, value)
            yield f"which starts from {data.dtype.type(value)!s} and not from the data", case.changed(data=data)
    for name in OPTIONS:
        if (option := case.attrs.get(name)) not in (None, DEFAULTS[name]):
            yield f"which has no {name}={option}", _with_attribute(case, name, DEFAULTS[name])


def without_padding(case: Case) -> Case | None:
    """An embedding that reads its padding row. A plain take is what a port would use, though it trains that row."""
    return _with_attribute(case, "padding_idx", None) if case.wrt and "padding_index" in features_of(case) else None


def _with_attribute(case: Case, name: str, value: object) -> Case:
    steps = tuple(step._replace(attrs=step.attrs | {name: value}) for step in case.program.steps)
    return replace(case, program=replace(case.program, steps=steps))
