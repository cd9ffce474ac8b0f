"""A recipe says what one batch should be like. Many batches fit one recipe."""

from dataclasses import dataclass, replace
from functools import cached_property

from xcheck.spec.dtypes import DTYPES, DType
from xcheck.spec.ops import CHOICES
from xcheck.spec.program import Attrs
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import VOCABULARY, Features, implied_by, with_implied, with_kinds

# These name a family. A case can only have one by having one of its members.
_FAMILIES = {
    family: [name for name, feature in VOCABULARY.items() if feature.implies == family]
    for family in ("outside_index", "empty", "non_finite", "wide_value", "derivative", "advanced_key")
    + ("invalid", "shape_mismatch", "updates_mismatch")
    + tuple(name for name in VOCABULARY if name.endswith("view"))
}
FAMILIES = frozenset(_FAMILIES)


@dataclass(frozen=True)
class Recipe:
    variant: Attrs
    dtype_name: str
    index_dtype_name: str
    on: Features  # to aim at
    off: Features  # to avoid, where that is easy
    max_length: int = 4
    deep: bool = False  # whether high ranks are as likely as low ones
    row_length: int | None = None  # the least length of the data's last axis
    crowd: int | None = None  # under contention, exactly how many indices there are
    block: tuple[int, int] | None = None  # with two long axes, exactly how long they are

    @property
    def dtype(self) -> DType:
        return DTYPES[self.dtype_name]

    @property
    def index_dtype(self) -> DType:
        return DTYPES[self.index_dtype_name]

    @cached_property
    def intended(self) -> Features:
        attrs = [f"{name}={value}" for name, value in self.variant.items() if name in CHOICES]
        return self.on.union(attrs, (f"dtype={self.dtype_name}", f"index_dtype={self.index_dtype_name}"))

    def without(self, names: Features) -> "Recipe":
        off = self.off | with_kinds(names)
        on = self.on - off
        emptied = {family for family in on & FAMILIES if on.isdisjoint(with_kinds([family]) - FAMILIES)}
        return replace(self, on=on - emptied, off=off)


def settle(on: Features, off: Features, rng: Rng) -> Features:
    """`on` with what it implies, and with a member for each family that it names."""
    chosen = set(with_implied(on - off))
    for family, members in _FAMILIES.items():
        if family in chosen and chosen.isdisjoint(members) and (open_members := [m for m in members if m not in off]):
            member = rng.choice(open_members)
            chosen |= implied_by(member) | {member}
    return frozenset(chosen)
