"""Running the probes, and naming what an API does with each class of input."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, groupby

from xcheck.backends.process import Death
from xcheck.backends.requests import outputs_of
from xcheck.errors import BackendError
from xcheck.execute.runner import Runner
from xcheck.oracle.comparison import equal, identical
from xcheck.results.schema import Observation, Sample
from xcheck.spec.case import Case
from xcheck.spec.casefile import store_case, store_operand
from xcheck.spec.dtypes import DTYPE_OF, Array
from xcheck.spec.probe import ACCEPTS, DIES, DTYPE_TOPICS, GARBAGE, HANGS, LOSES_DEVICE, RAISES, Probe
from xcheck.worker.messages import OPERANDS_FAILED

_ERROR_LENGTH = 200
_NODE_TAG = re.compile(r"\{\{.*?\}\}")  # names a graph node, at such length that the reason would be cut off
_BAD_INPUT = frozenset(["negative_index", "outside_index", "invalid"])


@dataclass(frozen=True)
class ProbeResult:
    """What came of one probe. Several names may fit it: one probe cannot always tell them apart."""

    names: frozenset[str]
    sample: Sample

    @property
    def unsafe(self) -> bool:
        """Whether the topic's other probes can add nothing, but the cost of another process."""
        return not self.names.isdisjoint((DIES, HANGS, GARBAGE, LOSES_DEVICE))

    @property
    def may_have_strayed(self) -> bool:
        """A write that seems lost may have gone into someone else's memory."""
        return not self.names.isdisjoint(("drops", GARBAGE))


def observe(runner: Runner, probes: Iterable[Probe]) -> list[Observation]:
    observations = []
    for topic, group in groupby(probes, key=lambda probe: probe.topic):
        results: list[ProbeResult] = []
        for result in filter(None, (attempt(runner, probe) for probe in group)):
            results.append(result)
            if result.unsafe:
                break
        if results:
            example = next((one for one in reversed(results) if one.names.isdisjoint(results[0].names)), results[0])
            observations.append(Observation(topic=topic, behaviour=behaviour_of(results), sample=example.sample))
            if any(result.may_have_strayed for result in results):
                runner.restart_worker()
    return observations


def learn_index_behaviours(runner: Runner, case: Case) -> None:
    """Where the docs are silent on a negative or out-of-bounds index, a ruling depends on what the probes see."""
    if not runner.features_of(case).isdisjoint(("negative_index", "outside_index")):
        runner.subject.learn({one.topic: one.behaviour for one in observe(runner, runner.subject.index_probes())})
        runner.restart_worker()


def behaviour_of(results: Sequence[ProbeResult]) -> str:
    """The one name that fits all the probes of a topic, or else each thing that happened."""
    if common := frozenset.intersection(*(result.names for result in results)):
        return min(common)
    if worst := next((result for result in results if result.unsafe), None):
        return min(worst.names)
    return " or ".join(dict.fromkeys(min(result.names) for result in results))


def attempt(runner: Runner, probe: Probe) -> ProbeResult | None:
    """None if the API cannot express the probe, or its operands could not even be built."""
    features = runner.features_of(probe.case)
    if not runner.subject.expresses(features):
        return None
    sample = Sample(case=store_case(probe.case), output=probe.output)
    earlier = runner.earlier_batches()
    reply = runner.send(probe.case.batch)
    if isinstance(reply, Death) and earlier and features.isdisjoint(_BAD_INPUT):
        reply = runner.send(probe.case.batch)  # in a fresh process, since an earlier probe may be to blame
    refusal = LOSES_DEVICE if runner.lost_device else RAISES
    if (ruling := runner.rule_on(probe.case, features)).status != "not_run":
        runner.verdict_on(probe.case.batch, ruling, reply, earlier)  # a search listens for what fails
    if isinstance(reply, Death):
        sample.error = reply.detail
        return ProbeResult(frozenset([HANGS if reply.hung else DIES]), sample)
    (group,) = reply
    if group["error"]:
        phase, name, text = group["error"]
        sample.error = " ".join([f"{name}:", *_NODE_TAG.sub("", text).split()])[:_ERROR_LENGTH]
        return None if phase == OPERANDS_FAILED else ProbeResult(frozenset([refusal]), sample)
    actual = outputs_of(group)["forward/out" if probe.output == "out" else f"backward/{probe.output}"][0, ...]
    if actual.dtype not in DTYPE_OF:
        return ProbeResult(frozenset([f"returns {actual.dtype}"]), sample)
    sample.result = store_operand(actual)
    if not probe.outcomes:
        runner.restart_worker()  # it took an input that addresses nothing
    return ProbeResult(frozenset(_names(probe, actual)), sample)


def _names(probe: Probe, actual: Array) -> list[str]:
    if not probe.outcomes:
        return [ACCEPTS]
    if probe.topic in DTYPE_TOPICS and actual.dtype != probe.case.dtype.numpy:
        return [f"returns {actual.dtype}"]
    same = identical if probe.signed_zeros else equal
    fitting = [name for name, one in probe.outcomes.items() if one.shape == actual.shape and same(one, actual).all()]
    return fitting or [GARBAGE]


def observe_on_cpu(runner: Runner) -> list[Observation]:
    """For the same API, to tell what another device does differently. Nothing if the backend has no CPU."""
    if runner.unit.api.applies(runner.version, "cpu"):
        with suppress(BackendError), Runner(replace(runner.unit, device="cpu"), runner.host) as on_cpu:
            return observe(on_cpu, chain(on_cpu.subject.other_probes(), on_cpu.subject.index_probes()))
    return []
