"""One job as other ops: what is `index_add` in one framework is `tensor_scatter_nd_add` in another."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod

import numpy as np

from xcheck.oracle.flow import lower
from xcheck.spec.case import Case
from xcheck.spec.dtypes import Array, Shape
from xcheck.spec.ops import load_op


def forms_of(case: Case) -> list[Case]:
    """The case itself, then cases that move the same elements to the same places, the most natural first."""
    forms = [case, *_as_other_ops(case)]
    if case.reduce == "add" and "data" not in case.wrt and not case.data.any():  # the zeros may as well be left out
        flipped = {"include_self": not case.attrs["include_self"]}
        return [one for form in forms for one in (form, replace(form, attrs=form.attrs | flipped))]
    return forms


def _as_other_ops(case: Case) -> Iterator[Case]:
    geometry, flow = case.geometry, lower(case.batch)
    skeleton, moved = geometry.skeleton, geometry.moved_shape
    # A view, a broadcast update and an outside index are each work that the other form would be spared.
    if case.views or not flow.moved or (flow.outside is not None and flow.outside.any()):
        return
    if flow.moved != prod(moved) or case.shapes.get("updates", moved) != moved:
        return
    whole = 0  # how many axes at the end are moved whole
    while whole < len(moved) and skeleton.data[-1 - whole] == skeleton.moved[-1 - whole] not in skeleton.indices:
        whole += 1
    data = tuple(geometry.data.values())
    leading, row = data[: len(data) - whole], data[len(data) - whole :]
    width = prod(row)
    rows = (flow.cell if case.op.scatters else flow.source)[-flow.moved :: width] // width
    tuples = np.stack(np.unravel_index(rows, leading), axis=-1)
    moved = (len(rows), *row)
    yield _recast(case, ("take", "scatter"), (prod(leading), *row), rows, moved)
    yield _recast(case, ("gather_nd", "scatter_nd"), data, tuples, moved)
    each = np.broadcast_to(rows.reshape(-1, *[1] * whole), moved)
    yield _recast(case, ("take_along_axis", "put_along_axis"), (prod(leading), *row), each, moved)


def _recast(case: Case, ops: tuple[str, str], data: Shape, indices: Array, moved: Shape) -> Case:
    op = load_op(ops[case.op.scatters])
    attrs = op.complete({name: case.attrs[name] for name in ("reduce", "include_self") if name in case.attrs})
    shapes = {"data": data, "updates": moved, "cotangent": data if op.scatters else moved}
    arrays = {name: array.reshape(shapes[name]) for name, array in case.operands.items() if name != "indices"}
    if indices.max() <= case.index_dtype.highest:
        indices = indices.astype(case.indices.dtype, copy=False)
    return replace(case, op=op, attrs=attrs).with_operands(arrays | {"indices": indices})
