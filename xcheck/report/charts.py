"""Timings as bar charts: one for each workload, size and pass, with a bar for each backend."""

import math
from dataclasses import dataclass

from xcheck.results.schema import Timing


@dataclass(frozen=True)
class Bar:
    """The lengths are percentages of the chart's width, on a linear scale from zero."""

    timing: Timing
    median: float
    low: float
    high: float
    ratio: str


@dataclass(frozen=True)
class Chart:
    size: str
    phase: str
    bars: list[Bar]  # the fastest first
    skipped: list[Timing]


def charts_of(timings: list[Timing]) -> dict[str, list[Chart]]:
    """By workload, with the forward passes first."""
    groups: dict[tuple[str, str, str], list[Timing]] = {}
    for timing in sorted(timings, key=lambda one: one.phase != "forward"):
        groups.setdefault((timing.workload, timing.size, timing.phase), []).append(timing)
    charts: dict[str, list[Chart]] = {}
    for (workload, size, phase), group in groups.items():
        timed = sorted(filter(_has_time, group), key=lambda one: one.median)
        longest = max((max(one.median, one.high) for one in timed), default=1)
        scale = 100 / longest
        bars = [
            Bar(one, scale * one.median, scale * one.low, scale * one.high, against_fastest(one, timed))
            for one in timed
        ]
        charts.setdefault(workload, []).append(Chart(size, phase, bars, [one for one in group if not _has_time(one)]))
    return charts


def against_fastest(timing: Timing, rivals: list[Timing]) -> str:
    """Its time as a multiple of the shortest. Two times tie if their quartiles overlap."""
    timed = sorted(filter(_has_time, rivals), key=lambda one: one.median)
    if len(timed) < 2:
        return ""
    tied = [one for one in timed if one.low <= timed[0].high or one is timed[0]]
    if timing in tied:
        return "tie" if len(tied) > 1 else "best"
    ratio = timing.median / timed[0].median
    return f"{ratio:.{2 if ratio < 1.1 else 1 if ratio < 10 else 0}f}x"


def _has_time(timing: Timing) -> bool:
    return not timing.skipped and 0 < timing.median < math.inf
