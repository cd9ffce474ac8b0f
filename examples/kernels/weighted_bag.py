"""Weighted sums of bags of embeddings, in Triton, with both gradients. Run it as paged_cache.py says."""

import os

import torch
import triton
import triton.language as tl

import xcheck
from xcheck import Indices, Offsets, Values

DEVICE = "cpu" if os.environ.get("TRITON_INTERPRET") == "1" else "cuda"
ITEMS, COLUMNS = 64, 128  # of a tile


@triton.jit
def sum_bag(out, table, indices, offsets, weights, dim, ITEMS: tl.constexpr, COLUMNS: tl.constexpr):
    bag = tl.program_id(0).to(tl.int64)
    at = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)
    first, end = tl.load(offsets + bag), tl.load(offsets + bag + 1)
    total = tl.zeros([COLUMNS], tl.float32)
    while first < end:
        items = first + tl.arange(0, ITEMS)
        rows = tl.load(indices + items, mask=items < end, other=0).to(tl.int64)
        factors = tl.load(weights + items, mask=items < end, other=0).to(tl.float32)
        inside = (items < end)[:, None] & (at < dim)[None, :]
        tile = tl.load(table + rows[:, None] * dim + at[None, :], mask=inside, other=0).to(tl.float32)
        total += tl.sum(tile * factors[:, None], axis=0)
        first += ITEMS
    tl.store(out + bag * dim + at, total, mask=at < dim)


@triton.jit
def spread_tile(
    d_table, d_weights, d_out, table, indices, owners, weights, count, dim, ITEMS: tl.constexpr, COLUMNS: tl.constexpr
):
    items = tl.program_id(0) * ITEMS + tl.arange(0, ITEMS)
    at = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)
    inside = (items < count)[:, None] & (at < dim)[None, :]
    cells = tl.load(indices + items, mask=items < count, other=0).to(tl.int64)[:, None] * dim + at[None, :]
    bags = tl.load(owners + items, mask=items < count, other=0).to(tl.int64)
    upstream = tl.load(d_out + bags[:, None] * dim + at[None, :], mask=inside, other=0).to(tl.float32)
    factors = tl.load(weights + items, mask=items < count, other=0).to(tl.float32)
    tl.atomic_add(d_table + cells, upstream * factors[:, None], mask=inside)
    products = upstream * tl.load(table + cells, mask=inside, other=0).to(tl.float32)
    tl.atomic_add(d_weights + items, tl.sum(products, axis=1), mask=items < count)


class WeightedBag(torch.autograd.Function):
    @staticmethod
    def forward(ctx, *operands):
        table, indices, offsets, weights = (operand.contiguous() for operand in operands)
        ctx.save_for_backward(table, indices, offsets, weights)
        bags, dim = len(offsets) - 1, table.shape[1]
        out = table.new_empty(bags, dim)
        if bags:
            sum_bag[(bags, triton.cdiv(dim, COLUMNS))](out, table, indices, offsets, weights, dim, ITEMS, COLUMNS)
        return out

    @staticmethod
    def backward(ctx, d_out):
        table, indices, offsets, weights = ctx.saved_tensors
        d_table, d_weights = (torch.zeros_like(one, dtype=torch.float32) for one in (table, weights))
        if count := len(indices):
            dim, owners = table.shape[1], torch.repeat_interleave(offsets.diff())
            grid = triton.cdiv(count, ITEMS), triton.cdiv(dim, COLUMNS)
            operands = d_out.contiguous(), table, indices, owners, weights
            spread_tile[grid](d_table, d_weights, *operands, count, dim, ITEMS, COLUMNS)
        return d_table.to(table.dtype), None, None, d_weights.to(weights.dtype)


def weighted_bag(table, indices, offsets, weights):
    return WeightedBag.apply(table, indices, offsets, weights)


def plain_version(table, indices, offsets, weights):
    owners = torch.repeat_interleave(offsets.diff())
    return table.new_zeros(len(offsets) - 1, table.shape[1]).index_add(0, owners, table[indices] * weights[:, None])


def test_weighted_bag():
    operands = {
        "table": Values("rows dim"),
        "indices": Indices("items", into="rows"),
        "offsets": Offsets("bags+1", into="items"),
        "weights": Values("items"),
    }
    checked = xcheck.check(
        weighted_bag, reference=plain_version, framework="torch", device=DEVICE, operands=operands, seconds=5
    )
    assert checked.gradients
