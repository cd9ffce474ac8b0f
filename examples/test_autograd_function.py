"""A custom torch autograd function, checked in one line. Run it with pytest, in an environment that has torch."""

import torch

import xcheck


class AddRows(torch.autograd.Function):
    """data[indices] += updates, with a hand-written backward pass."""

    @staticmethod
    def forward(ctx, data, indices, updates):
        ctx.save_for_backward(indices)
        return data.index_put((indices,), updates, accumulate=True)

    @staticmethod
    def backward(ctx, cotangent):
        (indices,) = ctx.saved_tensors
        return cotangent, None, cotangent[indices]


def add_rows(data, indices, updates):
    return AddRows.apply(data, indices, updates)


def test_add_rows():
    xcheck.check(add_rows, "scatter", framework="torch", where={"reduce": "add", "index_dtype": ["int64", "int32"]})
