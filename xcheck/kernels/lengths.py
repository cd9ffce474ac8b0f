"""Drawing the sizes of a kernel's case."""

from collections.abc import Iterator
from itertools import combinations, product
from math import ceil, prod

from xcheck.generate.sizes import EDGE_LENGTHS, Sizes, edge_length
from xcheck.kernels.signature import Signature
from xcheck.spec.casefile import MAX_ELEMENTS
from xcheck.spec.rng import Rng

_SHORT = 5
# The most elements of a case, and how often each is allowed. Large ones cost more and tell little more.
_LIMITS, _LIMIT_WEIGHTS = (2**11, 2**13, 2**15, 2**17, 2**19, 2**21), (5, 5, 4, 2, 0.7, 0.15)
_ROOM_ABOVE_THE_LEAST = 16
# A fault past any thresholds whose product is below 2^17 shows at one of these. They are the same on every seed.
_CORNERS = ((513, 513), (2049, 129), (129, 2049), (8193, 33), (33, 8193))
_LIMIT_OF_A_CORNER = 2**21


class SizeDrawer:
    def __init__(self, signature: Signature, unique: bool = False) -> None:
        """With `unique`, there is room for all indices to differ."""
        self.signature, self.named, self.unique = signature, signature.named, unique
        shapes = self.named.shapes
        addressed = {name for one in signature.having("indices") for name in signature.bounds[one].names}
        of_selectors = {
            name for one in signature.having("indices", "offsets") for axis in shapes[one] for name in axis.names
        }
        first = {name for shape in shapes.values() for axis in shape[:1] for name in axis.names}
        last = {name for one in signature.having("values") for axis in shapes[one][1:][-1:] for name in axis.names}
        self.counts = [name for name in signature.names if name in first - addressed - last]  # these may be 0
        self.stretchable = [name for name in signature.names if not self.named.has_few_choices(name)]
        # Tiles and grids are split along the items and along a row.
        self.weights = {name: 1 + 2 * (name in of_selectors | last or name in self.counts) for name in self.stretchable}

    def draw(self, long_axes: int, rng: Rng, shortest: int = 1, empty: bool = False) -> Sizes | None:
        """None if what was drawn cannot be given operands."""
        sizes = {
            name: self.named.allowed(name, rng.randint(shortest, shortest + _SHORT - 1), rng)
            for name in self.signature.names
        }
        for name in rng.subset(self.counts) if empty else ():
            sizes[name] = self.named.allowed(name, 0, rng)
        limit = max(*rng.choices(_LIMITS, _LIMIT_WEIGHTS), _ROOM_ABOVE_THE_LEAST * self.work(sizes))
        stretchable = [name for name in self.stretchable if sizes[name]]
        stretched = sorted(stretchable, key=lambda name: rng.expovariate(self.weights[name]))[:long_axes]
        sizes |= {name: self.named.allowed(name, rng.choice(EDGE_LENGTHS), rng) for name in stretched}
        return self._within(sizes, stretched, limit, rng)

    def corners(self, rng: Rng) -> Iterator[tuple[Sizes, bool]]:
        """Each size at its longest, then each pair of them along the edge of what is affordable.

        Each comes twice: with few rows for the indices to name, and with a row for each.
        """
        names = sorted(self.stretchable, key=lambda name: -self.weights[name])
        pairs = sorted(combinations(names, 2), key=lambda pair: -sum(map(self.weights.__getitem__, pair)))
        wishes = [{name: EDGE_LENGTHS[-1]} for name in names]
        wishes += [dict(zip(pair, corner, strict=True)) for pair, corner in product(pairs, _CORNERS)]
        for wish, is_roomy in product(wishes, (False, True)):
            sizes = {name: self.named.allowed(name, wish.get(name, 2), rng) for name in self.signature.names}
            roomy = self.fitted(sizes, rng, unique=is_roomy)
            if corner := self._within(roomy or sizes, list(wish), _LIMIT_OF_A_CORNER, rng):
                yield corner, is_roomy

    def _within(self, sizes: Sizes, stretched: list[str], limit: int, rng: Rng) -> Sizes | None:
        while (fitted := self.fitted(sizes, rng)) and self.work(fitted) > limit:
            halved = {name: one for name in stretched if (one := self.named.smaller(name, sizes[name]))}
            if not halved:
                break
            name = max(rng.choices(list(halved), k=2), key=sizes.__getitem__)
            is_free = name not in self.named.listed
            sizes[name] = edge_length(halved[name], sizes[name] - 1, rng) if is_free else halved[name]
        return fitted if fitted is not None and self.work(fitted) <= MAX_ELEMENTS else None

    def work(self, sizes: Sizes) -> int:
        """The elements of the largest operand, or of what a result may be: a row for each index, bag or place."""
        signature = self.signature
        shapes = self.named.of(sizes)
        elements = {name: prod(shape) for name, shape in shapes.items()}
        picked = [
            elements[name] * elements[table] // max(1, signature.bounds[name].of(sizes))
            for name, table in product(signature.having("indices"), signature.having("values"))
            if any(set(axis.names) & set(signature.bounds[name].names) for axis in self.named.shapes[table])
        ]
        row = max((prod(shapes[name][1:]) for name in signature.having("values")), default=1)
        bags = [elements[name] for name in signature.having("offsets")]
        places = [
            bound.of(sizes) for bound in signature.bounds.values() if set(bound.names).isdisjoint(self.named.names)
        ]
        return max(*elements.values(), *picked, *(row * count for count in bags + places), 1)

    def fitted(self, sizes: Sizes, rng: Rng, unique: bool = False) -> Sizes | None:
        """With room for the indices, and with no items unless there is a bag for them."""
        sizes, signature = dict(sizes), self.signature
        for name in signature.having("offsets"):
            if self.named.shapes[name][0].of(sizes) < 2:
                sizes |= {size: 0 for size in signature.bounds[name].names if size in self.counts}
        for name in signature.having("indices"):
            shape, bound, declared = self.named.of(sizes)[name], signature.bounds[name], signature.indices(name).unique
            needed = (
                prod(shape[-1:] if declared == "rows" else shape)
                if declared or unique or self.unique
                else min(1, prod(shape))
            )
            free = [size for size in bound.names if size in self.stretchable]
            if free and bound.of(sizes) < needed:
                wanted = ceil(needed / max(1, bound.of(sizes | {free[0]: 1}))) + rng.randrange(2)
                sizes[free[0]] = self.named.allowed(free[0], wanted, rng)
            if bound.of(sizes) < needed and signature.indices(name).padding is None:
                return None
        for name in signature.having("offsets"):
            if self.named.shapes[name][0].of(sizes) < 1 + (signature.bounds[name].of(sizes) > 0):
                return None
        return sizes if all(sizes[name] in choices for name, choices in self.named.listed.items()) else None
