"""The inputs that one API can be given."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, Literal, TypeAlias

from xcheck.generate.features import skeleton_features
from xcheck.generate.sizes import NamedShapes
from xcheck.oracle.values import is_defined
from xcheck.spec.case import Batch, Derivative
from xcheck.spec.dtypes import DType
from xcheck.spec.formula_case import FormulaBatch
from xcheck.spec.geometry import Skeleton, spell_out
from xcheck.spec.ops import CHOICES, BaseOp, Op
from xcheck.spec.program import Attrs
from xcheck.spec.vocabulary import CATEGORIES, MAX_GENERATED_RANK, Features

ANY = "any"  # as the value of `axis` or `batch_dims` in a variant
FixedData: TypeAlias = float | Literal["lowest", "highest"]
# Which indices may hold tuples of length 0. A subscript can spell only a single one, as `x[()]`.
EmptyTuples: TypeAlias = Literal["none", "single", "any"]
MAX_OWN_INDEX_AXES = 3
RANKS = tuple(range(1, MAX_GENERATED_RANK + 1))


@dataclass(frozen=True, eq=False, kw_only=True)
class Domain:
    """The part that is alike for every op."""

    variants: tuple[Attrs, ...]  # every allowed combination of attributes; the first is the API's default
    dtypes: dict[str, float]  # how often to draw each
    index_dtypes: dict[str, float]
    ranks: tuple[int, ...] = RANKS
    derivatives: tuple[Derivative, ...] = ()
    differentiable: tuple[str, ...] = ()
    always: Features = frozenset()  # what the generator must aim at in every case
    never: Features = frozenset()
    impossible: Features = frozenset()  # those among `never` that no API of the op can be given
    fixed_data: FixedData | None = None  # what the data holds, for a scatter that takes only a size

    def fixed_value(self, dtype: DType) -> float:
        assert self.fixed_data is not None
        return float(self.fixed_data) if not isinstance(self.fixed_data, str) else getattr(dtype, self.fixed_data)

    @cached_property
    def categories(self) -> dict[str, list[Any]]:
        """The values that each categorical feature can take here, plainest first."""
        present: dict[str, Any] = {
            name: [variant[name] for variant in self.variants]
            for name in self.variants[0]
            if name in CHOICES and all(name in variant for variant in self.variants)
        }
        present |= {"dtype": self.dtypes, "index_dtype": self.index_dtypes}
        return {name: [value for value in CATEGORIES[name] if value in values] for name, values in present.items()}

    @cached_property
    def choices(self) -> dict[str, list[str]]:
        """The same, as features."""
        return {name: [f"{name}={value}" for value in values] for name, values in self.categories.items()}

    def takes(self, batch: Batch) -> bool:
        """Whether the API can be given this rank, these dtypes and this derivative."""
        return (
            len(batch.shapes["data"]) in self.ranks
            and batch.dtype.name in self.dtypes
            and batch.index_dtype.name in self.index_dtypes
            and (batch.derivative is None or batch.derivative in self.derivatives)
            and all(name in self.differentiable for name in batch.wrt)
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Space(Domain):
    """Of an op that a formula defines."""

    op: Op
    index_ranks: tuple[int, ...] | None = None
    empty_tuples: EmptyTuples = "none"
    named: NamedShapes = field(default_factory=NamedShapes)

    def skeletons(self, variant: Attrs) -> list[tuple[Skeleton, Features]]:
        """The arrangements of axes that `variant` allows, each with its features."""
        key = variant.get("axis", ANY), variant.get("batch_dims", ANY), variant.get("index_axis") == 0
        if key not in self._skeletons:
            self._skeletons[key] = [(one, skeleton_features(one)) for one in self._arrangements(*key)]
        return self._skeletons[key]

    @cached_property
    def _skeletons(self) -> dict[tuple[Any, Any, bool], list[tuple[Skeleton, Features]]]:
        return {}

    def _arrangements(self, axis: Any, batch_dims: Any, tuples_first: bool) -> list[Skeleton]:
        formula, most = self.op.formula, max(self.ranks)
        in_data = {term.name for term in formula.data}
        own = max(self.index_ranks or [MAX_OWN_INDEX_AXES])
        found = []
        for lengths in product(*(range((most if run in in_data else own) + 1) for run in formula.runs)):
            if sum(length for run, length in zip(formula.runs, lengths, strict=True) if run in in_data) > most:
                continue
            skeleton = spell_out(self.op, lengths, tuples_first)
            rank = len(skeleton.data)
            if (
                (skeleton.lookups or self._takes_empty_tuples(len(skeleton.indices)))
                and skeleton.axis < rank
                and (rank == 1 if axis is None else rank in self.ranks)
                and (self.index_ranks is None or len(skeleton.indices) in self.index_ranks)
                and (axis is None or len(self.named.shapes.get("updates", skeleton.moved)) == len(skeleton.moved))
                and len(skeleton.moved) <= max(most, MAX_GENERATED_RANK, own)
                and axis in (ANY, None, skeleton.axis, skeleton.axis - rank)
                and batch_dims in (ANY, skeleton.batch_dims)
            ):
                found.append(skeleton)
        return found

    def _takes_empty_tuples(self, index_rank: int) -> bool:
        return self.empty_tuples == "any" or (self.empty_tuples == "single" and index_rank == 1)

    def admits(self, batch: FormulaBatch) -> bool:
        """Whether the API can be given these shapes, attributes and dtypes at all."""
        attrs, indices = batch.attrs, batch.shapes["indices"]
        empty_tuple = self.op.formula.tupled and indices and not indices[attrs.get("index_axis", -1)]
        return (
            self.takes(batch)
            and (self.index_ranks is None or len(indices) in self.index_ranks)
            and (not empty_tuple or self._takes_empty_tuples(len(indices)))
            and is_defined(attrs, batch.dtype)
            and self.named.fit(batch.shapes)
            and any(_is_variant(attrs, variant) for variant in self.variants)
        )


def _is_variant(attrs: Attrs, variant: Attrs) -> bool:
    return attrs.keys() == variant.keys() and all(
        value == attrs[name] or (value == ANY and attrs[name] is not None) for name, value in variant.items()
    )


def variants_of(op: BaseOp, choices: dict[str, list[Any]]) -> list[Attrs]:
    """Every combination of `choices`, which may hold ANY for an axis. Other attributes keep their defaults."""
    checked = {
        name: [
            ANY
            if value == ANY and name in ("axis", "batch_dims") and name in op.attributes
            else op.checked(name, value)
            for value in values
        ]
        for name, values in choices.items()
    }
    variants = [op.complete({}) | dict(zip(checked, values, strict=True)) for values in product(*checked.values())]
    # Flat data has no batch dimensions.
    return [
        variant
        for variant in variants
        if variant.get("axis", 0) is not None or variant.get("batch_dims", 0) in (0, ANY)
    ]
