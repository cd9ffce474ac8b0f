"""Messages between the controller and a worker: built-in values only, since the two differ in Python and NumPy."""

from __future__ import annotations

import pickle
import socket
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

Packed = tuple[str, tuple[int, ...], Any]  # dtype, shape and a buffer with the contents
# NumPy lacks these dtypes, so they travel as float32. Each has an integer dtype of its width.
NARROW = {"bfloat16": "int16", "float8_e4m3fn": "int8", "float8_e5m2": "int8"}
_HEADER = struct.Struct("<QI")  # the length of the pickle, and how many buffers follow it
_LENGTH = struct.Struct("<Q")
_MAX_MESSAGE_BYTES = 2**33
_LEAST_BYTES_APART = 2**16


def send(channel: socket.socket, message: Any) -> None:
    buffers: list[pickle.PickleBuffer] = []
    body = pickle.dumps(message, protocol=5, buffer_callback=buffers.append)
    channel.sendall(_HEADER.pack(len(body), len(buffers)) + body)
    for buffer in map(pickle.PickleBuffer.raw, buffers):
        channel.sendall(_LENGTH.pack(len(buffer)))
        channel.sendall(buffer)


def receive(channel: socket.socket) -> Any:
    """Raises EOFError when the other side is gone or, its memory being corrupt, talks nonsense."""
    length, count = _HEADER.unpack(_read(channel, _HEADER.size))
    body = _read(channel, length)
    buffers = [_read(channel, *_LENGTH.unpack(_read(channel, _LENGTH.size))) for _ in range(count)]
    try:
        return pickle.loads(body, buffers=buffers)
    except Exception as error:
        raise EOFError from error


def _read(channel: socket.socket, length: int) -> memoryview:
    if length > _MAX_MESSAGE_BYTES:
        raise EOFError
    whole = missing = memoryview(bytearray(length)) if length < _LEAST_BYTES_APART else np.empty(length, np.uint8).data
    while missing:
        received = channel.recv_into(missing)
        if not received:
            raise EOFError
        missing = missing[received:]
    return whole


def contents_of(array: NDArray[Any]) -> Any:
    """A large array is sent from where it lies."""
    if array.nbytes < _LEAST_BYTES_APART:
        return array.tobytes()
    return pickle.PickleBuffer(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)


def sendable(contents: bytes) -> Any:
    """Pickling would copy them."""
    return contents if len(contents) < _LEAST_BYTES_APART else pickle.PickleBuffer(contents)


def unpack(packed: Packed) -> NDArray[Any]:
    dtype, shape, contents = packed
    return np.frombuffer(contents, "float32" if dtype in NARROW else dtype).reshape(shape)
