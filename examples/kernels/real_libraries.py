"""Kernels of torch and of PyTorch Geometric, each against a plain version."""

import pytest
import torch
import torch_geometric.utils

import xcheck
from xcheck import Indices, Offsets, Values


def test_embedding_bag():
    def kernel(table, indices, offsets, weights):
        options = {"mode": "sum", "per_sample_weights": weights, "include_last_offset": True}
        return torch.nn.functional.embedding_bag(indices, table, offsets, **options)

    def plain(table, indices, offsets, weights):
        zeros = table.new_zeros(len(offsets) - 1, table.shape[1])
        return zeros.index_add(0, torch.repeat_interleave(offsets.diff()), table[indices] * weights[:, None])

    operands = {"table": Values("rows dim"), "indices": Indices("items", into="rows")}
    operands |= {"offsets": Offsets("bags+1", into="items"), "weights": Values("items")}
    xcheck.check(kernel, reference=plain, framework="torch", operands=operands)


def test_softmax():
    def kernel(scores, index, nodes):
        return torch_geometric.utils.softmax(scores, index, num_nodes=nodes)

    def plain(scores, index):
        order = index.argsort(stable=True)
        groups = scores[order].split(index.bincount(minlength=1).tolist())
        return torch.cat([group.softmax(0) for group in groups])[order.argsort()]

    operands = {"scores": Values("edges heads"), "index": Indices("edges", into="nodes")}
    xcheck.check(kernel, reference=plain, framework="torch", operands=operands, cases=150)


def test_segment():
    def kernel(rows, offsets):
        return tuple(torch_geometric.utils.segment(rows, offsets, reduce) for reduce in ("sum", "mean", "max"))

    def plain(rows, offsets):
        groups = [group if len(group) else rows[:1] * 0 for group in rows.split(offsets.diff().tolist())]
        return tuple(torch.stack([reduce(one, 0) for one in groups]) for reduce in (torch.sum, torch.mean, torch.amax))

    operands = {"rows": Values("items dim"), "offsets": Offsets("bags+1", into="items")}
    options = {"where": {"dtype": "bfloat16"}, "without": ["empty"], "cases": 100}
    with pytest.raises(xcheck.Mismatch, match="wrong value"):  # it adds up in bfloat16, where torch.sum does not
        xcheck.check(kernel, reference=plain, framework="torch", operands=operands, **options)
