"""A function that is held to another, its reference."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec

from xcheck.backends.dialect import Api, Dialect
from xcheck.errors import UsageError, unknown
from xcheck.execute.unit import Unit
from xcheck.kernels.signature import Signature
from xcheck.spec.dtypes import DTYPES, named_dtypes
from xcheck.spec.ops import REFERENCE
from xcheck.spec.vocabulary import with_kinds
from xcheck.subject.reference.calls import Reference
from xcheck.subject.reference.subject import ReferenceSubject, Scope
from xcheck.testing.function import name_of, named_sizes
from xcheck.testing.hosting import Hosting
from xcheck.testing.narrowing import CALL, Limits, listed

_USUAL = {"dtype": ("float32", "float16", "bfloat16"), "index_dtype": ("int64",)}
_CASES = 500  # the default budget, unless the framework's own is lower


@contextmanager
def unit_for_reference(
    function: Callable[..., Any], reference: Callable[..., Any], operands: Any, limits: Limits, hosting: Hosting
) -> Iterator[Unit]:
    if hosting.mode == "vmap":
        raise UsageError("a reference has no vmap mode. Put vmap in the kernel, and a loop in the reference.")
    for key in limits.where.keys() - _USUAL.keys():
        raise unknown("key of where with a reference", key, _USUAL)
    base = hosting.base_dialect()
    dtypes = {key: _dtypes(key, limits, base) for key in _USUAL}
    signature = Signature.checked(operands, limits.sizes, *dtypes.values())
    for name, own in signature.own_dtypes.items():
        named_dtypes(own, [*base.file.dtypes, *base.file.float8], f"dtype of {name} for {base.name}")
    dialect = _dialect(base, name_of(function), hosting, [key for key in _USUAL if key in limits.where])
    pinned = tuple((key, dtypes[key][0]) for key in sorted(limits.where) if len(dtypes[key]) == 1)
    fields = {"pinned": pinned + limits.pinned_sizes(signature.named), "needs_gradients": bool(limits.gradients)}
    unit = hosting.unit(dialect, function, named_sizes(function, signature), **fields)

    on_cpu = replace(hosting, device="cpu", mode="eager")
    of_reference = on_cpu.unit(dialect, reference, named_sizes(reference, signature))
    host = on_cpu.host(of_reference, reference)
    worker = host.worker(of_reference.target)
    try:
        hooks = {*host.info["hooks"], *(unit.own.names if unit.own else ())}
        can_differentiate = "vjp" in hooks and ("copy" in hooks or not signature.written)
        values = [name for name in signature.having("values") if name not in signature.written]
        differentiable = limits.differentiated(_floats(signature, values)) if can_differentiate else ()
        scope = Scope(with_kinds(limits.forbidden), limits.required, base.file.views, differentiable)
        subject = ReferenceSubject(Reference(name_of(reference), worker, signature), scope)
        yield replace(unit, make_subject=lambda tested: subject)
    finally:
        worker.retire()


def _dtypes(key: str, limits: Limits, base: Dialect) -> list[str]:
    held = [*base.file.dtypes, *base.file.float8] if key == "dtype" else base.file.index_dtypes
    given = listed(limits.where.get(key, [name for name in _USUAL[key] if name in held] or held[:1]))
    if not given:
        raise UsageError(f"where[{key!r}] is empty, which leaves no case")
    names = named_dtypes(given, [name for name in held if DTYPES[name].kind != "complex"], f"{key} for {base.name}")
    return [name for name in DTYPES if name in names]


def _floats(signature: Signature, names: list[str]) -> list[str]:
    """Those that can have a gradient. Frameworks have next to no arithmetic in float8."""

    def is_float(dtype: str) -> bool:
        return DTYPES[dtype].inexact and DTYPES[dtype].numpy.itemsize > 1

    return [name for name in names if any(map(is_float, signature.own_dtypes.get(name, signature.dtypes)))]


def _dialect(base: Dialect, name: str, hosting: Hosting, insists: Any) -> Dialect:
    pace = base.file.pace[hosting.mode]
    cases = min(_CASES, pace.cases // pace.batches_per_shape * (1 if pace.shapes_are_cheap else 4))
    pace = msgspec.structs.replace(pace, cases=cases, pack=1)
    api = Api(name=name, call=CALL, op=REFERENCE, source="its reference", insists=insists, pace={hosting.mode: pace})
    return replace(base, file=msgspec.structs.replace(base.file, rules=[]), apis={name: api})
