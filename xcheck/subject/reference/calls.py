"""Running the reference, in a worker of its own: what the kernel does to its process cannot reach it."""

import time
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from math import inf

import numpy as np

from xcheck.backends.process import Death, Worker
from xcheck.backends.requests import call_of, outputs_of, run_request
from xcheck.errors import UsageError
from xcheck.kernels.signature import DIFFERENTIATED, Signature, SpreadRows, sizes_of
from xcheck.spec.case import Case, Inputs
from xcheck.spec.casefile import in_plain_numpy
from xcheck.spec.dtypes import DTYPE_OF, Array
from xcheck.spec.vocabulary import SIZES
from xcheck.spec.window import MOST_DRAWN, is_small
from xcheck.worker.messages import ANY_RESULTS, REJECTED, Call

_CPU_SECONDS = 20
_LONGEST_MESSAGE = 400


class Rejected(Exception):
    """The reference has no answer for a case: it said so with `hypothesis.assume`, or the case is too large for it."""


class ReferenceFailed(UsageError):
    """The reference raised, died, or changed an operand."""


def kernel_call(signature: Signature, inputs: Inputs, spread: SpreadRows | None = None) -> Call:
    call = call_of(inputs, spread.sizes if spread else sizes_of(inputs))
    call["written"], call["item"] = signature.written, inputs.attrs.get(DIFFERENTIATED)
    call["spread"] = spread.of_tables() if spread else {}
    return call


class Reference:
    def __init__(self, name: str, worker: Worker, signature: Signature) -> None:
        self.name, self.worker, self.signature = name, worker, signature
        self.most_elements = inf  # that it has time for
        self.seconds = 0.0  # spent in its worker
        self._small: deque[tuple[Case, dict[str, Array]]] = deque(maxlen=MOST_DRAWN)
        self._large: deque[tuple[Case, dict[str, Array]]] = deque(maxlen=3)

    def wide(self, case: Case) -> dict[str, Array]:
        """In float64, by `pass/output`. A case is drawn, judged and shrunk in turn, so the last few are kept."""
        recent = self._small if is_small(case.batch) else self._large
        for earlier, outputs in recent:
            if _is_same(earlier, case):
                return outputs
        recent.appendleft((case, outputs := self.run(case)))
        return outputs

    def run(
        self, case: Case, widened: bool = True, spread: SpreadRows | None = None, counts_results: bool = False
    ) -> dict[str, Array]:
        if case.elements > self.most_elements:
            raise Rejected
        plain = replace(case, views={}, derivative=case.derivative and "backward")
        call, operands = kernel_call(self.signature, plain, spread), dict(case.batch.operands)
        call["results"] = ANY_RESULTS if counts_results else call["results"]
        if widened:  # which more functions take
            operands |= {name: operands[name].astype(np.int64) for name in self.signature.having("indices", "offsets")}
        request = run_request(call, operands | (spread.of_indices(operands) if spread else {}), plain.derivative)
        request["bands"], request["widened"] = False, widened
        start = time.perf_counter()
        reply = self.worker.run(request, _CPU_SECONDS)
        self.seconds += time.perf_counter() - start
        if isinstance(reply, Death) and reply.hung and case.elements >= SIZES[-3]:
            self.most_elements = case.elements // 4
            raise Rejected
        if isinstance(reply, Death):
            raise self._failure(case, f"did not return: {reply.detail}")
        (group,) = reply
        if (error := group["error"]) and error[0] == REJECTED:
            raise Rejected
        if error:
            said = " ".join(error[2].split())[:_LONGEST_MESSAGE]
            raise self._failure(case, f"raised {error[1]}: {said}", error[0], said)
        if group["mutated"]:
            raise self._failure(case, f"changed {group['mutated'][0]}, which is not declared with written=True")
        return {name: stack[0, ...] for name, stack in outputs_of(group).items()}

    def _failure(self, case: Case, what: str, phase: str = "", said: str = "") -> ReferenceFailed:
        operands = ", ".join(_described(name, case.operands[name]) for name in self.signature.operands)
        lines = [f"the reference {self.name} {what}", f"It was given {operands}."]
        if phase == "backward":
            lines.append("That was in its backward pass. If it has no gradient, add: gradients=False")
        elif not all(array.size for array in case.operands.values()):
            lines.append('If an operand is never empty, add: without=["empty"]')
        elif "double" in said.lower() or "float64" in said:
            lines.append("It runs in float64 too, so what it makes must take its dtype from an operand.")
        return ReferenceFailed("\n".join(lines))


def _described(name: str, array: Array) -> str:
    is_short = 0 < array.size <= SIZES[0] and not DTYPE_OF[array.dtype].inexact
    return f"{name} = {array.tolist()}" if is_short else f"{name} of shape {array.shape}"


def _is_same(first: Case, other: Case) -> bool:
    if (first.attrs, first.wrt, first.shapes) != (other.attrs, other.wrt, other.shapes):
        return False
    pairs = ((array, other.operands[name]) for name, array in first.operands.items())
    return all(one.dtype == two.dtype and _have_same_bits(one, two) for one, two in pairs)


def _have_same_bits(first: Array, other: Array) -> bool:
    is_one = first.__array_interface__ == other.__array_interface__
    return is_one or first.tobytes() == other.tobytes()


def floats_of(operands: Mapping[str, Array]) -> dict[str, Array]:
    """The operands that hold floats, in float64."""
    chosen = {name: array for name, array in operands.items() if DTYPE_OF[array.dtype].inexact}
    return {name: in_plain_numpy(array).astype(np.float64) for name, array in chosen.items()}
