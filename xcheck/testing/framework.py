"""A library that xcheck has no adapter for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Framework:
    """`to_tensor(array)` and `to_numpy(tensor)` convert. `vjp(function, *primals)`, as in JAX, returns the result and
    a pullback, which takes a cotangent and returns one gradient for each primal. Without it, no gradient is checked.
    """

    to_tensor: Callable[[Any], Any]
    to_numpy: Callable[[Any], Any]
    vjp: Callable[..., tuple[Any, Callable[[Any], Any]]] | None = None

    def hooks(self) -> dict[str, Callable[..., Any]]:
        """As an adapter's functions."""
        hooks: dict[str, Callable[..., Any]] = {"to_tensor": self._exactly, "to_numpy": self._as_array}
        return hooks | ({"vjp": self.vjp} if self.vjp else {})

    def _as_array(self, tensor: Any) -> Any:
        return np.asarray(self.to_numpy(tensor))

    def _exactly(self, array: Any, device: str) -> Any:
        """A library that narrows a dtype on the way in has not been given this case."""
        tensor = self.to_tensor(array)
        back = self._as_array(tensor)
        if (back.dtype, back.shape, back.tobytes()) != (array.dtype, array.shape, array.tobytes()):
            raise ValueError(f"{array.dtype} of shape {array.shape} comes back as {back.dtype} of shape {back.shape}")
        return tensor
