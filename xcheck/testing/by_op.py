"""A function that is held to an op of the spec."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import msgspec

from xcheck.backends.dialect import Dialect
from xcheck.derived.catalogue import find_op
from xcheck.errors import UsageError, unknown
from xcheck.execute.unit import Unit
from xcheck.generate.sizes import NamedShapes, parse_shape
from xcheck.generate.space import FixedData
from xcheck.spec.files import blaming
from xcheck.spec.formula_case import program_of
from xcheck.spec.ops import Op
from xcheck.testing.function import bound_attributes, name_of, named_attributes
from xcheck.testing.hosting import Hosting
from xcheck.testing.narrowing import Limits, Narrowing, find_api


def unit_for_op(
    function: Callable[..., Any],
    op: str,
    limits: Limits,
    hosting: Hosting,
    shapes: Mapping[str, str] | None,
    like: str | None,
    allow: Iterable[str],
    negative: str | None,
    outside: str | None,
    data: FixedData | None,
    in_place: bool | None,
) -> Unit:
    spec = find_op(op)
    if not isinstance(spec, Op):
        advice = "give a reference=, or use xcheck.strategies.cases"
        raise UsageError(f"check takes an op that a formula defines. For {spec.name}, {advice}.")
    model = find_api(like) if like else None
    if model and (theirs := model[0].op_of(model[1])) != spec:
        raise UsageError(f"{like} is {theirs.name} in the spec, not {spec.name}")
    keywords, named = named_attributes(function, spec), _named_shapes(spec, shapes or {}, limits.sizes)
    where = {**limits.where, **bound_attributes(function, spec)}
    ranks = {key: [len(named.shapes[name])] for key, name in _RANKS.items() if name in named.shapes}
    narrowing = Narrowing(spec, keywords, where | ranks, limits.without, model, allow, outside, negative)
    fields = _api_fields(spec, data, in_place, limits)
    dialect = narrowing.dialect(hosting.base_dialect(model[0].name if model else "numpy"), name_of(function), **fields)
    dialect = replace(dialect, named=named)
    pinned = _pinned(dialect, where) + limits.pinned_sizes(named)
    return hosting.unit(dialect, function, keywords, pinned=pinned, needs_gradients=bool(limits.gradients))


_RANKS = {"rank": "data", "index_rank": "indices"}


def _named_shapes(op: Op, shapes: Mapping[str, str], sizes: Mapping[str, Any]) -> NamedShapes:
    operands, parsed = program_of(op, {}).roles, {}
    for name, text in shapes.items():
        if name not in operands:
            raise unknown(f"operand of {op.name}", name, operands)
        with blaming(f"shapes[{name!r}]"):
            parsed[name] = parse_shape(text)
    return NamedShapes.checked(parsed, sizes)


def _api_fields(op: Op, data: FixedData | None, in_place: bool | None, limits: Limits) -> dict[str, Any]:
    if not op.scatters and (data is not None or in_place):
        raise UsageError(f"data= and in_place= are for scatters, and {op.name} is a gather")
    with blaming("data"):
        fields: dict[str, Any] = {} if data is None else {"data": msgspec.convert(data, FixedData)}
    fields["gradients"] = list(limits.differentiated(program_of(op, {}).having("values")))
    if required := limits.required.written():
        fields["requires"] = required
    return fields | ({} if in_place is None else {"in_place": in_place})


def _pinned(dialect: Dialect, where: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    """What `where` holds at one value. Tests that differ in this alone must not share their known findings."""
    (api,) = dialect.apis.values()
    variants = dialect.variants_of(api)
    values: dict[str, Iterable[object]] = {name: {variant[name] for variant in variants} for name in variants[0]}
    values |= {"dtype": dialect.file.dtypes, "index_dtype": dialect.file.index_dtypes}
    values |= {"rank": api.ranks, "index_rank": api.index_ranks or ()}
    listed = {name: list(values[name]) for name in sorted(where)}
    return tuple((name, str(own[0])) for name, own in listed.items() if len(own) == 1)
