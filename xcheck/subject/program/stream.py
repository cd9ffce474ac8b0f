"""Programs, each with many sets of values. A dynamic one comes again with other lengths."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice

import numpy as np

from xcheck.backends.contract import Contract, Ruling
from xcheck.generate.plans import Plan, draw_plans
from xcheck.programs.answer import answer, blank, program_of, run_steps
from xcheck.programs.drawing import RATES, Wish, draw_program
from xcheck.programs.lengths import resized
from xcheck.programs.operands import Sketch, filled
from xcheck.programs.source import Language
from xcheck.programs.steps import Unfit
from xcheck.spec.case import Batch
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import DTYPES
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import Features, Size, is_of_size, with_implied
from xcheck.subject.common.stream import MOST_FRUITLESS_RECIPES
from xcheck.subject.protocol import Draw, Guidance

_PROGRAMS_PER_PLAN = 30
_NEGATIVE_RATE, _LARGE_RATE, _TRACKING_RATE = 0.3, 0.02, 0.8


class ProgramStream:
    def __init__(
        self,
        contract: Contract,
        language: Language,
        rule_on: Callable[[Features], Ruling],
        size: Size,
        rng: Rng,
        guidance: Guidance,
    ) -> None:
        self.contract, self.language, self.size, self.rng, self.guidance = contract, language, size, rng, guidance
        self.rule_on = rule_on
        self._plans = self._all_plans()

    def _all_plans(self) -> Iterator[Plan]:
        for number in count():
            yield from draw_plans(Rng(self.rng.key, number).key, tuple(RATES.items())) * _PROGRAMS_PER_PLAN

    def __iter__(self) -> Iterator[Draw]:
        """Programs that can share a compile come together."""
        rng, pace = self.rng, self.contract.pace
        while True:
            self.guidance.focus.clear()  # a program is not aimed
            gradient = bool(self.contract.domain.derivatives) and rng.chance(pace.gradient_share)
            dynamic = self.language.dynamic and rng.chance(pace.dynamic_share)
            for _ in range(pace.pack):
                if not (draws := self._program(gradient, dynamic)):
                    return
                yield from draws

    def plain(self, wanted: Features, cases: int = 1) -> Draw | None:
        return next(iter(self._program("backward" in wanted, dynamic=False)), None)

    def _program(self, gradient: bool, dynamic: bool) -> list[Draw]:
        """All the batches of one program."""
        for plan in islice(self._plans, MOST_FRUITLESS_RECIPES):
            sketch = draw_program(self._wish(plan, gradient, dynamic), self.rng)
            with suppress(Unfit):
                if sketch is not None and (draws := self._batches(sketch, gradient)):
                    return draws
        return []

    def _wish(self, plan: Plan, gradient: bool, dynamic: bool) -> Wish:
        weights = {name: one for name, one in self.contract.domain.dtypes.items() if DTYPES[name].inexact >= gradient}
        dtypes = *self.rng.choices(list(weights), list(weights.values())), *weights
        large = self.size == "large" or (self.size == "all" and self.rng.chance(_LARGE_RATE))
        in_place = self.contract.expresses(with_implied(["in_place", *["backward"] * gradient]))
        return Wish(plan, dtypes, self.language.templates, gradient, dynamic, large, in_place)

    def _batches(self, sketch: Sketch, gradient: bool) -> list[Draw]:
        program, closed = sketch.program, self.guidance.closed()
        wrt: tuple[str, ...] = ()
        if gradient:
            origins = sketch.run.dataflow.origins_of(program.returned[0])
            used = [name for name in program.having("values") if name in origins]
            wrt = tuple(name for name in used if self.rng.chance(_TRACKING_RATE)) or tuple(used)
        if (gradient and not wrt) or not (first := self._draw(sketch, wrt, closed)):
            return []
        return [first, *self._with_other_lengths(first.batch, closed)] if program.dynamic else [first]

    def _with_other_lengths(self, first: Batch, closed: list[Condition]) -> Iterator[Draw]:
        """Lengths of 1 stay, since compilers treat them apart."""
        shapes, growth = {name: first.shapes[name] for name in first.program.roles}, self.rng.randint(1, 3)
        lengths = {length: length + growth for shape in shapes.values() for length in shape if length > 1}
        longer = blank(first, {name: resized(shape, lengths) for name, shape in shapes.items()})
        with suppress(Unfit):
            sketch = Sketch(replace(program_of(first), compiled_for=shapes), run_steps(longer))
            yield from filter(None, [self._draw(sketch, first.wrt, closed)])

    def _draw(self, sketch: Sketch, wrt: tuple[str, ...], closed: list[Condition]) -> Draw | None:
        cases = self.contract.pace.max_cases_per_batch
        batch = filled(sketch, wrt, cases, self.rng.chance(_NEGATIVE_RATE), self.rng)
        if batch is None:
            return None
        features = answer(batch).features
        rulings = [self.rule_on(one) for one in features]
        is_open = [is_of_size(one, self.size) and not any(it.holds(one) for it in closed) for one in features]
        rows = np.flatnonzero([one.status == "defined" for one in rulings] & np.array(is_open)).tolist()
        return Draw(batch, features, rulings[rows[0]]).select(rows) if 2 * len(rows) >= cases else None
