"""Which timings of two runs differ by more than the noise."""

import math
from dataclasses import dataclass, field
from statistics import NormalDist, median

from xcheck.campaign.compare import Counterparts
from xcheck.campaign.model import Report
from xcheck.campaign.timing import Timing

_FEWEST_ROUNDS = 5
_CHANCE = 0.01  # that noise alone ranks the samples so far apart


@dataclass(frozen=True)
class Shift:
    before: Timing
    after: Timing

    @property
    def ratio(self) -> float:
        return median(self.after.samples) / median(self.before.samples)


@dataclass
class Shifts:
    compared: int = 0
    slower: list[Shift] = field(default_factory=list)
    faster: list[Shift] = field(default_factory=list)
    unclear: list[Shift] = field(default_factory=list)  # slower, but not beyond the noise
    broken: list[Timing] = field(default_factory=list)  # timed before, and wrong now
    left_out: dict[str, int] = field(default_factory=dict)  # the earlier timings with nothing to compare, by reason


def compare_timings(earlier: Report, later: Report, threshold: float) -> Shifts:
    shifts, counterparts = Shifts(), Counterparts(later.timings)
    for before in (timing for timing in earlier.timings if not timing.skipped):
        afters: list[Timing | None] = [*counterparts.of(before)]
        for after in afters or [None]:
            if after is not None and after.wrong and after.digest == before.digest:
                shifts.broken.append(after)
            elif obstacle := _obstacle(before, after):
                shifts.left_out[obstacle] = shifts.left_out.get(obstacle, 0) + 1
            elif after is not None:
                shifts.compared += 1
                shift = Shift(before, after)
                if _is_slower(after, before, threshold):
                    shifts.slower.append(shift)
                elif _is_slower(before, after, threshold):
                    shifts.faster.append(shift)
                elif shift.ratio >= threshold:
                    shifts.unclear.append(shift)
    return shifts


def _obstacle(before: Timing, after: Timing | None) -> str:
    if after is None or after.skipped:
        return "not timed again"
    if before.digest != after.digest:
        return "of another input"
    if before.threads != after.threads:
        return "on another number of threads"
    if min(len(before.samples), len(after.samples)) < _FEWEST_ROUNDS:
        return f"of fewer than {_FEWEST_ROUNDS} rounds"
    times = [*before.samples, *after.samples, *before.reference, *after.reference]
    return "" if all(0 < time < math.inf for time in times) else "with an impossible time"


def _is_slower(slow: Timing, fast: Timing, threshold: float) -> bool:
    """Noise only ever adds time, and seldom to every round. A real slowdown moves the best rounds with the rest."""
    drift = median(slow.reference) / median(fast.reference) if slow.reference and fast.reference else 1
    samples = [sample / max(1, drift) for sample in slow.samples]
    return (
        median(samples) >= threshold * median(fast.samples)
        and min(samples) >= threshold * min(fast.samples)
        and _chance_of_ranks(samples, fast.samples) <= _CHANCE
    )


def _chance_of_ranks(higher: list[float], lower: list[float]) -> float:
    """The one-sided Mann-Whitney test, in its normal approximation."""
    pairs = len(higher) * len(lower)
    wins = sum(one > other for one in higher for other in lower)
    return 1 - NormalDist(pairs / 2, math.sqrt(pairs * (len(higher) + len(lower) + 1) / 12)).cdf(wins - 0.5)
