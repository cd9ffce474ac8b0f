"""The timings in report.json."""

from typing import Literal

import msgspec

from xcheck.campaign.place import Place


class Timing(Place, kw_only=True):
    """One pass of one workload, at one size. Times are seconds per call."""

    workload: str
    size: str
    phase: Literal["forward", "backward"] = msgspec.field(name="pass")
    skipped: str = ""  # why there is no time: the result was wrong, or the call was refused
    median: float = 0
    low: float = 0  # the quartiles of the samples
    high: float = 0
    samples: list[float] = []  # one for each round, and each from a process of its own
    gigabytes_per_second: float = 0
    copy_share: float = 0  # of the bandwidth of a plain copy on the same device
    compile_seconds: float = 0  # what the first call in a process took beyond a later one
    threads: int = 0
    label: str = ""
    wrong: bool = False  # whether it was skipped for a wrong result
    known: bool = False  # whether a known fault explains that
    in_place: bool = False
    digest: str = ""  # of the case, so that only like is compared with like
    load: float = 1  # wall-clock time over own time while it was sampled: 1 on an idle machine
    reference: list[float] = []  # beside each sample, the time of a fixed task that uses no framework
