"""torch kernels with hand-written derivatives, planted and correct."""

import torch

from catalogue import correct, planted

TORCH = {"framework": "torch"}
FLOATS = {"dtype": ["float32", "float64"], "index_dtype": ["int64"]}
NAMES = {"add": "sum", "mul": "prod", "max": "amax", "min": "amin"}


def _function(forward, backward, jvp=None):
    """An autograd function of (data, updates). `backward` gets the context, the cotangent, these and the result."""

    class Kernel(torch.autograd.Function):
        @staticmethod
        def forward(ctx, data, updates):
            out = forward(data, updates)
            ctx.save_for_backward(data, updates, out)
            return out

        @staticmethod
        def backward(ctx, cotangent):
            return backward(ctx, cotangent, *ctx.saved_tensors)

    if jvp:
        Kernel.jvp = staticmethod(lambda ctx, *tangents: jvp(*tangents))
    return Kernel.apply


def _addresses(data, indices, axis=0):
    """The flat addresses of take_along_axis and put_along_axis."""
    length = data.shape[axis]
    return torch.arange(data.numel()).reshape(data.shape).gather(axis, indices.long() % max(length, 1)).flatten()


def _spread(like, addresses, values):
    return like.new_zeros(like.numel()).index_add(0, addresses, values.flatten()).reshape(like.shape)


def _gather(data, indices, axis, backward, jvp=None):
    at = _addresses(data, indices, axis)
    apply = _function(
        lambda data, _: data.flatten()[at].reshape(indices.shape),
        lambda ctx, cotangent, *_: (backward(ctx, cotangent, at), None),
        jvp and (lambda tangent, _: jvp(tangent, at).reshape(indices.shape)),
    )
    return apply(data, torch.empty(0))


@planted("take_along_axis", **TORCH, where=FLOATS)
def backward_overwrites_duplicates(data, indices, axis):
    def backward(ctx, cotangent, at):
        return data.new_zeros(data.numel()).index_copy(0, at, cotangent.flatten()).reshape(data.shape)

    return _gather(data, indices, axis, backward)


@planted("take_along_axis", **TORCH, where=FLOATS)
def backward_ignores_the_strides_of_the_cotangent(data, indices, axis):
    def backward(ctx, cotangent, at):
        order = sorted(range(cotangent.ndim), key=lambda one: -cotangent.stride(one))
        return _spread(data, at, cotangent.permute(order))

    return _gather(data, indices, axis, backward)


@planted("take_along_axis", **TORCH, where=FLOATS)
def backward_pairs_sorted_addresses_with_the_unsorted_cotangent(data, indices, axis):
    return _gather(data, indices, axis, lambda ctx, cotangent, at: _spread(data, at.sort().values, cotangent))


@planted("take_along_axis", **TORCH, where=FLOATS)
def backward_accumulates_in_float32(data, indices, axis):
    return _gather(data, indices, axis, lambda ctx, dy, at: _spread(data.float(), at, dy.float()).to(data.dtype))


@planted("take_along_axis", **TORCH, where=FLOATS)
def gradient_buffer_is_cleared_only_once(data, indices, axis):
    def backward(ctx, cotangent, at):
        ctx.buffer = getattr(ctx, "buffer", 0) + _spread(data, at, cotangent)
        return ctx.buffer

    return _gather(data, indices, axis, backward)


@planted("take_along_axis", **TORCH, where=FLOATS)
def forward_mode_gathers_the_data_and_not_its_tangent(data, indices, axis):
    plain = data.detach()
    return _gather(
        data, indices, axis, lambda ctx, dy, at: _spread(data, at, dy), lambda tangent, at: plain.flatten()[at]
    )


@planted("take_along_axis", **TORCH, where=FLOATS)
def double_backward_forgets_the_indices(data, indices, axis):
    def backward(ctx, cotangent, at):
        apply = _function(
            lambda dy, _: _spread(data, at, dy),
            lambda ctx, tangent, *_: (tangent.flatten()[at.sort().values].reshape(indices.shape), None),
        )
        return apply(cotangent, torch.empty(0))

    return _gather(data, indices, axis, backward)


@planted("take", **TORCH, where={"index_dtype": ["int64"], "dtype": ["float32", "float16", "bfloat16"]})
def bfloat16_takes_the_float16_path(data, indices):
    return (data.half() if data.dtype == torch.bfloat16 else data)[indices].to(data.dtype)


@planted("take", **TORCH, where=FLOATS, gradients=False)
def storage_offset_is_ignored(data, indices):
    return data.as_strided(data.shape, data.stride(), 0)[indices]


def _scatter(data, indices, updates, axis, reduce, backward, include_self=True):
    """`backward` works on flat tensors, and gets the addresses too."""
    at = _addresses(data, indices, axis)

    def forward(data, updates):
        if reduce == "assign":
            last = torch.full((data.numel(),), -1).scatter_reduce(0, at, torch.arange(len(at)), "amax")
            return data.flatten().index_put((at,), updates.flatten()[last[at]]).reshape(data.shape)
        flat = data.flatten().scatter_reduce(0, at, updates.flatten(), NAMES[reduce], include_self=include_self)
        return flat.reshape(data.shape)

    def reshaped(ctx, *tensors):
        d_data, d_updates = backward(ctx, at, *(tensor.flatten() for tensor in tensors))
        return d_data.reshape(data.shape), None if d_updates is None else d_updates.reshape(updates.shape)

    return _function(forward, torch.autograd.function.once_differentiable(reshaped))(data, updates)


def _first_of(chosen, at, size):
    """Of the chosen writers of each cell, only the first."""
    order = torch.where(chosen, torch.arange(len(at)), len(at))
    return chosen & (torch.full((size,), len(at)).scatter_reduce(0, at, order, "amin")[at] == order)


@planted("put_along_axis", **TORCH, where=FLOATS)
def every_writer_gets_the_gradient(data, indices, updates, axis):
    return _scatter(data, indices, updates, axis, "assign", lambda ctx, at, dy, *_: (dy.index_fill(0, at, 0), dy[at]))


@planted("put_along_axis", **TORCH, where=FLOATS, allow=["gradient_to_all_writers"])
def overwritten_data_keeps_its_gradient(data, indices, updates, axis):
    return _scatter(data, indices, updates, axis, "assign", lambda ctx, at, dy, *_: (dy, dy[at]))


@planted("put_along_axis", **TORCH, where=FLOATS | {"reduce": "add"})
def updates_gradient_hangs_on_the_flag_of_the_data(data, indices, updates, axis):
    def backward(ctx, at, dy, *_):
        return dy, dy[at] if ctx.needs_input_grad[0] else None

    return _scatter(data, indices, updates, axis, "add", backward)


@planted("put_along_axis", **TORCH, where=FLOATS | {"reduce": "mul"})
def product_gradient_divides_by_zero(data, indices, updates, axis):
    return _scatter(
        data, indices, updates, axis, "mul", lambda ctx, at, dy, x, u, out: (dy * out / x, (dy * out)[at] / u)
    )


def _product_gradients(ctx, at, dy, x, u, out, conjugate=torch.conj):
    cells, factors = torch.cat([torch.arange(len(x)), at]), torch.cat([x, u])
    nonzero = torch.where(factors == 0, 1, factors)
    product = torch.ones_like(x).scatter_reduce(0, cells, nonzero, "prod")[cells]
    other_zeros = torch.bincount(cells[factors == 0], minlength=len(x))[cells] - (factors == 0).long()
    gradient = dy[cells] * conjugate(torch.where(other_zeros > 0, 0, product / nonzero))
    return gradient[: len(x)], gradient[len(x) :]


@planted("put_along_axis", **TORCH, where={"reduce": "mul", "dtype": ["float32", "complex64"]})
def complex_gradient_is_not_conjugated(data, indices, updates, axis):
    return _scatter(
        data, indices, updates, axis, "mul", lambda *given: _product_gradients(*given, conjugate=lambda z: z)
    )


@correct("put_along_axis", **TORCH, where={"reduce": "mul", "dtype": ["float32", "float64", "complex64"]})
def product_gradient_divides_and_counts_zeros(data, indices, updates, axis):
    return _scatter(data, indices, updates, axis, "mul", _product_gradients)


@planted("put_along_axis", **TORCH, where=FLOATS | {"reduce": ["max", "min"]})
def every_tied_element_gets_the_whole_gradient(data, indices, updates, axis, reduce):
    def backward(ctx, at, dy, x, u, out):
        return dy * (x == out), dy[at] * (u == out[at])

    return _scatter(data, indices, updates, axis, reduce, backward)


@planted("put_along_axis", **TORCH, where=FLOATS | {"reduce": ["max", "min"]})
def excluded_element_takes_a_share_of_a_tie(data, indices, updates, axis, reduce, include_self):
    def backward(ctx, at, dy, x, u, out):
        share = dy / (x == out).to(dy.dtype).index_add(0, at, (u == out[at]).to(dy.dtype))
        own = share * (x == out)
        return own if include_self else dy.index_fill(0, at, 0), share[at] * (u == out[at])

    return _scatter(data, indices, updates, axis, reduce, backward, include_self)


@correct("put_along_axis", **TORCH, where=FLOATS | {"reduce": ["max", "min", "assign"]})
def first_of_the_winners_takes_the_whole_gradient(data, indices, updates, axis, reduce, include_self):
    def backward(ctx, at, dy, x, u, out):
        won = _first_of((u == out[at]) | (u.isnan() & out[at].isnan()), at, len(x))
        return dy.index_fill(0, at[won], 0), dy[at] * won

    return _scatter(data, indices, updates, axis, reduce, backward, include_self)


@correct(
    "put_along_axis", **TORCH, where={"reduce": ["add", "max", "min"], "dtype": ["float32", "bfloat16", "float16"]}
)
def ties_are_split_evenly_in_float32(data, indices, updates, axis, reduce):
    wide = data.float().scatter_reduce(axis, indices.long() % max(data.shape[axis], 1), updates.float(), NAMES[reduce])
    return wide.to(data.dtype)
