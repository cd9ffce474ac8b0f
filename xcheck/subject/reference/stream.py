"""The cases of a kernel: random ones, the corners of its sizes, and those near a minimal one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count, islice, repeat

import numpy as np

from xcheck.generate.plans import draw_plans
from xcheck.generate.sizes import Sizes
from xcheck.kernels.contents import RATES
from xcheck.kernels.lengths import SizeDrawer
from xcheck.kernels.signature import DIFFERENTIATED, sizes_of
from xcheck.spec.case import Batch, Case
from xcheck.spec.conditions import Condition
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import CATEGORICAL, GROUPS, INCIDENTAL, Features, Size, in_order, with_kinds
from xcheck.subject.protocol import Draw, Guidance, Variation

_LONG_AXES, _WEIGHTS = (0, 1, 2, 3), {"small": (1, 0, 0, 0), "large": (0, 2, 3, 1), "all": (5, 2, 2.5, 0.5)}
_GRADIENT_RATE, _SECOND_BACKWARD_RATE = 0.5, 0.1
_CASES_PER_PLAN, _CASES_PER_CORNER = 8, 4
_FIRST_SMALL = 12  # a plain fault should show in a small case, which is the quickest to shrink
_SPECIAL = frozenset(["zero", "large_value", "all_equal_index", "padding_index"])
_MOST_FRUITLESS, _PLAIN_ATTEMPTS = 2000, 300
_SHORT, _CHANCE_OF_ANOTHER = 5, 0.6
_OF_SIZES = frozenset(GROUPS["sizes"])
_BY_CHANCE = _OF_SIZES.union(["duplicate_index", "unsorted_index", "several_segments", "long_segment"])
_AVOIDABLE = ("duplicate_index", "negative_value", "large_value")


@dataclass(frozen=True)
class Wish:
    """What one case should be like. A categorical feature among `on` fixes that dtype."""

    sizes: Sizes
    on: Features
    off: Features = frozenset()
    like: Case | None = None  # whose gradient it should have, if it has one


# The case, if the kernel may be given it, its reference has an answer, and the features pass the test.
Maker = Callable[[Wish, Callable[[Features], bool], Rng], Draw | None]


class KernelStream:
    def __init__(self, drawer: SizeDrawer, make: Maker, size: Size, rng: Rng, guidance: Guidance) -> None:
        self.drawer, self.make, self.size, self.rng, self.guidance = drawer, make, size, rng, guidance

    def __iter__(self) -> Iterator[Draw]:
        rng, fruitless = self.rng, 0
        corners = [] if self.size == "small" else list(self.drawer.corners(Rng("corners")))
        for number, on in enumerate(self._aims()):
            self.guidance.focus.clear()
            (long_axes,) = rng.choices(_LONG_AXES, _WEIGHTS.get(self.size, _WEIGHTS["all"]))
            long_axes *= number >= _FIRST_SMALL or self.size == "large"
            corner = corners.pop(0) if corners and number >= _FIRST_SMALL and not number % _CASES_PER_CORNER else None
            sizes = corner[0] if corner else self.drawer.draw(long_axes, rng, empty="empty" in on)
            if sizes and (corner or long_axes) and not self.guidance.affords(self.drawer.named.of(sizes).values()):
                corners += filter(None, [corner])  # it may be affordable once a smaller one has been timed
                continue
            if corner:  # with exact sums where the rows differ, and with no special value to hide what the sizes do
                on = (frozenset(["zero"]) if corner[1] else on - _SPECIAL) | {"backward", "long_segment"}
            draw = None if sizes is None else self.make(Wish(sizes, on), _outside(self.guidance.closed()), rng)
            fruitless = 0 if draw else fruitless + 1
            if fruitless > _MOST_FRUITLESS:
                return
            yield from filter(None, [draw])

    def _aims(self) -> Iterator[Features]:
        rng = self.rng
        for number in count():
            for plan in draw_plans(Rng(rng.key, number).key, tuple(RATES.items())) * _CASES_PER_PLAN:
                rates = *plan.rates, ("backward", _GRADIENT_RATE), ("second_backward", _SECOND_BACKWARD_RATE)
                yield frozenset(name for name, rate in rates if rng.chance(rate))

    def plain(self, wanted: Features, cases: int = 1) -> Draw | None:
        """Where the reference rejects all short axes, longer ones are tried."""
        for long_axes in islice(chain(repeat(0, 20), (self.rng.randint(0, 3) for _ in count())), _PLAIN_ATTEMPTS):
            sizes = self.drawer.draw(long_axes, self.rng, shortest=2)
            on = wanted.union(name for name in ("padding_index", "last_index", "full_width") if self.rng.chance(0.3))
            wish = None if sizes is None else Wish(sizes, on)
            if draw := wish and self.make(wish, lambda has: wanted <= has and "empty" not in has, self.rng):
                return draw
            if not wanted <= CATEGORICAL | set(RATES) | {"backward"}:
                return None
        return None


def _outside(closed: list[Condition]) -> Callable[[Features], bool]:
    return lambda features: not any(condition.holds(features) for condition in closed)


class KernelNeighbours:
    """They keep the long axes of the minimal case, since its bug may need lengths that no feature names."""

    def __init__(self, drawer: SizeDrawer, make: Maker, case: Case, dtypes: Features, variation: Variation) -> None:
        self.drawer, self.make, self.case, self.variation = drawer, make, case, variation
        category = variation.choice.partition("=")[0]
        self.dtypes = frozenset(variation.choice if name.startswith(f"{category}=") else name for name in dtypes)
        self.forbidden = with_kinds([variation.without] if variation.without else [])
        self.rng = Rng(variation.without, variation.choice)

    def draw(self, draws: int, misses: int) -> tuple[Batch, list[Features]] | None:
        variation, rng = self.variation, self.rng
        if (sizes := self._sizes(draws)) is None:
            return None
        on = variation.required.union(self.dtypes, (name for name in in_order(variation.likely) if rng.chance(0.3)))
        allowed = (variation.features | INCIDENTAL | CATEGORICAL | _BY_CHANCE) - self.forbidden
        wish = Wish(sizes, on - self.forbidden, frozenset(_AVOIDABLE) - allowed, self.case)
        draw = self.make(wish, lambda has: variation.required <= has <= allowed, rng)
        if draw and draws % 2 == 0 and variation.choice:  # the minimal case's own values are the likeliest to fail
            return self._restated(draw)
        return None if draw is None else (draw.batch, draw.features)

    def _restated(self, draw: Draw) -> tuple[Batch, list[Features]]:
        own, fresh = self.case.batch, draw.batch
        if own.shapes != fresh.shapes or own.attrs.get(DIFFERENTIATED) != fresh.attrs.get(DIFFERENTIATED):
            return fresh, draw.features
        with np.errstate(all="ignore"):
            arrays = {name: stack.astype(fresh.operands[name].dtype) for name, stack in own.operands.items()}
        is_held = all(np.isfinite(stack.astype(np.float64)).all() for stack in arrays.values())
        return replace(own, operands=arrays) if is_held else fresh, draw.features

    def _sizes(self, draws: int) -> Sizes | None:
        own, without = sizes_of(self.case), self.variation.without
        # Shrinking has tried other sizes. And at these, whether an index is the last says little of other sizes.
        if without in _OF_SIZES | INCIDENTAL - {"length_one"}:
            return None
        fresh = self.drawer.draw(0, self.rng, shortest=1 + (without == "length_one"))
        if fresh is None or (draws % 2 == 0 and not without):
            return own
        is_short = {name: 0 < size <= _SHORT and self.rng.chance(_CHANCE_OF_ANOTHER) for name, size in own.items()}
        sizes = {name: fresh[name] if is_short[name] else size for name, size in own.items()}
        if without in ("length_one", "empty"):
            sizes |= {name: fresh[name] for name, size in own.items() if size == (without == "length_one")}
        return self.drawer.fitted(sizes, self.rng, unique=without == "duplicate_index")
