"""A kernel's signature and its reference as a subject."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from xcheck.backends.contract import NOT_RUN, Ruling
from xcheck.errors import UsageError
from xcheck.generate.batches import draw_views
from xcheck.generate.plainer import resized
from xcheck.generate.recipe import Recipe
from xcheck.kernels import shrinking
from xcheck.kernels.contents import draw_numbers, draw_operands
from xcheck.kernels.features import constant_features, impossible_features, measure, part_of
from xcheck.kernels.lengths import SizeDrawer
from xcheck.kernels.signature import DIFFERENTIATED, Signature, SpreadRows, sizes_of
from xcheck.spec.case import COTANGENT, Batch, Case, Inputs
from xcheck.spec.casefile import StoredCase, load_inputs
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import DTYPE_OF, DTYPES, Array
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import CATEGORICAL, HUGE, INCIDENTAL, Features, Size, with_implied
from xcheck.subject.failure import Failure
from xcheck.subject.protocol import Draw, Guidance, Simplifier, Subject, Variation
from xcheck.subject.reference.calls import Reference, Rejected, kernel_call
from xcheck.subject.reference.outputs import OutputJudge
from xcheck.subject.reference.stream import KernelNeighbours, KernelStream, Wish
from xcheck.worker.messages import Call

_PROBES, _PROBE_ATTEMPTS = 4, 400
_PROBE_AIMS = frozenset(["duplicate_index", "long_segment"])
_NEARBY = 2**15  # elements, past which the reference is shown spread rows, to see that it does not mind
_NEVER_HUGE = frozenset(["view", "derivative", "empty"])


@dataclass(frozen=True)
class Scope:
    """What the kernel is to be given."""

    without: Features
    requires: Condition
    views: Sequence[str]
    differentiable: tuple[str, ...]


class ReferenceSubject(Subject):
    neighbours_go_everywhere = False

    def __init__(self, reference: Reference, scope: Scope) -> None:
        self.reference, self.scope = reference, scope
        signature = self.signature = reference.signature
        self.drawer = SizeDrawer(signature, unique="duplicate_index" in scope.without)
        self.judge = OutputJudge(reference, signature, self._probes)
        self.ruling = Ruling("defined", f"the reference {reference.name}")
        self.choices = {"dtype": signature.dtypes, "index_dtype": signature.index_dtypes}
        self.choices = {key: [f"{key}={name}" for name in names] for key, names in self.choices.items()}
        self.required = with_implied(name for term in scope.requires.terms if len(term) == 1 for name in term)
        self.constant_features = self.required | constant_features(signature)
        self.impossible_features = impossible_features(signature)
        self.has_huge_cases = signature.table_size is not None
        self.returned: tuple[str, ...] = ()
        self.float_results: list[int] = []
        self._learn_results()
        self.has_gradients = bool(scope.differentiable and self.float_results)

    def _learn_results(self) -> None:
        """How many there are, and that each written operand is written."""
        unwritten, outputs = set(self.signature.written), None
        for case in islice(self._samples(Rng("results"), has_integers=False), _PROBE_ATTEMPTS):
            with suppress(Rejected):
                outputs = self.reference.run(case, counts_results=True)
                unwritten = {one for one in unwritten if np.array_equal(outputs[f"forward/{one}"], case.operands[one])}
                if not unwritten:
                    break
        if outputs is None:
            raise UsageError(f"operands= and sizes= leave no case that {self.reference.name} accepts")
        if unwritten:
            raise UsageError(
                f"the reference {self.reference.name} never writes to {min(unwritten)}, which is declared written"
            )
        results = [array for name, array in outputs.items() if name.partition("/")[2].isdigit()]
        if not results and not self.signature.written:
            raise UsageError(f"the reference {self.reference.name} returns nothing, and no operand has written=True")
        if any(array.dtype.kind == "c" for array in results):
            raise UsageError(f"the reference {self.reference.name} returns complex numbers, which cannot be checked")
        self.returned = ("result",) if len(results) == 1 else tuple(f"result{at}" for at in range(len(results)))
        self.float_results = [at for at, array in enumerate(results) if DTYPE_OF[array.dtype].inexact]

    def _samples(self, rng: Rng, has_integers: bool) -> Iterator[Case]:
        """Cases with sums of a few terms, whose floats have all the bits of a float32 unless they are integers."""
        signature, on = self.signature, _PROBE_AIMS | (frozenset() if has_integers else {"full_width"})
        widened = {name: ["float32"] for name, own in signature.own_dtypes.items() if DTYPES[own[0]].inexact}
        single = replace(signature, own_dtypes=signature.own_dtypes | widened)
        dtypes = "float32" if DTYPES[signature.dtypes[0]].inexact else signature.dtypes[0], signature.index_dtypes[0]
        for number in islice(count(), _PROBE_ATTEMPTS):
            sizes = self.drawer.draw(rng.randint(0, 2) * (number > 4 * _PROBES), rng, shortest=3)
            if sizes is not None:
                operands = draw_operands(single, sizes, dtypes, on, self.scope.without | {"large_value"}, rng)
                if not replace(single, dtypes=[dtypes[0]]).objection(operands, sizes):
                    yield Case(signature.program(sizes, self.returned), operands)

    def _probes(self, like: Case, has_integers: bool) -> Iterator[Case]:
        def answered(case: Case) -> Case | None:
            with suppress(Rejected):
                if like.derivative:
                    case = self._differentiated(case, like.attrs.get(DIFFERENTIATED), not has_integers, rng)
                self.reference.wide(case)
                return case
            return None

        rng = Rng("probes", has_integers)
        return islice(filter(None, map(answered, self._samples(rng, has_integers))), _PROBES)

    # Drawing cases.

    def stream(self, size: Size, rng: Rng, guidance: Guidance) -> KernelStream:
        return KernelStream(self.drawer, self._make, size, rng, guidance)

    def neighbours(self, case: Case, variation: Variation) -> KernelNeighbours:
        return KernelNeighbours(self.drawer, self._make, case, self.measure(case.batch)[0] & CATEGORICAL, variation)

    def _make(self, wish: Wish, is_wanted: Callable[[Features], bool], rng: Rng) -> Draw | None:
        signature, off = self.signature, wish.off | self.scope.without
        on = (wish.on | self.required) - off
        dtype, index_dtype = (
            rng.choice([name for name in names if name in on] or names).partition("=")[2]
            for names in self.choices.values()
        )
        operands = draw_operands(signature, wish.sizes, (dtype, index_dtype), on, off, rng)
        if signature.objection(operands, wish.sizes):
            return None
        case = Case(signature.program(wish.sizes, self.returned), operands)
        case = self._with_views(case, on, off, wish.like, rng) if "view" in on else case
        (features,) = self.measure(case.batch)
        wrt = tuple(name for name in self.scope.differentiable if DTYPE_OF[operands[name].dtype].inexact)
        passes = [name for name in ("backward", "second_backward") if name in on and wrt and self.has_gradients]
        features |= with_implied(passes)
        if self.rule_on(features).status == "not_run" or not is_wanted(features):
            return None
        with suppress(Rejected):
            if passes:
                position = wish.like.attrs.get(DIFFERENTIATED) if wish.like else rng.choice(self.float_results)
                case = self._differentiated(case, position, "full_width" in on, rng)
                case = replace(case, derivative="second_backward") if len(passes) > 1 else case
            self.reference.wide(case)
            return Draw(case.batch, [features], self.ruling)
        return None

    def _with_views(self, case: Case, on: Features, off: Features, like: Case | None, rng: Rng) -> Case:
        signature, stacks = self.signature, dict(case.batch.operands)
        name = rng.choice(list(signature.operands))
        may_repeat = signature.operands[name].role == "values" and name not in signature.written
        views = [view for view in self.scope.views if may_repeat or view != "expanded"]
        wanted = like.views if like and like.views else {name: rng.choice(views)} if views else {}
        drawn: dict[str, str] = {}
        for name, view in wanted.items():
            if (feature := f"{part_of(signature, name)}_{view}") not in off:
                recipe = Recipe({}, "float32", "int64", with_implied([feature]), off)
                drawn |= draw_views(stacks, {part_of(signature, name): name}, recipe, rng)
        return replace(case, operands={name: stack[0, ...] for name, stack in stacks.items()}, views=drawn)

    def _differentiated(self, case: Case, position: int | None, fractions: bool, rng: Rng) -> Case:
        """With a cotangent for one result, whose shape only the reference can tell."""
        like = self._result_like(case, position or 0)
        cotangent = draw_numbers(like.shape, DTYPE_OF[like.dtype], None if fractions else 3, fractions, 0, 1, rng)
        wrt = tuple(name for name in self.scope.differentiable if DTYPE_OF[case.operands[name].dtype].inexact)
        program = self.signature.program(sizes_of(case), self.returned, position if len(self.returned) > 1 else None)
        return replace(case.with_operands({COTANGENT: cotangent}), program=program, derivative="backward", wrt=wrt)

    def _result_like(self, case: Case, position: int) -> Array:
        forward = replace(case.forward_only(), program=self.signature.program(sizes_of(case), self.returned))
        result = self.reference.wide(forward)[f"forward/{self.returned[position]}"]
        return np.broadcast_to(self.judge.rounded(case, np.zeros((), result.dtype)), result.shape)

    def load(self, stored: StoredCase, folder: Path) -> Case:
        attrs, names = stored.attrs or {}, self.signature.names
        position = attrs.get(DIFFERENTIATED)
        if attrs.keys() - {DIFFERENTIATED} != set(names) or not all(
            type(one) is int and one >= 0 for one in attrs.values()
        ):
            raise UsageError(f"the attrs of a kernel's case are its sizes: {', '.join(names)}")
        if position is not None and position not in self.float_results:
            raise UsageError(f"the reference has no result {position} with a gradient")
        return load_inputs(Case, self.signature.program(attrs, self.returned, position), stored, folder)

    # Measuring them.

    def measure(self, batch: Batch) -> list[Features]:
        return [with_implied(measure(self.signature, batch.case(row))) for row in range(len(batch))]

    def admits(self, case: Case) -> bool:
        if self.signature.objection(case.operands, sizes_of(case)) or case.derivative not in _DERIVATIVES:
            return False
        if case.huge and not (self.has_huge_cases and self._spread(case, 2**case.huge).can_be_named(case.operands)):
            return False
        if self.rule_on(self.measure(case.batch)[0]).status == "not_run":
            return False
        with suppress(Rejected):
            self.reference.wide(case)
            if case.huge:
                self._require_locality(case)
            return True
        return False

    def _spread(self, inputs: Inputs, least: int) -> SpreadRows:
        return self.signature.spread(sizes_of(inputs), least)

    def _require_locality(self, case: Case) -> None:
        spread = self._spread(case, _NEARBY)
        while not set(sizes_of(case).values()).isdisjoint(length for _, length, _ in spread.of_tables().values()):
            spread = replace(spread, count=spread.count + 1)
        near, far = self.reference.wide(case), self.reference.run(case, spread=spread)
        for name, array in near.items():
            if array.shape != far[name].shape or not np.allclose(array, far[name], 1e-4, 1e-6, equal_nan=True):
                cause = f"{name.partition('/')[2]} changes when rows that no index names are added"
                raise UsageError(f"size='huge' needs a reference that uses only the indexed rows, but its {cause}")

    def rule_on(self, features: Features) -> Ruling:
        is_allowed = features.isdisjoint(self.scope.without) and self.scope.requires.holds(features)
        return (
            self.ruling if is_allowed and (features.isdisjoint(HUGE) or features.isdisjoint(_NEVER_HUGE)) else NOT_RUN
        )

    # Comparing outcomes.

    def inputs(self, batch: Batch) -> dict[str, Array]:
        return batch.operands | (self._spread(batch, 2**batch.huge).of_indices(batch.operands) if batch.huge else {})

    def call(self, batch: Batch) -> Call:
        return kernel_call(self.signature, batch, self._spread(batch, 2**batch.huge) if batch.huge else None)

    def expected(self, batch: Batch, ruling: Ruling) -> Array | None:
        if not batch.program.results:
            return None
        case = batch.case(0)
        result = self.judge.rounded(case, self.reference.wide(case)[f"forward/{batch.program.results[0]}"])
        return np.broadcast_to(result, (len(batch), *result.shape))  # a batch only ever repeats one case

    def compare(self, batch: Batch, outputs: dict[str, Array], ruling: Ruling) -> list[Failure]:
        by_output: dict[tuple[str, str], dict[int, Failure]] = {}
        for row in range(len(batch)):
            own = {name: stack[row, ...] for name, stack in outputs.items()}
            for failure in self.judge.failures(batch.case(row), own):
                by_output.setdefault((failure.phase, failure.output), {})[row] = failure
        return [_stacked(failures, outputs[f"{phase}/{name}"]) for (phase, name), failures in by_output.items()]

    def meaning(self, case: Case) -> str:
        return f"the kernel computes what {self.reference.name} does"

    # Proposing simpler cases.

    def simplifiers(self, keep_slow: bool) -> Sequence[Simplifier]:
        return [partial(self._refitted, move) for move in shrinking.MOVES]

    def _refitted(self, move: Callable[[Signature, Case], Iterator[Case]], case: Case) -> Iterator[Case]:
        for one in move(self.signature, case):
            if self.signature.objection(one.operands, sizes_of(one)):
                continue
            views = {name: view for name, view in one.views.items() if one.operands[name].size}
            with suppress(Rejected):
                if one.cotangent is not None:
                    like = self._result_like(one, one.attrs.get(DIFFERENTIATED, 0))
                    one = one.with_operands({COTANGENT: resized(one.cotangent, like.shape).astype(like.dtype)})
                yield replace(one, views=views)

    def complexity(self, case: Case) -> tuple[Any, ...]:
        return shrinking.complexity(self.signature, case)

    def needed_features(self, minimal: Case) -> Features | None:
        return self.measure(minimal.batch)[0] - INCIDENTAL - CATEGORICAL if minimal.huge else None


_DERIVATIVES = (None, "backward", "second_backward")


def _stacked(failures: dict[int, Failure], actual: Array) -> Failure:
    """One failure for a batch, from those of its rows."""
    first = next(iter(failures.values()))
    if len(actual) == 1:
        return first
    assert first.expected is not None
    expected = np.repeat(first.expected, len(actual), axis=0)
    if (comparison := first.comparison) is not None:
        wrong = np.zeros(actual.shape, bool)
        for row, failure in failures.items():
            wrong[row] = failure.comparison.wrong[0] if failure.comparison else True
        slack = np.broadcast_to(comparison.slack, actual.shape)
        comparison = replace(comparison, expected=expected, actual=actual, wrong=wrong, slack=slack)
    return replace(first, expected=expected, actual=actual, comparison=comparison)
