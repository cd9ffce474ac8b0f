"""Only what differs. The other APIs, the conversions and NumPy's known findings are inherited."""

import numpy as np


def take_along_axis(data, indices, axis):
    """A kernel that stands in for yours. It forgets that a negative index counts from the end."""
    return np.take_along_axis(data, np.abs(indices) if indices.dtype == "int32" else indices, axis)
