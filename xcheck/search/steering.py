"""Keeping a search out of the inputs that have nothing more to tell."""

from collections import Counter
from collections.abc import Iterable

from xcheck.search.throttle import SizeThrottle
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import Shape
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import CATEGORICAL, REDUCTIONS, STEPS, Features, with_kinds
from xcheck.subject.protocol import Draw

# Inputs that are refused are tried with a chance of _FIRST_TRIES / (1 + refusals) ** _DECAY. The figures are
# judgement: two or three tries for certain, and then a few dozen more in a long run.
_FIRST_TRIES, _DECAY = 3, 1.2
# A dtype is refused whatever the case, but a check of shapes or indices may have a hole. So the chance for such inputs
# stays near this, and halves only after many refusals.
_CHANCE_FOR_A_CHECK, _REFUSALS_TO_HALVE = 0.4, 100
_DECAY_AFTER_A_LOSS = 3


class Steering:
    def __init__(self, rng: Rng, throttle: SizeThrottle | None = None) -> None:
        self.rng, self.throttle = rng, throttle or SizeThrottle()
        self.chances: dict[Condition, float] = {}  # that a batch may enter each condition
        self.spoil_device: set[Condition] = set()  # those that are too costly to enter boldly
        self.focus: list[Condition] = []
        self._refusals: Counter[Condition] = Counter()

    def closed(self, boldness: float = 1) -> list[Condition]:
        random, costly = self.rng.random, self.spoil_device
        return [one for one, chance in self.chances.items() if random() >= chance * (1 if one in costly else boldness)]

    def affords(self, shapes: Iterable[Shape]) -> bool:
        return self.throttle.affords(shapes)

    def expects_refusal(self, features: Features) -> bool:
        return any(condition.holds(features) for condition in self._refusals)

    def refused(self, draw: Draw, phase: str) -> Condition:
        """Take note of an acceptable error. Returns what was refused."""
        batch, ruling = draw.batch, draw.ruling
        if phase in ("forward_mode", "second_order"):
            about = Condition.parse([phase])
        elif ruling.about is not None and phase in ruling.may_refuse:
            about = ruling.about
        else:
            about = Condition.parse([f"dtype={batch.dtype.name}"])
        # Each reduction has code of its own, and so has each pass. One may let through what the others refuse.
        narrower = list(draw.features[0] & REDUCTIONS)
        if phase != "forward":
            narrower.append("derivative")
        if phase not in ruling.may_refuse:
            narrower.append(f"index_dtype={batch.index_dtype.name}")
        is_check = about is ruling.about and not all(term <= CATEGORICAL for term in about.terms)
        self.back_off(Condition.of([*about.terms, *Condition.parse(narrower).terms]), is_check)
        return about

    def unconverted(self, draw: Draw) -> None:
        """Take note of a case that has no model. Most often an exporter lacks a form of a call, or a dtype."""
        if draw.features[0].isdisjoint(STEPS):
            self.back_off(Condition.parse(sorted(draw.features[0] & CATEGORICAL)))

    def lost_device(self, draw: Draw) -> None:
        """Take note of a right error that cost a worker. One on a GPU takes as long to start as hundreds of cases."""
        features = draw.features[0]
        bad_input = features & with_kinds(["invalid"]) or features & {"outside_index"} or features & {"negative_index"}
        if about := Condition.parse(sorted(bad_input)) if bad_input else draw.ruling.about:
            self.chances[about] = self.chances.get(about, 1) / _DECAY_AFTER_A_LOSS
            self.spoil_device.add(about)

    def back_off(self, condition: Condition, is_check: bool = False) -> None:
        """Try these inputs less often each time that they lead nowhere."""
        self._refusals[condition] += 1
        refusals = self._refusals[condition]
        chance = _FIRST_TRIES / (1 + refusals) ** _DECAY
        if is_check:
            chance = max(chance, _CHANCE_FOR_A_CHECK / (1 + refusals / _REFUSALS_TO_HALVE))
        self.chances[condition] = min(chance, self.chances.get(condition, 1))
