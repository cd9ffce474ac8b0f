import numpy as np

from catalogue import planted
from catalogue.parts import UFUNCS, lanes_at, mean_of, slices_at, tuples_at, wrapped, write

FLOATS = ["float32", "float64"]


@planted("scatter", where={"reduce": "add"})
def buffered_add_loses_duplicates(data, indices, updates, axis):
    out = data.flatten()
    out[slices_at(data.shape, indices, axis)] += updates
    return out.reshape(data.shape)


@planted("scatter", where={"reduce": "add"})
def uniqueness_is_tested_before_wrapping(data, indices, updates, axis):
    if np.unique(indices).size == indices.size:
        return buffered_add_loses_duplicates(data, indices, updates, axis)
    return write(data, slices_at(data.shape, indices, axis), updates, "add")


def _from_identity(data, addresses, updates, identity):
    start = data.flatten()
    start[addresses] = identity
    return write(start, addresses, updates, "max").reshape(data.shape)


@planted("scatter", where={"reduce": "max", "include_self": False})
def maximum_starts_from_zero(data, indices, updates, axis):
    return _from_identity(data, slices_at(data.shape, indices, axis), updates, 0)


@planted("scatter", where={"reduce": "max", "include_self": False, "dtype": FLOATS})
def maximum_starts_from_the_lowest_finite_value(data, indices, updates, axis):
    return _from_identity(data, slices_at(data.shape, indices, axis), updates, np.finfo(data.dtype).min)


@planted("scatter")
def nan_loses_in_max_and_min(data, indices, updates, axis, reduce, include_self):
    ufuncs = UFUNCS | {"max": np.fmax, "min": np.fmin}
    return write(data, slices_at(data.shape, indices, axis), updates, reduce, include_self, ufuncs)


@planted("scatter")
def mean_counts_in_a_byte(data, indices, updates, axis, reduce, include_self):
    def divide(totals, counts):
        return mean_of(totals, np.maximum(counts.astype(np.uint8), 1))

    return write(data, slices_at(data.shape, indices, axis), updates, reduce, include_self, divide=divide)


@planted("scatter", where={"reduce": "mean"})
def mean_counts_in_half_precision(data, indices, updates, axis):
    def divide(totals, counts):
        return mean_of(totals, np.minimum(counts, 2048))

    return write(data, slices_at(data.shape, indices, axis), updates, "mean", divide=divide)


@planted("scatter")
def integer_mean_truncates(data, indices, updates, axis, reduce, include_self):
    def divide(totals, counts):
        floored = mean_of(totals, counts)
        return floored + ((totals < 0) & (floored * counts != totals)) if totals.dtype.kind == "i" else floored

    return write(data, slices_at(data.shape, indices, axis), updates, reduce, include_self, divide=divide)


@planted("scatter")
def writes_into_its_input(data, indices, updates, axis):
    data[(slice(None),) * (axis % data.ndim) + (indices.astype(np.int64),)] = updates
    return data


@planted("scatter", where={"reduce": "add", "index_rank": [1]})
def segments_are_assumed_sorted(data, indices, updates):
    index, out = wrapped(indices, len(data)), data.copy()
    if len(index):
        starts = np.flatnonzero(np.diff(index, prepend=-1))
        out[index[starts]] += np.add.reduceat(updates, starts, dtype=data.dtype)
    return out


@planted("scatter", where={"index_rank": [1]})
def permutation_is_applied_backwards(data, indices, updates):
    index = wrapped(indices, len(data))
    if np.array_equal(np.sort(index), np.arange(len(data))):
        return updates[index]
    return write(data, slices_at(data.shape, indices, 0), updates)


@planted("scatter", where={"reduce": "add"})
def each_block_starts_from_the_input(data, indices, updates, axis):
    addresses, values, out = slices_at(data.shape, indices, axis).ravel(), updates.ravel(), data.flatten()
    for start in range(0, addresses.size, 2**15):
        block = slice(start, start + 2**15)
        out[addresses[block]] = write(data, addresses[block], values[block], "add").ravel()[addresses[block]]
    return out.reshape(data.shape)


@planted("scatter", where={"reduce": "add", "dtype": FLOATS})
def updates_are_staged_in_float32(data, indices, updates, axis):
    return write(data, slices_at(data.shape, indices, axis), updates.astype(np.float32).astype(data.dtype), "add")


@planted("scatter", like="torch.index_add", framework="numpy", without=["invalid_axis", "rank_mismatch"])
def mismatched_updates_are_accepted(data, indices, updates, axis):
    addresses = slices_at(data.shape, indices, axis)
    return write(data, addresses, np.resize(updates, addresses.shape), "add")


@planted("put_along_axis", where={"updates_fit": "corner"})
def larger_updates_are_read_as_a_flat_prefix(data, indices, updates, axis):
    return write(data, lanes_at(data.shape, indices, axis), updates.ravel()[: indices.size])


@planted("put_along_axis", where={"reduce": "add"})
def excluding_self_clears_untouched_cells(data, indices, updates, axis, include_self):
    return write(data if include_self else np.zeros_like(data), lanes_at(data.shape, indices, axis), updates, "add")


@planted("put_along_axis", where={"dtype": FLOATS})
def assignment_is_clear_then_add(data, indices, updates, axis):
    return write(data, lanes_at(data.shape, indices, axis), updates + data.dtype.type(0))


@planted("put_along_axis")
def bool_add_wraps_like_a_bit(data, indices, updates, axis, reduce):
    ufuncs = UFUNCS | ({"add": np.logical_xor} if data.dtype == bool else {})
    return write(data, lanes_at(data.shape, indices, axis), updates, reduce, ufuncs=ufuncs)


@planted("put_along_axis")
def complex_product_goes_part_by_part(data, indices, updates, axis, reduce):
    addresses = lanes_at(data.shape, indices, axis)
    if data.dtype.kind == "c" and reduce == "mul":
        real, imag = (write(part(data), addresses, part(updates), reduce) for part in (np.real, np.imag))
        return (real + 1j * imag).astype(data.dtype)
    return write(data, addresses, updates, reduce)


@planted("put_along_axis", where={"reduce": "add"})
def any_zero_stride_means_one_index_for_each_row(data, indices, updates):
    if indices.size and 0 in indices.strides:
        indices = np.broadcast_to(indices[(slice(None),) + (slice(1),) * (indices.ndim - 1)], indices.shape)
    return write(data, lanes_at(data.shape, indices, 0), updates, "add")


@planted("put_along_axis")
def unsigned_values_are_compared_as_signed(data, indices, updates, axis, reduce):
    signed = np.dtype(data.dtype.str.replace("u", "i")) if reduce in ("max", "min") else data.dtype
    out = write(data.astype(signed), lanes_at(data.shape, indices, axis), updates.astype(signed), reduce)
    return out.astype(data.dtype)


@planted("scatter_nd", where={"updates_fit": "broadcast"})
def updates_are_tiled_and_not_broadcast(data, indices, updates):
    addresses = tuples_at(data.shape, indices)
    return write(data, addresses, np.resize(updates, addresses.shape))


@planted("scatter_nd")
def zero_updates_are_skipped_in_every_reduction(data, indices, updates, reduce):
    addresses = tuples_at(data.shape, indices)
    wanted = np.ones(updates.shape, bool) if reduce != "mul" else updates != 0
    return write(data, addresses[wanted], updates[wanted], reduce)


@planted("scatter_nd", where={"mode": "fill", "index_dtype": ["int64", "int32"]})
def only_the_flat_address_is_checked(data, indices, updates):
    bounds = np.array(data.shape[: indices.shape[-1]])
    rows = wrapped(indices, bounds) @ np.array([np.prod(bounds[after:]) for after in range(1, len(bounds) + 1)])
    inside = (rows >= 0) & (rows < np.prod(bounds))
    out = data.reshape(int(np.prod(bounds)), *data.shape[len(bounds) :]).copy()
    out[rows[inside]] = updates[inside]
    return out.reshape(data.shape)


@planted("scatter_nd")
def early_exit_forgets_to_copy_the_data(data, indices, updates):
    return write(data, tuples_at(data.shape, indices), updates) if updates.size else np.zeros_like(data)


@planted("scatter_nd", where={"reduce": "add"})
def transposed_updates_are_read_in_memory_order(data, indices, updates):
    return write(data, tuples_at(data.shape, indices), updates.ravel("K"), "add")


@planted("scatter_nd", where={"reduce": "add"})
def all_equal_indices_take_a_path_that_drops_the_data(data, indices, updates):
    rows = indices.reshape(-1, indices.shape[-1])
    same = len(rows) > 2 and (rows == rows[0]).all()
    return write(data, tuples_at(data.shape, indices), updates, "add", include_self=not same)
