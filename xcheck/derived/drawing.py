"""From a recipe to a batch of a derived op."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, product
from math import prod

import numpy as np

from xcheck.derived.cases import measure, out_shape_of
from xcheck.derived.op import DerivedOp, changed
from xcheck.generate.batches import derivative_for, draw_views
from xcheck.generate.invalid import INVALID_FEATURES, bad_axes, other_shapes
from xcheck.generate.plans import RATES
from xcheck.generate.recipe import Recipe
from xcheck.generate.space import ANY, Domain
from xcheck.generate.values import draw_cotangent, draw_values
from xcheck.spec.case import COTANGENT, PARTS, VIEWS, Batch
from xcheck.spec.program import Attrs
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import (
    GROUPS,
    HUGE,
    MAX_GENERATED_RANK,
    Features,
    lacking,
    with_kinds,
)

_OF_EVERY_OP = (
    *("rank=1", f"rank>={MAX_GENERATED_RANK}", "length_one", "empty_data", "nothing_moved"),
    *(GROUPS["sizes"].keys() - HUGE),
    *(name for name in GROUPS["values"] if "factor" not in name and "tie" not in name and name != "large_value"),
    *(name for name in GROUPS["gradients"] if not name.startswith("only_")),
)


def parts_of(op: DerivedOp, variant: Attrs) -> dict[str, str]:
    """The role of each operand that a case may have, by what features call it."""
    attrs = variant | {"key": "indices, mask"} if "key" in variant else variant
    roles = op.roles(attrs, PARTS, ["mask"])
    return {name if name in PARTS else "indices": role for name, role in reversed(roles.items())}


def impossible_features(op: DerivedOp, variants: tuple[Attrs, ...]) -> Features:
    parts = {part: role for variant in variants for part, role in parts_of(op, variant).items()}
    values = [part for part, role in parts.items() if role == "values"]
    possible = [*_OF_EVERY_OP, *op.features, *op.rates]
    # Stride 0 would change what a mask or boundaries select, and with it the shapes.
    possible += [
        f"{part}_{view}"
        for part, view in product([*parts, COTANGENT], VIEWS)
        if view != "expanded" or parts.get(part) not in ("mask", "offsets")
    ]
    if len(values) > 1:
        possible += [*(f"only_{name}_gradient" for name in values), *with_kinds(["updates_mismatch"])]
    return lacking(possible) | (frozenset() if len(values) > 1 else with_kinds(["updates_broadcast"]))


def rates_of(op: DerivedOp) -> dict[str, float]:
    of_indices = GROUPS["indices"]
    common = {name: rate for name, rate in RATES.items() if name not in of_indices and name != "scalar_index"}
    return common | {"mask_view": 0.15, "weights_view": 0.15} | dict(op.rates)


def draw_batch(op: DerivedOp, domain: Domain, recipe: Recipe, cases: int, rng: Rng) -> Batch | None:
    if "invalid" in recipe.on:
        wanted = recipe.on & INVALID_FEATURES
        return next((one for one in invalid_batches(op, domain, recipe, rng) if wanted <= measure(one)[0]), None)
    if (layout := op.draw(recipe, domain.ranks, cases, rng)) is None:
        return None
    of_values = replace(recipe, variant={"reduce": op.reduction(layout.attrs)})
    sizes = list(map(prod, layout.values.values()))
    rows = draw_values((cases, sum(sizes)), layout.crowd, of_values, rng)
    operands = dict(layout.selectors)
    for (name, shape), size, end in zip(layout.values.items(), sizes, accumulate(sizes), strict=True):
        operands[name] = np.ascontiguousarray(rows[:, end - size : end]).reshape(cases, *shape)
        if not shape:  # special values are scattered over a row, and would seldom land on this one element
            operands[name] = draw_values((cases, 1), layout.crowd, of_values, rng).reshape(cases)
    derivative, wrt = derivative_for(
        domain, recipe, tuple(one for one in layout.values if one in domain.differentiable)
    )
    if derivative and derivative != "forward_mode":
        cotangent = draw_cotangent((cases, prod(layout.out_shape)), layout.crowd, of_values, rng)
        operands[COTANGENT] = cotangent.reshape(cases, *layout.out_shape)
    batch = op.inputs(Batch, layout.attrs, operands)
    names = {batch.part_of(name): name for name in reversed(batch.operands)}
    views = draw_views(batch.operands, names, recipe, rng)
    batch = replace(batch, derivative=derivative, wrt=wrt, views=views)
    return replace(batch, wrt=("data",)) if op.objection(batch) else batch


def invalid_batches(op: DerivedOp, domain: Domain, recipe: Recipe, rng: Rng) -> Iterator[Batch]:
    """One valid case of the recipe, spoiled in each way, in a random order."""
    valid = draw_batch(op, domain, replace(recipe, on=recipe.on - INVALID_FEATURES), 1, rng)
    if valid is None or not valid.data.size:
        return
    case = valid.case(0).forward_only()
    resized = (
        changed(case, **{name: np.resize(array, shape)})
        for name, array in case.operands.items()
        for shape in (other_shapes(array.shape) if name != "data" else ())
    )
    axes = bad_axes(case.data.ndim) if recipe.variant.get("axis") == ANY else ()
    ways = [*resized, *(changed(case, case.attrs | {"axis": axis}) for axis in axes), *op.spoiled(case)]
    for spoiled in rng.sample(ways, len(ways)):
        if out_shape_of(spoiled.batch) is None:
            yield spoiled.batch
