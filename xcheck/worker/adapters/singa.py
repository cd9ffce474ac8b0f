from __future__ import annotations

from functools import cache
from typing import Any

import singa
from singa import autograd, singa_wrap
from singa import device as singa_device
from singa import tensor as singa_tensor


def version() -> str:
    number = int(singa.__version__)
    return f"{number // 1000}.{number // 100 % 10}.{number % 100}"


def devices() -> list[str]:
    return ["cpu", "cuda"] if singa_wrap.USE_CUDA and singa_device.get_num_gpus() else ["cpu"]


@cache
def find_device(device: str) -> Any:
    kind, _, number = device.partition(":")
    if device == "cpu":
        return singa_device.get_default_device()
    if kind != "cuda":
        raise ValueError("the devices of SINGA are cpu, cuda and cuda:N")
    if int(number or 0) not in singa_device.get_gpu_ids():
        raise ValueError(f"SINGA sees {singa_device.get_num_gpus()} GPU(s)")
    return singa_device.create_cuda_gpu_on(int(number or 0))


def check_device(tensor: Any, device: str) -> None:
    if tensor.data.device().id() != find_device(device).id():
        raise RuntimeError(f"a result is on device {tensor.data.device().id()}, where -1 is the CPU")


def synchronize(tensor: Any) -> None:
    tensor.device.Sync()


def to_tensor(array: Any, device: str) -> Any:
    return singa_tensor.from_numpy(array, find_device(device))


def to_numpy(tensor: Any) -> Any:
    return singa_tensor.to_numpy(tensor)


def copy(tensor: Any) -> Any:
    return tensor.clone()


def vjp(function: Any, *primals: Any) -> Any:
    """`autograd.backward` starts only from a scalar, so the operator's own backward pass is called."""
    autograd.training = True
    out = function(*primals)
    return out, lambda cotangent: [singa_tensor.from_raw_tensor(out.creator.backward(cotangent.data))]


def gather(data: Any, indices: Any, axis: int) -> Any:
    return autograd.gather(data, axis, to_numpy(indices).tolist())


def scatter_elements(data: Any, indices: Any, updates: Any, axis: int) -> Any:
    return autograd.scatter_elements(data, indices, updates, axis)
