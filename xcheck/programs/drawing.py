"""Drawing the steps of a program. Steps share arrays far more often than chance would have it: that is where a
compiler reuses memory or reorders writes."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from typing import Any

import numpy as np

from xcheck.generate.plans import Plan
from xcheck.programs.editing import assembled
from xcheck.programs.interpreter import Interpreter
from xcheck.programs.operands import IndexNeeds, Sketch, draw_indices, draw_numbers
from xcheck.programs.program import unused_results
from xcheck.programs.steps import KINDS, REDUCTIONS, Unfit, indices_of, kind_of, make_step, variant_of
from xcheck.spec.checks import broadcasts_to
from xcheck.spec.dtypes import DTYPES, DType, Shape
from xcheck.spec.program import Attrs, Key, Role, Step
from xcheck.spec.rng import Rng

# How often a choice is made by a plan that has it switched on. The figures are judgement.
RATES = {
    "in place": 0.65,
    "shared values": 0.85,
    "shared indices": 0.6,
    "views": 0.35,
    "constants": 0.25,
    "made": 0.3,
    "broadcast": 0.3,
    "more results": 0.25,
    "long axis": 0.2,
    "cast": 0.15,
}
_SHARE_WHEN_OFF = {"in place": 0.55, "shared values": 0.7}
_USUAL_SHARE_WHEN_OFF = 0.1
_FEWEST_STEPS, _MOST_STEPS = 2, 5  # without those that only make indices or masks
_MOST_LINES = 7
# A compiler may reuse the memory of an array that the program made, and never that of an operand.
_INTERMEDIATE_RATE = 0.7
_MIXING_RATE = 0.15  # of a write in place among writes that are not, or the reverse
_LONG_LENGTHS = (8, 9, 16, 17, 33)  # about the widths of vectors
_LARGE_LENGTHS = (128, 129, 200, 257)
_REDUCTION_WEIGHTS = (5, 4, 0.7, 0.3)
_ALL = slice(None)
_SLICES = (slice(1, None), slice(None, -1), slice(None, None, 2), slice(1, None, 2), slice(1, 2), slice(None, 2))
_NAMES: dict[str, str] = {"values": "xvwuts", "indices": "ijk", "mask": "m", "result": "abcdefgh"}


@dataclass(frozen=True)
class Wish:
    """What is settled before the steps are drawn."""

    plan: Plan
    dtypes: tuple[str, ...]  # that the framework has. The program starts in the first.
    variants: Container[str]  # of the steps that the framework can say
    gradient: bool = False
    dynamic: bool = False
    large: bool = False
    allows_in_place: bool = True


def draw_program(wish: Wish, rng: Rng) -> Sketch | None:
    """None if its steps did not fit together."""
    try:
        return _Builder(wish, rng).build()
    except Unfit:
        return None


def _names(letters: str) -> Iterator[str]:
    return chain(letters, (f"{letters[0]}{number}" for number in count(2)))


class _Builder:
    def __init__(self, wish: Wish, rng: Rng) -> None:
        self.wish, self.rng = wish, rng
        on = dict(wish.plan.rates)
        off = {name: rate * _SHARE_WHEN_OFF.get(name, _USUAL_SHARE_WHEN_OFF) for name, rate in RATES.items()}
        self.rates = off | on
        self.run = Interpreter(1, has_gradient=False)
        self.names = {kind: _names(letters) for kind, letters in _NAMES.items()}
        self.roles: dict[str, Role] = {}
        self.steps: list[Step] = []
        self.values: list[str] = []  # the arrays of values, the one that was last written or made at the end
        self.indices: dict[str, IndexNeeds] = {}
        self.counted = 0

    def build(self) -> Sketch | None:
        rng, wanted = self.rng, self.rng.randint(_FEWEST_STEPS, _MOST_STEPS)
        self.operand(self.first_shape(), DTYPES[self.wish.dtypes[0]])
        in_place = self.chance("in place") or not self.can("index_put")
        if not in_place and rng.chance(_INTERMEDIATE_RATE):
            self.rearranged(self.pick())
        while self.counted < wanted:
            self.next_move(in_place)(self.pick())
        if self.counted > _MOST_STEPS or len(self.steps) > _MOST_LINES or not any(map(indices_of, self.steps)):
            return None
        returned = [name for name in unused_results(self.steps) if name in self.values]
        if self.wish.gradient:
            returned = self.values[-1:]
        elif self.chance("more results"):
            returned += rng.sample(made := [one for one in self.values if one not in self.roles], min(1, len(made)))
        program = assembled(self.steps, returned, self.roles, self.wish.dynamic)
        return Sketch(program, self.run) if program.having("values") else None

    def next_move(self, in_place: bool) -> Callable[[str], object]:
        """A write is likely to be followed by another to the same array, which a compiler may fuse with it."""
        rng, has_written = self.rng, any(kind_of(step).in_place for step in self.steps)
        allowed = self.wish.allows_in_place
        in_place = allowed and (in_place != rng.chance(_MIXING_RATE) or not self.can("index_put"))
        can_write = self.can("index_put") or (allowed and self.can("assign", "array"))
        moves: dict[Callable[[str], object], float] = {self.indexed_read: 2, self.helper: 2.5, self.masked: 0.7}
        moves[partial(self.indexed_write, in_place=in_place)] = (5 if has_written else 10) * can_write
        moves[self.overwrite] = (10 if has_written else 2) if in_place else 0
        return rng.choices(list(moves), list(moves.values()))[0]

    # Bookkeeping.

    def chance(self, choice: str) -> bool:
        return self.rng.chance(self.rates[choice])

    def shape(self, name: str) -> Shape:
        return self.run.tensors[name].shape

    def dtype(self, name: str) -> DType:
        return self.run.tensors[name].dtype

    def length(self, name: str, axis: int) -> str:
        return f"{name}.shape[{axis}]" if self.wish.dynamic else str(self.shape(name)[axis])

    def can(self, name: str, suffix: str = "") -> bool:
        return (f"{name}:{suffix}" if suffix not in ("", "assign") else name) in self.wish.variants

    def one_of(self, *names: str) -> str:
        if not (possible := [name for name in names if self.can(*name.split(":"))]):
            raise Unfit("the framework has none of these steps")
        return self.rng.choice(possible).partition(":")[0]

    def operand(self, shape: Shape, dtype: DType, role: Role = "values") -> str:
        name = next(self.names[role])
        self.roles[name] = role
        self.run.add_operand(name, np.zeros((1, *shape), dtype.numpy))
        self.values[:0] = [name] * (role == "values")
        return name

    def add(self, kind: str, *arguments: str, role: Role = "values", **attrs: Any) -> str:
        result = "" if KINDS[kind].in_place else next(self.names["result" if role == "values" else role])
        step = make_step(kind, result, *arguments, **attrs)
        if variant_of(step) not in self.wish.variants:
            raise Unfit("the framework has no such step")
        self.run.run(step)
        self.steps.append(step)
        if role == "values":
            self.values = [*(name for name in self.values if name != step.result), step.result]
            self.counted += 1
        return step.result

    def pick(self) -> str:
        arrays = [name for name in self.values if self.shape(name)]
        return arrays[-1] if self.rng.chance(0.8) else self.rng.choice(arrays)

    def first_shape(self) -> Shape:
        rng, (rank,) = self.rng, self.rng.choices((1, 2, 3), (3, 6, 1 + self.wish.plan.deep))
        shape = [rng.randint(2, max(3, self.wish.plan.max_length)) for _ in range(rank)]
        if self.wish.dynamic:  # a slice of a shorter axis may have length 1, for which compilers make other code
            shape = [length + 2 for length in shape]
        if self.wish.large or self.chance("long axis"):
            shape[rng.randrange(rank)] = rng.choice(_LARGE_LENGTHS if self.wish.large else _LONG_LENGTHS)
        elif rank > 1 and rng.chance(0.1):
            shape[rng.randrange(rank)] = 1
        return tuple(shape)

    def axis(self, name: str) -> int:
        return 0 if self.rng.chance(0.3) else self.rng.randrange(len(self.shape(name)))

    def number(self) -> str:
        return str(self.rng.choice((1, 2, 3, -2)))

    # The arguments of a step.

    def index_array(self, shape: Shape, needs: IndexNeeds, x: str, axis: int) -> str:
        """To address this axis of `x`."""
        rng = self.rng
        usable = [
            name
            for name, own in self.indices.items()
            if self.shape(name) == shape and own.bound <= needs.bound and own.distinct >= needs.distinct
        ]
        if usable and self.chance("shared indices"):
            name = rng.choice(usable)
            return self.add("flip", name, role="indices") if shape and rng.chance(0.2) else name
        if self.chance("constants") and self.can("array") and not self.wish.large:
            name = self.add("array", role="indices", values=draw_indices(needs, shape, 1, rng)[0].tolist())
        elif self.chance("made") and len(shape) == 1 and self.can("arange"):
            name = self.made_indices(shape[0], needs, x, axis)
        else:
            name = self.operand(shape, DTYPES["int64"], "indices")
            if self.chance("made"):
                name = self.add(
                    "remainder", self.add("add", name, "1", role="indices"), self.length(x, axis), role="indices"
                )
        self.indices[name] = needs
        return name

    def made_indices(self, length: int, needs: IndexNeeds, x: str, axis: int) -> str:
        rng, bound = self.rng, self.length(x, axis)
        name = self.add("arange", bound if length == needs.bound else str(length), role="indices")
        if rng.chance(0.3):
            name = self.add(rng.choice(("add", "add" if needs.distinct else "multiply")), name, "2", role="indices")
        elif length <= needs.bound and rng.chance(0.4):
            return self.add("flip", name, role="indices") if rng.chance(0.6) else name
        is_short = not needs.distinct and needs.bound > 2 and rng.chance(0.6)
        return self.add("remainder", name, "2" if is_short else bound, role="indices")

    def index_count(self, x: str, axis: int, distinct: bool) -> int:
        """As many as the axis is long lets the array itself be the values."""
        length = self.shape(x)[axis]
        return length if self.rng.chance(0.75) else self.rng.randint(1, min(length + 2 * (not distinct), 6))

    def array_key(self, x: str, distinct: bool) -> tuple[Key, Shape]:
        """A key with one or two index arrays, and the shape of what it selects."""
        rng, shape, axis = self.rng, self.shape(x), self.axis(x)
        count = self.index_count(x, axis, distinct)
        items: list[Any] = [_ALL] * len(shape)
        items[axis] = self.index_array((count,), IndexNeeds(shape[axis], None, distinct), x, axis)
        if (other := rng.randrange(len(shape))) != axis and rng.chance(0.4):
            is_array = rng.chance(0.6)
            items[other] = (
                self.index_array((count,), IndexNeeds(shape[other]), x, other) if is_array else self.slice(shape[other])
            )
        while items[-1] == _ALL:
            items.pop()
        return tuple(items), np.empty(shape)[tuple([0] * count if isinstance(one, str) else one for one in items)].shape

    def slice(self, length: int) -> slice:
        return self.rng.choice(_SLICES) if length > 1 else _ALL

    def basic_key(self, x: str) -> Key:
        shape, axis = self.shape(x), self.axis(x)
        is_integer = len(shape) > 1 and self.rng.chance(0.35)
        return *[_ALL] * axis, self.rng.choice((0, -1)) if is_integer else self.slice(shape[axis])

    def values_for(self, shape: Shape, x: str, in_place: bool, broadcasts: bool = True) -> str:
        """Values of this shape, to be combined with `x`."""
        rng, dtype = self.rng, self.dtype(x)
        if self.chance("shared values") and (name := self.shared_values(shape, x, in_place, broadcasts)):
            return name
        if broadcasts and self.chance("broadcast"):
            shape = shape[rng.randint(1, len(shape)) :] if shape else shape
        if self.chance("constants") and self.can("array") and not self.wish.large and shape:
            return self.add("array", values=draw_numbers(shape, dtype, rng).tolist(), dtype=dtype.name)
        if len(shape) > 1 and self.chance("views"):
            if rng.chance(0.5) or shape[0] == 1 or self.wish.dynamic:
                return self.add("transpose", self.operand((shape[-1], *shape[1:-1], shape[0]), dtype))
            return self.add("expand", self.operand((1, *shape[1:]), dtype), shape=tuple(map(str, shape)))
        return self.operand(shape, dtype)

    def shared_values(self, shape: Shape, x: str, in_place: bool, broadcasts: bool) -> str | None:
        """An array that is there already, as it is or after one more step."""
        rng, alike = self.rng, [name for name in self.values if self.dtype(name) == self.dtype(x) and self.shape(name)]
        fitting = [
            one for one in alike if self.shape(one) == shape or (broadcasts and broadcasts_to(self.shape(one), shape))
        ]
        if fitting:
            name = x if x in fitting and rng.chance(0.7) else rng.choice(fitting)
            overlaps = in_place and (self.run.dataflow.may_share(name, x) or self.run.dataflow.shares(name, x))
            return self.rearranged(name) if overlaps or rng.chance(0.35) else name
        for name in rng.sample(alike, len(alike)):
            own = self.shape(name)
            if len(own) == len(shape) and all(have >= need for have, need in zip(own, shape, strict=True)):
                key = tuple(
                    _ALL if have == need else rng.choice((slice(need), slice(have - need, None)))
                    for have, need in zip(own, shape, strict=True)
                )
                part = self.add("subscript", name, key=key)
                return self.rearranged(part) if in_place and self.run.dataflow.shares(name, x) else part
        return None

    def rearranged(self, x: str) -> str:
        """A new array of the same shape."""
        kind = self.one_of(*["flip"] * 3, "roll", "roll", "copy", "add", "multiply", "take")
        if kind == "take":
            axis = self.axis(x)
            length = self.shape(x)[axis]
            return self.add(kind, x, self.index_array((length,), IndexNeeds(length), x, axis), axis=axis)
        if kind in ("add", "multiply"):
            return self.add(kind, x, self.number())
        return self.add(kind, x) if kind == "copy" else self.add(kind, x, axis=self.axis(x))

    # The steps.

    def indexed_read(self, x: str) -> str:
        kind = self.one_of("subscript:array", "take", "take_along_axis")
        if kind == "subscript":
            return self.add(kind, x, key=self.array_key(x, distinct=False)[0])
        axis = self.axis(x)
        return self.add(kind, x, self.indices_along(kind, x, axis, distinct=False)[0], axis=axis)

    def indices_along(self, kind: str, x: str, axis: int, distinct: bool) -> tuple[str, Shape]:
        """The indices, and the shape of what they select."""
        shape, count = self.shape(x), self.index_count(x, axis, distinct)
        selected = (*shape[:axis], count, *shape[axis + 1 :])
        if "along_axis" in kind:
            return self.index_array(selected, IndexNeeds(shape[axis], axis, distinct), x, axis), selected
        return self.index_array((count,), IndexNeeds(shape[axis], None, distinct), x, axis), selected

    def indexed_write(self, x: str, in_place: bool) -> str:
        rng = self.rng
        if self.chance("made") and rng.chance(0.3):
            x = self.add("full_like", x, rng.choice("01"))
        if in_place and self.can("assign", "array") and (rng.chance(0.4) or not self.can("index_put_")):
            key, selected = self.array_key(x, distinct=True)
            v = self.number() if rng.chance(0.15) else self.values_for(selected, x, in_place)
            return self.add(self.one_of("assign:array", "assign:array", "add_at:array"), x, v, key=key)
        (reduce,) = rng.choices(REDUCTIONS, _REDUCTION_WEIGHTS)
        suffix = f"{'_' * in_place}:{reduce}"
        kind = self.one_of(*(name + suffix for name in ("index_put", "index_put", "scatter", "put_along_axis")))
        along: Attrs = {} if kind.startswith("index_put") else {"axis": self.axis(x)}
        i, selected = self.indices_along(kind, x, along.get("axis", 0), distinct=reduce == "assign")
        return self.add(
            kind, x, i, self.values_for(selected, x, in_place, broadcasts=not along), reduce=reduce, **along
        )

    def overwrite(self, x: str) -> str:
        """In place, with no index array."""
        rng, kind = self.rng, self.one_of("add_", "add_", "multiply_", "assign", "assign", "add_at")
        key = () if kind.endswith("_") else (...,) if rng.chance(0.4) else self.basic_key(x)
        selected = np.empty(self.shape(x))[key].shape
        v = self.number() if rng.chance(0.15) else self.values_for(selected, x, in_place=True)
        return self.add(kind, x, v, key=key) if key else self.add(kind, x, v)

    def masked(self, x: str) -> str:
        if self.rng.chance(0.5) and self.can("greater"):
            mask = self.add("greater", x, "3", role="mask")
        else:
            mask = self.operand(self.shape(x), DTYPES["bool"], "mask")
        kind = self.one_of("masked_fill_" if self.chance("in place") else "masked_fill", "where")
        if kind == "where":
            return self.add(kind, mask, x, self.values_for(self.shape(x), x, in_place=False, broadcasts=False))
        return self.add(kind, x, mask, self.number())

    def helper(self, x: str) -> str:
        rng, shape = self.rng, self.shape(x)
        others = [name for name in self.wish.dtypes if name != self.dtype(x).name]
        if others and self.chance("cast"):
            return self.add("cast", x, dtype=rng.choice(others))
        if self.chance("views"):
            return self.view(x)
        kind = self.one_of(
            "add", "add", "subtract", "multiply", "flip", "flip", "concatenate", "sum" if shape[1:] else "flip"
        )
        if kind == "flip":
            return self.rearranged(x)
        if kind == "sum":
            return self.add(kind, x, axis=self.axis(x))
        if kind == "concatenate":
            return self.add(kind, x, self.values_for(shape, x, in_place=False, broadcasts=False), axis=self.axis(x))
        return self.add(kind, x, self.number() if rng.chance(0.4) else self.values_for(shape, x, in_place=False))

    def view(self, x: str) -> str:
        shape = self.shape(x)
        kind = self.one_of("subscript", "subscript", "reshape", "transpose" if shape[1:] else "expand")
        if kind == "subscript":
            return self.add(kind, x, key=self.basic_key(x))
        if kind == "reshape":
            return self.add(
                kind, x, shape=("-1", self.length(x, 0)) if self.rng.chance(0.4) or not shape[1:] else ("-1",)
            )
        return self.add(kind, x, shape=("2", self.length(x, 0))) if kind == "expand" else self.add(kind, x)
