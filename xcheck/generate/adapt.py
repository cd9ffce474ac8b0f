"""Restating a case for an API that spells the same call with other attributes."""

import numpy as np

from xcheck.generate.features import measure
from xcheck.generate.space import ANY, Space
from xcheck.spec.checks import InvalidShapes
from xcheck.spec.formula_case import FormulaCase
from xcheck.spec.program import Attrs
from xcheck.spec.vocabulary import Features


def adapted(case: FormulaCase, space: Space) -> FormulaCase | None:
    """A case that `space` admits and that has the same right answer, with as much of its derivative as it can take."""
    if case.op != space.op:
        return None
    if space.fixed_data is not None and not (case.data == space.fixed_value(case.dtype)).all():
        return None
    given, wrt = case, tuple(name for name in case.wrt if name in space.differentiable)
    case = case.changed(wrt=wrt) if wrt and case.derivative in space.derivatives else case.forward_only()
    case = case.changed(views={name: view for name, view in case.views.items() if f"{name}_{view}" not in space.never})
    if space.admits(case.batch):
        return case
    (features,) = measure(given.batch)
    restated = (_restated(case, features, variant) for variant in space.variants if "invalid" not in features)
    return next((one for one in restated if one and space.admits(one.batch)), None)


def _restated(case: FormulaCase, features: Features, variant: Attrs) -> FormulaCase | None:
    idle = {
        "index_fit": features.isdisjoint(("index_corner", "index_broadcast", "data_broadcast")),
        "updates_fit": features.isdisjoint(("updates_corner", "updates_broadcast")),
        "include_self": case.reduce == "assign",
        "mode": features.isdisjoint(("negative_index", "outside_index", "empty_axis")),
        "index_axis": True,
    }
    attrs = case.attrs | {name: value for name, value in variant.items() if idle.get(name)}
    if "axis" in attrs and (case.data.ndim == 1 or attrs["axis"] is not None):
        position = case.geometry.skeleton.axis
        if variant["axis"] in (position, position - case.data.ndim) or (
            variant["axis"] is None and case.data.ndim == 1
        ):
            attrs["axis"] = variant["axis"]
        elif variant["axis"] == ANY and attrs["axis"] is None:
            attrs["axis"] = position
    indices = case.indices
    if attrs.get("index_axis") != case.attrs.get("index_axis"):
        indices = np.moveaxis(indices, case.attrs["index_axis"], attrs["index_axis"]).copy()
    restated = case.changed(attrs=attrs, indices=indices)
    try:
        return restated if restated.geometry.moved_shape == case.geometry.moved_shape else None
    except InvalidShapes:
        return None
