"""Correct building blocks in NumPy, so that each kernel shows only its own mistake."""

import numpy as np

UFUNCS = {"add": np.add, "mean": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}


def positions(shape):
    return np.arange(np.prod(shape, dtype=int)).reshape(shape)


def wrapped(indices, length):
    indices = indices.astype(np.int64)
    return np.where(indices < 0, indices + length, indices)


def slices_at(shape, indices, axis):
    """The flat addresses that take and scatter use."""
    return np.asarray(positions(shape)[(slice(None),) * (axis % len(shape)) + (indices.astype(np.int64),)])


def lanes_at(shape, indices, axis):
    """Those of take_along_axis and put_along_axis, with the corner of the data that the indices cover."""
    grid = list(np.indices(indices.shape, sparse=True))
    grid[axis] = indices.astype(np.int64)
    return positions(shape)[tuple(grid)]


def tuples_at(shape, indices):
    """Those of gather_nd and scatter_nd."""
    return np.asarray(positions(shape)[tuple(np.moveaxis(indices.astype(np.int64), -1, 0))])


def read(data, addresses):
    return np.asarray(data.ravel()[addresses])


def write(data, addresses, updates, reduce="assign", include_self=True, ufuncs=UFUNCS, divide=None):
    out, addresses, updates = data.flatten(), addresses.ravel(), updates.ravel()
    counts = np.bincount(addresses, minlength=out.size)
    touched = counts > 0
    if reduce == "assign":
        out[addresses] = updates
        return out.reshape(data.shape)
    if not include_self:
        cells, first = np.unique(addresses, return_index=True)
        out[cells] = updates[first]
        addresses, updates = np.delete(addresses, first), np.delete(updates, first)
    ufuncs[reduce].at(out, addresses, updates)
    if reduce == "mean":
        out[touched] = (divide or mean_of)(out[touched], counts[touched] + include_self)
    return out.reshape(data.shape)


def mean_of(totals, counts):
    if totals.dtype.kind in "iu":
        return totals // counts.astype(np.uint64 if totals.dtype.kind == "u" else np.int64)
    return totals / counts


def as_if_contiguous(array):
    """What a kernel sees that takes a pointer and assumes C order. It stays inside the buffer."""
    return np.resize(array.ravel("K"), array.shape)
