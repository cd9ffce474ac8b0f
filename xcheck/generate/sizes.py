"""Named sizes: shapes that are written in them, the lengths that kernels break at, and the rows of a huge operand."""

import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import log, prod
from typing import Any, TypeAlias

from xcheck.errors import UsageError, unknown
from xcheck.spec.casefile import MAX_ELEMENTS, MAX_RANK
from xcheck.spec.dtypes import Shape
from xcheck.spec.rng import Rng

Sizes: TypeAlias = dict[str, int]

_MODEL_WIDTHS = (64, 80, 96, 128, 768, 4096)
_PRIMES = (7, 13, 23, 37, 61, 101, 199, 389, 769, 1543, 3079, 6151)
_AROUND_POWERS = [2**power + step for power in range(3, 14) for step in (-1, 0, 1)]
EDGE_LENGTHS = sorted([*_AROUND_POWERS, *_PRIMES, *_MODEL_WIDTHS, *_MODEL_WIDTHS])
_FEW_CHOICES = 8  # among which each is as likely as the others
_MOST_CHOICES = 2**16


def edge_length(least: float, most: float, rng: Rng) -> int:
    """One at which kernels tend to break, within these bounds if there is one."""
    within = EDGE_LENGTHS[bisect_left(EDGE_LENGTHS, least) : bisect_right(EDGE_LENGTHS, most)]
    return rng.choice(within) if within else max(1, int(min(least, most)))


@dataclass(frozen=True)
class Length:
    """A sum of products of names and numbers, such as `blocks*size` or `bags+1`."""

    terms: tuple[tuple[str | int, ...], ...]

    @classmethod
    def parse(cls, text: str) -> "Length":
        terms = [term.split("*") for term in "".join(text.split()).split("+")]
        for part in (part for term in terms for part in term):
            if not part.isidentifier() and not re.fullmatch("[0-9]{1,9}", part):
                raise UsageError(f"{text!r:.60} is not a length. Write names, numbers, a*b and a+1.")
        return cls(tuple(tuple(part if part.isidentifier() else int(part) for part in term) for term in terms))

    @cached_property
    def names(self) -> list[str]:
        return [part for term in self.terms for part in term if isinstance(part, str)]

    @property
    def factors(self) -> tuple[str | int, ...]:
        """None if it is a sum."""
        return self.terms[0] if len(self.terms) == 1 else ()

    def of(self, sizes: Mapping[str, int]) -> int:
        return sum([prod([sizes[part] if isinstance(part, str) else part for part in term]) for term in self.terms])

    def __str__(self) -> str:
        return "+".join("*".join(map(str, term)) for term in self.terms)


@cache
def _lengths_in(text: str) -> tuple[Length, ...]:
    words = re.sub(r"\s*([*+])\s*", r"\1", text).replace(",", " ").split()
    if len(words) > MAX_RANK:
        raise UsageError(f"a shape has at most {MAX_RANK} axes, not {len(words)}")
    return tuple(map(Length.parse, words))


def parse_shape(text: object) -> tuple[Length, ...]:
    if not isinstance(text, str):
        raise UsageError(f"a shape is a string such as 'rows width', not {text!r:.60}")
    return _lengths_in(text)


@dataclass(frozen=True, eq=False)
class NamedShapes:
    shapes: dict[str, tuple[Length, ...]] = field(default_factory=dict)  # by operand
    listed: dict[str, Sequence[int]] = field(default_factory=dict)  # ascending. Other sizes vary freely.

    @classmethod
    def checked(cls, shapes: dict[str, tuple[Length, ...]], sizes: Any, others: Iterable[str] = ()) -> "NamedShapes":
        """`others` are sizes that are in no shape."""
        names = [*cls(shapes).names, *others]
        if not isinstance(sizes, Mapping):
            raise UsageError(f"sizes must be a dict, not {sizes!r:.60}")
        for name in sizes.keys() - set(names):
            raise unknown("size", name, names)
        named = cls(shapes, {name: _checked_choices(name, choices) for name, choices in sizes.items()})
        for operand, shape in named.of({name: named.listed.get(name, [1])[0] for name in names}).items():
            if prod(shape) > MAX_ELEMENTS:
                raise UsageError(f"{operand} has at least the shape {shape}, past the limit of {MAX_ELEMENTS} elements")
        return named

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for shape in self.shapes.values() for axis in shape for name in axis.names))

    def of(self, sizes: Mapping[str, int]) -> dict[str, Shape]:
        return {operand: tuple(axis.of(sizes) for axis in shape) for operand, shape in self.shapes.items()}

    def is_free(self, operand: str, position: int) -> bool:
        """Whether that axis may have any length, whatever the others have."""
        if operand not in self.shapes:
            return True
        factors = self.shapes[operand][position].factors
        uses = [name for shape in self.shapes.values() for axis in shape for name in axis.names]
        return len(factors) == 1 and uses.count(str(factors[0])) == 1 and factors[0] not in self.listed

    def has_few_choices(self, name: str) -> bool:
        return name in self.listed and len(self.listed[name]) <= _FEW_CHOICES

    def allowed(self, name: str, wanted: int, rng: Rng) -> int:
        """`wanted` if the size is free. Otherwise any of a few choices, or the nearest of many."""
        if (choices := self.listed.get(name)) is None:
            return wanted
        if self.has_few_choices(name):
            return rng.choice(choices)
        after = bisect_left(choices, wanted)
        if after == 0:  # or every small case would have the first
            return choices[min(wanted, len(choices)) - 1] if wanted else choices[0]
        return min(choices[after - 1 : after + 1], key=lambda choice: abs(log((choice + 1) / (wanted + 1))))

    def smaller(self, name: str, size: int) -> int | None:
        """About half of `size`, or None if it is the least."""
        if (choices := self.listed.get(name)) is None:
            return (size + 1) // 2 if size > 1 else None
        position = bisect_left(choices, size)
        return choices[position // 2] if position else None

    def fit(self, shapes: Mapping[str, Shape]) -> bool:
        """Whether some sizes give these shapes."""
        if not self.shapes:
            return True
        if any(len(shapes[operand]) != len(shape) for operand, shape in self.shapes.items()):
            return False
        pairs = [pair for name, shape in self.shapes.items() for pair in zip(shape, shapes[name], strict=True)]
        return next(self._solutions(sorted(pairs, key=lambda pair: len(pair[0].names)), {}), None) is not None

    def _solutions(self, pairs: list[tuple[Length, int]], sizes: Sizes) -> Iterator[Sizes]:
        if not pairs:
            yield sizes
            return
        axis, length = pairs[0]
        unknowns = sorted(set(axis.names) - sizes.keys(), key=lambda name: name not in self.listed)
        if not unknowns:
            yield from self._solutions(pairs[1:], sizes) if axis.of(sizes) == length else ()
            return
        name, choices = unknowns[0], self.listed.get(unknowns[0], range(length + 1))
        if len(unknowns) == 1 and length:  # the length rises with it
            choices = choices[bisect_left(choices, length, key=lambda size: axis.of(sizes | {name: size})) :][:1]
        for size in choices:
            yield from self._solutions(pairs, sizes | {name: size})


def _checked_choices(name: str, choices: Any) -> Sequence[int]:
    if isinstance(choices, range) and choices.step > 0 and choices and choices[0] >= 0:
        return choices[: MAX_ELEMENTS + 1]
    given = choices if isinstance(choices, Iterable) else [choices]
    try:
        lengths = sorted({operator.index(one) for one, _ in zip(given, range(_MOST_CHOICES), strict=False)})
    except TypeError:
        lengths = []
    if not lengths or lengths[0] < 0:
        raise UsageError(f"sizes[{name!r}] must list one or more integers from 0, not {choices!r:.60}")
    return lengths


def far_rows(count: int, least: int) -> tuple[int, list[int]]:
    """The length of an axis, and `count` rows of it from `least` on. Unused rows lie between them and after them."""
    return least + 2 * count + 1, list(range(least + 1, least + 2 * count, 2))
