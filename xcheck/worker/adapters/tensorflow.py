from __future__ import annotations

import os
from typing import Any

os.environ["ENABLE_RUNTIME_UPTIME_TELEMETRY"] = "0"  # for TPUs; the import would turn it on

import numpy as np
import tensorflow as tf

IMMUTABLE = True
FLOAT8 = {tf.as_dtype(name): name for name in ("float8_e4m3fn", "float8_e5m2")}
REDUCTIONS = {"add": "sum", "mul": "prod", "mean": "mean", "min": "min", "max": "max"}


def version() -> str:
    return str(tf.__version__)


def devices() -> list[str]:
    kinds = dict.fromkeys(found.device_type.lower() for found in tf.config.list_physical_devices())
    return ["cuda" if kind == "gpu" and tf.test.is_built_with_cuda() else kind for kind in kinds]


def find_device(device: str) -> str:
    kind, _, number = device.replace("cuda", "gpu").upper().partition(":")
    found = tf.config.list_logical_devices(kind)
    if int(number or 0) not in range(len(found)):
        raise ValueError(f"TensorFlow sees {len(found)} {kind} device(s)")
    return str(found[int(number or 0)].name)


def prepare(device: str) -> None:
    if device == "cpu":
        tf.config.set_visible_devices(tf.config.list_physical_devices("CPU"))  # a visible GPU would be preferred
    else:
        os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
        tf.config.set_soft_device_placement(False)  # or an op with no kernel there would run on the CPU
        tf.device(find_device(device)).__enter__()


def check_device(tensor: Any, device: str) -> None:
    """`device` is only where an op was placed. A kernel that ran on the host leaves its result there."""
    tensor = dense(tensor)
    # Even after a GPU kernel, a Reshape or an Identity moves these dtypes to the host.
    where = tensor.device if tensor.dtype in (tf.int32, tf.bool) else tensor.backing_device
    if not where.endswith(find_device(device)):
        raise RuntimeError(f"a result was computed on {where}")


def to_tensor(array: Any, device: str) -> Any:
    return tf.constant(array)


def share(array: Any) -> Any:
    return tf.experimental.dlpack.from_dlpack(array.__dlpack__())


def to_numpy(tensor: Any) -> Any:
    tensor = dense(tensor)
    return np.asarray(tensor.numpy(), np.float32 if tensor.dtype == tf.bfloat16 or float8_dtype(tensor) else None)


def to_bfloat16(tensor: Any) -> Any:
    return tf.cast(tensor, tf.bfloat16)


def is_bfloat16(tensor: Any) -> bool:
    return tensor.dtype is tf.bfloat16


def to_float8(tensor: Any, dtype: str) -> Any:
    return tf.cast(tensor, dtype)


def float8_dtype(tensor: Any) -> str | None:
    return FLOAT8.get(tensor.dtype)


def set_threads(count: int) -> None:
    tf.config.threading.set_intra_op_parallelism_threads(count)
    tf.config.threading.set_inter_op_parallelism_threads(1)


def dense(gradient: Any) -> Any:
    return tf.convert_to_tensor(gradient)  # the gradient of a gather is an IndexedSlices


def copy(tensor: Any) -> Any:
    return tf.raw_ops.DeepCopy(x=tensor)


def synchronize(tensor: Any) -> None:
    tf.test.experimental.sync_devices()


def compiled(function: Any, xla: bool = True) -> Any:
    return tf.function(lambda *operands: function(*operands), jit_compile=xla, autograph=False)


def vmap(function: Any, axes: tuple[int | None, ...]) -> Any:
    """vectorized_map maps over the first axis, and over all that it is given."""

    @tf.function(autograph=False)  # type: ignore[untyped-decorator]
    def traced(*operands: Any) -> Any:
        stacks = {
            at: tf.experimental.numpy.moveaxis(operands[at], axis, 0)
            for at, axis in enumerate(axes)
            if axis is not None
        }
        return tf.vectorized_map(lambda own: function(*(own.get(at, one) for at, one in enumerate(operands))), stacks)

    def mapped(*operands: Any) -> Any:
        try:
            return traced(*operands)
        except tf.errors.OpError as error:  # its cause comes after a long trace of where the node was made
            lines = [line for line in error.message.splitlines() if not line.lstrip().startswith('File "')]
            raise type(error)(None, None, " ".join(lines)) from None

    return mapped


def vjp(function: Any, *primals: Any) -> Any:
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(primals)
        out = function(*primals)
    return out, lambda cotangent: tape.gradient(out, primals, cotangent)


def second_order(function: Any, primals: Any, cotangent: Any, tangents: Any) -> Any:
    with tf.GradientTape() as outer:
        outer.watch(cotangent)
        gradients = [dense(gradient) for gradient in vjp(function, *primals)[1](cotangent)]
    return outer.gradient(gradients, cotangent, tangents)


def gather(data: Any, indices: Any, axis: int, batch_dims: int) -> Any:
    return tf.gather(data, indices, axis=axis, batch_dims=batch_dims)


def take(data: Any, indices: Any, axis: int | None, mode: str) -> Any:
    return tf.experimental.numpy.take(data, indices, axis, mode=mode)


def take_along_axis(data: Any, indices: Any, axis: int) -> Any:
    return tf.experimental.numpy.take_along_axis(data, indices, axis)


def gather_nd(data: Any, indices: Any, batch_dims: int) -> Any:
    return tf.gather_nd(data, indices, batch_dims)


def scatter_nd(data: Any, indices: Any, updates: Any) -> Any:
    return tf.scatter_nd(indices, updates, tf.cast(tf.shape(data), indices.dtype))


def tensor_scatter_nd_update(data: Any, indices: Any, updates: Any) -> Any:
    return tf.tensor_scatter_nd_update(data, indices, updates)


def tensor_scatter_nd_add(data: Any, indices: Any, updates: Any) -> Any:
    return tf.tensor_scatter_nd_add(data, indices, updates)


def tensor_scatter_nd_min(data: Any, indices: Any, updates: Any) -> Any:
    return tf.tensor_scatter_nd_min(data, indices, updates)


def tensor_scatter_nd_max(data: Any, indices: Any, updates: Any) -> Any:
    return tf.tensor_scatter_nd_max(data, indices, updates)


def unsorted_segment_sum(data: Any, indices: Any, updates: Any) -> Any:
    return tf.math.unsorted_segment_sum(updates, indices, data.shape[0])


def unsorted_segment_prod(data: Any, indices: Any, updates: Any) -> Any:
    return tf.math.unsorted_segment_prod(updates, indices, data.shape[0])


def unsorted_segment_min(data: Any, indices: Any, updates: Any) -> Any:
    return tf.math.unsorted_segment_min(updates, indices, data.shape[0])


def unsorted_segment_max(data: Any, indices: Any, updates: Any) -> Any:
    return tf.math.unsorted_segment_max(updates, indices, data.shape[0])


def unsorted_segment_mean(data: Any, indices: Any, updates: Any) -> Any:
    return tf.math.unsorted_segment_mean(updates, indices, data.shape[0])


def read(data: Any, key: Any) -> Any:
    return data[key]


def numpy_read(data: Any, key: Any) -> Any:
    tf.experimental.numpy.experimental_enable_numpy_behavior()  # for good, but this process runs no other API
    return data[key]


def assign_slice(data: Any, key: Any, updates: Any) -> Any:
    return tf.Variable(data)[key].assign(updates).value()


def variable_scatter(data: Any, indices: Any, updates: Any, reduce: str, alpha: int = 1) -> Any:
    name = "sub" if alpha == -1 else "update" if reduce == "assign" else reduce
    return getattr(tf.Variable(data), f"scatter_{name}")(tf.IndexedSlices(updates, indices)).value()


def variable_scatter_nd(data: Any, indices: Any, updates: Any, reduce: str, alpha: int = 1) -> Any:
    name = "sub" if alpha == -1 else "update" if reduce == "assign" else reduce
    return getattr(tf.Variable(data), f"scatter_nd_{name}")(indices, updates).value()


def boolean_mask(data: Any, mask: Any, axis: int) -> Any:
    return tf.boolean_mask(data, mask, axis)


def embedding_lookup(data: Any, indices: Any) -> Any:
    return tf.nn.embedding_lookup(data, indices)


def embedding_lookup_sparse(data: Any, indices: Any, offsets: Any, weights: Any = None, *, reduce: str) -> Any:
    bags = tf.RaggedTensor.from_row_splits(indices, offsets)
    bag_weights = None if weights is None else tf.RaggedTensor.from_row_splits(weights, offsets)
    return tf.nn.embedding_lookup_sparse(data, bags, bag_weights, REDUCTIONS[reduce])


def segment_reduce(data: Any, ids: Any, reduce: str) -> Any:
    return getattr(tf.math, f"segment_{REDUCTIONS[reduce]}")(data, ids)
