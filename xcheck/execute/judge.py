"""Holding what a worker returned against a subject and a ruling."""

import re
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from xcheck.backends.contract import Ruling
from xcheck.backends.dialect import Api
from xcheck.backends.requests import outputs_of
from xcheck.results.schema import Kind, Phase, Symptom
from xcheck.spec.case import Batch
from xcheck.spec.dtypes import Array
from xcheck.subject.failure import Failure
from xcheck.subject.protocol import Subject
from xcheck.worker.calls import MissingOutput, StrayWrite
from xcheck.worker.exports import CannotConvert
from xcheck.worker.messages import OPERANDS_FAILED, REJECTED, SKIPPED, Error, Group

_NO_MEMORY = re.compile("MemoryError|ResourceExhausted|RESOURCE_EXHAUSTED|bad_alloc|allocate|out of memory", re.I)


@dataclass
class Verdict:
    """On each row of a batch. Rows that appear nowhere passed."""

    failures: dict[int, Failure] = field(default_factory=dict)
    refusals: dict[int, str] = field(default_factory=dict)  # acceptable errors, by the phase that they came in
    unchecked: set[int] = field(default_factory=set)  # nothing was there to check
    unconverted: str = ""  # why no model could be made of them, if that is so
    unbuilt: str = ""  # the error, if the operands of some rows could not be made

    def fail(self, rows: list[int], failure: Failure) -> None:
        for row in rows:
            self.failures.setdefault(row, failure)

    def lose(self, rows: list[int], reason: str) -> None:
        """These rows could not be run, which is not the API's doing."""
        self.refusals |= dict.fromkeys(rows, OPERANDS_FAILED)
        self.unchecked.update(rows)
        self.unbuilt = reason


@dataclass(frozen=True)
class Judge:
    subject: Subject
    api: Api
    not_implemented: list[str]  # parts of the messages with which the framework cleanly refuses a dtype

    def verdict_on(self, batch: Batch, reply: list[Group], ruling: Ruling) -> Verdict:
        verdict = Verdict()
        for group in reply:
            rows, error = group["rows"], group["error"]
            if error and error[0] == SKIPPED:
                verdict.unchecked.update(rows)
            elif error and (error[0] == REJECTED or error[1] == CannotConvert.__name__):
                verdict.unconverted = " ".join(error[2].split()) * (error[0] != REJECTED)
                verdict.refusals |= dict.fromkeys(rows, REJECTED)
                verdict.unchecked.update(rows)
            elif error and (error[0] == OPERANDS_FAILED or (batch.huge and _NO_MEMORY.search(_message(error)))):
                verdict.lose(rows, _message(error))
            elif error and error[1] == StrayWrite.__name__ and not ruling.has_answer:
                verdict.fail(rows, _stray_write(error, batch))
            elif ruling.status == "invalid":
                verdict.unchecked.update(() if error else rows)
            elif ruling.status != "must_raise":
                self._judge_group(batch.select(rows), group, ruling, verdict)
            elif not error or error[0] != "forward" or error[1] == MissingOutput.__name__:
                results = _of_pass(outputs_of(group), "forward")
                failure = Failure("forward", "accepted", "accepts_invalid", "no error was raised", outputs=results)
                verdict.fail(rows, replace(failure, actual=next(iter(results.values()), None), rows=rows))
        if ruling.status == "unspecified":
            strayed = {row for row, failure in verdict.failures.items() if failure.family == ("forward", "wrong")}
            verdict.unchecked |= strayed
            verdict.failures = {row: failure for row, failure in verdict.failures.items() if row not in strayed}
        return verdict

    def _judge_group(self, batch: Batch, group: Group, ruling: Ruling, verdict: Verdict) -> None:
        rows, outputs = group["rows"], outputs_of(group)
        has_results = len(outputs) >= max(1, len(batch.program.results))
        # A write into an operand with stride 0 lands in many cells, so the result says nothing more than the write.
        smeared = any(batch.views.get(name) == "expanded" for name in group["mutated"])
        for failure in self.subject.compare(batch, outputs, ruling) if has_results and not smeared else ():
            wrong = range(len(rows)) if failure.comparison is None else np.flatnonzero(failure.comparison.wrong_rows)
            whole = replace(failure, outputs=_of_pass(outputs, failure.phase), rows=rows)
            verdict.fail([rows[position] for position in wrong], whole)
        if group["error"] and group["error"][1] == StrayWrite.__name__:
            verdict.fail(rows, _stray_write(group["error"], batch))
        elif group["error"]:
            phase, message = cast(Phase, group["error"][0]), _message(group["error"])
            symptom = self._symptom_of_error(batch, phase, message, ruling)
            if symptom is None:
                verdict.refusals |= dict.fromkeys(rows, phase)
                verdict.unchecked.update(rows if phase == "forward" else ())
            elif phase == "forward":
                kind: Kind = "dtype" if symptom == "missing" else "rejects_valid"
                result, expected = (*batch.program.results, "out")[0], self.subject.expected(batch, ruling)
                verdict.fail(rows, Failure(phase, symptom, kind, message, result, expected, rows=rows))
            else:
                verdict.fail(rows, Failure(phase, symptom, "gradient", message))
        for name in group["mutated"][:1]:
            verdict.fail(rows, Failure("forward", "mutation", "mutation", f"the call changed its {name}", name))

    def _symptom_of_error(self, batch: Batch, phase: Phase, message: str, ruling: Ruling) -> Symptom | None:
        """None if the API may raise this error."""
        if message.startswith(f"{MissingOutput.__name__}:"):
            return "missing"
        if phase in ruling.may_refuse:
            return None
        unusual = {"dtype": batch.dtype.name != "float32", "index_dtype": batch.index_dtype.name != "int64"}
        suspects = [category for category in unusual if unusual[category] and category not in self.api.insists]
        if not suspects or not any(part in message for part in ("NotImplementedError:", *self.not_implemented)):
            return "error"
        # A dtype that is missing from a list in the docs makes the input unsupported, so it does not get this far.
        documented = {"dtype": self.api.dtypes is not None, "index_dtype": self.api.index_dtypes is not None}
        return "refused_dtype" if phase == "forward" and all(documented[category] for category in suspects) else None


def _stray_write(error: Error, batch: Batch) -> Failure:
    phase, _, name = error
    where = f"to a row of {name} that no index names, or before it" if batch.huge else f"beside its {name}"
    return Failure(cast(Phase, phase), "wrong", "stray_write", f"the call wrote {where}", name)


def _message(error: Error) -> str:
    _, name, text = error
    return f"{name}: {text.strip()}"


def _of_pass(outputs: dict[str, Array], phase: Phase) -> dict[str, Array]:
    return {key.partition("/")[2]: stack for key, stack in outputs.items() if key.startswith(f"{phase}/")}
