"""An op that xcheck does not ship. Its spec file is all that it takes."""

from pathlib import Path

import numpy as np

import xcheck

OP = Path(__file__).with_name("batched_scatter_nd.toml")


def batched_scatter_add(data, indices, updates, batch_dims):
    out = data.copy()
    batch = np.indices(indices.shape[:-1])[:batch_dims]
    np.add.at(out, (*batch, *np.moveaxis(indices, -1, 0)), updates)
    return out


def test_the_spec_evaluates():
    assert xcheck.evaluate(OP, [[1, 2], [3, 4]], [[1], [0]], [7, 8], batch_dims=1).tolist() == [[1, 7], [8, 4]]


def test_batched_scatter_add():
    assert xcheck.check(batched_scatter_add, OP, where={"reduce": "add"}).features["batch_dims"] > 100
