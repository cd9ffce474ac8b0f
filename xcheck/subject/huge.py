"""Huge cases of any subject that has them: small ones, whose indexed rows the worker spreads over a huge operand."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice, product

from xcheck.spec.dtypes import DTYPES
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import CATEGORICAL, HUGE, HUGE_POWERS, Features
from xcheck.subject.protocol import Draw, Guidance, Subject

_FORMS = ("trailing_axes", "rank=1", "leading_axes", "duplicate_index")
_ATTEMPTS, _MOST_FRUITLESS = 12, 24


class HugeStream:
    def __init__(self, subject: Subject, rng: Rng, guidance: Guidance, every_dtype: bool) -> None:
        """Unless `every_dtype`, the narrowest will do, since many APIs copy their operand."""
        self.subject, self.rng, self.guidance, self.every_dtype = subject, rng, guidance, every_dtype
        self.inner = subject.stream("all", rng, guidance)
        numbers = [name for name in subject.choices["dtype"] if name != "dtype=bool"] or ["dtype=bool"]
        self.dtypes = sorted(numbers, key=lambda name: DTYPES[name.partition("=")[2]].numpy.itemsize)

    def __iter__(self) -> Iterator[Draw]:
        choices, fruitless = self.subject.choices, 0
        index_dtypes = choices["index_dtype"][:2]
        for form, index_dtype, power in cycle(product(_FORMS, index_dtypes, HUGE_POWERS)):
            categories = [name for name in choices if name == "reduce" or (name == "dtype" and self.every_dtype)]
            wanted = {f"offset>=2^{power}", index_dtype, form, *(self.rng.choice(choices[one]) for one in categories)}
            draw = self.plain(frozenset(wanted)) or self.plain(frozenset(wanted - {form}))
            fruitless = 0 if draw else fruitless + 1
            if fruitless > _MOST_FRUITLESS:
                return
            yield from filter(None, [draw])

    def plain(self, wanted: Features, cases: int = 1) -> Draw | None:
        subject, closed = self.subject, self.guidance.closed()
        power = max((one for one in HUGE_POWERS if f"offset>=2^{one}" in wanted), default=HUGE_POWERS[0])
        dtypes = [name for name in self.dtypes if name in wanted & CATEGORICAL] or self.dtypes
        for dtype in dtypes:
            draws = iter(lambda dtype=dtype: self.inner.plain(wanted - HUGE | {dtype}), None)  # type: ignore[misc]
            for draw in islice(draws, _ATTEMPTS):
                case = replace(draw.batch.case(0), huge=power)
                if not subject.admits(case):
                    continue
                (features,) = subject.measure(case.batch)
                ruling = subject.rule_on(features)
                if ruling.status == "defined" and not any(condition.holds(features) for condition in closed):
                    return Draw(case.batch, [features], ruling)
        return None
