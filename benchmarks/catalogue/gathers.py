import numpy as np

from catalogue import planted
from catalogue.parts import as_if_contiguous, lanes_at, positions, read, slices_at, tuples_at, wrapped


def _three_axes(data, axis):
    axis %= data.ndim
    return int(np.prod(data.shape[:axis])), data.shape[axis], int(np.prod(data.shape[axis + 1 :]))


def _taken_shape(data, indices, axis):
    axis %= data.ndim
    return data.shape[:axis] + indices.shape + data.shape[axis + 1 :]


@planted("take")
def negative_index_enters_the_offset(data, indices, axis):
    outer, length, inner = _three_axes(data, axis)
    rows = np.arange(outer)[:, None] * length + indices.astype(np.int64).ravel()
    return data.reshape(outer * length, inner)[rows].reshape(_taken_shape(data, indices, axis))


@planted("take")
def negative_axis_enters_the_shape(data, indices, axis):
    out = read(data, slices_at(data.shape, indices, axis))
    return out.reshape(data.shape[:axis] + indices.shape + data.shape[axis + 1 :])


@planted("take", where={"mode": "clip"})
def index_is_cut_to_32_bits(data, indices, axis):
    clipped = np.clip(indices.astype(np.int32), 0, data.shape[axis] - 1)
    return read(data, slices_at(data.shape, clipped, axis))


@planted("take", where={"mode": "wrap", "index_dtype": ["int64", "int32"]})
def wraps_only_once(data, indices, axis):
    length = data.shape[axis]
    once = np.where(indices < 0, indices + length, np.where(indices >= length, indices - length, indices))
    return read(data, slices_at(data.shape, np.clip(once, 0, length - 1), axis))


@planted("take", where={"mode": "fill", "dtype": ["float32", "float64"], "index_dtype": ["int64"]})
def lowest_valid_index_counts_as_outside(data, indices):
    inside = (indices > -len(data)) & (indices < len(data))
    out = np.full(indices.shape + data.shape[1:], np.nan, data.dtype)
    out[inside] = data[indices[inside]]
    return out


@planted("take", outside="raises", where={"index_dtype": ["int64"]})
def bounds_check_lets_the_length_through(data, indices):
    if ((indices > len(data)) | (indices < -len(data))).any():
        raise IndexError("out of range")
    return read(data, slices_at(data.shape, np.minimum(indices, len(data) - 1), 0))


@planted("take")
def data_strides_are_ignored(data, indices, axis):
    return read(as_if_contiguous(data), slices_at(data.shape, indices, axis))


@planted("take", where={"dtype": ["float32", "int32", "int64"]})
def values_pass_through_float64(data, indices, axis):
    return read(data.astype(np.float64), slices_at(data.shape, indices, axis)).astype(data.dtype)


@planted("take", where={"dtype": ["float32", "float64"]}, allow=["zero_sign"])
def one_hot_product_spreads_nan(data, indices):
    if len(data) > 64:
        return read(data, slices_at(data.shape, indices, 0))
    one_hot = (wrapped(indices, len(data))[..., None] == np.arange(len(data))).astype(data.dtype)
    return np.tensordot(one_hot, data, 1)


@planted("take")
def scalar_index_keeps_the_axis(data, indices, axis):
    return read(data, slices_at(data.shape, np.atleast_1d(indices), axis))


@planted("take")
def only_the_first_batch_axis_is_walked(data, indices, axis, batch_dims):
    if not batch_dims:
        return read(data, slices_at(data.shape, indices, axis))
    axis %= data.ndim
    out = np.empty(data.shape[:axis] + indices.shape[batch_dims:] + data.shape[axis + 1 :], data.dtype)
    for batch in np.ndindex(data.shape[:batch_dims]):
        own = np.asarray(indices[batch[:1] + (0,) * (batch_dims - 1)])
        out[batch] = read(data[batch], slices_at(data[batch].shape, own, axis - batch_dims))
    return out


@planted("take")
def offset_is_computed_in_the_index_dtype(data, indices):
    inner = int(np.prod(data.shape[1:]))
    offsets = (wrapped(indices, len(data)) * inner).astype(indices.dtype).astype(np.int64)
    return read(data, offsets[..., None] + np.arange(inner)).reshape(_taken_shape(data, indices, 0))


@planted("take")
def vector_loop_drops_its_tail(data, indices, axis):
    out, inner = read(data, slices_at(data.shape, indices, axis)).copy(), _three_axes(data, axis)[2]
    if inner > 32 and out.size:
        out.reshape(-1, inner)[:, inner - inner % 16 :] = 0
    return out


@planted("take", where={"axis": [None]})
def flattens_in_memory_order(data, indices):
    return np.asarray(data.ravel("K")[indices.astype(np.int64)])


@planted("take", where={"index_rank": [1]})
def sorted_indices_are_taken_for_a_range(data, indices):
    index = wrapped(indices, len(data))
    if len(index) and (np.diff(index) >= 0).all() and index[-1] - index[0] + 1 == len(index):
        return data[index[0] : index[-1] + 1].copy()
    return data[index]


@planted("take_along_axis", where={"index_fit": "corner"})
def corner_is_walked_with_the_index_shape(data, indices, axis):
    shape = list(indices.shape)
    shape[axis] = data.shape[axis]
    return read(data, lanes_at(shape, indices, axis))


@planted("take_along_axis", where={"index_fit": "broadcast"})
def short_index_is_not_broadcast(data, indices, axis):
    shape = [
        max(length, 1) if at != axis % data.ndim and data.shape[at] == 1 else data.shape[at]
        for at, length in enumerate(indices.shape)
    ]
    return read(np.broadcast_to(data, shape), lanes_at(shape, indices, axis))


@planted("take_along_axis")
def bounds_check_fails_on_empty_indices(data, indices, axis):
    if indices.max() >= data.shape[axis]:
        raise IndexError("out of range")
    return read(data, lanes_at(data.shape, indices, axis))


@planted("take_along_axis")
def axes_past_the_fifth_are_not_walked(data, indices, axis):
    grid = list(np.indices(indices.shape))
    grid[5:] = [np.zeros_like(indices, np.int64)] * len(grid[5:])
    grid[axis] = indices.astype(np.int64)
    return data[tuple(grid)]


@planted("take_along_axis")
def unsigned_byte_index_is_read_as_signed(data, indices, axis):
    return read(data, lanes_at(data.shape, indices.astype(np.int8) if indices.dtype == np.uint8 else indices, axis))


@planted("take_along_axis", where={"index_dtype": ["int64", "int32"]})
def indices_are_normalised_in_place(data, indices, axis):
    indices[indices < 0] += data.shape[axis]
    return read(data, lanes_at(data.shape, indices, axis))


@planted("take_along_axis", where={"dtype": ["float32", "float64"]})
def subnormals_are_flushed(data, indices, axis):
    out = read(data, lanes_at(data.shape, indices, axis))
    return np.where(np.abs(out) < np.finfo(data.dtype).tiny, out * 0, out)


@planted("gather_nd")
def strides_of_deep_tuples_are_not_accumulated(data, indices):
    depth = indices.shape[-1]
    strides = [*data.shape[1:depth], 1]
    rows = wrapped(indices, np.array(data.shape[:depth])) @ np.array(strides)
    return np.asarray(data.reshape(int(np.prod(data.shape[:depth])), *data.shape[depth:])[rows])


@planted("gather_nd")
def every_component_wraps_by_the_first_length(data, indices):
    return read(data, tuples_at(data.shape, wrapped(indices, len(data))))


@planted("gather_nd")
def tuples_first_are_reshaped_and_not_transposed(data, indices, index_axis):
    last = indices.reshape(*indices.shape[1:], len(indices)) if index_axis == 0 else indices
    return read(data, tuples_at(data.shape, last))


@planted("gather_nd")
def addresses_are_16_bit(data, indices):
    return read(data, tuples_at(data.shape, indices).astype(np.uint16))


@planted("gather_nd")
def result_is_squeezed(data, indices):
    out = read(data, tuples_at(data.shape, indices))
    return out[0, ...] if out.ndim and indices.shape[:-1] == (1,) else out


@planted("gather_nd", where={"mode": "clip", "index_dtype": ["int32", "int8"]})
def range_check_overflows_at_the_limit_of_the_dtype(data, indices):
    bounds = np.array(data.shape[: indices.shape[-1]])
    past_end = indices + indices.dtype.type(1) > bounds
    inside = np.where(past_end, bounds - 1, np.maximum(indices, 0) % bounds)
    return read(data, np.asarray(positions(data.shape)[tuple(np.moveaxis(inside, -1, 0))]))
