"""Running a batch of cases through one function of an adapter."""

from __future__ import annotations

import inspect
import time
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from .adapter import Adapter, Function, Tensor
from .functions import ENTRY, operands_of, source_of
from .messages import ANY_RESULTS, OPERANDS_FAILED, REJECTED, SKIPPED, Call, Error, Group, RunRequest, Target, in_pack
from .operands import STACKED_VIEWS, Convert, Operands, StackedOperands, as_view, tensor_of
from .wire import sendable, unpack

_MAX_ERROR_LENGTH = 1500
_REPEAT_SECONDS = 0.4  # of CPU time
_FEWEST_LOOPED = 3  # cases
POISON = np.broadcast_to(np.float32(-1234.5), 2**18)  # 1 MiB, which allocators still serve from their small blocks


class WrongDevice(BaseException):
    """Not an Exception, so that nothing on its way takes it for an error of the API."""


class MissingOutput(Exception):
    """A call returned, but without a result or a gradient that it owes."""


class StrayWrite(Exception):
    """Something was written beside an operand, or to a row of a huge one that no index names. The text is its name."""


class _Outcome(NamedTuple):
    """Of one case."""

    layouts: tuple[tuple[str, str, tuple[int, ...]], ...]  # each output's name, dtype and shape
    contents: list[bytes]
    error: Error | None
    mutated: tuple[str, ...]


class Session:
    """One function of an adapter, on one device and in one mode."""

    def __init__(self, adapter: Adapter, target: Target) -> None:
        self.adapter = adapter
        self.function = adapter.functions[target["call"]] if target["call"] else _needs_source
        self.name = target["call"]
        self.device, self.mode, self.in_place = target["device"], target["mode"], target["in_place"]
        self.compile_options = target["compile_options"]
        keywords = target["keywords"]
        self.keywords = list(inspect.signature(self.function).parameters) if keywords is None else keywords
        self.is_direct = self.mode == "eager" and "converted" not in adapter.hooks
        # A user's function may reuse its result's memory, or keep state between its two passes.
        is_shipped = keywords is None
        self.can_loop = "looped" in adapter.hooks and is_shipped and self.is_direct and self.device == "cpu"
        self.has_lost_device = False
        self._transformed: dict[str, Function] = {}

    def touch_device(self) -> None:
        """Raises if the device is not there, or is no longer usable."""
        if self.device != "cpu":
            self.adapter.to_numpy(self.adapter.to_tensor(np.zeros(1, np.float32), self.device))

    def poison_device(self) -> None:
        """A device's fresh memory is zero, which hides a read of it. Its allocator hands this block out again."""
        if self.device != "cpu":
            self.adapter.to_tensor(POISON.copy(), self.device)

    def builder(self, dtype: str, view: str | None) -> Convert:
        """What turns one array into a private operand, with no guard bands."""
        return as_view(self.adapter, view, lambda array: tensor_of(self.adapter, self.device, dtype, array.copy()))

    def bound(self, call: Call) -> Function:
        """The function in this session's mode. It takes what `arguments` gives."""
        if self.is_direct and not call["source"]:
            return partial(self.function, **self._named(call))
        source = source_of(call, self._named)
        if self.is_direct:
            return self._defined(source)
        options = {**self.compile_options, **call["compile_options"]}
        axes = tuple(map(call["mapped"].get, operands_of(call)))
        if (key := f"{source}{options}{axes}") not in self._transformed:
            function, adapter = self._defined(source), self.adapter
            vars(function)["identity"] = self.name, source
            transform = adapter.converted if "converted" in adapter.hooks else adapter.compiled
            is_mapped = self.mode == "vmap"
            self._transformed[key] = adapter.vmap(function, axes) if is_mapped else transform(function, **options)
        return self._transformed[key]

    def _named(self, call: Call) -> dict[str, Any]:
        return {name: value for name, value in call["keywords"].items() if name in self.keywords}

    def _defined(self, source: str) -> Function:
        namespace = {name: one for name, one in self.adapter.namespace.items() if not name.startswith("__")}
        namespace["function"] = self.function
        exec(source, namespace)
        return cast(Function, namespace[ENTRY])

    def arguments(self, call: Call, tensors: dict[str, Tensor]) -> list[Any]:
        if not self.is_direct:
            return [tensors[name] for name in operands_of(call)]
        return [tensors[one] if isinstance(one, str) else _key(one, tensors) for one in call["arguments"]]

    def targets(self, call: Call) -> list[str]:
        """The operands that the call may change."""
        if call["parts"]:
            return [in_pack(number, name) for number, part in enumerate(call["parts"]) for name in self.targets(part)]
        return operands_of(call)[:1] if self.in_place else list(call["written"])

    def of_primals(self, function: Function, call: Call, tensors: dict[str, Tensor]) -> Function:
        """`function` as one of only the operands that are differentiated. It leaves what it wrote in `tensors`."""
        targets, originals = self.targets(call), dict(tensors)

        def tracked(*primals: Tensor) -> Tensor:
            given = {**originals, **dict(zip(call["wrt"], primals))}
            for name in targets:  # autograd refuses to write into a leaf
                given[name] = self.adapter.copy(given[name])
            tensors.update({name: given[name] for name in call["written"]})
            return function(*self.arguments(call, given))

        return tracked

    def run(self, request: RunRequest) -> list[Group]:
        if not self._suits_loop(request):
            return self._one_by_one(request)
        if not (whole := self._looped(request))["error"]:
            return [whole]
        groups = self._one_by_one(request)
        # An error that only the loop raises, and raises each time, is the loop's. One that comes and goes is the API's.
        is_gone = not any(group["error"] or group["mutated"] for group in groups)
        return [whole] if is_gone and not self._looped(request)["error"] else groups

    def _suits_loop(self, request: RunRequest) -> bool:
        call = request["call"]
        return (
            self.can_loop
            and request["cases"] >= _FEWEST_LOOPED
            and not (call["source"] or call["spread"] or self.targets(call))
            and all(isinstance(one, str) for one in call["arguments"])
            and all(view in STACKED_VIEWS for view in call["views"].values())
        )

    def _looped(self, request: RunRequest) -> Group:
        """The API is still called for each case, but each conversion and each pass of autograd is made once."""
        outcome = _Run(self, request, is_looped=True).case(0, watch_operands=False)
        outputs = {name: (*layout, one) for (name, *layout), one in zip(outcome.layouts, outcome.contents)}
        return Group(rows=list(range(request["cases"])), outputs=cast(Any, outputs), error=outcome.error, mutated=())

    def _one_by_one(self, request: RunRequest) -> list[Group]:
        alike: dict[object, list[tuple[int, _Outcome]]] = {}
        skipped: list[int] = []
        deadline = time.monotonic() + request["seconds"]
        for row, outcome, is_repeat in _Run(self, request).outcomes(request["cases"], request["repeats"]):
            key = outcome.layouts, outcome.error and outcome.error[:2], outcome.mutated, is_repeat
            alike.setdefault(key, []).append((row, outcome))
            self.has_lost_device = bool(outcome.error) and not self._has_device()
            if self.has_lost_device or time.monotonic() > deadline:
                skipped = list(range(row + 1, request["cases"]))
                break
        groups = list(map(_stacked, alike.values()))
        return [*groups, Group(rows=skipped, outputs={}, error=(SKIPPED, "", ""), mutated=())] if skipped else groups

    def _has_device(self) -> bool:
        """After a device-side assert, every call on that device raises until the process ends."""
        try:
            self.touch_device()
        except Exception:
            return False
        return True


def _needs_source() -> None:
    raise NotImplementedError("each call of this API brings its own function")


def _key(items: tuple[Any, ...], tensors: dict[str, Tensor]) -> Any:
    """A single item is passed bare, as Python does."""
    key = tuple(tensors[item] if isinstance(item, str) else item for item in items)
    return key[0] if len(key) == 1 else key


def _stacked(alike: list[tuple[int, _Outcome]]) -> Group:
    first = alike[0][1]
    columns = zip(*(outcome.contents for _, outcome in alike))
    outputs = {
        name: (dtype, (len(alike), *shape), sendable(b"".join(column)))
        for (name, dtype, shape), column in zip(first.layouts, columns)
    }
    return Group(rows=[row for row, _ in alike], outputs=outputs, error=first.error, mutated=first.mutated)


def _differ(before: NDArray[Any], after: NDArray[Any]) -> bool:
    """A cast to a narrow dtype changes the bits of a NaN."""
    return after.tobytes() != before.tobytes() and not np.array_equal(after, before, equal_nan=True)


@cache
def _name_of(dtype: np.dtype[Any]) -> str:
    return dtype.name  # NumPy works this out in Python, each time


class _Run:
    """The cases of one request. An output is named `pass/result`, or `pass/operand` if it is a gradient."""

    def __init__(self, session: Session, request: RunRequest, is_looped: bool = False) -> None:
        """If `is_looped`, there is one case, whose operands are the stacks."""
        self.session, self.adapter = session, session.adapter
        self.call, self.derivative = request["call"], request["derivative"]
        self.targets = session.targets(self.call)
        kind = StackedOperands if is_looped else Operands
        self.memory = kind(self.adapter, session.device, session.mode, self.call, self.targets, request["bands"])
        self.operands = []
        for name, packed in request["operands"].items():
            dtype, stack = packed[0], unpack(packed)
            if request["widened"] and stack.dtype.kind == "f":
                dtype, stack = "float64", stack.astype(np.float64, copy=False)
            self.operands.append((name, stack[None] if is_looped else stack, self.memory.builder(name, dtype)))
        function, item = session.bound(self.call), self.call["item"]
        self.function: Function = function if item is None else lambda *arguments: function(*arguments)[item]
        if is_looped:
            self.function = self.adapter.looped(self.function)
        self.results = [f"forward/{name}" for name in self.call["results"]]
        self.phase = OPERANDS_FAILED  # what an exception is put down to
        self.layouts: list[tuple[str, str, tuple[int, ...]]] = []
        self.contents: list[bytes] = []

    def outcomes(self, cases: int, repeats: int) -> Iterator[tuple[int, _Outcome, bool]]:
        """Each row's outcome. With `repeats`, a second one for a row if another run differs: either may be wrong."""
        for row in range(cases):
            first = self.case(row, watch_operands=not self.adapter.immutable)
            yield row, first, False
            deadline = time.process_time() + _REPEAT_SECONDS if repeats > 1 else 0
            for _ in range(repeats - 1):
                again = self.case(row, watch_operands=False)
                if (again.layouts, again.contents) != (first.layouts, first.contents):
                    yield row, again, True
                    break
                if time.process_time() > deadline:
                    break

    def case(self, row: int, watch_operands: bool) -> _Outcome:
        self.layouts, self.contents, self.phase = [], [], OPERANDS_FAILED
        try:
            tensors = {name: build(stack[row, ...]) for name, stack, build in self.operands}
            self.phase = "forward"
            if self.derivative is None:
                self.forward(tensors)
            else:
                self.differentiate(tensors)
            self.check_bands()
            mutated = self.mutated(tensors, row) if watch_operands else ()
            return _Outcome(tuple(self.layouts), self.contents, None, mutated)
        except Exception as error:
            return _Outcome(tuple(self.layouts), self.contents, self.described(error), ())

    def described(self, error: Exception) -> Error:
        if self.session.device == "cpu" and (name := self.memory.overrun()):  # it wrote there before it raised
            error = StrayWrite(name)
        text = str(error)[:_MAX_ERROR_LENGTH].encode(errors="backslashreplace").decode()  # no lone surrogates
        kind = type(error).__name__
        return REJECTED if kind == "UnsatisfiedAssumption" else self.phase, kind, text

    def check_bands(self) -> None:
        if name := self.memory.overrun():
            raise StrayWrite(name)

    def forward(self, tensors: dict[str, Tensor]) -> None:
        self.keep_results(self.function(*self.session.arguments(self.call, tensors)), tensors)

    def keep_results(self, returned: Any, tensors: dict[str, Tensor]) -> None:
        names, is_tuple = self.results, isinstance(returned, tuple)
        each = returned if is_tuple or len(names) > 1 else [returned]
        if self.call["results"] == ANY_RESULTS:
            each = () if returned is None else each
            names = [f"forward/{position}" for position in range(len(each))]
        if names and (not isinstance(each, Sequence) or len(each) != len(names)):
            raise MissingOutput(f"expected {len(names)} result(s): {', '.join(self.call['results'])}")
        for name, tensor in zip(names, each):
            self.keep(name, tensor)
        for name in self.call["written"]:
            if name not in self.call["results"]:
                self.keep(f"forward/{name}", tensors[name])

    def differentiate(self, tensors: dict[str, Tensor]) -> None:
        adapter, wrt, result, originals = self.adapter, self.call["wrt"], self.call["results"][0], dict(tensors)
        function = self.session.of_primals(self.function, self.call, tensors)
        primals = [tensors[name] for name in wrt]
        tangents = [tensors.get(f"{name}_tangent") for name in wrt]
        first_phase = "forward_mode" if self.derivative == "forward_mode" else "backward"
        try:
            if first_phase == "forward_mode":
                out, tangent = adapter.jvp(function, primals, tangents)
            else:
                out, pullback = adapter.vjp(function, *primals)
        except Exception:
            # The hook may have left a target tracked.
            tensors = {name: adapter.copy(one) if name in self.targets else one for name, one in originals.items()}
            self.forward(tensors)  # if the same call works untracked, it is the derivative that failed
            self.phase = first_phase
            raise
        self.keep_results(out, tensors)
        self.check_bands()
        self.phase = first_phase
        if first_phase == "forward_mode":
            self.keep(f"forward_mode/{result}", tangent, like=out)
            return
        of_parts = tuple(tensors[in_pack(number, "cotangent")] for number in range(len(self.call["parts"])))
        cotangent = of_parts or tensors["cotangent"]
        self.keep_gradients(pullback(cotangent), primals)
        if self.derivative == "second_backward":
            self.phase = "second_backward"
            self.keep_gradients(pullback(cotangent), primals)
        elif self.derivative == "second_order":
            self.phase = "second_order"
            tangent = adapter.second_order(function, primals, cotangent, tangents)
            self.keep(f"second_order/{result}", tangent, like=out)

    def keep_gradients(self, returned: Any, primals: list[Tensor]) -> None:
        wrt, gradients = self.call["wrt"], [] if returned is None else list(returned)
        if len(gradients) != len(primals):
            raise MissingOutput(f"expected a gradient for {' and '.join(wrt)}, got {len(gradients)}")
        for name, primal, gradient in zip(wrt, primals, gradients):
            self.keep(f"{self.phase}/{name}", gradient, like=primal)

    def keep(self, name: str, tensor: Tensor, like: Tensor = None) -> None:
        """Read a result at once: lazy frameworks raise only then, and a later pass may reuse its memory."""
        if tensor is None and like is not None:  # frameworks say None for a derivative that is zero
            tensor, array = like, np.zeros_like(self.adapter.to_numpy(like))
        elif tensor is None:
            raise MissingOutput("the result is None")
        else:
            array = self.memory.read(tensor)
            if self.session.device != "cpu":
                self.require_device(tensor)
                if not array.size:  # reading nothing waits for nothing, and a later case would get this one's error
                    self.adapter.synchronize(tensor)
        if array.dtype.kind not in "biufc":
            raise MissingOutput(f"the result is not an array of numbers: {tensor!r:.60}")
        narrow = "bfloat16" if self.adapter.is_bfloat16(tensor) else self.adapter.float8_dtype(tensor)
        self.layouts.append((name, narrow or _name_of(array.dtype), array.shape))
        self.contents.append(array.tobytes())

    def require_device(self, tensor: Tensor) -> None:
        try:
            self.adapter.check_device(tensor, self.session.device)
        except Exception as error:
            raise WrongDevice(str(error) or type(error).__name__) from error

    def mutated(self, tensors: dict[str, Tensor], row: int) -> tuple[str, ...]:
        changed: tuple[str, ...] = ()
        for name, stack, _ in self.operands:
            if name in self.targets:
                continue
            before, after = stack[row, ...], self.memory.read(tensors[name])
            if _differ(before, after):
                changed += (name,)
        return changed
