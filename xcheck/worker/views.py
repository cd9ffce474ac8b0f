"""Operands that are not plainly contiguous. Each is built inside the framework, from a larger or rearranged array.

`tensor` converts an array; `rearrange` is the adapter's function named in VIEWS.
"""

from __future__ import annotations

from typing import Any

import numpy as np


def transposed(array: Any, tensor: Any, rearrange: Any) -> Any:
    return rearrange(tensor(array.swapaxes(0, -1).copy()))


def strided(array: Any, tensor: Any) -> Any:
    wide = np.zeros((*array.shape[:-1], 2 * array.shape[-1]), array.dtype)
    wide[..., ::2] = array
    return tensor(wide)[..., ::2]


def at_offset(array: Any, tensor: Any) -> Any:
    return tensor(np.concatenate([np.zeros((1, *array.shape[1:]), array.dtype), array]))[1:]


def expanded(array: Any, tensor: Any, rearrange: Any) -> Any:
    base = array
    for axis in range(array.ndim):
        first = base[(slice(None),) * axis + (slice(1),)]
        if first.repeat(base.shape[axis], axis).tobytes() == base.tobytes():
            base = first
    return rearrange(tensor(base.copy()), array.shape)


def backwards(array: Any, tensor: Any) -> Any:
    return tensor(array[::-1].copy())[::-1]


VIEWS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "transposed": (transposed, ("swap_ends",)),
    "strided": (strided, ()),
    "offset": (at_offset, ()),
    "expanded": (expanded, ("broadcast",)),
    "reversed": (backwards, ()),
}
