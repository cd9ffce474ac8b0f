"""The same program on arrays of other lengths."""

from collections.abc import Mapping

from xcheck.programs.steps import LENGTH, with_arguments
from xcheck.spec.dtypes import Shape
from xcheck.spec.program import Step


def resized(shape: Shape, lengths: Mapping[int, int]) -> Shape:
    """Axes of one length keep one length, which is all that most steps ask."""
    return tuple(lengths.get(length, length) for length in shape)


def with_lengths(step: Step, lengths: Mapping[int, int]) -> Step:
    """The numbers that stand for lengths follow the arrays."""
    if step.op.name not in ("arange", "remainder", "reshape", "expand"):
        return step
    return with_arguments(step, lambda text: str(lengths.get(int(text), text)) if text.isdecimal() else text)


def with_numbers(step: Step, shapes: Mapping[str, Shape]) -> Step:
    """With a number for each length of these arrays."""

    def fixed(text: str) -> str:
        length = LENGTH.fullmatch(text)
        return str(shapes[length[1]][int(length[2])]) if length and length[1] in shapes else text

    return with_arguments(step, fixed)
