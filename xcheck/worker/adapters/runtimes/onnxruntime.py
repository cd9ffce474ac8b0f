from __future__ import annotations

import ctypes
import os
import struct
import sys
from functools import cache
from math import prod
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import

import numpy as np
import onnx
import onnxruntime

THREADS = {"count": 4}  # the default is one for each physical core, and a race needs at least two
SPIN_ELEMENTS = 2**17  # idle threads spin by default, which would cost far more than a smaller case itself
PROVIDERS = {"cpu": "CPU", "cuda": "CUDA", "cann": "CANN", "dml": "Dml", "webgpu": "WebGpu"}
ALLOW_SOFTWARE = "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"
VULKAN_CPU = 4  # VK_PHYSICAL_DEVICE_TYPE_CPU
NO_WEBGPU = (
    "WebGPU needs Vulkan's loader (Debian: libvulkan1) and a driver. With no GPU, install conda-forge's mesa-lavapipe, "
    "and set VK_ICD_FILENAMES to its share/vulkan/icd.d/lvp_icd.x86_64.json."
)


def runtime_version() -> str:
    return str(onnxruntime.__version__)


@cache
def vulkan_adapters() -> dict[str, bool]:
    """For each by its name, whether it is software. The provider does not tell which one it took."""
    vulkan, instance, count = ctypes.CDLL("libvulkan.so.1"), ctypes.c_void_p(), ctypes.c_uint32(16)
    request = ctypes.create_string_buffer(struct.pack("i", 1), 64)  # a VkInstanceCreateInfo with only its type set
    handles, properties, found = (ctypes.c_void_p * count.value)(), ctypes.create_string_buffer(1024), {}
    if vulkan.vkCreateInstance(request, None, ctypes.byref(instance)) == 0:
        vulkan.vkEnumeratePhysicalDevices(instance, ctypes.byref(count), handles)
        for handle in handles[: count.value]:
            vulkan.vkGetPhysicalDeviceProperties(ctypes.c_void_p(handle), properties)
            kind, name = struct.unpack_from("16xI256s", properties)
            found[name.partition(b"\0")[0].decode(errors="replace")] = kind == VULKAN_CPU
    return found


@cache
def webgpu_device() -> Any:
    import onnxruntime_ep_webgpu as plugin

    if sys.platform == "linux" and all(vulkan_adapters().values()):
        os.environ[ALLOW_SOFTWARE] = "1"
    onnxruntime.register_execution_provider_library("webgpu", plugin.get_library_path())
    return next(one for one in onnxruntime.get_ep_devices() if one.ep_name == plugin.get_ep_name())


def device_name(device: str) -> str:
    if device != "webgpu":
        return ""
    is_software = webgpu_device().device.type == onnxruntime.OrtHardwareDeviceType.CPU
    adapters = vulkan_adapters() if sys.platform == "linux" else {webgpu_device().device.vendor: is_software}
    names = [f"{name}, a software adapter that runs on the CPU" if soft else name for name, soft in adapters.items()]
    return ", or ".join(names)


@cache
def first_session(device: str) -> Any:
    """While one session lives, WebGPU keeps its device and the shaders that it has compiled."""
    node = onnx.helper.make_node("Neg", ["x"], ["y"])
    x, y = (onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1]) for name in "xy")
    graph, opsets = onnx.helper.make_graph([node], "first", [x], [y]), [onnx.helper.make_opsetid("", 18)]
    try:
        return session(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString(), device)
    except Exception as error:
        raise RuntimeError(f"{NO_WEBGPU} The provider says: {' '.join(str(error).split())[-300:]}") from None


def provider_of(kind: str) -> str:
    if kind not in PROVIDERS:
        raise ValueError(f"the devices of ONNX Runtime are {', '.join(PROVIDERS)}")
    if (provider := f"{PROVIDERS[kind]}ExecutionProvider") not in onnxruntime.get_available_providers():
        raise RuntimeError(f"this build of ONNX Runtime has no {provider}")
    return provider


def session(model: bytes, device: str, spin: bool = False) -> Any:
    kind, _, number = device.partition(":")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS["count"]
    options.add_session_config_entry("session.intra_op.allow_spinning", "1" if spin else "0")
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "0" if kind == "cpu" else "1")
    if device == "webgpu":
        options.add_provider_for_devices([webgpu_device()], {"enableInt64": "1"})
        return onnxruntime.InferenceSession(model, options, enable_fallback=False)
    provider = provider_of(kind)
    if kind == "cuda" and hasattr(onnxruntime, "preload_dlls"):
        onnxruntime.preload_dlls()
    settings = {} if kind == "cpu" else {"device_id": int(number or 0)}
    return onnxruntime.InferenceSession(model, options, [(provider, settings)], enable_fallback=False)


def to_value(array: Any) -> Any:
    """By its bytes, since ONNX Runtime does not know NumPy's bfloat16."""
    kind = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
    return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(np.require(array, requirements="C"), kind)


def to_array(value: Any) -> Any:
    if value.element_type() != onnx.TensorProto.BFLOAT16:
        return np.array(value.numpy())
    contents = ctypes.string_at(value.data_ptr(), 2 * prod(value.shape())) if prod(value.shape()) else b""
    return np.frombuffer(contents, onnx.helper.tensor_dtype_to_np_dtype(value.element_type())).reshape(value.shape())


def load(model: bytes, device: str) -> Any:
    """Arrays give arrays. Values that are on an accelerator give values there."""
    if device == "webgpu":
        first_session(device)
    opened = cache(lambda spin: session(model, device, spin))
    inputs, outputs = ([one.name for one in ends] for ends in (opened(False).get_inputs(), opened(False).get_outputs()))
    kind, _, number = device.partition(":")

    def call(feeds: dict[str, Any]) -> list[Any]:
        on_host = all(isinstance(one, (np.ndarray, np.generic)) for one in feeds.values())
        values = {name: to_value(np.asarray(feeds[name])) if on_host else feeds[name] for name in inputs}
        chosen = opened(any(prod(value.shape()) >= SPIN_ELEMENTS for value in list(values.values())[1:]))
        if on_host:
            return [to_array(value) for value in chosen.run_with_ort_values(outputs, values)]
        binding = chosen.io_binding()
        for name, value in values.items():
            binding.bind_ortvalue_input(name, value)
        for name in outputs:
            binding.bind_output(name, kind, int(number or 0))
        binding.synchronize_inputs()
        chosen.run_with_iobinding(binding)
        binding.synchronize_outputs()
        return list(binding.get_outputs())

    return call
