"""Turning a case's arrays into the framework's tensors, and reading tensors back."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .adapter import Adapter, Tensor
from .memory import Guarded, Spread, planted_rows, poison
from .messages import Call
from .views import VIEWS
from .wire import NARROW

Convert = Callable[[NDArray[Any]], Tensor]
STACKED_VIEWS = ("transposed", "strided", "offset", "expanded")  # those that the rows of one tensor can be
_BAND_OF_A_ROW = 64  # elements


def tensor_of(adapter: Adapter, device: str, dtype: str, array: NDArray[Any]) -> Tensor:
    tensor = adapter.to_tensor(array, device)
    if dtype not in NARROW:
        return tensor
    return adapter.to_bfloat16(tensor) if dtype == "bfloat16" else adapter.to_float8(tensor, dtype)


def as_view(adapter: Adapter, view: str | None, convert: Convert) -> Convert:
    if view is None:
        return convert
    make, hooks = VIEWS[view]
    arguments = [convert, *(getattr(adapter, name) for name in hooks)]
    return lambda array: make(array, *arguments)


def placement(hooks: Collection[str], slices_are_views: bool, device: str, mode: str, dtype: str) -> str:
    """How an operand gets between guard bands. Empty if it cannot."""
    if device == "cpu" and dtype not in NARROW:
        return "share" if "share" in hooks else "to_tensor"
    return "slice" if slices_are_views and mode == "eager" else ""


class Operands:
    """Those of one request. The memory of each is used again for the next case."""

    def __init__(self, adapter: Adapter, device: str, mode: str, call: Call, targets: list[str], bands: bool) -> None:
        self.adapter, self.device, self.mode, self.call = adapter, device, mode, call
        self.targets, self.bands = targets, bands
        self.memory: dict[str, Guarded | Spread] = {}
        rows_by_length = {length: rows for _, length, rows in call["spread"].values()}
        self.read: Callable[[Tensor], NDArray[Any]] = adapter.to_numpy
        if rows_by_length:
            self.read = partial(planted_rows, to_numpy=adapter.to_numpy, rows_by_length=rows_by_length)

    def builder(self, name: str, dtype: str) -> Convert:
        adapter = self.adapter
        convert = partial(tensor_of, adapter, self.device, dtype)
        if name in self.call["spread"]:
            return partial(self._spread, name, dtype, convert)
        way = placement(adapter.hooks, adapter.slices_are_views, self.device, self.mode, dtype) if self.bands else ""
        return as_view(adapter, self.call["views"].get(name), partial(self._guarded, name, way, convert))

    def _guarded(self, name: str, way: str, convert: Convert, array: NDArray[Any]) -> Tensor:
        if not way or not array.size:
            return convert(array.copy())
        room = self.memory.get(name)
        if not isinstance(room, Guarded):
            room = self.memory[name] = Guarded(name in self.targets)
        if way == "slice":
            return room.as_view(array, convert, self.adapter.to_numpy)
        return (self.adapter.share if way == "share" else convert)(room.holding(array))

    def _spread(self, name: str, dtype: str, convert: Convert, array: NDArray[Any]) -> Tensor:
        adapter = self.adapter
        by_bits = dtype in NARROW and "reinterpret" in adapter.hooks  # a cast would touch every page
        if by_bits:
            array = adapter.to_numpy(adapter.reinterpret(convert(array.copy()), NARROW[dtype]))
        room = self.memory[name] = Spread(array, *self.call["spread"][name])
        if by_bits:
            return adapter.reinterpret(adapter.to_tensor(room.array, self.device), dtype)
        is_shared = placement(adapter.hooks, False, self.device, self.mode, dtype) == "share"
        return (adapter.share if is_shared else convert)(room.array)

    def overrun(self) -> str | None:
        """The first operand beside which something has been written. Each then gets new memory."""
        for name, room in self.memory.items():
            if not room.is_intact():
                self.memory = {}
                return name
        return None


class StackedOperands(Operands):
    """Each is one tensor for all the cases of a request, with a guard band between its rows."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.blocks: dict[str, tuple[Tensor, bytes]] = {}

    def builder(self, name: str, dtype: str) -> Convert:
        place, view = partial(self._placed, name, dtype), self.call["views"].get(name)
        if view == "transposed":
            return lambda stack: place(stack.swapaxes(1, -1)).swapaxes(1, -1)
        return as_view(self.adapter, None if view == "offset" else view, place)  # every row lies at an offset

    def _placed(self, name: str, dtype: str, stack: NDArray[Any]) -> Tensor:
        cases, size = len(stack), stack.size // len(stack)
        block = np.empty((cases + 1, _BAND_OF_A_ROW + size), stack.dtype)
        block[:, :_BAND_OF_A_ROW] = poison(stack.dtype, False)[:_BAND_OF_A_ROW]
        block[:-1, _BAND_OF_A_ROW:], block[-1, _BAND_OF_A_ROW:] = stack.reshape(cases, size), 0
        tensor = tensor_of(self.adapter, self.device, dtype, block)
        self.blocks[name] = tensor, self.read(tensor).tobytes()
        return tensor[:-1, _BAND_OF_A_ROW:].reshape(stack.shape)

    def overrun(self) -> str | None:
        """A write to an operand counts too."""
        changed = (name for name, (tensor, before) in self.blocks.items() if self.read(tensor).tobytes() != before)
        return next(changed, None)
