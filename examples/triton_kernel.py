"""A row gather written in Triton, whose gradient is an atomic scatter, and the test that holds both to the spec.

pytest examples/triton_kernel.py                       # on the GPU
TRITON_INTERPRET=1 pytest examples/triton_kernel.py    # in Triton's interpreter, on the CPU
"""

import math
import os

import torch
import triton
import triton.language as tl

import xcheck

DEVICE = "cpu" if os.environ.get("TRITON_INTERPRET") == "1" else "cuda"
BLOCK = 1024


@triton.jit
def move_rows(table, indices, picked, rows, width, count, SCATTER: tl.constexpr, BLOCK: tl.constexpr):
    at = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    row = tl.load(indices + at // width, mask=inside, other=0).to(tl.int64)
    row = tl.where(row < 0, row + rows, row)
    cell = table + row * width + at % width
    if SCATTER:
        tl.atomic_add(cell, tl.load(picked + at, mask=inside), mask=inside)
    else:
        tl.store(picked + at, tl.load(cell, mask=inside), mask=inside)


def launch(table: torch.Tensor, indices: torch.Tensor, picked: torch.Tensor, scatter: bool) -> None:
    if count := picked.numel():
        rows, width = len(table), math.prod(table.shape[1:])
        move_rows[(triton.cdiv(count, BLOCK),)](table, indices, picked, rows, width, count, scatter, BLOCK)


class GatherRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx, data, indices):
        ctx.indices, ctx.data_shape = indices.contiguous(), data.shape
        out = data.new_empty(indices.shape + data.shape[1:])
        launch(data.contiguous(), ctx.indices, out, scatter=False)
        return out

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx, cotangent):
        gradient = cotangent.new_zeros(ctx.data_shape)
        launch(gradient, ctx.indices, cotangent.contiguous(), scatter=True)
        return gradient, None


def gather_rows(data: torch.Tensor, indices: torch.Tensor) -> torch.Tensor:
    return GatherRows.apply(data, indices)


def test_gather_rows() -> None:
    checked = xcheck.check(
        gather_rows,
        "take",
        framework="torch",
        device=DEVICE,
        where={"dtype": ["float32", "float64"], "index_dtype": ["int32", "int64"]},
        without=["outside_index"],  # the kernel does not check bounds
        cases=300,
    )
    print(checked)
