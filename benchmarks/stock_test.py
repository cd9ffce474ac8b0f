"""The Hypothesis test of torch.scatter_add that one would write by hand: value and both gradients.

Usage: python stock_test.py EXAMPLES. Prints the CPU seconds and the number of distinct, non-empty cases.
"""

import sys
import time

import numpy as np
import torch
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

FLOATS = st.floats(-100, 100, width=32)
seen = set()


@st.composite
def scatters(draw):
    shape = draw(hnp.array_shapes(min_dims=1, max_dims=4, max_side=5))
    axis = draw(st.integers(0, len(shape) - 1))
    index_shape = (*shape[:axis], draw(st.integers(1, 5)), *shape[axis + 1 :])
    data = draw(hnp.arrays(np.float32, shape, elements=FLOATS))
    indices = draw(hnp.arrays(np.int64, index_shape, elements=st.integers(0, shape[axis] - 1)))
    updates = draw(hnp.arrays(np.float32, index_shape, elements=FLOATS))
    return data, indices, updates, draw(hnp.arrays(np.float32, shape, elements=FLOATS)), axis


def test_scatter_add(case):
    data, indices, updates, cotangent, axis = case
    seen.add((axis, data.shape, *(array.tobytes() for array in case[:4])))
    x, u = torch.tensor(data, requires_grad=True), torch.tensor(updates, requires_grad=True)
    out = torch.scatter_add(x, axis, torch.tensor(indices), u)
    dx, du = torch.autograd.grad(out, (x, u), torch.tensor(cotangent))
    where = list(np.indices(indices.shape))
    where[axis] = indices
    expected = data.copy()
    np.add.at(expected, tuple(where), updates)
    np.testing.assert_allclose(out.detach().numpy(), expected, rtol=1e-4, atol=1e-3)
    np.testing.assert_allclose(dx.numpy(), cotangent)
    np.testing.assert_allclose(du.numpy(), np.take_along_axis(cotangent, indices, axis))


def run(examples):
    quick = settings(max_examples=examples, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    seed(examples)(quick(given(scatters())(test_scatter_add)))()


if __name__ == "__main__":
    run(20)  # imports and first calls
    seen.clear()
    start = time.process_time()
    run(int(sys.argv[1]))
    print(time.process_time() - start, len(seen))
