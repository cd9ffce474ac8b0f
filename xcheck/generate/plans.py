"""Hypothesis draws plans, and each plan is expanded into many recipes.

A plan switches a random subset of the features on (swarm testing): some bugs only show when another feature is
absent for a while. Hypothesis manages some hundreds of draws a second, so it cannot be asked once for each case.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, compress, count
from typing import TypeAlias

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st

from xcheck.generate.recipe import Recipe, settle
from xcheck.generate.space import Domain
from xcheck.oracle.values import is_defined
from xcheck.spec.dtypes import DTYPES
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import LARGE, SIZES, Features, Size, with_kinds

Rates: TypeAlias = tuple[tuple[str, float], ...]

# Past its first few examples Hypothesis mostly mutates earlier ones, so it is asked for few, each of several plans.
_EXAMPLES_PER_DRAW, _PLANS_PER_EXAMPLE = 7, 5
RECIPES_PER_PLAN = 12  # at first; later rounds get more from each draw

# How often a plan that has a feature switched on aims at it. The figures are judgement, not theory: rare enough that
# most cases have only a few features, common enough that every pair meets within a short run.
RATES = {
    "negative_index": 0.7,
    "duplicate_index": 0.4,
    "aliased_index": 0.12,
    "all_equal_index": 0.1,
    "sorted_index": 0.12,
    "permutation_index": 0.12,
    "first_index": 0.1,
    "last_index": 0.2,
    "index_longer": 0.2,
    "index_dtype_limit": 0.1,
    "outside_index": 0.6,
    "negative_axis": 0.6,
    "scalar_index": 0.1,
    "length_one": 0.15,
    "empty": 0.14,
    "size>=9": 0.15,
    "non_finite": 0.4,
    "zero": 0.3,
    "negative_zero": 0.15,
    "tie": 0.4,
    "all_negative": 0.15,
    "full_width": 0.3,
    "extreme_value": 0.12,
    "subnormal": 0.08,
    "view": 0.3,
    "data_view": 0.15,
    "indices_view": 0.15,
    "indices_expanded": 0.15,
    "updates_view": 0.15,
    "cotangent_view": 0.15,
    "full_width_cotangent": 0.3,
}
# How often a feature that comes by itself is avoided.
_AVOID_RATES = {"duplicate_index": 0.25, "length_one": 0.4, "negative_value": 0.15}
_FIT_RATES = {
    "index_fit=corner": {"index_corner": 0.6},
    "index_fit=broadcast": {"index_broadcast": 0.5, "data_broadcast": 0.3},
    "updates_fit=corner": {"updates_corner": 0.4, "length_one": 0.15},
    "updates_fit=broadcast": {"updates_broadcast": 0.3, "updates_lower_rank": 0.2, "scalar_updates": 0.12},
}
_DERIVATIVE_WEIGHTS = {"backward": 10, "second_backward": 2, "forward_mode": 1.5, "second_order": 1}
_GRADIENT_RATE, _SUBSET_RATE, _LARGE_RATE, _CONTENTION_RATE = 0.88, 0.16, 0.07, 0.4
_TWO_AXES_RATE = 0.3  # among the large cases without contention
_COUNTER_RATE = 0.1  # a mean keeps a count, which only contention can overflow
_LARGE_SIZES = [f"size>={size}" for size in SIZES if size >= LARGE]
_LARGE_WEIGHTS = (4, 5, 4, 0.7, 1)
_ROUNDS_BEFORE_COSTLIEST = 4
# A narrow index dtype is at its most fragile on an axis as long as its range. That is cheap only for 8 bits.
_REACH = {
    name: ([(f"size>={size}", "index_dtype_limit") for size in sizes], rate)
    for names, sizes, rate in ((("int8", "uint8"), (2**7, 2**8), 0.2), (("int16", "uint16"), (2**15, 2**16), 0.03))
    for name in names
}
_SMALL_ONLY = with_kinds([f"size>={LARGE}", "contention"])


@dataclass(frozen=True)
class Plan:
    rates: Rates  # of the features that are switched on
    max_length: int
    deep: bool


def _plans(rates: Rates) -> st.SearchStrategy[Plan]:
    def plan(switches: tuple[bool, ...], long: bool, odd: bool, deep: bool) -> Plan:
        return Plan(tuple(compress(rates, switches)), 2 + 2 * long + odd + (long and odd), deep)

    # Only booleans: Hypothesis mixes constants from whatever modules are loaded into its other draws, and then one
    # seed would give different cases under the CLI and under pytest.
    return st.builds(plan, st.tuples(*[st.booleans()] * len(rates)), st.booleans(), st.booleans(), st.booleans())


@lru_cache(maxsize=64)
def draw_plans(key: int, rates: Rates) -> list[Plan]:
    plans: list[Plan] = []

    @seed(key)
    @settings(
        settings.get_profile("default"),
        max_examples=_EXAMPLES_PER_DRAW,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(st.tuples(*[_plans(rates)] * _PLANS_PER_EXAMPLE))
    def collect(some: tuple[Plan, ...]) -> None:
        plans.extend(some)

    collect()
    return list(dict.fromkeys(plans))


def recipes(space: Domain, size: Size, rng: Rng, rates: Mapping[str, float] = RATES) -> Iterator[Recipe]:
    """An endless stream. The plans of a draw take turns. They go by the run's seed, so its APIs share the work."""
    maker = RecipeMaker(space, size, rng)
    for round_number in count():
        plans = draw_plans(Rng(*rng.name[:1], round_number).key, tuple(rates.items()))
        maker.allows_costliest |= round_number >= _ROUNDS_BEFORE_COSTLIEST
        for _ in range(RECIPES_PER_PLAN * min(1 + round_number, 4)):
            yield from filter(None, map(maker.recipe, plans))


class RecipeMaker:
    """Turns plans into recipes for one space."""

    def __init__(self, space: Domain, size: Size, rng: Rng) -> None:
        self.space, self.rng = space, rng
        self.allows_costliest = size == "large"  # that is contention at the largest size
        self.large_rate = {"small": 0, "large": 1, "all": _LARGE_RATE}[size]
        self.never = with_kinds(space.never) | (_SMALL_ONLY if size == "small" else frozenset())
        self.dtypes = list(space.dtypes), list(accumulate(space.dtypes.values()))
        self.index_dtypes = list(space.index_dtypes), list(accumulate(space.index_dtypes.values()))

    def recipe(self, plan: Plan) -> Recipe | None:
        rng, space = self.rng, self.space
        variant = rng.choice(space.variants)
        (dtype,) = rng.choices(self.dtypes[0], cum_weights=self.dtypes[1])
        (index_dtype,) = rng.choices(self.index_dtypes[0], cum_weights=self.index_dtypes[1])
        if not is_defined(variant, DTYPES[dtype]):
            return None
        random = rng.random
        on = {name for name, rate in plan.rates if random() < rate} | space.always
        for fit in ("index_fit", "updates_fit"):
            on.update(name for name, rate in _FIT_RATES.get(f"{fit}={variant.get(fit)}", {}).items() if random() < rate)
        if random() < self.large_rate:
            on.update(rng.choices(_LARGE_SIZES, _LARGE_WEIGHTS))
            if random() < _CONTENTION_RATE and (self.allows_costliest or _LARGE_SIZES[-1] not in on):
                on.add("contention")
            elif random() < _TWO_AXES_RATE:
                on.update(("two_long_axes", "rank>=2"))
        elif self.large_rate and variant.get("reduce") == "mean" and random() < _COUNTER_RATE:
            on.update(("contention", rng.choice(_LARGE_SIZES[:3])))
        elif self.large_rate and index_dtype in _REACH and random() < _REACH[index_dtype][1]:
            on.update(rng.choice(_REACH[index_dtype][0]))
        if space.derivatives and DTYPES[dtype].inexact and random() < _GRADIENT_RATE:
            on.update(rng.choices(space.derivatives, [_DERIVATIVE_WEIGHTS[name] for name in space.derivatives]))
            if len(space.differentiable) > 1 and random() < _SUBSET_RATE:
                on.add(f"only_{rng.choice(space.differentiable)}_gradient")
        settled = settle(frozenset(on), self.never, rng)
        off: Features = self.never.union([name for name, rate in _AVOID_RATES.items() if random() < rate]) - settled
        return Recipe(variant, dtype, index_dtype, settled, off, plan.max_length, plan.deep)
