"""The batches of one search: random ones in turn with the sweep and with invalid ones, kept away from what is known."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, count, islice, product, zip_longest
from math import prod

from xcheck.backends.contract import Contract
from xcheck.generate.aiming import aimed_at, avoiding
from xcheck.generate.invalid import INVALID_FEATURES
from xcheck.generate.plans import RATES, recipes
from xcheck.generate.recipe import Recipe
from xcheck.oracle.values import is_defined
from xcheck.spec.case import Batch
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import DTYPES, Shape
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import CATEGORICAL, LARGE, Features, Size, is_of_size, with_implied, with_kinds
from xcheck.subject.protocol import Draw, Guidance

MOST_FRUITLESS_RECIPES = 3000
# Variety first, then volume: a batch of many cases is far cheaper per case, but they all have one shape.
_BATCHES_PER_DOUBLING, _SHAPES_PER_DOUBLING = 160, 40
_ELEMENTS_PER_BATCH = 2**14
# How many indices and how wide a row every search meets, since tiles and thread grids are split along both.
_BLOCKS = ((65, 1025), (17, 4097), (1025, 80), (257, 257))
_NOT_A_MATRIX = with_kinds(["rank>=3", "index_rank>=2", "scalar_index", "leading_axes", "deep_tuple", "batch_dims"])
_BATCHES_PER_BLOCK = 12
_PLAIN_ATTEMPTS = 3
_CASES_TO_REFUSE = 3
_INVALID_PER_ROUND = 48
# How many valid signatures come to an invalid one in the first round, and how many cases in later ones.
_VALID_PER_INVALID, _VALID_PER_LATER_INVALID = 5, 200
_CASES_BEFORE_LATER_ROUNDS = 10_000


class RecipeStream(ABC):
    boldness: float = 1  # of the planned cases: the sweep and the invalid ones

    def __init__(
        self, contract: Contract, size: Size, rng: Rng, guidance: Guidance, rates: Mapping[str, float] = RATES
    ) -> None:
        self.contract, self.domain, self.size, self.rng, self.guidance = contract, contract.domain, size, rng, guidance
        self._recipes = recipes(self.domain, size, rng, rates)
        self._batches = 0
        self._fruitless = 0
        has_blocks = size != "small" and "two_long_axes" not in self.domain.never and not contract.api.like
        self._blocks = list(_BLOCKS[: None if contract.pace.shapes_are_cheap else 1] * has_blocks)[::-1]
        self._next_block = _BATCHES_PER_BLOCK

    @abstractmethod
    def _measure(self, batch: Batch) -> list[Features]: ...

    @abstractmethod
    def _drawn(self, recipe: Recipe, cases: int = 1) -> Batch | None: ...

    @abstractmethod
    def _random(self) -> Iterator[Draw]: ...

    @abstractmethod
    def _swept(self) -> Iterator[Draw]: ...

    @abstractmethod
    def _spoiled(self, rng: Rng) -> Iterable[Batch]:
        """A few valid cases, each made invalid in every way."""

    def plain(self, wanted: Features, cases: int = 1) -> Draw | None:
        domain, categories = self.domain, self.domain.categories
        on = with_implied(
            wanted - CATEGORICAL | domain.always | ({f"size>={LARGE}"} if self.size == "large" else set())
        )
        dtypes, index_dtypes = (
            [name for name in categories[key] if f"{key}={name}" in wanted] or categories[key]
            for key in ("dtype", "index_dtype")
        )
        asked = {name.partition("=")[0] for name in wanted & CATEGORICAL}
        variants = [
            one for one in domain.variants if all(f"{name}={one[name]}" in wanted for name in asked & one.keys())
        ]
        choices = product(dtypes, index_dtypes, variants * _PLAIN_ATTEMPTS)
        for dtype, index_dtype, variant in islice(choices, MOST_FRUITLESS_RECIPES):
            recipe = Recipe(variant, dtype, index_dtype, on, domain.never | {"length_one"}, max_length=3)
            draw = self._ruled(self._drawn(recipe, cases), []) if is_defined(variant, recipe.dtype) else None
            if draw and draw.ruling.status == "defined" and wanted <= draw.features[0]:
                return draw
        return None

    def __iter__(self) -> Iterator[Draw]:
        # Where a new shape costs a compile, a sweep would never end.
        swept = self._swept() if self.contract.pace.shapes_are_cheap else iter(())
        invalid = self._invalid()
        cases, of_sweep, next_invalid = 0, 0, 0
        for draw in self._random():
            yield draw
            cases += len(draw.batch)
            while of_sweep < cases and (aimed := next(swept, None)):
                yield aimed
                of_sweep += len(aimed.batch)
            while next_invalid < cases + of_sweep and (turn := next(invalid, None)):
                next_invalid += turn[1]
                yield from filter(None, [self._ruled(turn[0], self.guidance.closed(self.boldness))])

    def _invalid(self) -> Iterator[tuple[Batch | None, int]]:
        """Each comes with how many valid cases follow it. The first round is the same on every seed."""
        if "invalid" in self.domain.never or self.size == "large":
            return
        pace = self.contract.pace
        spacing = _VALID_PER_INVALID * pace.min_cases_per_batch * pace.batches_per_shape * pace.shapes_per_signature
        yield from ((batch, spacing) for batch in self._round(Rng("invalid")))
        yield None, _CASES_BEFORE_LATER_ROUNDS
        for number in count():
            batches = [*self._round(Rng(self.rng.key, number)), None]
            yield from ((batch, max(spacing, _VALID_PER_LATER_INVALID)) for batch in batches)

    def _round(self, rng: Rng) -> Iterator[Batch]:
        """The kinds of invalid input take turns, so that a short search meets each."""
        by_kind: dict[Features, list[Batch]] = {}
        for batch in self._spoiled(rng):
            if self.contract.expresses(features := self._measure(batch)[0]):
                by_kind.setdefault(features & INVALID_FEATURES, []).append(batch)
        for batches in by_kind.values():
            rng.shuffle(batches)
        return islice(filter(None, chain.from_iterable(zip_longest(*by_kind.values()))), _INVALID_PER_ROUND)

    def _next_recipe(
        self, like: Recipe | None = None, kept: Features = frozenset()
    ) -> tuple[Recipe | None, list[Condition]]:
        """A recipe with the variant, dtypes and `kept` features of `like`, and the conditions to stay out of."""
        self._fruitless += 1
        recipe = next(self._recipes)
        focused, closed = self.guidance.focus, self.guidance.closed()
        if like is not None:
            recipe = replace(like, on=recipe.on - kept | like.on & kept, off=recipe.off, max_length=recipe.max_length)
        elif special := self._special_recipe():
            recipe = special
        elif focused and (aimed := aimed_at(recipe, focused[-1], self.domain, self.rng)):
            focus = focused.pop()
            recipe, closed = aimed, [condition for condition in closed if condition != focus]
        steered = avoiding(recipe, closed, self.domain.always | kept, self.rng)
        if steered is not None and "outside_index" in steered.on and not self._may_go_outside(steered):
            steered = steered.without(frozenset(["outside_index"]))
        return steered, closed

    def _special_recipe(self) -> Recipe | None:
        """One that is due now, in place of the next random one."""
        if not self._blocks or self._batches < self._next_block:
            return None
        self._next_block = self._batches + _BATCHES_PER_BLOCK * self.contract.pace.batches_per_shape
        domain = self.domain
        variants = [one for one in domain.variants if one.get("axis", 0) is not None] or domain.variants
        variant, dtype = self.rng.choice(variants), self.rng.choice(domain.categories["dtype"][:2])
        passes = ["backward"] * (bool(domain.derivatives) and DTYPES[dtype].inexact)
        on = with_implied(["two_long_axes", "rank>=2", "trailing_axes", *passes]) - domain.never | domain.always
        recipe = Recipe(variant, dtype, domain.categories["index_dtype"][0], on, domain.never | _NOT_A_MATRIX, 2)
        return replace(recipe, block=self._blocks.pop()) if is_defined(variant, recipe.dtype) else None

    def _may_go_outside(self, recipe: Recipe) -> bool:
        if self.contract.rule_on(recipe.intended).status == "not_run":
            return False
        # Where the answer is an error, one case tells as much as many.
        return recipe.variant.get("mode", "raise") != "raise" or self.rng.chance(0.25)

    def _ruled(self, batch: Batch | None, closed: list[Condition]) -> Draw | None:
        """The cases that may be run, and that share the ruling of the first of them."""
        if batch is None:
            return None
        features = self._measure(batch)
        distinct = dict.fromkeys(features)
        of_any = frozenset[str]().union(*distinct)
        rulings, closed = {}, [condition for condition in closed if condition.holds(of_any)]
        for one in distinct:
            ruling = self.contract.rule_on(one)
            sized = is_of_size(one, self.size)
            if sized and ruling.status != "not_run" and not any(condition.holds(one) for condition in closed):
                rulings[one] = ruling
        if not rulings:
            return None
        ruling = next(iter(rulings.values()))
        if batch.derivative and not ruling.has_answer:  # if it is accepted, its gradient could damage the process
            return self._ruled(batch.forward_only(), closed)
        chosen = {one for one, other in rulings.items() if other is ruling or other == ruling}
        rows = [row for row, one in enumerate(features) if one in chosen]
        return Draw(batch, features, ruling).select(rows)

    def _wanted_cases(self, recipe: Recipe) -> int:
        """For the next random batch."""
        pace = self.contract.pace
        doublings = self._batches // max(_BATCHES_PER_DOUBLING, _SHAPES_PER_DOUBLING * pace.batches_per_shape)
        cases = min(pace.max_cases_per_batch, pace.min_cases_per_batch << min(doublings, 12))
        fewest = max(pace.min_cases_per_batch, _CASES_TO_REFUSE)
        return fewest if cases > fewest and self.guidance.expects_refusal(recipe.intended) else cases

    def _most_cases(self, shapes: Iterable[Shape], recipe: Recipe) -> int:
        sizes = list(map(prod, shapes))
        if not min(sizes):
            return 1
        # A few elements have only so many different cases.
        distinct = sum(sizes) if recipe.dtype.kind == "bool" else 8 * sum(sizes)
        return max(1, min(distinct, _ELEMENTS_PER_BATCH * self.contract.pace.min_cases_per_batch // sum(sizes)))
