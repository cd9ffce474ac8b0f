import numpy as np

from catalogue import correct
from catalogue.parts import UFUNCS, lanes_at, read, slices_at, tuples_at, write

FLOATS = ["float32", "float64", "float16"]


@correct("scatter")
def first_writer_wins_and_sums_run_backwards(data, indices, updates, axis, reduce, include_self):
    return write(data, slices_at(data.shape, indices, axis).ravel()[::-1], updates.ravel()[::-1], reduce, include_self)


@correct("scatter_nd")
def every_call_has_a_random_order(data, indices, updates, reduce, include_self, index_axis):
    addresses = tuples_at(data.shape, np.moveaxis(indices, index_axis, -1)).ravel()
    order = np.random.default_rng().permutation(addresses.size)
    return write(data, addresses[order], updates.ravel()[order], reduce, include_self)


@correct("put_along_axis", where={"dtype": FLOATS})
def accumulates_in_extended_precision(data, indices, updates, axis, reduce, include_self):
    addresses = lanes_at(data.shape, indices, axis)
    return write(data.astype(np.longdouble), addresses, updates.astype(np.longdouble), reduce, include_self).astype(
        data.dtype
    )


@correct("scatter", where={"reduce": ["add", "mul", "max", "min"]})
def sorts_then_reduces_each_segment(data, indices, updates, axis, reduce):
    addresses, out = slices_at(data.shape, indices, axis).ravel(), data.flatten()
    order = np.argsort(addresses, kind="stable")
    cells, starts = np.unique(addresses[order], return_index=True)
    if cells.size:
        out[cells] = UFUNCS[reduce](
            UFUNCS[reduce].reduceat(updates.ravel()[order], starts, dtype=data.dtype), out[cells]
        )
    return out.reshape(data.shape)


@correct("scatter", where={"reduce": "mean", "dtype": ["float32", "float64"]})
def mean_multiplies_by_a_reciprocal(data, indices, updates, axis, include_self):
    def divide(totals, counts):
        return totals * (1 / counts).astype(totals.dtype)

    return write(data, slices_at(data.shape, indices, axis), updates, "mean", include_self, divide=divide)


@correct("put_along_axis", where={"reduce": "mean", "dtype": ["float32", "float64"]})
def mean_divides_each_term_first(data, indices, updates, axis):
    addresses = lanes_at(data.shape, indices, axis)
    counts = (np.bincount(addresses.ravel(), minlength=data.size) + 1).astype(data.dtype)
    return write(data / counts.reshape(data.shape), addresses, updates / counts[addresses], "add")


@correct("scatter_nd", where={"reduce": ["add", "mul", "max", "min"]})
def loops_in_python(data, indices, updates, reduce):
    out = data.copy()
    for position in np.ndindex(indices.shape[:-1]):
        cell = (*map(int, indices[position]), ...)
        out[cell] = UFUNCS[reduce](updates[(*position, ...)], out[cell])
    return out


@correct("take_along_axis", where={"index_fit": "corner"})
def returns_a_transposed_buffer(data, indices, axis):
    return np.asfortranarray(read(data, lanes_at(data.shape, indices, axis)))


@correct("gather_nd")
def reads_each_address_once(data, indices):
    addresses = tuples_at(data.shape, indices)
    cells, back = np.unique(addresses, return_inverse=True)
    return data.ravel()[cells][back.ravel()].reshape(addresses.shape)


@correct("take", where={"mode": "wrap"})
def wraps_with_a_remainder(data, indices, axis):
    wide = np.uint64 if indices.dtype.kind == "u" else np.int64
    return read(data, slices_at(data.shape, np.asarray(indices.astype(wide) % wide(data.shape[axis])), axis))
