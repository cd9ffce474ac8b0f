"""What a pass must rest on, and what to say if a search has not checked it."""

from collections import Counter

from xcheck.execute.judge import Verdict
from xcheck.execute.unit import Unit
from xcheck.spec.vocabulary import HUGE, VOCABULARY, Features
from xcheck.subject.protocol import Draw, Subject
from xcheck.worker.messages import OPERANDS_FAILED

_LEAST_SHARE = 0.1  # of the checked cases that must have had values to compare, if others could not be run
ANY_CASE: Features = frozenset()
GRADIENT: Features = frozenset(["backward"])


class Evidence:
    def __init__(self, unit: Unit, subject: Subject, is_huge: bool = False) -> None:
        api = unit.api
        # Features that some non-empty case must have. The search starts with a plain case for each.
        self.wanted = [frozenset([name]) for key in api.insists for name in subject.choices[key]]
        self.wanted += [frozenset([name]) for name in sorted(HUGE) if is_huge]
        self.demanded = set(self.wanted)  # the others count only if the dialect promises an answer for them
        if subject.has_gradients and not is_huge:
            self.wanted.insert(0, GRADIENT)
        if unit.own and unit.own.needs_gradients:
            self.demanded.add(GRADIENT)
        self.wanted.append(ANY_CASE)
        self.compared: Counter[Features] = Counter()
        self._checked, self._is_huge = 0, is_huge
        self._documented = {"dtype": api.dtypes or [], "index_dtype": api.index_dtypes or []}
        self._built: set[tuple[str, str]] = set()
        self._unbuilt: Counter[tuple[str, str]] = Counter()  # by the dtypes of the values and of the indices
        self._error = ""

    def add(self, draw: Draw, verdict: Verdict) -> None:
        self._checked += len(draw.batch) - len(verdict.unchecked)
        if "empty" in draw.features[0]:  # a batch has one shape
            return
        dtypes = draw.batch.dtype.name, draw.batch.index_dtype.name
        unbuilt = sum(phase == OPERANDS_FAILED for phase in verdict.refusals.values())
        self._unbuilt[dtypes] += unbuilt
        self._error = verdict.unbuilt or self._error
        if unbuilt < len(draw.batch):
            self._built.add(dtypes)
        if draw.ruling.has_answer:
            for wanted in {*self.wanted, *self.demanded}:
                if wanted <= draw.features[0]:
                    missed = verdict.unchecked | verdict.refusals.keys() if wanted == GRADIENT else verdict.unchecked
                    self.compared[wanted] += len(draw.batch) - len(missed)

    @property
    def compared_any(self) -> bool:
        return self.compared[ANY_CASE] > 0

    def shortfall(self) -> str:
        """Empty if a pass would mean something."""
        cause = "This machine or framework lacks the memory" if self._is_huge else "Operands could not be made"
        because = f" {cause}: {self._error}" if self._error else ""
        compared = self.compared[ANY_CASE]
        # A dtype that is never built is one that the library lacks. One that is built only now and then is not.
        lost = sum(count for dtypes, count in self._unbuilt.items() if dtypes in self._built)
        if ANY_CASE in self.demanded and not compared:
            return f"no non-empty case was checked.{because}"
        if lost > compared or (because and compared < _LEAST_SHARE * self._checked):
            return (
                f"only {compared} of the {self._checked} checked cases were not empty, and {lost} were lost.{because}"
            )
        missing = sorted(name for wanted in self.demanded if not self.compared[wanted] for name in wanted)
        for position, (key, documented) in enumerate(self._documented.items()):
            failed = {dtypes[position] for dtypes in +self._unbuilt} - {dtypes[position] for dtypes in self._built}
            missing += [f"{key}={name}" for name in documented if name in failed]
        names = ["a gradient" if name in GRADIENT else VOCABULARY[name].words for name in dict.fromkeys(missing)]
        return f"no non-empty case with {' or '.join(names)} was checked.{because}" if names else ""
