"""Running the probes, and naming what an API does with each class of input."""

from collections.abc import Iterable
from itertools import groupby

from xcheck.backends.contract import RAISES
from xcheck.backends.process import Death
from xcheck.backends.requests import outputs_of
from xcheck.campaign.examiner import Examiner
from xcheck.campaign.model import Observation, Sample
from xcheck.generate.probes import Probe
from xcheck.oracle.comparison import equal
from xcheck.spec.casefile import store_case, store_operand
from xcheck.spec.dtypes import DTYPE_OF

DIES, GARBAGE = "dies", "garbage"
_ERROR_LENGTH = 200


def observe(examiner: Examiner, probes: Iterable[Probe]) -> list[Observation]:
    observations = []
    for topic, group in groupby(probes, key=lambda probe: probe.topic):
        seen: list[tuple[set[str], Sample]] = []
        for probe in group:
            if examiner.contract.expresses(examiner.measure(probe.case.batch)[0]) and (
                outcome := _try(examiner, probe)
            ):
                seen.append(outcome)
                if not outcome[0].isdisjoint((DIES, GARBAGE)):
                    break
        if not seen:
            continue
        common = set.intersection(*(names for names, _ in seen))
        if common:
            observations.append(Observation(topic=topic, behaviour=min(common), sample=seen[0][1]))
        else:
            behaviour = DIES if DIES in seen[-1][0] else GARBAGE
            observations.append(Observation(topic=topic, behaviour=behaviour, sample=seen[-1][1]))
        if observations[-1].behaviour in (GARBAGE, "drops"):  # either may be a write into someone else's memory
            examiner.start_afresh()
    return observations


def _try(examiner: Examiner, probe: Probe) -> tuple[set[str], Sample] | None:
    """The names that fit what happened. None if the operands could not even be built."""
    sample = Sample(case=store_case(probe.case), output=probe.output)
    reply = examiner.send(probe.case.batch)
    if isinstance(reply, Death):
        sample.error = reply.detail
        return {DIES}, sample
    (group,) = reply
    if group["error"]:
        phase, name, text = group["error"]
        sample.error = f"{name}: {' '.join(text.split())}"[:_ERROR_LENGTH]
        return None if phase == "operands" else ({RAISES}, sample)
    actual = outputs_of(group)["forward/out" if probe.output == "out" else f"backward/{probe.output}"][0, ...]
    if actual.dtype not in DTYPE_OF:
        return {GARBAGE}, sample
    sample.result = store_operand(actual)
    fitting = {
        name for name, array in probe.outcomes.items() if array.shape == actual.shape and equal(array, actual).all()
    }
    return fitting or {GARBAGE}, sample
