"""Compiling several calls as one function. Part of a compile's cost does not depend on how much is compiled."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import ceil

import numpy as np

from xcheck.backends.contract import Ruling
from xcheck.backends.process import Death
from xcheck.backends.requests import run_request
from xcheck.execute.judge import Verdict
from xcheck.execute.runner import Runner
from xcheck.spec.case import Batch
from xcheck.spec.vocabulary import SIZES
from xcheck.subject.protocol import Draw
from xcheck.worker.functions import operands_of
from xcheck.worker.messages import Call, Group, in_pack
from xcheck.worker.wire import unpack

_MOST_ELEMENTS = SIZES[-2]  # of a case. A larger one costs more to run than to compile, and may need its own repeats.
_PIECES = 4  # into which a pack that fails is split


@dataclass
class _Part:
    """Consecutive batches that one compile serves, by their positions. Those of one round have the same shapes."""

    call: Call
    signature: object
    rounds: list[list[int]] = field(default_factory=list)


def windows(runner: Runner, draws: Iterable[Draw], cases: float) -> Iterator[list[Draw]]:
    """The draws, as many at a time as make a pack. None is drawn ahead once the window would hold `cases` in all."""
    window, signatures, drawn = list[Draw](), list[object](), 0
    # The first pack is small, so that the first verdict comes soon.
    most = (runner.pace.pack + 1) // 2
    for draw in draws:
        signature = _signature(runner, draw.batch, runner.subject.call(draw.batch))
        if signatures[-1:] != [signature]:
            if len(signatures) == most:
                yield window
                window, signatures, most = [], [], runner.pace.pack
            signatures.append(signature)
        window.append(draw)
        if (drawn := drawn + len(draw.batch)) >= cases:
            yield window
            window, signatures = [], []
    yield window


def run_packed(runner: Runner, work: Sequence[tuple[Batch, Ruling]]) -> list[Verdict | None]:
    """None for a batch that has to be run alone."""
    verdicts: list[Verdict | None] = [None] * len(work)
    if runner.pace.pack == 1:
        return verdicts
    alike: dict[object, list[_Part]] = {}
    for part in _parts(runner, work):
        alike.setdefault((work[part.rounds[0][0]][0].derivative, repr(part.call["compile_options"])), []).append(part)
    pending = list(alike.values())
    while pending:
        if len(parts := pending.pop()) < 2:
            continue
        if (replies := _run(runner, parts, [batch for batch, _ in work])) is None:
            # One of them raises or kills the worker. Each failed compile is lost, so halves would waste more.
            size = ceil(len(parts) / _PIECES)
            pending += [parts[start : start + size] for start in range(0, len(parts), size)]
            continue
        for position, groups in replies.items():
            verdicts[position] = runner.verdict_on(*work[position], groups, earlier=[])
    return verdicts


def _signature(runner: Runner, batch: Batch, call: Call) -> object:
    shapes = batch.shapes.values() if runner.pace.shapes_per_signature == 1 else map(len, batch.shapes.values())
    return repr(call), batch.derivative, *shapes, *(stack.dtype for stack in batch.operands.values())


def _parts(runner: Runner, work: Sequence[tuple[Batch, Ruling]]) -> list[_Part]:
    parts: list[_Part] = []
    for position, (batch, ruling) in enumerate(work):
        is_small = batch.elements <= _MOST_ELEMENTS * len(batch) and not batch.huge
        if ruling.status != "defined" or batch.derivative not in (None, "backward") or not is_small:
            continue
        signature = _signature(runner, batch, call := runner.subject.call(batch))
        earlier = runner.subject.earlier_call(batch)
        is_next = bool(parts) and parts[-1].signature == signature
        if earlier and not (is_next and work[parts[-1].rounds[0][0]][0].shapes == earlier.shapes):
            continue
        if not is_next:
            parts.append(_Part(call, signature))
        rounds = parts[-1].rounds
        if not rounds or work[rounds[-1][0]][0].shapes != batch.shapes:
            rounds.append([])
        rounds[-1].append(position)
    return parts


def _run(runner: Runner, parts: list[_Part], batches: list[Batch]) -> dict[int, list[Group]] | None:
    """The reply to each batch, as if it had run alone. A part that has run out of cases runs its last ones again."""
    call, replies = _packed_call([part.call for part in parts]), dict[int, list[Group]]()
    for turn in range(max(len(part.rounds) for part in parts)):
        rounds = [part.rounds[min(turn, len(part.rounds) - 1)] for part in parts]
        rows = np.arange(max(sum(len(batches[position]) for position in one) for one in rounds))
        arrays = {
            in_pack(number, name): np.concatenate([batches[at].operands[name] for at in one]).take(rows, 0, mode="wrap")
            for number, one in enumerate(rounds)
            for name in batches[one[0]].operands
        }
        request = run_request(call, arrays, batches[rounds[0][0]].derivative)
        reply = runner.ask(request, [], time_factor=len(parts))
        if isinstance(reply, Death) or any(group["error"] for group in reply):
            return None
        for number, one in enumerate(rounds):
            ends = list(accumulate(len(batches[position]) for position in one))
            for position, start, end in zip(one, [0, *ends], ends, strict=False):
                if turn < len(parts[number].rounds):
                    replies[position] = [own for group in reply if (own := _share(group, number, range(start, end)))]
    return replies


def _packed_call(calls: list[Call]) -> Call:
    def joined(names: Iterable[Iterable[str]]) -> tuple[str, ...]:
        return tuple(in_pack(number, name) for number, own in enumerate(names) for name in own)

    return Call(
        arguments=joined(map(operands_of, calls)),
        keywords={},
        results=joined(call["results"] for call in calls),
        item=None,
        views={in_pack(number, name): one for number, call in enumerate(calls) for name, one in call["views"].items()},
        wrt=joined(call["wrt"] for call in calls),
        source="",
        written=joined(call["written"] for call in calls),
        compile_options=calls[0]["compile_options"],
        mapped={},
        spread={},
        parts=calls,
    )


def _share(group: Group, number: int, rows: range) -> Group | None:
    """What a group holds of one part, in these rows."""
    prefix, chosen = in_pack(number, ""), [at for at, row in enumerate(group["rows"]) if row in rows]
    if not chosen:
        return None
    outputs = {}
    for name, packed in group["outputs"].items():
        phase, _, output = name.partition("/")
        if output.startswith(prefix):
            stack = unpack(packed)[chosen]
            outputs[f"{phase}/{output.removeprefix(prefix)}"] = packed[0], stack.shape, stack.tobytes()
    mutated = tuple(name.removeprefix(prefix) for name in group["mutated"] if name.startswith(prefix))
    return Group(rows=[group["rows"][at] - rows.start for at in chosen], outputs=outputs, error=None, mutated=mutated)
