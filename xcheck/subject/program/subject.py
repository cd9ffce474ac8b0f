"""Programs of several steps as a subject."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from xcheck.backends.contract import NOT_RUN, Contract, Ruling
from xcheck.backends.requests import call_of
from xcheck.oracle.comparison import Comparison, equal
from xcheck.programs import shrinking
from xcheck.programs.answer import answer, blank, program_of, run_steps
from xcheck.programs.parsing import load_case
from xcheck.programs.program import StepProgram
from xcheck.programs.steps import Unfit
from xcheck.results.schema import Kind, Phase
from xcheck.spec.case import COTANGENT, Batch, Case
from xcheck.spec.casefile import StoredCase
from xcheck.spec.dtypes import Array
from xcheck.spec.program import Attrs
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import CATEGORICAL, INCIDENTAL, INDEXING_STEPS, STEPS, Features, Size
from xcheck.subject.failure import Failure
from xcheck.subject.program.stream import ProgramStream
from xcheck.subject.protocol import Guidance, Implementation, Neighbours, Simplifier, Subject, Variation
from xcheck.worker.messages import Call

# A bug that needs one of these lies in how steps are put together, and most likely not in any one of them.
_SHARING = frozenset(["reused_array", "scatter_from_target", "overwrite_from_target", "write_through_view"])


class ProgramSubject(Subject):
    def __init__(self, tested: Implementation) -> None:
        self.contract = Contract(tested.dialect, tested.api, tested.version, tested.hooks, tested.device, tested.mode)
        self.language = tested.dialect.language(tested.version, tested.device, tested.mode)
        self.device, self.mode, domain = tested.device, tested.mode, self.contract.domain
        self.choices = domain.choices
        self.constant_features, self.impossible_features = frozenset(), domain.impossible
        self.has_gradients = bool(domain.derivatives) and self.contract.pace.gradient_share > 0

    def stream(self, size: Size, rng: Rng, guidance: Guidance) -> ProgramStream:
        return ProgramStream(self.contract, self.language, self.rule_on, size, rng, guidance)

    def neighbours(self, case: Case, variation: Variation) -> Neighbours:
        raise NotImplementedError("shrinking tells the trigger of a program")

    def load(self, stored: StoredCase, folder: Path) -> Case:
        case = load_case(stored, folder)
        answer(case.batch)  # raises if the steps do not fit
        return case

    def adopt(self, case: Case) -> Case | None:
        if not isinstance(case.program, StepProgram):
            return None
        own = case if self.language.dynamic else _static(case)
        return own if self.admits(own) else None

    def measure(self, batch: Batch) -> list[Features]:
        return answer(batch).features

    def admits(self, case: Case) -> bool:
        program, domain = program_of(case), self.contract.domain
        try:
            right = answer(case.batch)
            if earlier := self.earlier_call(case.batch):
                answer(earlier)
        except Unfit:
            return False
        held = {*domain.dtypes, *domain.index_dtypes, "bool"}
        return (
            not right.objections[0]
            and self.language.can_say(program)
            and (self.language.mutable or "write_through_view" not in right.features[0])
            and program.dynamic <= self.language.dynamic
            and case.derivative in (None, *domain.derivatives)
            and all(tensor.dtype.name in held for tensor in right.run.tensors.values())
        )

    def rule_on(self, features: Features) -> Ruling:
        if "write_through_view" in features and not self.language.mutable:
            return NOT_RUN
        return self.contract.rule_on(features)

    def keywords(self, batch: Batch) -> Attrs:
        return {}

    def call(self, batch: Batch) -> Call:
        """Where a write gives a new array, the function returns the operands that it wrote to."""
        program, right, call = program_of(batch), answer(batch), call_of(batch, {})
        if not self.language.returns_writes:
            call["results"], call["written"] = program.returned, right.written
        else:
            call["results"] = program.returned if batch.derivative else tuple(right.results)
        call["source"] = self.language.source(program, call["results"], right.run.tensors, self.device)
        call["compile_options"] = {"dynamic": program.dynamic} if self.language.dynamic else {}
        return call

    def earlier_call(self, batch: Batch) -> Batch | None:
        program = program_of(batch)
        if not program.compiled_for:
            return None
        first = blank(replace(batch, program=replace(program, compiled_for={})), program.compiled_for)
        if not batch.derivative:
            return first
        cotangent = np.zeros_like(run_steps(first).array(program.returned[0]))
        return replace(first.with_operands({COTANGENT: cotangent}), derivative=batch.derivative, wrt=batch.wrt)

    def in_eager_mode(self, case: Case) -> Batch:
        return _static(case).batch

    def expected(self, batch: Batch, ruling: Ruling) -> Array:
        return answer(batch).run.array(batch.program.results[0])

    def compare(self, batch: Batch, outputs: dict[str, Array], ruling: Ruling) -> list[Failure]:
        right = answer(batch)
        expected: dict[Phase, dict[str, Array]] = {"forward": right.results, "backward": right.gradients}
        return [
            failure
            for phase, stacks in expected.items()
            for name, stack in stacks.items()
            if (actual := outputs.get(f"{phase}/{name}")) is not None
            and (failure := _difference(phase, name, stack, actual, right.run.rounding * (phase == "backward")))
        ]

    def meaning(self, case: Case) -> str:
        return "each step means what it does in NumPy, and every order of its arithmetic is exact"

    def simplifiers(self, keep_slow: bool) -> Sequence[Simplifier]:
        return [shrinking.simpler_programs, shrinking.shorter_axes, shrinking.plainer_values]

    def complexity(self, case: Case) -> tuple[Any, ...]:
        return shrinking.complexity(case)

    def needed_features(self, minimal: Case) -> Features:
        (features,) = self.measure(minimal.batch)
        steps = features & STEPS
        is_of_a_step = self.mode == "eager" or features.isdisjoint(_SHARING)
        return features - INCIDENTAL - CATEGORICAL | (steps & INDEXING_STEPS or steps if is_of_a_step else frozenset())


def _static(case: Case) -> Case:
    return replace(case, program=replace(program_of(case), dynamic=False, compiled_for={}))


def _difference(phase: Phase, name: str, expected: Array, actual: Array, rounding: Array) -> Failure | None:
    def failure(kind: Kind, message: str = "", comparison: Comparison | None = None) -> Failure:
        kind = kind if phase == "forward" else "gradient"
        return Failure(phase, "wrong", kind, message, name, expected, actual, comparison)

    if actual.shape != expected.shape:
        return failure("shape", f"expected shape {expected.shape[1:]}, got {actual.shape[1:]}")
    if actual.dtype != expected.dtype:
        return failure("dtype", f"expected dtype {expected.dtype}, got {actual.dtype}")
    slack = np.broadcast_to(rounding.reshape(-1, *[1] * (actual.ndim - 1)), actual.shape)
    wrong = ~equal(expected, actual) & ~(np.abs(actual.astype(np.float64) - expected.astype(np.float64)) < slack)
    return failure("value", "", Comparison(expected, actual, wrong, slack)) if wrong.any() else None
