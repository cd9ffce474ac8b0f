import array
import platform

import numpy as np


def version():
    return platform.python_version()


def to_tensor(values, device):
    if device != "cpu":
        raise ValueError("arrays live on the CPU")
    return array.array(values.dtype.char, values.tobytes())


def to_numpy(tensor):
    return np.array(tensor, tensor.typecode)


def getitem(data, indices):
    return array.array(data.typecode, [data[index] for index in indices])


def setitem(data, indices, updates):
    for position, index in enumerate(indices):
        data[index] = updates[position]
    return data
