"""Holding what a worker returned against the oracle and a ruling."""

from dataclasses import dataclass, field, replace

import numpy as np

from xcheck.backends.contract import Contract, Ruling
from xcheck.backends.requests import outputs_of
from xcheck.campaign.model import Kind, Phase, Symptom
from xcheck.oracle.comparison import Comparison
from xcheck.oracle.derivatives import compare_derivative
from xcheck.oracle.flow import Flow, lower
from xcheck.oracle.values import compare_result, mean_overflows, result
from xcheck.spec.case import DERIVATIVES, Batch
from xcheck.spec.dtypes import DTYPE_OF, Array
from xcheck.worker.calls import Message


@dataclass(frozen=True)
class Failure:
    phase: Phase
    symptom: Symptom
    kind: Kind
    message: str = ""
    output: str = "out"  # or the operand whose gradient is wrong, or that was changed
    expected: Array | None = None  # stacks, for the whole group of cases that failed this way
    actual: Array | None = None
    comparison: Comparison | None = None
    lethal: bool = False

    @property
    def family(self) -> tuple[Phase, Symptom]:
        """What stays the same while a case shrinks. Bad memory gives a wrong number as readily as a crash."""
        return self.phase, self.symptom


@dataclass
class Verdict:
    """On each row of a batch. Rows that appear nowhere passed."""

    failures: dict[int, Failure] = field(default_factory=dict)
    refusals: dict[int, str] = field(default_factory=dict)  # acceptable errors, by the phase that they came in
    unchecked: set[int] = field(default_factory=set)  # nothing was there to check

    def fail(self, rows: list[int], failure: Failure) -> None:
        for row in rows:
            self.failures.setdefault(row, failure)


def judge(batch: Batch, reply: list[Message], ruling: Ruling, contract: Contract) -> Verdict:
    verdict = Verdict()
    for group in reply:
        rows, error = group["rows"], group["error"]
        if error and error[0] == "skipped":  # an earlier case of the batch left the device unusable
            verdict.unchecked.update(rows)
        elif error and error[0] == "operands":  # not the API's doing
            verdict.refusals |= dict.fromkeys(rows, "operands")
            verdict.unchecked.update(rows)
        elif ruling.status == "must_raise":
            if "forward/out" in group["outputs"]:
                actual = outputs_of(group)["forward/out"]
                failure = Failure("forward", "accepted", "accepts_invalid", "no error was raised", actual=actual)
                verdict.fail(rows, failure)
        else:
            _judge_group(batch.select(rows), group, ruling, contract, verdict)
    if ruling.status == "unspecified":
        strayed = {row for row, failure in verdict.failures.items() if failure.family == ("forward", "wrong")}
        verdict.unchecked |= strayed
        verdict.failures = {row: failure for row, failure in verdict.failures.items() if row not in strayed}
    return verdict


def _judge_group(batch: Batch, group: Message, ruling: Ruling, contract: Contract, verdict: Verdict) -> None:
    rows, outputs = group["rows"], outputs_of(group)
    # A write into an operand with stride 0 lands in many cells, so the result says nothing more than the write.
    smeared = any(batch.views.get(name) == "expanded" for name in group["mutated"])
    for failure in _wrong_outputs(batch, outputs, ruling) if outputs and not smeared else ():
        wrong = range(len(rows)) if failure.comparison is None else np.flatnonzero(failure.comparison.wrong_rows)
        verdict.fail([rows[position] for position in wrong], failure)
    if group["error"]:
        phase, name, text = group["error"]
        message = f"{name}: {text.strip()}"
        if phase in ruling.may_refuse or _declines_dtype(batch, message, contract):
            verdict.refusals |= dict.fromkeys(rows, phase)
            verdict.unchecked.update(rows if phase == "forward" else ())
        elif phase == "forward":
            expected = result(lower(batch, ruling.reading))
            verdict.fail(rows, Failure(phase, "error", "rejects_valid", message, expected=expected))
        else:
            verdict.fail(rows, Failure(phase, "error", "gradient", message))
    for name in group["mutated"][:1]:
        verdict.fail(rows, Failure("forward", "mutation", "mutation", f"the call changed its {name}", name))


def _declines_dtype(batch: Batch, message: str, contract: Contract) -> bool:
    unusual = {"dtype": batch.dtype.name != "float32", "index_dtype": batch.index_dtype.name != "int64"}
    excusable = any(unusual[category] for category in unusual if category not in contract.api.insists)
    return excusable and any(part in message for part in ("NotImplementedError:", *contract.not_implemented))


def _wrong_outputs(batch: Batch, outputs: dict[str, Array], ruling: Ruling) -> list[Failure]:
    """The earliest phase comes first."""
    out = outputs["forward/out"]
    returned = DTYPE_OF.get(out.dtype)
    if returned is not None and returned != batch.dtype:
        if "true_mean" in ruling.allow and batch.reduce == "mean" and returned.inexact and not batch.dtype.inexact:
            is_open = mean_overflows(lower(batch, ruling.reading))
            batch = replace(batch, data=batch.data.astype(out.dtype), updates=np.asarray(batch.updates, out.dtype))
            if out.size == is_open.size:
                out = np.where(is_open, result(lower(batch, ruling.reading)).ravel(), out.ravel()).reshape(out.shape)
        elif "promotes_dtype" in ruling.allow and np.can_cast(batch.data.dtype, out.dtype):
            outputs = {name: _narrowed(stack, batch) for name, stack in outputs.items()}
            out = outputs["forward/out"]
    flow = lower(batch, ruling.reading)
    if mismatch := _wrong_form(out, flow.out_shape, batch):
        return [Failure("forward", "wrong", mismatch[0], mismatch[1], expected=result(flow), actual=out)]
    failures = []
    if comparison := compare_result(flow, out, ruling.allow):
        failures.append(Failure("forward", "wrong", "value", "", "out", comparison.expected, out, comparison))
    if len(outputs) > 1:
        for phase in DERIVATIVES:
            if actual := {key.partition("/")[2]: stack for key, stack in outputs.items() if key.startswith(phase)}:
                failures += _wrong_derivatives(flow, out, phase, actual, ruling)
    return failures


def _narrowed(stack: Array, batch: Batch) -> Array:
    with np.errstate(all="ignore"):
        return (stack if batch.dtype.kind == "complex" else stack.real).astype(batch.data.dtype)


def _wrong_derivatives(flow: Flow, out: Array, phase: Phase, actual: dict[str, Array], ruling: Ruling) -> list[Failure]:
    for name, stack in actual.items():
        like = out if name == "out" else flow.batch.operands[name]
        if mismatch := _wrong_form(stack, like.shape, flow.batch):
            # No gradient is all NaN, so this draws out the right one.
            nothing = {key: np.full_like(flow.batch.operands.get(key, out), np.nan) for key in actual}
            right = compare_derivative(flow, out, nothing, ruling.allow).get(name)
            expected = right.expected if right else np.zeros_like(like)
            return [Failure(phase, "wrong", "gradient", mismatch[1], name, expected, stack)]
    return [
        Failure(phase, "wrong", "gradient", _unshared(comparison), name, comparison.expected, actual[name], comparison)
        for name, comparison in compare_derivative(flow, out, actual, ruling.allow).items()
    ]


def _unshared(comparison: Comparison) -> str:
    share = comparison.share
    return "" if share is None else f"tied elements may split their gradient in any way that adds up to {share.total:g}"


def _wrong_form(stack: Array, shape: tuple[int, ...], batch: Batch) -> tuple[Kind, str] | None:
    if stack.shape != shape:
        return "shape", f"expected shape {shape[1:]}, got {stack.shape[1:]}"
    if stack.dtype != batch.data.dtype:
        return "dtype", f"expected dtype {batch.dtype.name}, got {stack.dtype}"
    return None
