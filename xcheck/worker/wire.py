"""Messages between the controller and a worker: built-in values only, since the two differ in Python and NumPy."""

from __future__ import annotations

import pickle
import socket
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

Packed = tuple[str, tuple[int, ...], bytes]  # dtype, shape and contents; bfloat16 travels as float32
_HEADER = struct.Struct("<Q")
_MAX_MESSAGE_BYTES = 2**33


def send(channel: socket.socket, message: Any) -> None:
    body = pickle.dumps(message, protocol=4)
    channel.sendall(_HEADER.pack(len(body)) + body)


def receive(channel: socket.socket) -> Any:
    """Raises EOFError when the other side is gone or, its memory being corrupt, talks nonsense."""
    (length,) = _HEADER.unpack(_read(channel, _HEADER.size))
    if length > _MAX_MESSAGE_BYTES:
        raise EOFError
    body = _read(channel, length)
    try:
        return pickle.loads(body)
    except Exception as error:
        raise EOFError from error


def _read(channel: socket.socket, length: int) -> bytearray:
    buffer = bytearray(length)
    missing = memoryview(buffer)
    while missing:
        received = channel.recv_into(missing)
        if not received:
            raise EOFError
        missing = missing[received:]
    return buffer


def unpack(packed: Packed) -> NDArray[Any]:
    dtype, shape, contents = packed
    return np.frombuffer(contents, "float32" if dtype == "bfloat16" else dtype).reshape(shape)
